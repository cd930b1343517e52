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

// WaitOptions say how a verb waits for what it has requested.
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

// Await polls until look reports Done, and prints each new message. It retries while
// the API server is unreachable, and stops at a refusal.
func (p WaitOptions) Await(ctx context.Context, s *screen.Screen, look func(context.Context) (Progress, error)) error {
	if p.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.Timeout)
		defer cancel()
	}
	began, last := time.Now(), ""
	err := wait.PollUntilContextCancel(ctx, 250*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		now, err := look(ctx)
		if isFinal(err) {
			return false, err
		}
		if err != nil {
			now = Progress{Message: "Cannot read the status: " + err.Error()}
		}
		isNews := now.Message != "" && now.Message != last
		if isNews && !now.Done && ctx.Err() == nil {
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
		return code.Errorf("stopped waiting after %s; the request stands and has not been cancelled", time.Since(began).Round(time.Second))
	}
	return err
}

// isFinal reports whether polling again would not cure an error.
func isFinal(err error) bool {
	denied := apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
	return denied || apierrors.IsNotFound(err) || exit.Of(err) == exit.Refused
}
