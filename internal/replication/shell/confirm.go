package shell

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"holdfast.dev/holdfast/internal/replication/wire"
)

const confirmWait = 5 * time.Second

// A Confirmed position is one that no failover can discard.
type Confirmed struct {
	Position wire.Position
	// Time is when it was read. Every write that was acknowledged earlier is at or before Position.
	Time time.Time
	// Plan is the one under which it was confirmed.
	Plan *wire.Plan
}

// ConfirmPosition returns the primary's present position, once enough replicas have shown
// that they have it. Only such a position may be archived.
func (s *Shell[F, O]) ConfirmPosition(ctx context.Context, self wire.Identity) (Confirmed, error) {
	now := time.Now()
	at, err := s.driver.LoggedPosition(ctx)
	if err != nil {
		return Confirmed{}, err
	}
	o, _ := s.Current()
	if !o.Plan.NeedsNoConfirmation(self) && !s.replicasConfirm(ctx, o.Orders, self, at) {
		return Confirmed{}, errors.New("no replica confirms that it has the newest transactions")
	}
	return Confirmed{Position: at, Time: now, Plan: o.Plan}, nil
}

func (s *Shell[F, O]) replicasConfirm(ctx context.Context, o wire.Orders, self wire.Identity, at wire.Position) bool {
	if o.Backup.Archive == nil {
		return false
	}
	ctx, done := context.WithTimeout(ctx, confirmWait)
	defer done()
	var confirmed atomic.Int64
	var asking sync.WaitGroup
	for _, r := range o.Plan.SyncReplicas {
		ip := o.Backup.Archive.Peers[r.Name]
		if ip == "" {
			continue
		}
		count := sync.OnceFunc(func() {
			if confirmed.Add(1) >= int64(s.config.Traits.Acks) {
				done()
			}
		})
		asking.Go(func() {
			peer := s.Peer(ip)
			defer peer.Close()
			_ = peer.Watch(ctx, func(st wire.EngineStatus[F]) { // Silence is no proof, whatever its cause.
				if o.Plan.Confirms(self, st.Status, at) {
					count()
				}
			})
		})
	}
	asking.Wait()
	return confirmed.Load() >= int64(s.config.Traits.Acks)
}
