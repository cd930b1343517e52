//go:build !linux

package testbed

import "errors"

// inNetwork lets this package's own tests compile where the lab cannot run.
func inNetwork[T any](int, func() (T, error)) (socket T, err error) {
	return socket, errors.New("the lab needs Linux")
}
