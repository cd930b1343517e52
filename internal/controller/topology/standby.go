package topology

import (
	"context"
	"errors"
	"sync"
	"time"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/adapter"
)

// A Standby is an Engine whose clients cannot wait for a new leader. The provider that does
// not lead then listens to its members too, and takes over a step that the leader leaves undone.
type Standby[T Resource] interface {
	// AssessAsStandby is Assess, for the steps that clients wait for. Each must be safe
	// while the leader acts too. Only the verdict's Step and Recheck count.
	AssessAsStandby(ctx context.Context, mg T, c *Cluster) (Verdict, error)
}

const (
	// leaderPatience is how long a step may be due, with the record standing still, before the standby takes it.
	leaderPatience = 300 * time.Millisecond
	// takeOverFor is how long the standby then takes further steps at once.
	takeOverFor = 3 * time.Second
)

// A standby is one engine's, in the provider that does not lead.
type standby[T Resource] struct {
	Kind[T]

	engine Standby[T]
	// dues holds a dueStep by cluster.
	dues sync.Map
}

// A dueStep is one that the leader has yet to take.
type dueStep struct {
	// recordVersion is the resource version of the record on which it was decided.
	recordVersion string
	since         time.Time
	// tookOver is when the standby last took a step for the cluster.
	tookOver time.Time
}

// pass reads only the cache, until a step is overdue. It writes no status.
func (s *standby[T]) pass(ctx context.Context, c adapter.Clients, key client.ObjectKey) error {
	e := &external[T]{Clients: c, kind: s.Name, waker: s.Waker}
	if _, err := s.look(ctx, e, c.Client, key); err != nil || !s.isOverdue(key, e) {
		return err
	}
	mg, err := s.look(ctx, e, c.Live, key)
	if err != nil || e.next == nil {
		return err
	}
	s.dues.Store(key, dueStep{tookOver: time.Now()})
	return e.takeSteps(ctx, mg, func(ctx context.Context, mg T) error { return s.assess(ctx, e, mg) })
}

// look leaves the next step in e, by the resource and the record as r has them.
func (s *standby[T]) look(ctx context.Context, e *external[T], r client.Reader, key client.ObjectKey) (mg T, err error) {
	e.next = nil
	mg, _ = s.Object.DeepCopyObject().(T)
	if err := r.Get(ctx, key, mg); err != nil {
		if kerrors.IsNotFound(err) {
			s.Engine.Forget(key)
			e.Metrics.Forget(s.Name, key)
			s.dues.Delete(key)
		}
		return mg, client.IgnoreNotFound(err)
	}
	if !adapter.MayUpdate(mg) {
		return mg, nil
	}
	if e.cluster, err = observe(ctx, e.Clients, s.Name, mg); err != nil {
		return mg, err
	}
	if err = e.cluster.readRecordFrom(ctx, r); err == nil {
		err = s.assess(ctx, e, mg)
	}
	if errors.As(err, &RefusalError{}) {
		// The leader shows it.
		return mg, nil
	}
	return mg, err
}

func (s *standby[T]) assess(ctx context.Context, e *external[T], mg T) error {
	c := e.cluster
	c.Now, e.next = time.Now(), nil
	if c.isHeld() {
		s.Engine.Forget(c.Key)
		return nil
	}
	v, err := s.engine.AssessAsStandby(ctx, mg, c)
	if err != nil {
		return err
	}
	if v.Recheck > 0 {
		s.Waker.Wake(c.Key, v.Recheck)
	}
	// The leader first marks the tokens that came with a new resource as handled.
	if c.stored != nil && c.Record.TokensOf == string(mg.GetUID()) {
		e.next = v.Step
	}
	return nil
}

// isOverdue notes whether a step is due, and reports whether the standby is to take it.
func (s *standby[T]) isOverdue(key client.ObjectKey, e *external[T]) bool {
	stored, _ := s.dues.Load(key)
	due, _ := stored.(dueStep)
	switch {
	case e.next == nil:
		s.dues.Store(key, dueStep{tookOver: due.tookOver})
		return false
	case time.Since(due.tookOver) < takeOverFor:
		return true
	case due.recordVersion != e.cluster.stored.ResourceVersion:
		due = dueStep{recordVersion: e.cluster.stored.ResourceVersion, since: time.Now()}
		s.dues.Store(key, due)
	}
	left := leaderPatience - time.Since(due.since)
	if left > 0 {
		s.Waker.Wake(key, left)
	}
	return left <= 0
}
