package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"

	"golang.org/x/mod/semver"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// errAwaitingRole holds a crashed primary until a plan says how to recover it.
var errAwaitingRole = errors.New("waiting to learn whether this member is still the primary")

// errDataless keeps an empty server from passing for the member that was there.
var errDataless = errors.New("the volume has lost its data directory")

// supervise keeps mariadbd running until the pod stops. The agent restarts it
// itself, which spares a failover the kubelet's back-off.
func (a *Agent) supervise(ctx context.Context) {
	const healthyRun, longestPause = 10 * time.Second, 15 * time.Second
	var rest time.Duration
	for {
		began := time.Now()
		err := a.attempt(ctx)
		a.update(func(s *wire.Status) {
			*s = wire.Status{Run: s.Run, Tick: s.Tick, Plan: s.Plan, Facts: stopped(s.Facts, err)}
			s.Escaped = a.volume.member().escaped()
		})
		if _, s := a.current(); s.Terminating {
			return
		}
		if err != nil {
			a.log.Warn("mariadbd is not running", "why", err)
		}
		if err == nil || time.Since(began) > healthyRun {
			rest = 0
		}
		select {
		case <-ctx.Done():
			return
		case <-a.ordered:
		case <-time.After(rest):
		}
		rest = min(2*rest+250*time.Millisecond, longestPause)
	}
}

// stopped returns the facts that outlast a run of mariadbd that ended in err.
func stopped(f wire.Facts, err error) wire.Facts {
	f.Process, f.Obeyed, f.State, f.Error, f.SettingsError = 0, 0, wire.Starting, "", ""
	f.PrimaryFacts, f.ReplicaFacts = wire.PrimaryFacts{}, wire.ReplicaFacts{}
	f.Unleased, f.Suspended, f.Holding = false, false, false
	f.StoppedCleanly = f.StoppedCleanly && err == nil
	f.Dataless = errors.Is(err, errDataless)
	if errors.Is(err, errAwaitingRole) {
		f.State = wire.AwaitingRole
	} else if err != nil {
		f.State, f.Error = wire.Down, err.Error()
	}
	return f
}

// attempt does the next thing: a clone, or one whole run of mariadbd.
func (a *Agent) attempt(ctx context.Context) error {
	orders, status := a.current()
	if status.Terminating {
		return nil
	}
	if status.Version == "" {
		if err := a.learnVersion(ctx); err != nil {
			return err
		}
	}
	if c, ok := a.cloneOrdered(); ok {
		return a.clone(ctx, c)
	}
	if r, ok := a.restoreOrdered(); ok {
		a.restore(ctx, r)
		return nil
	}
	if err := a.prepareData(ctx); err != nil {
		return err
	}
	truncate, err := recovery(a.volume.member(), status.Name, orders.Plan)
	if err != nil {
		return err
	}
	p, err := startServer(ctx, a.volume.data(), a.volume.member().Led != 0, truncate)
	if err != nil {
		return err
	}
	a.update(func(s *wire.Status) {
		a.process, s.Restored = p, a.volume.member().Restored
		if s.State == wire.AwaitingRole {
			s.State = wire.Starting
		}
	})
	defer a.update(func(*wire.Status) { a.process = nil })

	answered, err := a.serve(p)
	if answered && p.cmd.ProcessState.Success() {
		err = errors.Join(err, os.RemoveAll(note(a.volume.data(), runningNote)))
	}
	if truncate && !answered {
		// Recovery cannot cut through DDL. Uncut, the member shows as diverged
		// and what it holds is kept.
		err = errors.Join(err, a.volume.change(func(m *member) { m.Led = 0 }))
	}
	return err
}

// recovery says whether the binary log's unacknowledged tail is to be cut off.
// Leaving it is always safe. Cutting is, once a successor has been recorded.
func recovery(m member, name string, plan *wire.Plan) (truncate bool, err error) {
	switch {
	case m.Led == 0:
		return false, nil
	case plan == nil:
		return false, errAwaitingRole
	case plan.Primary.Name != name:
		// What clients saw and the successor lacks must stay for a person.
		return plan.History.Contains(m.Escaped) && !plan.LostSince(m.Led), nil
	case plan.Phase == wire.Fencing && plan.Resume:
		return false, nil
	}
	return false, errAwaitingRole
}

var serverVersion = regexp.MustCompile(`Ver (\d+\.\d+\.\d+)`)

func (a *Agent) learnVersion(ctx context.Context) error {
	var out bytes.Buffer
	if err := runTool(ctx, nil, &out, "mariadbd", "--no-defaults", "--version"); err != nil {
		return err
	}
	m := serverVersion.FindSubmatch(out.Bytes())
	if m == nil {
		return fmt.Errorf("cannot find a version in %q", out.String())
	}
	a.update(func(s *wire.Status) { s.Version = string(m[1]) })
	return nil
}

// prepareData leaves a data directory that this server may open.
func (a *Agent) prepareData(ctx context.Context) error {
	_, status := a.current()
	m, version := a.volume.member(), status.Version
	switch {
	case !exists(a.volume.data()) && m.Seeded:
		return errDataless
	case !exists(a.volume.data()):
		return a.initialise(ctx, version)
	case semver.Compare("v"+version, "v"+m.Version) < 0:
		return fmt.Errorf("the data has been opened by MariaDB %s, so %s may not start on it", m.Version, version)
	case version != m.Version:
		return a.volume.change(func(m *member) { m.Version = version })
	}
	return nil
}

// initialise builds an empty server's data aside, so that an interrupted one
// is never taken for finished.
func (a *Agent) initialise(ctx context.Context, version string) error {
	a.log.Info("Initialising the data directory")
	if err := a.volume.stage(); err != nil {
		return err
	}
	if err := runTool(ctx, nil, nil, "mariadb-install-db", defaultsFlag, "--datadir="+a.volume.staging(),
		"--auth-root-authentication-method=socket", "--auth-root-socket-user="+superuser,
		"--skip-test-db", "--skip-name-resolve", "--loose-server-audit-logging=OFF", systemZone,
		// install syncs the result once, in place of hundreds of times.
		"--debug-no-sync", "--innodb-buffer-pool-dump-at-shutdown=OFF"); err != nil {
		return err
	}
	if err := a.volume.change(func(m *member) {
		m.Version, m.Upgraded, m.Landing, m.Restored = version, version, nil, wire.Restored{}
	}); err != nil {
		return err
	}
	return a.volume.install()
}
