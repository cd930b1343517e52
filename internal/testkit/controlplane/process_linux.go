package controlplane

import (
	"os/exec"
	"syscall"
)

// dieWithParent ends cmd even when the test binary panics or times out.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
