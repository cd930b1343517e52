package controller

import (
	"fmt"
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// A disk is a model of a member's volume.
type disk struct {
	id     string
	plan   *wire.Plan
	seeded bool
	cloned int64
	led    wire.Process
	// log is the binary log. The first committed of it survive a truncation.
	log       []wire.Position
	committed int
}

// A node is a stand-in for a pod, its agent and its mariadbd, with the
// server's semi-synchronous replication reduced to single transactions.
type node struct {
	name string
	disk *disk
	// uid is empty while there is no pod.
	uid      string
	role     string
	mark     disruption.Mark
	outdated bool
	// isolated cuts it off from the other members, and hidden from the providers.
	isolated, hidden bool
	// slow keeps the applier from running.
	slow bool

	run    string
	tick   uint64
	orders wire.Orders
	leaseState
	server
}

type server struct {
	process            wire.Process
	writable, semiSync bool
	obeyed             int64
	admitted           []int64

	seat      int64
	source    string
	receiving bool
	relay     []wire.Position
	received  wire.Position
	broken    bool
}

func last(log []wire.Position) wire.Position {
	if len(log) == 0 {
		return wire.Position{}
	}
	return log[len(log)-1]
}

func (n *node) identity() wire.Identity {
	return wire.Identity{Name: n.name, Volume: n.disk.id, Process: n.process}
}

func (n *node) waiting() bool { return n.disk.committed < len(n.disk.log) }

// crash loses the relay log with the process.
func (n *node) crash() { n.server = server{} }

func (w *world) replacePod(n *node) {
	n.crash()
	n.uid, n.run, n.orders = fmt.Sprint("uid", w.next()), fmt.Sprint("run", w.next()), wire.Orders{}
	n.role, n.mark, n.outdated = "", disruption.Mark{}, false
	n.leaseState = leaseState{granted: map[string]time.Time{}}
}

func (n *node) take(o wire.Orders) {
	if n.uid == "" || wire.Admit(n.disk.plan, o.Plan) != nil {
		return
	}
	fenced := o.Plan.Phase == wire.Fencing && o.Plan.Primary == n.identity()
	if n.process != 0 && !o.Plan.Leads(n.identity()) && (fenced || n.writable) {
		n.crash()
	}
	n.disk.plan, n.orders = o.Plan, o
}

func (n *node) awaitsRole() bool {
	plan := n.orders.Plan
	return n.process == 0 && n.disk.led != 0 && (plan == nil || plan.Primary.Name == n.name && (plan.Phase != wire.Fencing || !plan.Resume))
}

// work is one turn of the agent.
func (w *world) work(n *node) {
	plan, d := n.orders.Plan, n.disk
	if n.uid == "" || w.suspended(n) {
		return
	}
	if plan != nil {
		if c, ok := plan.Clone(n.name); ok && c.Volume == d.id && c.ID != d.cloned {
			w.clone(n, c)
			return
		}
	}
	switch {
	case n.awaitsRole():
	case n.process == 0:
		if d.led != 0 && plan.Primary.Name != n.name && !plan.LostSince(d.led) {
			d.log = d.log[:d.committed]
		}
		d.led, d.committed, n.process = 0, len(d.log), wire.Process(w.next())
	case plan == nil:
	case plan.Leads(n.identity()):
		w.lead(n, plan)
	case plan.Phase != wire.Fencing && plan.Seated(n.identity()):
		n.semiSync, d.led = false, 0
		if seat, _ := plan.Seat(n.name); seat.ID != n.seat {
			if !plan.History.Contains(last(d.log)) {
				return
			}
			d.seeded, n.seat, n.source, n.relay, n.received, n.receiving = true, seat.ID, plan.Primary.Name, nil, last(d.log), true
		}
		n.obeyed = plan.Serial
	default:
		n.semiSync, n.receiving, d.led, n.obeyed = false, false, 0, plan.Serial
	}
}

func (w *world) lead(n *node, plan *wire.Plan) {
	n.disk.led, n.disk.seeded = n.process, true
	n.seat, n.source, n.receiving, n.relay, n.admitted = 0, "", false, nil, nil
	for _, s := range plan.Seats {
		if !s.Leaving {
			n.admitted = append(n.admitted, s.ID)
		}
	}
	if n.semiSync = !plan.Alone && !w.asynchronous; !n.semiSync {
		w.acknowledge(n, len(n.disk.log))
	}
	switch {
	case plan.Phase == wire.HandingOver && n.waiting():
		return
	case plan.Phase == wire.HandingOver:
		n.writable = false
	case plan.Alone || w.followed(n):
		n.writable = true
	}
	n.obeyed = plan.Serial
}

func (w *world) clone(n *node, c wire.Clone) {
	n.crash()
	donor := w.node(c.Donor)
	if !w.linked(n, donor) || donor.process == 0 || donor.waiting() {
		return
	}
	if c.Keep {
		w.kept = append(w.kept, n.disk.log...)
	}
	d := n.disk
	d.log, d.committed, d.led, d.seeded, d.cloned = slices.Clone(donor.disk.log), len(donor.disk.log), 0, true, c.ID
	w.count["clone"]++
}

func (w *world) linked(a, b *node) bool { return !a.isolated && !b.isolated && b.uid != "" }

// attached reports whether a replica's IO thread has a connection.
func (w *world) attached(n *node) bool {
	if !n.receiving || n.broken {
		return false
	}
	source := w.node(n.source)
	return w.linked(n, source) && !w.suspended(source) && slices.Contains(source.admitted, n.seat)
}

func (w *world) followed(p *node) bool {
	return slices.ContainsFunc(w.nodes, func(n *node) bool { return n.source == p.name && w.attached(n) })
}

// write is a client's, on whichever member lets it.
func (w *world) write(n *node) {
	if !n.writable || n.uid == "" || w.suspended(n) {
		return
	}
	n.disk.log = append(n.disk.log, wire.Position{Origin: n.process, Seq: uint64(len(n.disk.log) + 1)})
	if !n.semiSync {
		w.acknowledge(n, len(n.disk.log))
	}
}

// receive relays one transaction, and acknowledges it.
func (w *world) receive(n *node) {
	if !w.attached(n) {
		return
	}
	source, have := w.node(n.source), slices.Concat(n.disk.log, n.relay)
	switch log := source.disk.log; {
	case len(have) > len(log) || len(have) > 0 && log[len(have)-1] != last(have):
		n.broken = true
	case len(have) < len(log):
		n.relay, n.received = append(n.relay, log[len(have)]), log[len(have)]
		w.acknowledge(source, len(have)+1)
	}
}

func (n *node) apply() {
	if len(n.relay) > 0 && !n.slow {
		n.disk.log, n.relay = append(n.disk.log, n.relay[0]), n.relay[1:]
		n.disk.committed = len(n.disk.log)
	}
}

func (w *world) report(n *node) *wire.Status {
	n.tick++
	d := n.disk
	s := &wire.Status{Run: n.run, Tick: n.tick, Plan: d.plan, Facts: wire.Facts{
		Identity: n.identity(), State: wire.Starting, Version: "10.11.19", Seeded: d.seeded, Cloned: d.cloned, Orders: n.orders.Digest,
		LeaseFacts: w.leaseFacts(n),
	}}
	if n.awaitsRole() {
		s.State = wire.AwaitingRole
	}
	if plan := n.orders.Plan; plan != nil && n.process == 0 {
		if c, ok := plan.Clone(n.name); ok && c.Volume == d.id && c.ID != d.cloned {
			s.State = wire.Down
		}
	}
	if n.process == 0 {
		return s
	}
	s.State, s.Obeyed, s.Applied, s.Received = wire.Running, n.obeyed, last(d.log), n.received.Later(last(d.log))
	switch plan := n.orders.Plan; {
	case plan == nil:
	case plan.Leads(n.identity()):
		s.Writable, s.Followed, s.Accounts = n.writable, w.followed(n), n.orders.AccountsDigest
		s.Blocked = n.waiting() && !s.Followed
	case plan.Seated(n.identity()):
		s.Connected = w.attached(n) && w.node(n.source).process == plan.Primary.Process
		s.Silent, s.Cut, s.Lagging = !s.Connected, !s.Connected && w.rand.IntN(4) == 0, n.slow
	}
	if n.broken {
		s.Broken = "diverged"
	}
	return s
}
