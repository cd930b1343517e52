package testbed

import (
	"context"
	"fmt"
	"net"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

// Beside connects to a member from inside its own pod's network, as a client on
// its side of a partition would.
func Beside(pod *corev1.Pod) Dialer {
	return func(ctx context.Context) (net.Conn, error) {
		pid, err := Process(pod, "agent")
		if err != nil {
			return nil, err
		}
		return DialFrom(ctx, pid, fmt.Sprint("127.0.0.1:", mariadbpod.SQLPort))
	}
}

// DialFrom connects to an IP address from a process's network.
func DialFrom(ctx context.Context, pid int, address string) (net.Conn, error) {
	return inNetwork(pid, func() (net.Conn, error) { return (&net.Dialer{}).DialContext(ctx, "tcp", address) })
}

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
