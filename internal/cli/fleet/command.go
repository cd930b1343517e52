package fleet

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/screen"
)

type commands struct {
	screen *screen.Screen
	flags  *live.Flags
}

// Command returns the verb fleet.
func Command(s *screen.Screen, f *live.Flags) *cobra.Command {
	c := commands{s, f}
	// Without RunE, Cobra would answer a misspelt verb with the help and exit with 0.
	cmd := &cobra.Command{Use: "fleet", Short: "Follow and steer staged updates", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(
		c.status(),
		c.decision("approve", "Approve the stage that an update waits at", v1alpha1.Approve),
		c.decision("reject", "Reject that stage, which ends the update", v1alpha1.Reject),
		c.verb("pause", "Start no more targets", func(ctx context.Context, s steering) (Result, error) { return s.setState(ctx, v1alpha1.StatePause) }),
		c.verb("resume", "Run an update that is planned, paused or halted", func(ctx context.Context, s steering) (Result, error) { return s.setState(ctx, v1alpha1.StateRun) }),
	)
	return cmd
}

func (c commands) status() *cobra.Command {
	var watch bool
	cmd := &cobra.Command{
		Use: "status [NAME]", Short: "Show one update, or list them all", Args: cobra.MaximumNArgs(1), ValidArgsFunction: c.complete,
		RunE: func(cmd *cobra.Command, names []string) error {
			cluster, err := c.flags.Connect()
			if err != nil {
				return err
			}
			var well bool
			if err := c.screen.Look(cmd.Context(), watch, func(ctx context.Context) (view screen.View, err error) {
				view, well, err = look(ctx, cluster, names)
				return view, err
			}); err != nil || well || watch {
				return err
			}
			return exit.Unhealthy.Shown()
		},
	}
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "Keep showing it as it changes")
	return cmd
}

func (c commands) decision(name, short string, decision v1alpha1.Decision) *cobra.Command {
	var meant v1alpha1.Gate
	var comment string
	cmd := c.verb(name, short, func(ctx context.Context, s steering) (Result, error) { return s.decide(ctx, decision, meant, comment) })
	cmd.Flags().StringVar(&meant.Stage, "stage", "", "Refuse unless it waits at this stage")
	cmd.Flags().StringVar((*string)(&meant.When), "when", "", "Refuse unless it waits there: before or after")
	cmd.Flags().StringVar(&meant.PlanHash, "plan", "", "Refuse unless its plan has this hash")
	cmd.Flags().StringVar(&comment, "comment", "", "A note that is kept with the decision")
	return cmd
}

func (c commands) verb(name, short string, do func(context.Context, steering) (Result, error)) *cobra.Command {
	s := steering{screen: c.screen}
	cmd := &cobra.Command{
		Use: name + " NAME", Short: short, Args: cobra.ExactArgs(1), ValidArgsFunction: c.complete,
		RunE: func(cmd *cobra.Command, names []string) (err error) {
			s.Cluster, err = c.flags.Connect()
			if err != nil {
				return err
			}
			s.update, err = get(cmd.Context(), s.Cluster, names[0])
			if err != nil {
				return err
			}
			result, err := do(cmd.Context(), s)
			if err != nil {
				return err
			}
			return c.screen.Show(result, func(p *screen.Page) { p.Text("", screen.Plain(result.Message)) })
		},
	}
	s.AddFlags(cmd, 2*time.Minute)
	return cmd
}

func (c commands) complete(cmd *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	list := &v1alpha1.FleetUpdateList{}
	if cluster, err := c.flags.Connect(); err == nil && len(args) == 0 && cluster.List(cmd.Context(), list) == nil {
		for _, u := range list.Items {
			names = append(names, cobra.CompletionWithDesc(u.Name, string(u.Status.Phase)))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
