// Package exit gives an error the code that the plugin ends with.
package exit

import (
	"errors"
	"fmt"
)

// A Code is a process's exit status.
type Code int

// Codes. Scripts depend on their numbers.
const (
	OK        Code = 0
	Failed    Code = 1
	Usage     Code = 2
	Refused   Code = 3
	Unhealthy Code = 4
	TimedOut  Code = 5
)

type codedError struct {
	error
	code Code
}

func (e codedError) Unwrap() error { return e.error }

// Errorf returns an error that ends the plugin with c.
func (c Code) Errorf(format string, args ...any) error {
	return codedError{fmt.Errorf(format, args...), c}
}

// ErrShown is not printed, because the output has already explained the failure.
var ErrShown = errors.New("see the output")

// Shown returns an error that ends the plugin with c and prints nothing.
func (c Code) Shown() error { return codedError{ErrShown, c} }

// Of returns the code for an error.
func Of(err error) Code {
	coded, ok := errors.AsType[codedError](err)
	switch {
	case err == nil:
		return OK
	case ok:
		return coded.code
	}
	return Failed
}
