package agent

import (
	"context"
	"errors"
	"io"
	"time"

	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/engine/mariadb/archive"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// searchRetry spaces searches, whose answer changes when the destination does.
const searchRetry = 5 * time.Second

// runErrands takes the backups and makes the searches that this member is given.
func (a *Agent) runErrands(ctx context.Context) {
	var searched pace
	for {
		s, changed := a.report()
		o, _ := a.current()
		switch want, search := o.Backup.Archive, o.Backup.Search; {
		case want != nil && want.Job.Run == s.Run && want.Job.Name != s.Job.ID && want.To.Path != "":
			err := a.takeBackup(ctx, want, o.Plan.Epoch)
			a.log.Info("A backup has ended", "name", want.Job.Name, "error", err)
			a.update(func(s *wire.Status) { s.Job = outcome(want.Job.Name, err) })
		case search != nil && search.Member == s.Name && (searched.due(searchRetry) || search.ID != s.Search.ID):
			found, err := a.findPredecessor(ctx, search)
			a.update(func(s *wire.Status) { s.Search, s.Found = outcome(search.ID, err), found })
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(time.Second):
		}
	}
}

func outcome(id string, err error) wire.Outcome {
	if err != nil {
		return wire.Outcome{ID: id, Error: err.Error()}
	}
	return wire.Outcome{ID: id}
}

func (a *Agent) findPredecessor(ctx context.Context, search *wire.Search) (string, error) {
	s, err := store.Open(search.In)
	if err != nil {
		return "", err
	}
	defer s.Close()
	return archive.Predecessor(ctx, s)
}

// takeBackup streams the running server's data to the destination.
func (a *Agent) takeBackup(ctx context.Context, want *wire.Archive, epoch int64) error {
	a.log.Info("Taking a backup", "name", want.Job.Name)
	s, err := store.Open(want.To)
	if err != nil {
		return err
	}
	defer s.Close()
	ctx, stop := a.while(ctx, func(o wire.Orders, _ wire.Status) bool {
		return o.Backup.Archive != nil && o.Backup.Archive.Job == want.Job
	})
	defer stop()

	_, began := a.current()
	// A backup's locks must not hold up a change of primary. And only what a
	// replica applies under its seat is sure to outlive a failover.
	inRole := func(o wire.Orders, s wire.Status) bool {
		return s.Identity == began.Identity && !s.Terminating && o.Plan.Epoch == epoch && o.Plan.Phase == wire.Serving &&
			(o.Plan.Leads(s.Identity) || o.Plan.Seated(s.Identity) && o.Plan.History.Contains(s.Applied))
	}
	return archive.History{Store: s}.WriteBackup(ctx, want.Job.Name, func(ctx context.Context, w io.Writer) (archive.Manifest, error) {
		ctx, stop := a.while(ctx, inRole)
		defer stop()
		m, err := a.copyData(ctx, w, want.Archived)
		if !inRole(a.current()) {
			return m, errors.New("the member stopped, or its role changed")
		}
		return m, err
	})
}

func (a *Agent) copyData(ctx context.Context, w io.Writer, archived uint64) (archive.Manifest, error) {
	if err := a.catchUp(ctx, archived); err != nil {
		return archive.Manifest{}, err
	}
	o, s := a.current()
	m := archive.Manifest{Version: s.Version, Started: time.Now().UTC().Truncate(time.Second), After: s.Applied}
	var err error
	if m.Settings, err = replaySettings(ctx); err != nil {
		return m, err
	}
	if err := a.backup(ctx, w); err != nil {
		return m, err
	}
	m.Finished = time.Now().UTC().Truncate(time.Second).Add(time.Second)
	if o.Plan.Leads(s.Identity) {
		_, _, _, err := witness{a, s.Identity}.certify(ctx)
		return m, err
	}
	return m, nil
}

// catchUp waits until the member has applied all that it has received, so that a
// backup has what was written before it was asked for. It also waits for what is
// archived, since a backup from before the archive began would lead nowhere.
func (a *Agent) catchUp(ctx context.Context, archived uint64) error {
	_, s := a.current()
	need := archived
	// A primary that was promoted with loss never applies the rest.
	if !s.Writable {
		need = max(need, s.Received.Seq)
	}
	waiting, stop := a.while(ctx, func(_ wire.Orders, s wire.Status) bool { return s.Applied.Seq < need })
	defer stop()
	pause(waiting, behindAfter)
	if _, s = a.current(); s.Applied.Seq < need {
		return errors.New("the member is far behind the primary")
	}
	return nil
}

// while returns a context that ends when something no longer holds.
func (a *Agent) while(ctx context.Context, holds func(wire.Orders, wire.Status) bool) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for {
			_, changed := a.report()
			if !holds(a.current()) {
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-changed:
			}
		}
	}()
	return ctx, cancel
}
