package modeltest

import (
	"time"

	"holdfast.dev/holdfast/internal/replication/control"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// Members are the model's agents and servers, for a test that runs a real controller.
// They are m-0, m-1 and m-2.
type Members struct {
	w *world
	// lastHeard is when each was last within the provider's reach.
	lastHeard map[string]time.Time
}

// NewMembers returns three that have never been in a cluster.
func NewMembers(traits wire.Traits) *Members {
	w := newWorld(traits, 0)
	w.wanted = 3
	w.kubernetes()
	return &Members{w: w, lastHeard: map[string]time.Time{}}
}

// Turn lets time pass, in which each agent works, and a client writes wherever it can. It
// returns the model's clock.
func (m *Members) Turn() time.Time {
	w := m.w
	w.now = w.now.Add(200 * time.Millisecond)
	w.renewLeases()
	for _, n := range w.nodes[:w.size] {
		w.work(n)
		w.write(n)
	}
	for _, n := range w.nodes[:w.size] {
		for w.receive(n); len(n.backlog) > 0; w.receive(n) {
			n.apply()
		}
	}
	return w.now
}

// Contact returns what the provider hears from a member.
func (m *Members) Contact(name string) control.Contact {
	n := m.w.node(name)
	if n.hidden {
		return control.Contact{Failure: "unreachable", Since: m.lastHeard[name]}
	}
	m.lastHeard[name] = m.w.now
	return control.Contact{Status: m.w.report(n)}
}

// Give hands orders to a member.
func (m *Members) Give(name string, o wire.Orders) {
	m.w.plan = o.Plan
	m.w.take(m.w.node(name), o)
}

// Route has the primary's Service lead to a member.
func (m *Members) Route(name string) { m.w.proxied = name }

// Crash kills a member's server.
func (m *Members) Crash(name string) { m.w.crash(m.w.node(name)) }

// Isolate cuts a member off from the others and from the provider.
func (m *Members) Isolate(name string) { n := m.w.node(name); n.isolated, n.hidden = true, true }

// ReplaceVolume gives a member a new pod with an empty volume.
func (m *Members) ReplaceVolume(name string) {
	n := m.w.node(name)
	m.w.replacePod(n)
	n.disk = m.w.newDisk()
}

// Violation is the first promise that was broken, if any was.
func (m *Members) Violation() string { return m.w.violation }

// Clones counts those that were completed.
func (m *Members) Clones() int { return m.w.count["clone"] }

// Acknowledges reports whether a member is open for writes, and acknowledged the last.
func (m *Members) Acknowledges(name string) bool {
	n := m.w.node(name)
	return n.writable && last(m.w.acknowledged).Origin == n.process
}

// Follows reports whether a member is a synchronous replica of the plan, with every acknowledged write.
func (m *Members) Follows(name string, plan *wire.Plan) bool {
	n := m.w.node(name)
	return plan.IsSyncReplica(n.identity()) && m.w.holdsAll(n)
}
