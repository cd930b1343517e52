//go:build !linux

package agent

// interruptThread lets the package compile where no agent runs.
func interruptThread(_, _ int) {}
