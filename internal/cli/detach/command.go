// Package detach takes a service out of Holdfast's hands and leaves it serving.
// It knows no engine.
package detach

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/printers"

	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/screen"
)

// Command returns the verb detach.
func Command(s *screen.Screen, f *live.Flags) *cobra.Command {
	var patience live.WaitOptions
	cmd := &cobra.Command{
		Use:   "detach NAME",
		Short: "Remove a service from Holdfast, and leave it serving",
		Long: `Remove a service from Holdfast, and leave it serving.

Its pods, volumes, Services and Secrets stay. Nothing then fails over or renews
a certificate. This prints the manifest that adopts them again. It needs a
cluster administrator. If it is cut short, run it again, but not into the
same file: once the service has gone, there is nothing to print.`,
		Example: "  kubectl holdfast detach orders -n shop > orders.yaml",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: f.Complete,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, service, err := f.Open(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			d := detachment{Cluster: c, service: service}
			if err := d.check(cmd.Context()); err != nil {
				return err
			}
			// Before anything is deleted, so that no failure loses it.
			if err := write(s, manifestOf(service.Object)); err != nil {
				return err
			}
			if err := patience.Await(cmd.Context(), s, d.advance); err != nil {
				return fmt.Errorf("%s is not fully detached, so keep the manifest and run this again: %w", service, err)
			}
			s.Note("Detached %s. To adopt it again, apply the manifest.", service)
			return nil
		},
	}
	cmd.Flags().DurationVar(&patience.Timeout, "timeout", 5*time.Minute, "How long to wait, or 0 for no limit")
	return cmd
}

func write(s *screen.Screen, manifest *unstructured.Unstructured) error {
	if s.Format() == "json" {
		return s.Show(manifest, nil)
	}
	return (&printers.YAMLPrinter{}).PrintObj(manifest, s.Out)
}
