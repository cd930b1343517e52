package controller

import (
	"context"
	"reflect"
	"sync"
	"time"

	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// OpenSearch has no stream of changes, so a watcher asks for the state's stamp,
// and for more only when that is new.
const (
	// eagerPause applies for eagerFor after a change that something waits on.
	eagerPause = 150 * time.Millisecond
	eagerFor   = 3 * time.Minute
	// heldPause keeps a view fresh enough to repair a member on.
	heldPause = time.Second
	idlePause = 5 * time.Second
	// rereadAfter catches what changes with no new state, such as a disk's use.
	rereadAfter  = 30 * time.Second
	stampTimeout = 3 * time.Second
	retryAfter   = time.Second
	refusalLasts = 5 * time.Second
)

// A brief tells a watcher whom to ask, and how closely to look.
type brief struct {
	// nodes are by pod UID.
	nodes map[string]api
	// avoid is the UID of a pod that is about to stop.
	avoid string
	// uuid is the cluster that is expected.
	uuid                string
	eager, calm, detail bool
	// fault says why no node can be called.
	fault string
}

// A watcher reads one cluster and sends it commands, outside the workers.
type watcher struct {
	wake   func()
	nudged chan struct{}

	mu      sync.Mutex
	brief   brief
	contact Contact
	command *Command
	changed time.Time

	// The rest belongs to run.
	asked         string
	stamp         rest.Stamp
	read, refused time.Time
}

func newWatcher(wake func()) *watcher {
	return &watcher{wake: wake, nudged: make(chan struct{}, 1), contact: Contact{Lost: time.Now()}}
}

func (w *watcher) nudge() {
	w.changed = time.Now()
	select {
	case w.nudged <- struct{}{}:
	default:
	}
}

func (w *watcher) snapshot() Contact {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.contact
}

// tell gives a new brief. news says that the pods have changed.
func (w *watcher) tell(b brief, news bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if news || b.eager && !w.brief.eager || b.calm != w.brief.calm || b.detail && !w.brief.detail || b.avoid != w.brief.avoid {
		w.nudge()
	}
	w.brief = b
}

// send returns at once. The contact is busy until a view shows what came of it.
func (w *watcher) send(c Command) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.command, w.contact.Busy = &c, true
	w.nudge()
}

func (w *watcher) run(ctx context.Context) {
	for pause := idlePause; ; {
		select {
		case <-ctx.Done():
			return
		case <-w.nudged:
		case <-time.After(pause):
		}
		pause = w.turn(ctx)
	}
}

// turn sends the command if there is one, looks, and returns how long to pause.
func (w *watcher) turn(ctx context.Context) time.Duration {
	w.mu.Lock()
	b, c, command := w.brief, w.contact, w.command
	w.command = nil
	w.mu.Unlock()

	before := c
	if command != nil {
		c.Refusal = w.obey(ctx, b, *command)
	} else if time.Since(w.refused) > refusalLasts {
		c.Refusal = ""
	}
	began := time.Now()
	c.View, c.Silences = w.look(ctx, b, before, command != nil)
	if c.Heard = true; c.View == nil && before.View != nil {
		c.Lost = began
	}
	if c.View != nil && (before.View == nil || len(c.View.Info) != len(before.View.Info)) {
		c.Shifted = began
	}
	if c.View != nil && command != nil {
		c.Confirmed = c.View.At
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	c.Busy = w.command != nil
	if w.contact = c; command != nil || differs(before, c) {
		w.changed = time.Now()
		w.wake()
	}
	pause := idlePause
	if w.brief.eager {
		if pause = heldPause; time.Since(w.changed) < eagerFor && !w.brief.calm {
			pause = eagerPause
		}
	}
	if c.View != nil {
		// A large cluster is read less often.
		pause = max(pause, min(time.Since(began), idlePause))
	}
	return pause
}

// obey returns why a command failed, after a pause that spaces the attempts.
func (w *watcher) obey(ctx context.Context, b brief, c Command) string {
	node := b.nodes[w.asked]
	if node == nil {
		return ""
	}
	err := c.send(ctx, node)
	if err == nil {
		return ""
	}
	select {
	case <-ctx.Done():
	case <-time.After(retryAfter):
	}
	// The next attempt may do better at another node.
	w.asked, w.refused = "", time.Now()
	return rest.Cause(err)
}

// look stays with the node that answered last, and otherwise asks them all.
func (w *watcher) look(ctx context.Context, b brief, last Contact, anew bool) (*View, map[string]Silence) {
	if anew {
		last.View = nil
	}
	if node := b.nodes[w.asked]; node != nil && (w.asked != b.avoid || len(b.nodes) == 1) {
		if a := ask(ctx, w.asked, node); a.err == nil && (b.uuid == "" || a.stamp.ClusterUUID == b.uuid) {
			if v, err := w.view(ctx, node, a.stamp, last.View, b.detail); err == nil {
				return v, nil
			}
		}
	}

	answers := make(chan answer, len(b.nodes))
	for uid, node := range b.nodes {
		go func() { answers <- ask(ctx, uid, node) }()
	}
	silences := map[string]Silence{}
	try := func(a answer) *View {
		var v *View
		if a.err == nil {
			v, a.err = w.view(ctx, b.nodes[a.uid], a.stamp, last.View, b.detail)
		}
		if a.err != nil {
			silences[a.uid] = newSilence(a.err, b.fault, last.Silences[a.uid])
			return nil
		}
		w.asked = a.uid
		return v
	}
	var secondBest []answer
	for range b.nodes {
		if a := <-answers; a.err == nil && (a.uid == b.avoid || b.uuid != "" && a.stamp.ClusterUUID != b.uuid) {
			secondBest = append(secondBest, a)
		} else if v := try(a); v != nil {
			return v, nil
		}
	}
	for _, a := range secondBest {
		if v := try(a); v != nil {
			return v, nil
		}
	}
	w.asked = ""
	return nil, silences
}

type answer struct {
	uid   string
	stamp rest.Stamp
	err   error
}

func ask(ctx context.Context, uid string, node api) answer {
	ctx, cancel := context.WithTimeout(ctx, stampTimeout)
	defer cancel()
	stamp, err := node.Stamp(ctx)
	return answer{uid: uid, stamp: stamp, err: err}
}

func newSilence(err error, fault string, last Silence) Silence {
	s := Silence{Cause: rest.Cause(err)}
	if fault != "" {
		s.Cause = fault
	}
	if rest.IsNoManager(err) {
		if s.NoManager = last.NoManager; s.NoManager.IsZero() {
			s.NoManager = time.Now()
		}
	}
	return s
}

// view keeps the stamp from before the reads, so that a change between two of
// them leads to another round.
func (w *watcher) view(ctx context.Context, node api, stamp rest.Stamp, last *View, detail bool) (*View, error) {
	if last != nil && stamp == w.stamp && last.settled() && detail == (last.Indices != nil) &&
		(time.Since(w.read) < rereadAfter || !detail && len(last.Why) == 0) {
		v := *last
		v.At = time.Now()
		return &v, nil
	}
	v, err := readView(ctx, node, last, detail)
	if err != nil {
		return nil, err
	}
	v.At = time.Now()
	w.stamp, w.read = stamp, v.At
	return v, nil
}

// differs leaves out what changes with every look, or with every new mapping.
func differs(a, b Contact) bool {
	for _, c := range []*Contact{&a, &b} {
		if c.Busy = false; c.View != nil {
			v := *c.View
			v.At, v.StateUUID, v.Disks = time.Time{}, "", nil
			c.View = &v
		}
	}
	return !reflect.DeepEqual(a, b)
}
