package agent

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"syscall"
)

// idleSignal is glibc's SIGSETXID. No thread can block it, and its handler does nothing
// when another process has sent it.
const idleSignal = 33

var caughtSignals = regexp.MustCompile(`SigCgt:\s+([0-9a-f]+)`)

// interruptThread has a thread's present wait on a socket fail, and changes nothing else. It does
// nothing to a program that has no handler for the signal, which would end that program.
func interruptThread(process, thread int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process)) // It may have exited.
	m := caughtSignals.FindSubmatch(status)
	if m == nil {
		return
	}
	if caught, _ := strconv.ParseUint(string(m[1]), 16, 64); caught&(1<<(idleSignal-1)) != 0 {
		_ = syscall.Tgkill(process, thread, idleSignal) // So may the thread.
	}
}
