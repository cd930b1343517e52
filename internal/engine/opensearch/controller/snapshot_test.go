package controller

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
	"holdfast.dev/holdfast/internal/record"
)

// An edit changes a snapshot. A member's name is also its node's ID.
type edit func(*Snapshot)

// healthy has the managers m-0 to m-2, of which m-2 is elected, and the data nodes
// d-0 to d-2. The index "logs" is on d-1 and d-2.
func healthy(edits ...edit) Snapshot {
	s := Snapshot{Name: "db", Roles: map[string][]string{"m": {roleManager}, "d": {"data"}}, Pods: map[string]Pod{}, Recorded: ClusterRecord{UUID: "uuid"}}
	s.Now, s.Heard = time.Unix(1e9, 0), true
	s.Spec = v1alpha1.TopologyParameters{Version: "2.19.1", Budget: "db"}
	managers := []string{"m-0", "m-1", "m-2"}
	s.View = &View{
		State: rest.State{Stamp: rest.Stamp{ClusterUUID: "uuid"}, Manager: "m-2", Nodes: map[string]rest.Node{}}, At: s.Now,
		Voting: rest.Voting{Committed: managers, Accepted: managers}, Settings: rest.Settings{Persistent: rest.Values{}, Transient: rest.Values{}},
		Info: map[string]rest.NodeInfo{}, Why: map[rest.Question]rest.Explanation{},
		Indices: map[string]rest.Index{"logs": createdBy2(), securityIndex: createdBy2()},
	}
	s.View.Indices[securityIndex].Settings[settingAutoExpand] = "0-all"
	for _, set := range []string{"d", "m"} {
		s.Spec.StatefulSets = append(s.Spec.StatefulSets, v1alpha1.MemberSet{Name: set, Replicas: 3, Revision: "new"})
		for n := range 3 {
			name := fmt.Sprint(set, "-", n)
			s.Members = append(s.Members, topology.Member{Name: name, Set: set, UID: "pod " + name, Started: true, Revision: "new"})
			s.Pods[name] = Pod{Scheduled: true, Report: &opensearchpod.Report{HasData: true}, Orders: &opensearchpod.Orders{}, Ran: true, Ready: true, Since: s.Now.Add(-time.Hour)}
			s.View.Nodes[name] = rest.Node{Name: name, Attributes: map[string]string{opensearchpod.AttributePod: "pod " + name}}
			s.View.Info[name] = rest.NodeInfo{Version: "2.19.1", Roles: s.Roles[set]}
		}
	}
	all(index(securityIndex, "d-0", "d-1"), index("logs", "d-1", "d-2"), all(edits...))(&s)
	return s
}

func all(edits ...edit) edit {
	return func(s *Snapshot) {
		for _, e := range edits {
			e(s)
		}
	}
}

// each changes the members whose names start with prefix.
func each(prefix string, change func(*topology.Member, *Pod)) edit {
	return func(s *Snapshot) {
		for i := range s.Members {
			if m := &s.Members[i]; strings.HasPrefix(m.Name, prefix) {
				p := s.Pods[m.Name]
				change(m, &p)
				s.Pods[m.Name] = p
			}
		}
	}
}

// index gives an index one shard, with the primary on the first node. An empty
// node is an unassigned copy, and one that ends in "~" is initializing.
func index(name string, nodes ...string) edit {
	return func(s *Snapshot) {
		sh := rest.Shard{Index: name}
		for i, node := range nodes {
			c := rest.Copy{State: rest.Started, Primary: i == 0, Node: strings.TrimSuffix(node, "~")}
			if node == "" {
				c.State = rest.Unassigned
			} else if c.Node != node {
				c.State = rest.Initializing
			}
			sh.Copies = append(sh.Copies, c)
		}
		s.View.Shards = append(slices.DeleteFunc(s.View.Shards, func(o rest.Shard) bool { return o.Index == name }), sh)
	}
}

// stuck has the server say that none of the copies that should move can.
func stuck(decider string) edit {
	return func(s *Snapshot) {
		for _, q := range s.View.openQuestions() {
			s.View.Why[q] = rest.Explanation{Stuck: true, Deciders: []string{decider}}
		}
	}
}

func outdated(prefix string) edit {
	return each(prefix, func(m *topology.Member, _ *Pod) {
		m.Revision, m.Mark = "old", disruption.Mark{State: disruption.Marked, Action: disruption.Restart, Reason: disruption.Outdated}
	})
}

func leaving(name string) edit {
	return each(name, func(m *topology.Member, _ *Pod) {
		m.Leaving, m.Mark = true, disruption.Mark{State: disruption.Marked, Action: disruption.Remove, Reason: disruption.ScaleDown}
	})
}

// begun has the operation on a marked member recorded, and the budget closed.
func begun(name string) edit {
	return func(s *Snapshot) {
		m, _ := s.Member(name)
		s.Record.Operation, s.BudgetHeld, s.BudgetClosed = &record.Operation{Kind: string(m.Mark.Action), Pod: name, UID: m.UID}, true, true
	}
}

// absent takes a member's node out of the cluster, a moment after it started.
func absent(name string) edit {
	return func(s *Snapshot) {
		delete(s.View.Nodes, name)
		delete(s.View.Info, name)
		each(name, func(_ *topology.Member, p *Pod) { p.Ready, p.Since = false, s.Now })(s)
	}
}

func unready(prefix string) edit {
	return each(prefix, func(_ *topology.Member, p *Pod) { p.Ready = false })
}

func crashing(name string) edit {
	return all(absent(name), each(name, func(m *topology.Member, p *Pod) { m.Started, p.Failure = false, "unknown setting [x]" }))
}

// replaced gives members new pods, whose nodes have joined if the old ones had.
func replaced(prefix string) edit {
	return func(s *Snapshot) {
		each(prefix, func(m *topology.Member, _ *Pod) {
			if m.UID, m.Revision, m.Mark = "new "+m.Name, "new", (disruption.Mark{}); s.View != nil && s.View.Nodes[m.Name].Name != "" {
				s.View.Nodes[m.Name].Attributes[opensearchpod.AttributePod] = m.UID
			}
		})(s)
	}
}

func runs(version string, names ...string) edit {
	return func(s *Snapshot) {
		for _, name := range names {
			s.View.Info[name] = rest.NodeInfo{Version: version, Roles: s.View.Info[name].Roles}
		}
	}
}

func persistent(name, value string) edit {
	return func(s *Snapshot) { s.View.Settings.Persistent[name] = value }
}

func transient(name, value string) edit {
	return func(s *Snapshot) { s.View.Settings.Transient[name] = value }
}

func held(s *Snapshot) {
	all(transient(settingEnable, onlyPrimaries), transient(settingHold, `{"until":"2001-09-09T01:50:00Z"}`))(s)
}

func unvoted(name string) edit {
	return func(s *Snapshot) {
		s.Recorded.ExcludedVoter, s.View.Voting.Exclusions = name, append(s.View.Voting.Exclusions, rest.Exclusion{ID: name, Name: name})
	}
}

func voters(names ...string) edit {
	return func(s *Snapshot) {
		s.View.Manager, s.View.Voting.Committed, s.View.Voting.Accepted = names[0], names, names
	}
}

func newVolume(name string) edit {
	return each(name, func(m *topology.Member, _ *Pod) { m.Mark.Reason = disruption.VolumeChange })
}

func paused(s *Snapshot)       { s.Spec.Paused = true }
func idle(s *Snapshot)         { s.Record.Operation = nil }
func confirmed(s *Snapshot)    { s.Confirmed = s.Now }
func budgetClosed(s *Snapshot) { s.BudgetHeld, s.BudgetClosed = true, true }
func silent(s *Snapshot)       { s.View = nil }

// ephemeral puts every member on emptyDir, with its pod recorded.
func ephemeral(s *Snapshot) {
	each("", func(_ *topology.Member, p *Pod) { p.Ephemeral, p.Report = true, &opensearchpod.Report{} })(s)
	s.Recorded.Voters, s.Recorded.DataPods = s.voters(), s.resolved().dataPods()
}

// leaderless has every member say, for so long, that it knows no manager.
func leaderless(d time.Duration) edit {
	return func(s *Snapshot) {
		s.View, s.Silences = nil, map[string]Silence{}
		for _, m := range s.Members {
			s.Silences[m.UID] = Silence{Cause: "it knows no elected cluster manager", NoManager: s.Now.Add(-d)}
		}
	}
}

// virgin is a new cluster whose members wait for orders.
func virgin(s *Snapshot) {
	s.View, s.Recorded = nil, ClusterRecord{}
	each("", func(_ *topology.Member, p *Pod) {
		p.Report, p.Orders, p.Ready, p.Since = &opensearchpod.Report{}, nil, false, s.Now
	})(s)
}
