// Package agent is the postmaster's parent in a member's pod. It is PostgreSQL's driver for
// replication/shell, and holds all the SQL. It starts every server as a standby with no source,
// and gives it the role that the shell asks for.
package agent

import (
	"context"
	"log/slog"
	"net/http"
	"regexp"
	"sync/atomic"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/agent/podhttp"
	"holdfast.dev/holdfast/internal/agent/tool"
	"holdfast.dev/holdfast/internal/engine/postgresql/follow"
	postgresqlpod "holdfast.dev/holdfast/internal/engine/postgresql/pod"
	"holdfast.dev/holdfast/internal/engine/postgresql/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/shell"
)

var tools = tool.Runner{Complaint: regexp.MustCompile(`(?:FATAL: |PANIC: |error:|tar:) (.+)`), Last: true}

// logDir is the folder of the WAL in each history of backups.
const logDir = "wal"

// An Agent runs one member.
type Agent struct {
	*shell.Shell[protocol.Facts, protocol.OwnOrders]

	// running is the server that answers, if there is one.
	running atomic.Pointer[session]
	// lag is a replica's, in milliseconds.
	lag atomic.Int64

	// Only the shell's supervisor uses these.
	config config
	// own and earlier are the pod's programs. earlier is zero except in an upgrade.
	own, earlier programs
	// rewindWanted is set by a server that stops for one. rewoundIn is the epoch of the term in which it last did.
	rewindWanted bool
	rewoundIn    int64
}

// Run runs the member of the given name until ctx ends and it is safe to stop.
func Run(ctx context.Context, log *slog.Logger, name string) error {
	a, err := newAgent(ctx, log, name)
	if err != nil {
		return err
	}
	if a.config.logins, err = follow.ServeLogins(context.WithoutCancel(ctx), a.acceptsLogin); err != nil {
		return err
	}
	probes := a.Probes(postgresqlpod.MetricLag, func() float64 { return float64(a.lag.Load()) / 1000 }, a.collectServer)
	return a.Run(ctx, http.NewServeMux(), func(ctx context.Context) error {
		return podhttp.Run(ctx, podhttp.NewServer(postgresqlpod.MetricsPort, probes, nil))
	})
}

func newAgent(ctx context.Context, log *slog.Logger, name string) (a *Agent, err error) {
	a = &Agent{}
	a.Shell, err = shell.Open[protocol.Facts, protocol.OwnOrders](log, shell.Config{
		Member: name, Engine: "PostgreSQL", Traits: protocol.Traits, Series: protocol.Series,
		VolumeDir: postgresqlpod.VolumeDir, ForeignData: "PG_VERSION", LogDir: logDir,
		Port: postgresqlpod.AgentPort, MemberName: wellknown.MemberName, MemberTLSDir: wellknown.MemberTLSDir,
	}, a)
	if err != nil {
		return nil, err
	}
	return a, a.findPrograms(ctx)
}
