package screen

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// A View is something to show, for programs and for people.
type View struct {
	Value any
	Draw  func(*Page)
}

// Look shows what look finds, once or whenever that changes until ctx ends.
func (s *Screen) Look(ctx context.Context, watch bool, look func(context.Context) (View, error)) error {
	if watch {
		return s.watch(ctx, look)
	}
	view, err := look(ctx)
	if err != nil {
		return err
	}
	return s.Show(view.Value, view.Draw)
}

// watch goes on after an error, except in the first poll. People watch during outages.
func (s *Screen) watch(ctx context.Context, look func(context.Context) (View, error)) error {
	var last, lastError string
	err := wait.PollUntilContextCancel(ctx, 2*time.Second, true, func(ctx context.Context) (bool, error) {
		view, err := look(ctx)
		if err != nil && last != "" {
			if err.Error() != lastError && ctx.Err() == nil {
				s.Note("What is shown may be out of date: %v", err)
			}
			lastError = err.Error()
			return false, nil
		}
		if err != nil {
			return false, err
		}
		text, err := s.Draw(view.Value, view.Draw)
		unchanged := text == last && lastError == ""
		if err != nil || unchanged {
			return false, err
		}
		_, err = fmt.Fprint(s.Out, s.separator(last == ""), text)
		last, lastError = text, ""
		return false, err
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // An interrupt is how a watch ends.
	}
	return err
}

func (s *Screen) separator(first bool) string {
	switch {
	case s.Format() == "" && terminalWidth(s.Out) > 0:
		return "\x1b[H\x1b[2J"
	case first || s.Format() == "json":
		return ""
	}
	return "---\n"
}
