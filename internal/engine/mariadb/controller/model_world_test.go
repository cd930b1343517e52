package controller

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
	apirecord "holdfast.dev/holdfast/internal/record"
)

// A world is a model of a cluster, its control plane and two providers that
// both think they lead. Only Decide and the wire package are the real thing.
type world struct {
	rand    *rand.Rand
	now     time.Time
	counter int

	wanted     int
	bestEffort bool
	tokens     map[wellknown.Action]v1alpha1.Token
	// These break the protocol, to show that the checks can fail.
	asynchronous, brokenPromises bool

	// nodes are every ordinal that there can be. The first size have pods.
	nodes []*node
	size  int

	record  apirecord.Record
	plan    *wire.Plan
	version int
	routes  Routes
	budget  bool

	leaders [2]leader

	// acknowledged is every write that a client was told had succeeded.
	acknowledged []wire.Position
	kept         []wire.Position
	violation    string
	trace        []string
	count        map[string]int
}

// A leader has its own stale view, and acts some time after it has decided.
type leader struct {
	contacts map[string]Contact
	seen     Snapshot
	version  int
	pending  Step
}

func newWorld(seed uint64) *world {
	w := &world{
		rand: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1e9, 0),
		tokens: map[wellknown.Action]v1alpha1.Token{}, count: map[string]int{},
	}
	w.wanted = []int{1, 2, 3, 3, 3, 3, 5}[w.rand.IntN(7)]
	w.bestEffort = w.rand.IntN(5) == 0
	for i := range 5 {
		w.nodes = append(w.nodes, &node{name: fmt.Sprint("m-", i), disk: w.newDisk()})
	}
	for i := range w.leaders {
		w.leaders[i].contacts = map[string]Contact{}
	}
	return w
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
// All acknowledged writes must lie on one line, or two members have reigned.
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

// hear brings one leader's view of one agent up to date.
func (w *world) hear(l *leader, n *node) {
	c := l.contacts[n.name]
	switch {
	case n.uid != "" && !n.hidden:
		c = Contact{Status: w.report(n)}
	case c.Failure == "":
		c = Contact{Failure: "unreachable", Since: w.now}
	}
	l.contacts[n.name] = c
}

func (w *world) snapshot(l *leader) Snapshot {
	s := Snapshot{
		State: topology.State{
			Now: w.now, Record: w.record, BudgetHeld: w.budget, BudgetClosed: w.budget,
			Spec: v1alpha1.TopologyParameters{Tokens: w.tokens, StatefulSets: []v1alpha1.MemberSet{{Name: "m", Replicas: int32(w.wanted)}}},
		},
		BestEffort: w.bestEffort, Plan: w.plan, Routes: w.routes, Agents: map[string]Contact{},
		Orders: wire.Orders{Plan: w.plan},
	}
	if w.plan != nil {
		s.Orders.Digest = fmt.Sprint(w.version, "/", w.plan.Serial)
	}
	for i, n := range w.nodes[:max(w.size, w.wanted)] {
		s.Members = append(s.Members, topology.Member{
			Name: n.name, Leaving: i >= w.wanted, UID: n.uid, IP: n.name, Started: n.uid != "", Role: n.role, Mark: n.mark,
		})
		s.Agents[n.name] = l.contacts[n.name]
	}
	return s
}

func (w *world) decide(l *leader) {
	l.seen, l.version = w.snapshot(l), w.version
	l.pending = Decide(l.seen)
}

func (w *world) act(l *leader) {
	st := l.pending
	l.pending = Step{}
	swaps := st.Plan != nil || st.Move != nil && (st.Move.Kind == topology.Begin || st.Move.Kind == topology.Finish)
	if !st.acts() || swaps && l.version != w.version {
		return
	}
	w.count[st.Name]++
	if swaps {
		w.version++
	}
	if st.Plan != nil {
		w.log("%s: %s %+v", st.Name, st.Event, *st.Plan)
		w.recordPlan(st)
	}
	if st.Move != nil {
		w.log("%s %s", st.Name, st.Move.Operation.Pod)
		w.move(*st.Move)
	}
	for _, name := range st.Deliver {
		if n := w.node(name); !n.hidden {
			n.take(l.seen.Orders)
		}
	}
	if st.Routes != nil {
		w.routes = *st.Routes
	}
	for name, role := range st.Roles {
		w.node(name).role = role
	}
}

func (w *world) recordPlan(st Step) {
	crowned := w.plan == nil || w.plan.Primary != st.Plan.Primary
	if w.plan != nil && st.Plan.Vouched > w.plan.Vouched {
		w.count["vouch"]++
	}
	w.plan, w.record = st.Plan, topology.WithHandled(w.record, st.Handled)
	heir := w.node(st.Plan.Primary.Name)
	switch {
	case !crowned, st.Name == "RebuiltRecord", heir.identity() != st.Plan.Primary:
	case st.Name == "AcceptedDataLoss":
		w.acknowledged = slices.Clone(heir.disk.log)
	case !w.holdsAll(heir):
		w.violate("%s was promoted with %v, and %v was acknowledged", heir.name, heir.disk.log, w.acknowledged)
	}
}

func (w *world) move(m topology.Move) {
	switch m.Kind {
	case topology.Begin:
		w.record.Operation = &m.Operation
	case topology.Finish:
		w.record.Operation = nil
	case topology.CloseBudget, topology.OpenBudget:
		w.budget = m.Kind == topology.CloseBudget
	case topology.Release:
		if n := w.node(m.Operation.Pod); n.uid == m.Operation.UID && string(n.mark.Action) == m.Operation.Kind {
			n.mark.State = disruption.Released
		}
	}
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
			n.crash()
			n.uid, n.mark = "", disruption.Mark{}
			if want == disruption.Remove {
				w.size--
			}
		}
	}
}

// turn lets one part of the world take one step.
func (w *world) turn() {
	w.now = w.now.Add(10 * time.Millisecond)
	w.renewLeases()
	n := w.nodes[w.rand.IntN(max(w.size, 1))]
	l := &w.leaders[w.rand.IntN(5)/4]
	switch x := w.rand.IntN(100); {
	case x < 8:
		w.write(n)
	case x < 23:
		w.receive(n)
	case x < 35:
		n.apply()
	case x < 53:
		w.work(n)
	case x < 78:
		w.hear(l, n)
	case x < 81:
		w.kubernetes()
	case l.pending.acts():
		w.act(l)
	default:
		w.decide(l)
	}
}

func (w *world) fault() {
	n := w.nodes[w.rand.IntN(max(w.size, 1))]
	if w.plan != nil && w.rand.IntN(2) == 0 {
		n = w.node(w.plan.Primary.Name)
	}
	faults := []struct {
		name   string
		weight int
		do     func()
	}{
		{"crash", 6, n.crash},
		{"delete pod", 3, func() { n.crash(); n.uid = "" }},
		{"lose volume", 1, func() { n.crash(); n.uid, n.disk = "", w.newDisk() }},
		{"isolate", 3, func() { n.isolated, n.hidden = true, true }},
		{"cut from its peers", 1, func() { n.isolated = true }},
		{"cut from the providers", 1, func() { n.hidden = true }},
		{"slow applier", 2, func() { n.slow = true }},
		{"heal", 8, w.heal},
		{"switchover", 3, func() { w.tokens[wellknown.ActionSwitchover] = v1alpha1.Token{Value: fmt.Sprint(w.next())} }},
		{"roll", 2, func() {
			for _, n := range w.nodes {
				n.outdated = true
			}
		}},
		{"scale", 2, func() { w.wanted = []int{1, 2, 3, 3, 5}[w.rand.IntN(5)] }},
		{"power cut", 1, func() {
			for _, n := range w.nodes {
				n.crash()
				n.uid = ""
			}
		}},
	}
	total := 0
	for _, f := range faults {
		total += f.weight
	}
	x := w.rand.IntN(total)
	for _, f := range faults {
		if x -= f.weight; x < 0 {
			w.log("FAULT %s %s (wanted %d)", f.name, n.name, w.wanted)
			f.do()
			return
		}
	}
}

func (w *world) heal() {
	for _, n := range w.nodes {
		n.isolated, n.hidden, n.slow = false, false, false
	}
}

// settle runs with no fault and no writes until nothing is left to do, and
// returns what the provider then waits for.
func (w *world) settle() Step {
	l := &w.leaders[0]
	w.leaders[1].pending = Step{}
	for idle, round := 0, 0; idle < 25; round++ {
		if round > 2000 {
			w.violate("the cluster never settles")
			break
		}
		w.now = w.now.Add(time.Duration(1+idle*idle) * 20 * time.Millisecond)
		w.kubernetes()
		w.renewLeases()
		for _, n := range w.nodes {
			w.work(n)
			for range len(w.acknowledged) + 8 {
				if w.receive(n); len(n.relay) == 0 {
					break
				}
				n.apply()
			}
			w.hear(l, n)
		}
		if w.decide(l); l.pending.acts() {
			w.act(l)
			idle = 0
		} else {
			idle++
		}
	}
	return l.pending
}
