package shell

import (
	"context"
	"errors"
	"io"
	"time"

	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// FarBehindAfter is how long a replica may lag before its reads count as far out of date.
const FarBehindAfter = 30 * time.Second

// searchRetry spaces searches, whose answer changes when the destination does.
const searchRetry = 5 * time.Second

// runBackupJobs takes the backups and makes the searches that this member is given.
func (s *Shell[F, O]) runBackupJobs(ctx context.Context) {
	var searched Pace
	for {
		st, changed := s.Report()
		o, _ := s.Current()
		switch want, search := o.Backup.Archive, o.Backup.Search; {
		case isNewJob(want, st.Status):
			err := s.takeBackup(ctx, want, o.Plan.Epoch)
			s.Log.Info("A backup has ended", "name", want.Job.Name, "error", err)
			s.Update(func(st *wire.Status) { st.Job = outcome(want.Job.Name, err) })
		case search == nil || search.Member != st.Name:
		case searched.Due(searchRetry) || search.ID != st.Search.ID:
			found, err := s.findPredecessor(ctx, search)
			s.Update(func(st *wire.Status) { st.Search, st.Found = outcome(search.ID, err), found })
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(time.Second):
		}
	}
}

func isNewJob(want *wire.Archive, st wire.Status) bool {
	if want == nil || want.To.Path == "" {
		return false
	}
	return want.Job.Run == st.Run && want.Job.Name != st.Job.ID
}

func outcome(id string, err error) wire.Outcome {
	if err != nil {
		return wire.Outcome{ID: id, Error: err.Error()}
	}
	return wire.Outcome{ID: id}
}

func (s *Shell[F, O]) findPredecessor(ctx context.Context, search *wire.Search) (string, error) {
	destination, err := archive.Open(search.In, s.config.LogDir)
	if err != nil {
		return "", err
	}
	defer destination.Store.Close()
	return destination.Predecessor(ctx)
}

// takeBackup streams the running server's data to the destination.
func (s *Shell[F, O]) takeBackup(ctx context.Context, want *wire.Archive, epoch int64) error {
	s.Log.Info("Taking a backup", "name", want.Job.Name)
	destination, err := archive.Open(want.To, s.config.LogDir)
	if err != nil {
		return err
	}
	defer destination.Store.Close()
	ctx, stop := s.While(ctx, func(o wire.Orders, _ wire.Status) bool {
		return o.Backup.Archive != nil && o.Backup.Archive.Job == want.Job
	})
	defer stop()

	_, began := s.Current()
	// A backup's locks must not hold up a change of primary. And only what a synchronous
	// replica applies is sure to outlive a failover.
	inRole := func(o wire.Orders, st wire.Status) bool {
		sameServer := st.Identity == began.Identity && !st.Terminating
		sameTerm := o.Plan.Epoch == epoch && o.Plan.Phase == wire.Serving
		isSoundReplica := o.Plan.IsSyncReplica(st.Identity) && o.Plan.Terms.Contains(st.Applied)
		hasRole := o.Plan.IsPrimary(st.Identity) || isSoundReplica
		return sameServer && sameTerm && hasRole
	}
	return destination.History("").WriteBackup(ctx, want.Job.Name, func(ctx context.Context, w io.Writer) (archive.Manifest, error) {
		ctx, stop := s.While(ctx, inRole)
		defer stop()
		m, err := s.copyData(ctx, w, want.Archived)
		if !s.holds(inRole) {
			return m, errors.New("the member stopped, or its role changed")
		}
		return m, err
	})
}

func (s *Shell[F, O]) copyData(ctx context.Context, w io.Writer, archived uint64) (archive.Manifest, error) {
	if err := s.catchUp(ctx, archived); err != nil {
		return archive.Manifest{}, err
	}
	o, st := s.Current()
	m := archive.Manifest{Version: st.Version, Started: time.Now().UTC().Truncate(time.Second), After: st.Applied}
	var err error
	m.Settings, err = s.driver.BackupSettings(ctx)
	if err != nil {
		return m, err
	}
	if err := s.driver.Backup(ctx, w); err != nil {
		return m, err
	}
	m.Finished = time.Now().UTC().Truncate(time.Second).Add(time.Second)
	if o.Plan.IsPrimary(st.Identity) {
		_, err := s.ConfirmPosition(ctx, st.Identity)
		return m, err
	}
	return m, nil
}

// catchUp waits until the member has applied all that it has received, so that a
// backup has what was written before it was asked for. It also waits for what is
// archived, since a backup from before the archive began would lead nowhere.
func (s *Shell[F, O]) catchUp(ctx context.Context, archived uint64) error {
	_, st := s.Current()
	need := archived
	// Only a replica has more to apply. A primary that was promoted with loss may have
	// received transactions that it never will.
	if !st.Writable {
		need = max(need, st.Received.Seq)
	}
	waiting, stop := s.While(ctx, func(_ wire.Orders, st wire.Status) bool { return st.Applied.Seq < need })
	defer stop()
	Pause(waiting, FarBehindAfter)
	if _, st := s.Current(); st.Applied.Seq < need {
		return errors.New("the member is far behind the primary")
	}
	return nil
}
