//go:build !linux

package agent

import "errors"

func writeThrough(string) error { return errors.ErrUnsupported }

func checkWriteThrough(string) error { return errors.ErrUnsupported }
