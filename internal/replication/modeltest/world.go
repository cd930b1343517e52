// Package modeltest is a model of a replicated database, with stand-ins for its members, its
// control plane and its providers. Its tests run the real decisions through random faults,
// for each set of wire.Traits. An engine's crash sweep uses its Members. Only tests import it.
package modeltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/record"
	"holdfast.dev/holdfast/internal/replication/control"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// version is that of every stand-in server.
const version = "1.2.3"

// A world is a model of a cluster, its control plane, two providers that both think they
// lead, and a standby. Only Decide and the wire package are the real thing.
type world struct {
	rand    *rand.Rand
	now     time.Time
	counter int

	traits     wire.Traits
	wanted     int
	bestEffort bool
	tokens     map[wellknown.Action]v1alpha1.Token
	// These break the protocol, to show that the checks can fail.
	asynchronous, brokenPromises, unstamped bool

	// nodes are every ordinal that there can be. The first size have pods.
	nodes []*node
	size  int

	record  record.Record
	plan    *wire.Plan
	version int
	routes  control.Routes
	budget  bool
	// proxied is the member that the nodes' proxies lead to. It follows routes, unless lateProxies.
	proxied     string
	lateProxies bool

	leaders [3]leader

	// acknowledged is every write that a client was told had succeeded.
	acknowledged []wire.Position
	kept         []wire.Position
	violation    string
	trace        []string
	count        map[string]int
}

// A leader has its own stale view, and acts some time after it has decided.
type leader struct {
	contacts        map[string]control.Contact
	read            storedRecord
	seen            control.Snapshot
	pending         control.Decision
	standby, paused bool
}

type storedRecord struct {
	record  record.Record
	plan    *wire.Plan
	version int
}

func (w *world) restartProviders() {
	for i := range w.leaders {
		w.leaders[i] = leader{contacts: map[string]control.Contact{}, standby: i == 2}
	}
}

func (w *world) followService() {
	if !w.lateProxies {
		w.proxied = w.routes.Primary
	}
}

func newWorld(traits wire.Traits, seed uint64) *world {
	w := &world{
		traits: traits, rand: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1e9, 0),
		tokens: map[wellknown.Action]v1alpha1.Token{}, count: map[string]int{},
	}
	w.wanted = w.pickSize(1, 2, 3, 3, 3, 3, 5)
	w.bestEffort = w.rand.IntN(5) == 0
	for i := range 5 {
		w.nodes = append(w.nodes, &node{name: fmt.Sprint("m-", i), disk: w.newDisk()})
	}
	w.restartProviders()
	return w
}

// pickSize leaves out a size with replicas, but too few to acknowledge a commit.
func (w *world) pickSize(sizes ...int) int {
	if n := sizes[w.rand.IntN(len(sizes))]; n == 1 || n > w.traits.Acks {
		return n
	}
	return w.traits.Acks + 1
}

func (w *world) next() int { w.counter++; return w.counter }

func (w *world) newDisk() *disk { return &disk{id: fmt.Sprint("vol", w.next())} }

func (w *world) node(name string) *node {
	return w.nodes[slices.IndexFunc(w.nodes, func(n *node) bool { return n.name == name })]
}

func (w *world) log(format string, args ...any) {
	w.trace = append(w.trace, fmt.Sprintf(format, args...))
}

func (w *world) violate(format string, args ...any) {
	if w.violation == "" {
		w.violation = fmt.Sprintf(format, args...)
		w.log("VIOLATION: %s", w.violation)
	}
}

// acknowledge tells the clients of n that its first upTo transactions are safe.
// All acknowledged writes must lie on one line, or two members have been the primary.
func (w *world) acknowledge(n *node, upTo int) {
	d := n.disk
	if upTo <= d.committed {
		return
	}
	d.committed = upTo
	shared := min(upTo, len(w.acknowledged))
	if !slices.Equal(d.log[:shared], w.acknowledged[:shared]) {
		w.violate("%s acknowledged %v, beside %v", n.name, d.log[:upTo], w.acknowledged)
	}
	w.acknowledged = append(w.acknowledged, d.log[min(len(w.acknowledged), upTo):upTo]...)
}

func (w *world) holdsAll(n *node) bool {
	return len(n.disk.log) >= len(w.acknowledged) && slices.Equal(n.disk.log[:len(w.acknowledged)], w.acknowledged)
}

// kubernetes is a stand-in for the StatefulSet resource and its controller.
func (w *world) kubernetes() {
	w.size = max(w.size, w.wanted)
	for i, n := range w.nodes[:w.size] {
		var want disruption.Action
		if i >= w.wanted && i == w.size-1 {
			want = disruption.Remove
		} else if n.outdated {
			want = disruption.Restart
		}
		switch {
		case n.uid == "":
			w.replacePod(n)
		case want == "":
			n.mark = disruption.Mark{}
		case n.mark.Action != want:
			n.mark = disruption.Mark{State: disruption.Marked, Action: want}
		case n.mark.State == disruption.Released:
			w.crash(n)
			n.uid, n.mark = "", disruption.Mark{}
			if want == disruption.Remove {
				w.size--
			}
		}
	}
}
