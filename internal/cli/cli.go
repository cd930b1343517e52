// Package cli is the kubectl plugin. Each verb has a package below it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"holdfast.dev/holdfast/internal/cli/act"
	"holdfast.dev/holdfast/internal/cli/connect"
	"holdfast.dev/holdfast/internal/cli/convert"
	"holdfast.dev/holdfast/internal/cli/detach"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/fleet"
	"holdfast.dev/holdfast/internal/cli/images"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/plan"
	"holdfast.dev/holdfast/internal/cli/render"
	"holdfast.dev/holdfast/internal/cli/report"
	"holdfast.dev/holdfast/internal/cli/screen"
	"holdfast.dev/holdfast/internal/cli/status"
)

func init() {
	// The libraries' errors reach the user as errors.
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
}

// Run runs one command line, and returns its exit code.
func Run(ctx context.Context, streams genericiooptions.IOStreams, args []string) exit.Code {
	root := &cobra.Command{
		Use:   "kubectl-holdfast",
		Short: "See, preview and act on Holdfast's services",
		Long: `See, preview and act on Holdfast's services.

A NAME is a claim's or an instance's. Where two share it, write mariadb/NAME.

Exit codes: 0 done, 1 failed, 2 bad usage, 3 refused, 4 unhealthy, 5 timed out.`,
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl holdfast"},
		SilenceErrors: true, SilenceUsage: true,
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		root.Version = build.Main.Version
	}
	s, f := screen.New(streams, root), &live.Flags{ConfigFlags: genericclioptions.NewConfigFlags(true)}
	f.AddFlags(root.PersistentFlags())
	root.AddCommand(
		render.Command(s, f.Namespace), plan.Command(s, f), status.Command(s, f), connect.Command(s, f),
		fleet.Command(s, f), images.Command(s, f), report.Command(s, f), detach.Command(s, f), convert.Command(s),
	)
	root.AddCommand(act.Commands(s, f)...)
	root.SetArgs(args)
	root.SetOut(streams.Out)
	root.SetErr(streams.ErrOut)
	shortenHelp(root)

	// Whatever fails before a verb begins is a matter of usage.
	began := false
	root.PersistentPreRun = func(*cobra.Command, []string) { began = true }
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !began {
		err = exit.Usage.Errorf("%w\nSee %s --help.", err, cmd.CommandPath()) //nolint:revive,staticcheck // It is shown as it is.
	}
	if err != nil && !errors.Is(err, exit.ErrShown) {
		s.PrintError(err)
	}
	return exit.Of(err)
}

// shortenHelp moves kubectl's twenty flags from every verb's help to a verb of
// their own, as kubectl does, and fits the rest to a terminal.
func shortenHelp(root *cobra.Command) {
	root.AddCommand(&cobra.Command{
		Use: "options", Short: "List the flags that every verb takes", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprint(cmd.OutOrStdout(), root.PersistentFlags().FlagUsagesWrapped(screen.Columns))
		},
	})
	root.SetUsageTemplate(`Usage:
  {{if .HasAvailableSubCommands}}{{.CommandPath}} VERB{{else}}{{.UseLine}}{{end}}
{{if .HasExample}}
Examples:
{{.Example}}
{{end}}{{if .HasAvailableSubCommands}}
Verbs:{{range .Commands}}{{if .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}
{{end}}
Flags:
{{.LocalNonPersistentFlags.FlagUsagesWrapped 80}}
For -n, -o, --context and kubectl's other flags: kubectl holdfast options
`)
}
