package controller

import (
	"context"
	"reflect"
	"sync"
	"time"

	"holdfast.dev/holdfast/internal/agent/volumestats"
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

// A watchConfig tells a watcher whom to ask, and how closely to look.
type watchConfig struct {
	// nodes are by pod UID.
	nodes map[string]api
	// avoid is the UID of a pod that is about to stop.
	avoid string
	// uuid is the cluster that is expected.
	uuid                       string
	eager, calm, detail, disks bool
	// fault says why no node can be called.
	fault string
}

// asksMoreThan reports whether b calls for a look at once, where the watcher had old.
func (b watchConfig) asksMoreThan(old watchConfig) bool {
	turnsEager := b.eager && !old.eager
	needsDetail := b.detail && !old.detail || b.disks && !old.disks
	otherChange := b.calm != old.calm || b.avoid != old.avoid
	return turnsEager || needsDetail || otherChange
}

// expects reports whether an answer is from the cluster that is expected, if one is.
func (b watchConfig) expects(a answer) bool { return b.uuid == "" || a.stamp.ClusterUUID == b.uuid }

// A watcher reads one cluster and sends it commands, outside the workers.
type watcher struct {
	wake   func()
	nudged chan struct{}

	mu      sync.Mutex
	wanted  watchConfig
	contact Contact
	command *Command
	changed time.Time

	// The rest belongs to run.
	asked         string
	stamp         rest.Stamp
	read, refused time.Time
	meters        map[string]*volumestats.Meter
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

// configure gives a new configuration. news says that the pods have changed.
func (w *watcher) configure(b watchConfig, news bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if news || b.asksMoreThan(w.wanted) {
		w.nudge()
	}
	w.wanted = b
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
	b, c, command := w.wanted, w.contact, w.command
	w.command = nil
	w.mu.Unlock()

	before := c
	if command != nil {
		c.Refusal = w.runCommand(ctx, b, *command)
	} else if time.Since(w.refused) > refusalLasts {
		c.Refusal = ""
	}
	began := time.Now()
	c.View, c.Silences = w.look(ctx, b, before, command != nil)
	c.Heard, c.Usage = true, nil
	if b.disks && c.View != nil {
		c.Usage = w.measure(ctx, b.nodes[w.asked])
	}
	if c.View == nil && before.View != nil {
		c.Lost = began
	}
	if c.View != nil && nodesChanged(before.View, c.View) {
		c.Shifted = began
	}
	if c.View != nil && command != nil {
		c.Confirmed = c.View.At
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	c.Busy = w.command != nil
	w.contact = c
	if command != nil || differs(before, c) {
		w.changed = time.Now()
		w.wake()
	}
	pause := idlePause
	if w.wanted.disks {
		pause = measurePause
	}
	if w.wanted.eager {
		pause = heldPause
		if time.Since(w.changed) < eagerFor && !w.wanted.calm {
			pause = eagerPause
		}
	}
	if c.View != nil {
		// A large cluster is read less often.
		pause = max(pause, min(time.Since(began), idlePause))
	}
	return pause
}

func nodesChanged(before, now *View) bool { return before == nil || len(now.Info) != len(before.Info) }

// runCommand sends a command. If that fails it returns why, after a pause that spaces the attempts.
func (w *watcher) runCommand(ctx context.Context, b watchConfig, c Command) string {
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
func (w *watcher) look(ctx context.Context, b watchConfig, last Contact, anew bool) (*View, map[string]Silence) {
	if anew {
		last.View = nil
	}
	mayAskAgain := w.asked != b.avoid || len(b.nodes) == 1
	if node := b.nodes[w.asked]; node != nil && mayAskAgain {
		if a := ask(ctx, w.asked, node); a.err == nil && b.expects(a) {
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
		a := <-answers
		preferred := a.uid != b.avoid && b.expects(a)
		if a.err == nil && !preferred {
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
		s.NoManager = last.NoManager
		if s.NoManager.IsZero() {
			s.NoManager = time.Now()
		}
	}
	return s
}

// view keeps the stamp from before the reads, so that a change between two of
// them leads to another round.
func (w *watcher) view(ctx context.Context, node api, stamp rest.Stamp, last *View, detail bool) (*View, error) {
	if last != nil && w.isCurrent(last, stamp, detail) {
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

// isCurrent reports whether a view needs no new read.
func (w *watcher) isCurrent(v *View, stamp rest.Stamp, detail bool) bool {
	if stamp != w.stamp || !v.settled() || detail != (v.Indices != nil) {
		return false
	}
	// Disks and the server's explanations change with no new stamp.
	mayDrift := detail || len(v.Why) > 0
	return !mayDrift || time.Since(w.read) < rereadAfter
}

// differs leaves out what changes with every look, or with every new mapping.
func differs(a, b Contact) bool {
	for _, c := range []*Contact{&a, &b} {
		c.Busy = false
		if c.View != nil {
			v := *c.View
			v.At, v.StateUUID, v.Disks = time.Time{}, "", nil
			c.View = &v
		}
	}
	return !reflect.DeepEqual(a, b)
}
