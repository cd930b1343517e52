package controller

import (
	"slices"
	"strings"
	"testing"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// A scene is a snapshot of three healthy members, m-0 the primary, to be spoilt.
type scene struct{ Snapshot }

func healthy() *scene {
	w := newWorld(0)
	w.wanted, w.bestEffort = 3, false
	w.settle()
	w.write(w.nodes[0])
	w.settle()
	return &scene{w.snapshot(&w.leaders[0])}
}

func (s *scene) status(name string) *wire.Status { return s.Agents[name].Status }

func (s *scene) unreachable(name string) {
	s.Agents[name] = Contact{Failure: "no answer", Since: s.Now.Add(-time.Minute)}
}

func (s *scene) silent(names ...string) {
	for _, name := range names {
		s.status(name).Silent = true
	}
}

func (s *scene) token(a wellknown.Action, value, to string) {
	s.Spec.Tokens[a] = v1alpha1.Token{Value: value, Arguments: map[string]string{wellknown.ArgumentTo: to}}
}

// primaryGone is the loss of the primary's node.
func (s *scene) primaryGone() {
	s.unreachable("m-0")
	s.silent("m-1", "m-2")
}

// fenced is the moment at which both replicas have stopped receiving.
func (s *scene) fenced() {
	s.primaryGone()
	s.Plan = Decide(s.Snapshot).Plan
	for _, name := range []string{"m-1", "m-2"} {
		s.status(name).Plan, s.status(name).Obeyed, s.status(name).Granting = s.Plan, s.Plan.Serial, false
	}
}

func (s *scene) replicasGone() {
	s.unreachable("m-1")
	s.unreachable("m-2")
	s.status("m-0").Unleased = true
}

func (s *scene) onNodes(nodes ...string) {
	for i, node := range nodes {
		s.Members[i].Node = node
	}
}

func (s *scene) diverged() {
	s.Plan.Seats = s.Plan.Seats[:1]
	s.status("m-2").Applied = wire.Position{Origin: 999, Seq: 2}
}

// emptied makes members new and empty, on the next series.
func (s *scene) emptied(names ...string) {
	for _, c := range s.Agents {
		c.Status.Version = "10.11.19"
	}
	s.Plan.Seats = slices.DeleteFunc(s.Plan.Seats, func(seat wire.Seat) bool { return slices.Contains(names, seat.Name) })
	for _, name := range names {
		st := s.status(name)
		st.Version, st.Seeded, st.Applied, st.Received, st.ReplicaFacts = "11.8.8", false, wire.Position{}, wire.Position{}, wire.ReplicaFacts{}
	}
}

func TestDecide(t *testing.T) {
	t.Parallel()
	for reason, c := range map[string]struct {
		spoil func(s *scene)
		// want is the step's name or else the reason to wait, and then any words of its message.
		want string
	}{
		"A converged cluster needs nothing.":     {func(*scene) {}, ""},
		"The agent's word on an exit is enough.": {func(s *scene) { s.status("m-0").Process = 0 }, "Fencing exited"},
		"The provider alone proves nothing.":     {func(s *scene) { s.unreachable("m-0") }, "PrimaryUnreachable stays"},
		"Nor does one replica of two.":           {func(s *scene) { s.unreachable("m-0"); s.silent("m-1") }, "PrimaryUnreachable"},
		"Nor do the replicas alone.":             {func(s *scene) { s.silent("m-1", "m-2") }, ""},
		"Nor a provider that has yet to try.":    {func(s *scene) { s.primaryGone(); s.Agents["m-0"] = Contact{} }, ""},
		"All of them together do.":               {(*scene).primaryGone, "Fencing"},
		"A frozen server is lost.":               {func(s *scene) { s.status("m-0").Unresponsive = true; s.silent("m-1", "m-2") }, "Fencing"},
		"A slow one is not.":                     {func(s *scene) { s.status("m-0").Unresponsive = true }, ""},
		"Paused, nothing happens.":               {func(s *scene) { s.primaryGone(); s.Spec.Paused = true }, "Paused"},

		"Every seat must answer.":        {func(s *scene) { s.primaryGone(); s.unreachable("m-2") }, "FailoverRefused m-2"},
		"A restarted one is no witness.": {func(s *scene) { s.primaryGone(); s.status("m-1").Process++ }, "FailoverRefused m-1 restarted"},
		"Nobody has the floor.":          {func(s *scene) { s.primaryGone(); s.Plan.Floor = 9 }, "FailoverRefused received"},
		"The primary was alone.":         {func(s *scene) { s.primaryGone(); s.Plan.Unproven = true }, "FailoverRefused without"},
		"A killed commit is on no replica.": {func(s *scene) {
			s.status("m-0").Process, s.status("m-0").Escaped = 0, 2
			s.Plan = Decide(s.Snapshot).Plan
			s.unreachable("m-0")
		}, "FailoverRefused received"},
		"A person is to choose.": {func(s *scene) { s.primaryGone(); s.ManualFailover = true }, "FailoverHeld automatic"},
		"Failovers are damped.":  {func(s *scene) { s.primaryGone(); s.Plan.Failovers = slices.Repeat([]time.Time{s.Now}, 3) }, "FailoverHeld minute"},
		"Not for ever.": {func(s *scene) {
			s.primaryGone()
			s.Plan.Failovers = slices.Repeat([]time.Time{s.Now.Add(-time.Hour)}, 3)
		}, "Fencing"},
		"Consent names the epoch.":  {func(s *scene) { s.primaryGone(); s.Plan.Floor = 9; s.token(wellknown.ActionAcceptDataLoss, "1", "") }, "Fencing"},
		"Another epoch's is void.":  {func(s *scene) { s.primaryGone(); s.Plan.Floor = 9; s.token(wellknown.ActionAcceptDataLoss, "11", "") }, "FailoverRefused"},
		"It cannot be given ahead.": {func(s *scene) { s.token(wellknown.ActionAcceptDataLoss, "1", "") }, "IgnoredToken"},

		"Who has most is promoted.": {func(s *scene) { s.fenced(); s.status("m-2").Applied.Seq++; s.status("m-2").Received.Seq++ }, "FailedOver m-2"},
		"It must have applied it.":  {func(s *scene) { s.fenced(); s.status("m-2").Received.Seq++ }, "FailingOver apply"},
		"All must be fenced first.": {func(s *scene) { s.fenced(); s.status("m-2").Obeyed-- }, "FailingOver"},

		"A lease must run out first.": {func(s *scene) { s.fenced(); s.status("m-2").Granting = true }, "FailingOver"},
		"Unless the primary has exited.": {func(s *scene) {
			primary := s.Agents["m-0"]
			s.fenced()
			s.Agents["m-0"], primary.Status.Process, s.status("m-2").Granting = primary, 0, true
		}, "FailedOver"},
		"Reads go on with no replica.":         {(*scene).replicasGone, "ChangedAckSet serving reads"},
		"Also in a paused cluster.":            {func(s *scene) { s.replicasGone(); s.Spec.Paused = true }, "ChangedAckSet serving reads"},
		"Not while a replica could take over.": {func(s *scene) { s.status("m-0").Unleased = true }, ""},
		"That primary must be seen to stop.":   {func(s *scene) { s.primaryGone(); s.Plan.Vouched = 1 }, "FailoverRefused reads"},
		"Its word ends that.":                  {func(s *scene) { s.Plan.Vouched, s.status("m-0").Renounced = 9, 9 }, "ChangedAckSet"},
		"A suspended primary that no replica reaches is lost.": {func(s *scene) {
			s.status("m-0").Suspended = true
			s.status("m-1").ReplicaFacts, s.status("m-2").ReplicaFacts = wire.ReplicaFacts{Cut: true}, wire.ReplicaFacts{Cut: true}
		}, "Fencing replicas"},

		"The primary moves to the member that is alone.": {func(s *scene) { s.onNodes("a", "a", "b") }, "HandingOver"},
		"There it stays.":                   {func(s *scene) { s.onNodes("b", "a", "a") }, ""},
		"On one node it has nowhere to go.": {func(s *scene) { s.onNodes("a", "a", "a") }, ""},

		"A dead replica leaves the ack set.":                        {func(s *scene) { s.unreachable("m-2") }, "ChangedAckSet m-2 no longer acknowledges"},
		"So does one that has been written to.":                     {func(s *scene) { s.status("m-2").Applied = wire.Position{Origin: 999, Seq: 2} }, "ChangedAckSet m-2 diverged"},
		"A deposed primary first gets the chance to drop its tail.": {func(s *scene) { s.diverged(); s.status("m-2").Obeyed-- }, ""},
		"It is then cloned.":                                        {(*scene).diverged, "Cloning kept"},
		"Unless its logs would not keep it all.":                    {func(s *scene) { s.diverged(); s.status("m-2").Irreplaceable = true }, ""},
		"The last ones may yet be working.":                         {func(s *scene) { s.unreachable("m-1"); s.unreachable("m-2") }, ""},
		"A killed commit raises the floor.":                         {func(s *scene) { s.status("m-0").Escaped = 1 }, "ChangedAckSet"},

		"A cordon moves the primary.":     {func(s *scene) { s.Members[0].Cordoned = true }, "HandingOver"},
		"Not onto another cordoned node.": {func(s *scene) { s.Members[0].Cordoned, s.Members[1].Cordoned, s.Members[2].Cordoned = true, true, true }, ""},
		"So does its pod's deletion.":     {func(s *scene) { s.Members[0].Terminating = true }, "HandingOver"},
		"A target must be a member.":      {func(s *scene) { s.token(wellknown.ActionSwitchover, "x", "m-7") }, "SwitchoverRefused m-7"},
		"And must not lag.":               {func(s *scene) { s.token(wellknown.ActionSwitchover, "x", "m-1"); s.status("m-1").Lagging = true }, "SwitchoverRefused m-1"},

		"A missing record waits for every member.":   {func(s *scene) { s.Plan = nil; s.unreachable("m-2") }, "RebuildingRecord m-2"},
		"So does a restored one, to make a primary.": {func(s *scene) { s.Restored = true; s.status("m-0").Process = 0; s.unreachable("m-2") }, "RebuildingRecord m-2 accept-data-loss"},
		"Unless a person consents.": {func(s *scene) {
			s.Restored, s.status("m-0").Process = true, 0
			s.unreachable("m-2")
			s.token(wellknown.ActionAcceptDataLoss, "1", "")
		}, "Fencing"},
		"A primary that the spec has lost is named.": {func(s *scene) { s.Members = s.Members[1:]; delete(s.Agents, "m-0") }, "PrimaryUnreachable Raise"},
		"A clone does not cross a series.": {func(s *scene) {
			s.emptied("m-2")
			s.Plan.Clones = []wire.Clone{{ID: 9, Name: "m-2", Volume: s.status("m-2").Volume, Donor: "m-1", Version: "10.11.19"}}
		}, "DroppedClone"},
		"Then it is rebuilt, not bootstrapped.": {func(s *scene) { s.Plan = nil }, "RebuiltRecord"},
		"Empty volumes under a record are a loss.": {func(s *scene) {
			for name, c := range s.Agents {
				*c.Status = wire.Status{Facts: wire.Facts{Identity: wire.Identity{Name: name, Volume: "new", Process: 99}, State: wire.Running}}
			}
		}, "FailoverRefused accept-data-loss"},
	} {
		s := healthy()
		c.spoil(s)
		// What is published and labelled follows from the plan, and the model covers it.
		st := Decide(s.Snapshot)
		name, message := st.Name, st.Event
		if st.Plan == nil {
			if name = ""; st.Wait != nil {
				name, message = st.Wait.Reason, st.Wait.Message
			}
		}
		want := strings.Split(c.want, " ")
		if name != want[0] || slices.ContainsFunc(want[1:], func(word string) bool { return !strings.Contains(message, word) }) {
			t.Errorf("%s Got %s %q, want %s.", reason, name, message, c.want)
		}
	}
}

func TestNodeRisk(t *testing.T) {
	t.Parallel()
	for nodes, want := range map[string]string{"aaa": "every copy", "aab": "only copies", "baa": "stop writes", "baacd": "", "bcd": ""} {
		s := healthy()
		for i := len(s.Members); i < len(nodes); i++ {
			s.Members = append(s.Members, s.Members[1])
			s.Members[i].Name += nodes[i:]
		}
		s.Spec.StatefulSets[0].Replicas = int32(len(nodes))
		s.onNodes(strings.Split(nodes, "")...)
		if got := s.nodeRisk("a"); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("members on %s: got %q, want %q", nodes, got, want)
		}
	}
}

func TestAnAgentFromBeforeLeasesWaivesThem(t *testing.T) {
	t.Parallel()
	s := healthy()
	if s.leaseWaived() {
		t.Error("waived though every agent grants leases")
	}
	s.status("m-1").LeaseFacts = wire.LeaseFacts{}
	s.Plan = keepAckSet(s.Snapshot).Plan
	// It may be working, out of the provider's sight.
	s.unreachable("m-1")
	if !s.leaseWaived() {
		t.Error("the primary would be suspended for want of a lease that m-1 cannot grant")
	}

	// Such an agent stores and reports the plan without the new fields.
	s = healthy()
	stored := s.Plan.Next()
	stored.Serial, stored.Seats[0].Grants, s.Plan.Vouched = s.Plan.Serial, false, s.Plan.Serial
	for _, c := range s.Agents {
		c.Status.Plan = stored
	}
	if st := reconcileRecord(s.Snapshot); st.acts() {
		t.Errorf("its copy was taken for another plan: %+v", st)
	}
}
