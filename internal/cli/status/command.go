package status

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/screen"
)

// Command returns the verb status.
func Command(s *screen.Screen, f *live.Flags) *cobra.Command {
	var watch, everywhere bool
	cmd := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Show one service and what would help it, or list them all",
		Long: `Show one service and what would help it, or list them all.

It exits with 4 if a service that it shows needs a person.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: f.Complete,
		RunE: func(cmd *cobra.Command, args []string) error {
			if everywhere && len(args) > 0 {
				return exit.Usage.Errorf("--all-namespaces takes no name: use --namespace")
			}
			c, err := f.Connect()
			if err != nil {
				return err
			}
			var well bool
			look := func(ctx context.Context) (view screen.View, err error) {
				if len(args) == 0 {
					view, well, err = list(ctx, c, everywhere)
				} else {
					view, well, err = one(ctx, c, args[0])
				}
				return view, err
			}
			if err := s.Look(cmd.Context(), watch, look); err != nil || well || watch {
				return err
			}
			return exit.Unhealthy.Shown()
		},
	}
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "Keep showing it as it changes")
	cmd.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "List the services of every namespace")
	return cmd
}

func one(ctx context.Context, c *live.Cluster, ref string) (screen.View, bool, error) {
	service, err := c.Find(ctx, ref)
	if err != nil {
		return screen.View{}, false, err
	}
	r := Gather(ctx, c, service)
	return screen.View{Value: r, Draw: func(p *screen.Page) { r.Draw(p, time.Now()) }}, r.State.OK(), nil
}

func list(ctx context.Context, c *live.Cluster, everywhere bool) (screen.View, bool, error) {
	namespace := c.Namespace
	if everywhere {
		namespace = ""
	}
	services, err := c.Services(ctx, namespace)
	all := []Summary{}
	for _, s := range services {
		all = append(all, Summarize(s))
	}
	well := !slices.ContainsFunc(all, func(s Summary) bool { return !s.State.OK() })
	return screen.View{Value: all, Draw: func(p *screen.Page) { drawAll(p, all, everywhere, time.Now()) }}, well, err
}
