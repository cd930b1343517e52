package controller

import (
	"context"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// caPatience is how long a worker waits for a CA. Most have answered by then.
const caPatience = 500 * time.Millisecond

// caCalls runs the calls to CAs outside the workers, one at a time for each peer.
type caCalls struct {
	patience time.Duration
	wake     func(client.ObjectKey, time.Duration)

	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
	// late has a *caCall for each peer whose call has outlasted its pass.
	late sync.Map
}

type caCall struct {
	done chan struct{}
	err  error
}

func newCACalls(patience time.Duration, wake func(client.ObjectKey, time.Duration)) *caCalls {
	cs := &caCalls{patience: patience, wake: wake}
	cs.life, cs.end = context.WithCancel(context.Background())
	return cs
}

// Start is for the manager. It holds up the provider's exit until each call has stored
// its outcome, since a password may be good for only one.
func (cs *caCalls) Start(ctx context.Context) error {
	<-ctx.Done()
	cs.end()
	cs.running.Wait()
	return nil
}

// run returns the error of a call that ends soon. A slower one goes on, and wakes a pass.
func (cs *caCalls) run(peer client.ObjectKey, do func(context.Context) error) error {
	c := &caCall{done: make(chan struct{})}
	cs.running.Go(func() {
		defer close(c.done)
		ctx, cancel := context.WithTimeout(cs.life, time.Minute)
		defer cancel()
		c.err = do(ctx)
	})
	select {
	case <-c.done:
		return c.err
	case <-time.After(cs.patience):
		cs.late.Store(peer, c)
		go func() { <-c.done; cs.wake(peer, 0) }()
		return nil
	}
}

// check reports whether a peer's call is still under way. It returns a late call's error once.
func (cs *caCalls) check(peer client.ObjectKey) (underWay bool, err error) {
	stored, _ := cs.late.Load(peer)
	c, ok := stored.(*caCall)
	if !ok {
		return false, nil
	}
	select {
	case <-c.done:
		cs.late.Delete(peer)
		return false, c.err
	default:
		return true, nil
	}
}

// startCall gives the call copies of what the pass goes on changing.
func (p *pass) startCall(s Snapshot) error {
	call := *p
	call.Cluster, call.mg = new(*p.Cluster), p.mg.DeepCopy()
	return p.calls.run(p.Key, func(ctx context.Context) error { return call.callCA(ctx, s) })
}
