package shell

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/wire"
)

const (
	// surveyEvery is how often the destination is listed and expired, besides
	// after each backup and each failure.
	surveyEvery  = 10 * time.Minute
	archiveRetry = 3 * time.Second
)

// A Log is one server's log of transactions, as a source for the archive.
type Log interface {
	// Append adds a segment to the catalog. If the start of it is lost, it adds the rest. peers are
	// the members' addresses.
	Append(ctx context.Context, c *archive.Catalog, s archive.Segment, peers map[string]string) error
	// Card returns the card that the server shows, if that is the one which the plan asks for.
	Card() (wire.Card, bool)
	// Newest changes when so much has been logged that archiving should not wait for its interval.
	Newest() string
}

// An archiver copies the transactions of one run of the server to the destination,
// while that is the primary. The destination is its only state.
type archiver[F comparable, O any] struct {
	*Shell[F, O]
	self wire.Identity
	// newLog gives the Log for a destination.
	newLog func() Log
	log    Log

	to       store.Location
	dir      archive.Directory
	catalog  *archive.Catalog
	surveyed time.Time
	// ended and keep are the orders' at the last round.
	ended string
	keep  time.Duration

	last     time.Time
	lastLog  string
	lastCard wire.Card
	failures int
	told     wire.ArchiveReport
}

// Archive archives what a server logs as the primary, until ctx ends.
func (s *Shell[F, O]) Archive(ctx context.Context, self wire.Identity, newLog func() Log) {
	r := &archiver[F, O]{Shell: s, self: self, newLog: newLog}
	defer r.turnTo(store.Location{})
	for ; ctx.Err() == nil; AwaitBeat(ctx, CalmPoll) {
		o, status := s.Current()
		want := o.Backup.Archive
		hasDestination := want != nil && want.To.Path != ""
		isPrimary := o.Plan != nil && o.Plan.IsPrimary(self)
		if !hasDestination || !isPrimary {
			r.takeLeave(ctx, o.Plan)
			r.turnTo(store.Location{})
			continue
		}
		r.turnTo(want.To)
		if o.Plan.Phase != wire.Serving || !status.Writable || !r.due(want) {
			continue
		}
		// A round at a destination that hangs must not outlast its orders.
		round, cancel := s.While(ctx, func(o wire.Orders, _ wire.Status) bool {
			return o.Backup.Archive != nil && o.Backup.Archive.To == want.To && o.Plan.IsPrimary(self)
		})
		err := r.round(round, want)
		if round.Err() == nil {
			r.tell(err)
		}
		cancel()
	}
}

// takeLeave withdraws the notice of a demotion, once the cluster follows its successor. If that fails, the notice soon runs out.
func (r *archiver[F, O]) takeLeave(ctx context.Context, plan *wire.Plan) {
	if r.catalog == nil || r.lastCard.State != wire.Demoted || plan.SiteOrOpen().State == wire.Demoted {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, archive.DemotionLasts)
	defer cancel()
	head, _ := r.catalog.Head()
	if err := r.catalog.Announce(ctx, archive.Notice{Card: plan.Card(), Last: head.Last, Through: head.Through}); err != nil {
		r.Log.Warn("Cannot tell followers of this service's state", "error", err)
	}
}

func (r *archiver[F, O]) turnTo(to store.Location) {
	if to == r.to {
		return
	}
	if r.dir.Store != nil {
		r.dir.Store.Close()
	}
	*r = archiver[F, O]{Shell: r.Shell, self: r.self, newLog: r.newLog, log: r.newLog(), to: to, told: wire.ArchiveReport{Path: to.Path}}
	r.Update(func(s *wire.Status) { s.Archive = nil })
}

func (r *archiver[F, O]) due(want *wire.Archive) bool {
	since := time.Since(r.last)
	if r.failures > 0 {
		return since > min(archiveRetry*time.Duration(r.failures), want.Interval)
	}
	if card, _ := r.log.Card(); card != r.lastCard || card.State == wire.Demoted && since > archive.DemotionLasts/8 {
		return true
	}
	if since > want.Interval || want.Ended != r.ended || want.Retention != r.keep {
		return true
	}
	// A new backup can be restored to a time only once the archive has passed it,
	// and logs that fill fast must not wait to be purged.
	behind := len(r.told.Backups) > 0 && r.told.Through.Before(r.told.Backups[0].Finished)
	if since <= time.Second {
		return false
	}
	return behind || r.log.Newest() != r.lastLog
}

func (r *archiver[F, O]) round(ctx context.Context, want *wire.Archive) (err error) {
	ordersChanged := want.Ended != r.ended || want.Retention != r.keep
	survey := r.catalog == nil || ordersChanged || time.Since(r.surveyed) > surveyEvery
	r.last, r.lastLog, r.ended, r.keep = time.Now(), r.log.Newest(), want.Ended, want.Retention
	defer func() {
		if err != nil {
			// An upload may have arrived although it failed.
			r.catalog = nil
		}
	}()
	if r.dir.Store == nil {
		if r.dir, err = archive.Open(r.to, r.config.LogDir); err != nil {
			return err
		}
	}
	if survey {
		if r.catalog, err = r.dir.History("").Load(ctx); err != nil {
			return err
		}
		r.surveyed = time.Now()
	}
	// The card is read first, so that the position covers all that came before it.
	var hasCard bool
	r.lastCard, hasCard = r.log.Card()
	confirmed, err := r.ConfirmPosition(ctx, r.self)
	if err != nil {
		return err
	}
	now, at := confirmed.Time, confirmed.Position
	r.told.Forked = !r.catalog.Within(confirmed.Plan.Terms)
	if r.told.Forked {
		return nil
	}

	// A new history starts here.
	next := archive.Segment{After: at, Last: at, Through: now.UTC().Truncate(time.Second)}
	if head, ok := r.catalog.Head(); ok {
		next.After = head.Last
	} else if want.Since != nil {
		next.After = *want.Since
	}
	err = r.log.Append(ctx, r.catalog, next, want.Peers)
	if err == nil && hasCard {
		err = r.catalog.Announce(ctx, archive.Notice{Card: r.lastCard, Last: next.Last, Through: next.Through})
	}
	// Also after a failure: the destination may be full.
	if survey && want.Retention > 0 {
		err = cmp.Or(err, r.catalog.Expire(ctx, want.Retention, now, want.Ended))
	}
	r.summarise(want.Ended)
	return err
}

func (r *archiver[F, O]) summarise(ended string) {
	const shown = 20
	head, _ := r.catalog.Head()
	first, _ := r.catalog.First()
	r.told.Archived, r.told.Through, r.told.From, r.told.Ended, r.told.Backups = head.Last.Seq, head.Through, first.Finished, ended, nil
	for _, b := range slices.Backward(r.catalog.Whole()) {
		if len(r.told.Backups) < shown {
			r.told.Backups = append(r.told.Backups, wire.StoredBackup{Name: b.Name, Finished: b.Finished, Version: b.Version})
		}
	}
}

// tell reports a failure only when it repeats, as a restart makes one.
func (r *archiver[F, O]) tell(err error) {
	was := r.told.Error
	if err == nil {
		r.failures, r.told.Error = 0, ""
	} else {
		r.failures, r.last = r.failures+1, time.Now()
	}
	if r.failures > 1 {
		r.told.Error = fmt.Sprint(err)
	}
	if err != nil && err.Error() != was {
		r.Log.Warn("Cannot archive transactions", "error", err)
	}
	told := r.told
	r.Update(func(s *wire.Status) { s.Archive, s.Reports = &told, s.Reports+1 })
}
