//go:build !linux

package controlplane

import "os/exec"

// dieWithParent needs a signal that only Linux has.
func dieWithParent(*exec.Cmd) {}
