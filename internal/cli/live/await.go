package live

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/screen"
)

// WaitOptions says how a verb waits for what it has asked for.
type WaitOptions struct {
	Wait    bool
	Timeout time.Duration
}

// AddFlags gives a verb --wait and --timeout.
func (p *WaitOptions) AddFlags(cmd *cobra.Command, timeout time.Duration) {
	cmd.Flags().BoolVar(&p.Wait, "wait", true, "Wait until it is done")
	cmd.Flags().DurationVar(&p.Timeout, "timeout", timeout, "How long to wait, or 0 for no limit")
}

// A Progress is how far something has come.
type Progress struct {
	Done bool
	// Message says what is under way.
	Message string
}

// Await looks until something is done, and shows each new message. It outlasts
// an API server that is away, but not a refusal.
func (p WaitOptions) Await(ctx context.Context, s *screen.Screen, look func(context.Context) (Progress, error)) error {
	if p.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.Timeout)
		defer cancel()
	}
	began, last := time.Now(), ""
	err := wait.PollUntilContextCancel(ctx, 250*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		now, err := look(ctx)
		if exit.Of(err) == exit.Refused || apierrors.IsNotFound(err) || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
			return false, err
		}
		if err != nil {
			now = Progress{Message: "Cannot look: " + err.Error()}
		}
		if !now.Done && now.Message != "" && now.Message != last && ctx.Err() == nil {
			s.Step(time.Since(began), now.Message)
			last = now.Message
		}
		return now.Done, nil
	})
	if err != nil && ctx.Err() != nil {
		code := exit.Failed
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			code = exit.TimedOut
		}
		return code.Errorf("stopped waiting after %s, and the request stands", time.Since(began).Round(time.Second))
	}
	return err
}
