package testbed

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// inNetwork opens a socket in a process's network, where it then stays.
func inNetwork[T any](pid int, open func() (T, error)) (socket T, err error) {
	ns, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", pid))
	if err != nil {
		return socket, err
	}
	defer ns.Close()
	done := make(chan error)
	go func() {
		// Never unlocked, so that the thread ends with the goroutine.
		runtime.LockOSThread()
		err := unix.Setns(int(ns.Fd()), unix.CLONE_NEWNET)
		if err == nil {
			socket, err = open()
		}
		done <- err
	}()
	err = <-done
	return socket, err
}
