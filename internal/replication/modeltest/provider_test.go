package modeltest

import (
	"fmt"
	"slices"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/replication/control"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// hear brings one leader's view of one agent up to date.
func (w *world) hear(l *leader, n *node) {
	c := l.contacts[n.name]
	switch {
	case n.uid != "" && !n.hidden:
		c = control.Contact{Status: w.report(n)}
	case c.Failure == "":
		c = control.Contact{Failure: "unreachable", Since: w.now}
	}
	l.contacts[n.name] = c
}

func (w *world) snapshot(l *leader) control.Snapshot {
	s := control.Snapshot{
		State: topology.State{
			Now: w.now, Record: l.read.record, BudgetHeld: w.budget, BudgetClosed: w.budget,
			Spec: v1alpha1.TopologyParameters{Tokens: w.tokens, StatefulSets: []v1alpha1.MemberSet{{Name: "m", Replicas: int32(w.wanted)}}},
		},
		Driver: control.Driver{
			Traits: w.traits, Series: func(string) string { return "v1" }, Describe: func(p wire.Position) string { return fmt.Sprint(p) },
		},
		Want: control.Spec{BestEffort: w.bestEffort}, Plan: l.read.plan, Routes: w.routes, Agents: map[string]control.Contact{},
	}
	for i, n := range w.nodes[:max(w.size, w.wanted)] {
		s.Members = append(s.Members, topology.Member{
			Name: n.name, Leaving: i >= w.wanted, UID: n.uid, IP: n.name, Started: n.uid != "", Role: n.role, Mark: n.mark,
		})
		s.Agents[n.name] = l.contacts[n.name]
	}
	if s.Orders = s.WantedOrders(); s.Plan != nil {
		s.Orders.Digest = fmt.Sprint(l.read.version, "/", s.Plan.Serial, s.Orders.DrainFirst)
	}
	return s
}

func (w *world) readRecord(l *leader) { l.read = storedRecord{w.record, w.plan, w.version} }

// decide reads the Services and the pods afresh. The standby may keep an old record, as after
// a pause between two reads. That is the worst case: its compare-and-swap on them succeeds.
func (w *world) decide(l *leader) {
	if !l.standby || l.read.plan == nil || w.rand.IntN(3) > 0 {
		w.readRecord(l)
	}
	l.seen = w.snapshot(l)
	if l.standby {
		l.pending = control.DecideAsStandby(l.seen)
	} else {
		l.pending = control.Decide(l.seen)
	}
}

// mayWriteFor is topology's check of the epoch on a Service or a pod.
func (w *world) mayWriteFor(l *leader, stored, epoch int64) bool {
	return stored <= epoch || l.read.version == w.version || w.unstamped
}

func (w *world) route(l *leader, r control.Routes) {
	if w.routes != l.seen.Routes || !w.mayWriteFor(l, w.routes.Epoch, r.Epoch) {
		return
	}
	if r.Epoch < w.routes.Epoch && r.Epoch < w.plan.TermEpoch() {
		w.violate("the Service is pointed back, from %+v to %+v", w.routes, r)
	}
	w.routes = r
}

func (w *world) label(l *leader, name, role string) {
	n, epoch := w.node(name), l.seen.Plan.TermEpoch()
	if seen, _ := l.seen.Member(name); seen.UID == n.uid && seen.Role == n.role && w.mayWriteFor(l, n.roleEpoch, epoch) {
		n.role, n.roleEpoch = role, epoch
	}
}

func (w *world) act(l *leader) {
	st := l.pending
	l.pending = control.Decision{}
	recordsMove := st.Move != nil && slices.Contains([]topology.MoveKind{topology.Begin, topology.Finish}, st.Move.Kind)
	swaps := st.Action.Plan != nil || recordsMove
	if conflicts := swaps && l.read.version != w.version; conflicts || !st.Acts() {
		return
	}
	w.count[st.Name]++
	if l.standby {
		w.count["standby "+st.Name]++
	}
	if swaps {
		w.version++
	}
	if st.Action.Plan != nil {
		w.log("%s: %s %+v", st.Name, st.Event, *st.Action.Plan)
		w.recordPlan(st)
	}
	if st.Move != nil {
		w.log("%s %s", st.Name, st.Move.Operation.Pod)
		w.move(*st.Move)
	}
	for _, name := range st.Action.Deliver {
		if n := w.node(name); !n.hidden {
			w.take(n, l.seen.Orders)
		}
	}
	if st.Action.Routes != nil {
		w.route(l, *st.Action.Routes)
	}
	for name, role := range st.Action.Roles {
		w.label(l, name, role)
	}
}

func (w *world) recordPlan(st control.Decision) {
	promoted := w.plan == nil || w.plan.Primary != st.Action.Plan.Primary
	if w.plan != nil && st.Action.Plan.LeaseExemption > w.plan.LeaseExemption {
		w.count["exemption"]++
	}
	w.plan, w.record = st.Action.Plan, topology.WithHandled(w.record, st.Action.Handled)
	successor := w.node(st.Action.Plan.Primary.Name)
	switch {
	case !promoted, st.Name == "RebuiltRecord", successor.identity() != st.Action.Plan.Primary:
	case st.Name == "AcceptedDataLoss":
		w.acknowledged = slices.Clone(successor.disk.log)
	case !w.holdsAll(successor):
		w.violate("%s was promoted with %v, and %v was acknowledged", successor.name, successor.disk.log, w.acknowledged)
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

// turn lets one part of the world take one step.
func (w *world) turn() {
	w.now = w.now.Add(10 * time.Millisecond)
	w.renewLeases()
	w.followService()
	n := w.nodes[w.rand.IntN(max(w.size, 1))]
	l := &w.leaders[[]int{0, 0, 0, 0, 1, 2, 2}[w.rand.IntN(7)]]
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
	case l.paused:
	case l.pending.Acts():
		w.act(l)
	default:
		w.decide(l)
	}
}

// settle runs with no fault and no writes until nothing is left to do, and
// returns what the provider then waits for.
func (w *world) settle() control.Decision { return w.settleBy(&w.leaders[0]) }

// settleBy is settle with only one provider at work.
func (w *world) settleBy(l *leader) control.Decision {
	for i := range w.leaders {
		w.leaders[i].pending = control.Decision{}
	}
	for idle, round := 0, 0; idle < 25; round++ {
		if round > 2000 {
			w.violate("the cluster never settles")
			break
		}
		w.now = w.now.Add(time.Duration(1+idle*idle) * 20 * time.Millisecond)
		w.kubernetes()
		w.renewLeases()
		w.followService()
		for _, n := range w.nodes {
			w.work(n)
			for range len(w.acknowledged) + 8 {
				if w.receive(n); len(n.backlog) == 0 {
					break
				}
				n.apply()
			}
			w.hear(l, n)
		}
		l.read.plan = nil
		if w.decide(l); l.pending.Acts() {
			w.act(l)
			idle = 0
		} else {
			idle++
		}
	}
	return l.pending
}
