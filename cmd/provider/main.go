// Command provider runs Holdfast's managed resources.
package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/alecthomas/kong"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	_ "golang.org/x/crypto/x509roots/fallback" // The image has no CA roots.
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/claims"
	"holdfast.dev/holdfast/internal/controller/fleet"
	"holdfast.dev/holdfast/internal/controller/inuse"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/monitor"
	"holdfast.dev/holdfast/internal/controller/preview"
	"holdfast.dev/holdfast/internal/controller/redial"
	"holdfast.dev/holdfast/internal/controller/tracing"
	"holdfast.dev/holdfast/internal/controller/workload/budget"
	"holdfast.dev/holdfast/internal/controller/workload/certificate"
	"holdfast.dev/holdfast/internal/controller/workload/credentials"
	"holdfast.dev/holdfast/internal/controller/workload/refresh"
	"holdfast.dev/holdfast/internal/controller/workload/spread"
	"holdfast.dev/holdfast/internal/controller/workload/statefulset"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
	"holdfast.dev/holdfast/internal/engine/all"
)

type cli struct {
	Debug          bool          `help:"Log every reconcile."`
	LeaderElection bool          `default:"true"  help:"Let one replica act at a time, but for failovers."                          negatable:""`
	Namespace      string        `default:"crossplane-system" env:"POD_NAMESPACE" help:"Namespace of the leader's Lease and of the ConfigMap holdfast-egress."`
	LeaseDuration  time.Duration `default:"8s"    help:"How long a leader that has died delays its successor. A failover does not wait for that."`
	Poll           time.Duration `default:"1m"    help:"How often a settled resource is looked at, besides its watches."`
	StatusDelay    time.Duration `default:"10s"   help:"How long a step must last before the status shows it, to spare Crossplane."`
	Workers        int           `default:"16"    help:"How many resources of one kind are reconciled at once."`
	MetricsAddress string        `default:":8080" help:"Address of /metrics."`
	ProbeAddress   string        `default:":8081" help:"Address of /healthz and /readyz."`
	ProfileAddress string        `help:"Address of Go's /debug/pprof, which has no password. It is off by default."`
}

func (c cli) Run() error {
	log := zap.New(zap.UseDevMode(c.Debug))
	ctrl.SetLogger(log)
	cfg, err := ctrl.GetConfig()
	if err != nil {
		return fmt.Errorf("cannot find the API server: %w", err)
	}
	// Rely on the API server's priority and fairness. A client-side limit would queue a
	// failover behind other clusters' writes.
	cfg.QPS = -1

	mgr, err := ctrl.NewManager(cfg, ctrl.Options{
		Scheme:                        kube.NewScheme(),
		Cache:                         kube.CacheOptions(),
		Metrics:                       metricsserver.Options{BindAddress: c.MetricsAddress},
		HealthProbeBindAddress:        c.ProbeAddress,
		PprofBindAddress:              c.ProfileAddress,
		LeaderElection:                c.LeaderElection,
		LeaderElectionID:              "provider-holdfast",
		LeaderElectionNamespace:       c.Namespace,
		LeaderElectionReleaseOnCancel: true,
		LeaseDuration:                 &c.LeaseDuration,
		RenewDeadline:                 new(c.LeaseDuration * 3 / 4),
		RetryPeriod:                   new(c.LeaseDuration / 8),
	})
	if err != nil {
		return fmt.Errorf("cannot create the manager: %w", err)
	}
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping)); err != nil {
		return fmt.Errorf("cannot add the probes: %w", err)
	}

	ctx := ctrl.SetupSignalHandler()
	tracer, flush, err := tracing.Start(ctx, log)
	if err != nil {
		// Failovers matter more than traces.
		log.Error(err, "Tracing is off")
	}
	defer flush()

	o := adapter.Options{
		Logger: logging.NewLogrLogger(log), Metrics: adapter.NewMetrics(metrics.Registry),
		Namespace: c.Namespace, PollInterval: c.Poll, SpreadPolls: true, StatusDelay: c.StatusDelay, Workers: c.Workers, Tracer: tracer,
	}
	for _, setup := range []func(ctrl.Manager, adapter.Options) error{
		statefulset.Setup,
		volume.Setup,
		budget.Setup,
		credentials.Setup,
		certificate.Setup,
		refresh.Setup,
		spread.Setup,
		inuse.Setup,
		redial.Setup,
		all.Setup,
		fleet.Setup(preview.Refusal),
		claims.Setup(metrics.Registry),
		monitor.Setup(metrics.Registry, all.Descriptors()),
	} {
		if err := setup(mgr, o); err != nil {
			return err
		}
	}
	return mgr.Start(ctx)
}

func main() {
	ctx := kong.Parse(&cli{}, kong.Description("Holdfast's Crossplane provider."))
	ctx.FatalIfErrorf(ctx.Run())
}
