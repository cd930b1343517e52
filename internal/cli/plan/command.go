package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/manifest"
	"holdfast.dev/holdfast/internal/cli/screen"
)

// Command returns the verb plan.
func Command(s *screen.Screen, f *live.Flags) *cobra.Command {
	var how Options
	cmd := &cobra.Command{
		Use:   "plan FILE...",
		Short: "Show what applying claims will restart, grow or refuse",
		Long: `Show what applying claims will restart, grow or refuse. It changes nothing.

It exits with 3 if any part would be refused.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			docs, err := manifest.Read(s.In, files...)
			if err != nil {
				return err
			}
			c, err := f.Connect()
			if err != nil {
				return err
			}
			plans, err := makeAll(cmd.Context(), s, c, docs, how)
			if err != nil {
				return err
			}
			if err := s.Show(plans, func(page *screen.Page) {
				for _, p := range plans {
					p.draw(page)
				}
			}); err != nil || !slices.ContainsFunc(plans, func(p *Plan) bool { return p.Rejected != "" || len(p.Refused) > 0 }) {
				return err
			}
			return exit.Refused.Shown()
		},
	}
	cmd.Flags().BoolVar(&how.ServerSide, "server-side", false, "Plan for kubectl apply --server-side, or for Flux")
	cmd.Flags().StringVar(&how.FieldManager, "field-manager", "kubectl", "The manager that applies, with --server-side")
	cmd.Flags().BoolVar(&how.ForceConflicts, "force-conflicts", false, "Take over other managers' fields, with --server-side")
	cmd.Flags().BoolVar(&how.Try, "try", false, "Start a short-lived pod that pulls the new images, and runs nothing")
	return cmd
}

func makeAll(ctx context.Context, s *screen.Screen, c *live.Cluster, docs []manifest.Document, how Options) ([]*Plan, error) {
	plans := []*Plan{}
	for _, d := range docs {
		if err := d.CheckKind(); err != nil {
			return nil, err
		}
		if !d.IsService() {
			s.Note("%s is left out: only claims and instances are planned.", d)
			continue
		}
		d.SetNamespace(cmp.Or(d.GetNamespace(), c.Namespace))
		if c.NamespaceGiven && d.GetNamespace() != c.Namespace {
			return nil, exit.Usage.Errorf("%s is in the namespace %s, and the flag says %s", d, d.GetNamespace(), c.Namespace)
		}
		if d.GetName() == "" {
			return nil, exit.Refused.Errorf("%s: a %s needs metadata.name", d.File, d.GetKind())
		}
		p, err := Make(ctx, c, d, how)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d, err)
		}
		plans = append(plans, p)
	}
	return plans, nil
}
