package act

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/screen"
)

// Commands returns the verbs that act on one service.
func Commands(s *screen.Screen, f *live.Flags) []*cobra.Command {
	verb := func(name, short string, timeout time.Duration, do func(actor, context.Context) (Result, error)) *cobra.Command {
		a := actor{screen: s}
		cmd := &cobra.Command{
			Use: name + " NAME", Short: short, Args: cobra.ExactArgs(1), ValidArgsFunction: f.Complete,
			RunE: func(cmd *cobra.Command, args []string) (err error) {
				a.Cluster, a.service, err = f.Open(cmd.Context(), args[0])
				if err != nil {
					return err
				}
				result, err := do(a, cmd.Context())
				if err != nil {
					return err
				}
				return s.Show(result, func(p *screen.Page) { p.Text("", screen.Good(result.Message)) })
			},
		}
		a.AddFlags(cmd, timeout)
		return cmd
	}
	var to string
	switchover := verb("switchover", "Make a replica the primary", 5*time.Minute, func(a actor, ctx context.Context) (Result, error) { return a.switchover(ctx, to) })
	switchover.Flags().StringVar(&to, "to", "", "The member's name or number, instead of the best replica")
	var o promoteOptions
	promote := verb("promote", "Compare a follower with its source, and open it for writes", 0, func(a actor, ctx context.Context) (Result, error) { return a.promote(ctx, o) })
	promote.Flags().BoolVar(&o.skipCompare, "skip-compare", false, "Do not compare first")
	promote.Flags().BoolVar(&o.acceptLoss, "accept-data-loss", false, "Promote even if the source takes writes or cannot be asked. It skips the comparison")
	return []*cobra.Command{
		switchover,
		promote,
		verb("demote", "Close a service for writes, so that its standby can be promoted", 5*time.Minute, actor.demote),
		verb("compare", "Compare a follower's data with its source's", 0, actor.compare),
		verb("restart", "Restart every member, one at a time", time.Hour, actor.restart),
		verb("backup", "Take a backup now", 0, actor.backup),
		verb("drill", "Restore the newest backup in a throwaway pod, and check it", 0, actor.drill),
		verb("pause", "Stop failovers, restarts and repairs", 2*time.Minute, func(a actor, ctx context.Context) (Result, error) { return a.pause(ctx, true) }),
		verb("resume", "End a pause", 2*time.Minute, func(a actor, ctx context.Context) (Result, error) { return a.pause(ctx, false) }),
	}
}
