package source

import (
	"cmp"
	"context"
	"errors"
	"time"

	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/shell"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// ArchivePoll is how often a source's backups are looked at.
const ArchivePoll = 2 * time.Second

// OpenArchive returns a source's backups, which can be read until ctx ends. It does no I/O.
func OpenArchive(ctx context.Context, s wire.Source, logDir string) (archive.Directory, error) {
	backups, err := archive.Open(s.Backups, logDir)
	if err == nil {
		context.AfterFunc(ctx, backups.Store.Close)
	}
	return backups, err
}

// ErrOtherSource is for an address, or a destination, that has come to lead elsewhere.
var ErrOtherSource = errors.New("it is not the server that this service has been following")

// TailArchive has consume read whatever a cluster archives beyond a sequence number, until that fails or ctx
// ends. consume returns how far it has come. It also gets empty plans, which show that the archive can be read.
func TailArchive(ctx context.Context, from wire.Source, logDir, cluster string, after uint64, consume func(*archive.RestorePlan) (uint64, error)) error {
	backups, err := OpenArchive(ctx, from, logDir)
	for ; err == nil && ctx.Err() == nil; shell.Pause(ctx, ArchivePoll) {
		history, notice, err := backups.Announced(ctx)
		plan := &archive.RestorePlan{}
		switch {
		case err != nil:
			return err
		case notice.Card.Cluster != cluster:
			return ErrOtherSource
		case notice.Last.Seq > after:
			if plan, err = history.After(ctx, after); err != nil {
				return err
			}
		}
		if after, err = consume(plan); err != nil {
			return err
		}
	}
	return cmp.Or(err, ctx.Err())
}

// NewestBackup returns how to restore a source's latest state, and whose that is. The plan is of use until ctx ends.
func NewestBackup(ctx context.Context, s wire.Source, logDir string) (*archive.RestorePlan, wire.Card, error) {
	a, err := OpenArchive(ctx, s, logDir)
	if err != nil {
		return nil, wire.Card{}, err
	}
	h, notice, err := a.Announced(ctx)
	if err != nil {
		return nil, wire.Card{}, err
	}
	plan, err := a.Choose(ctx, wire.Target{History: h.Name})
	return plan, notice.Card, err
}
