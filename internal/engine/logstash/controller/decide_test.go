package controller

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

type change func(*Snapshot)

func name(n int) string { return fmt.Sprint("ls-", n) }

// three members run revision r1 of the pipeline main.
func three(changes ...change) Snapshot {
	s := Snapshot{Pipelines: []logstashpod.Pipeline{{ID: "main", Revision: "r1"}}, Pods: map[string]Pod{}, Volumes: map[string]Volume{}}
	s.Now, s.Spec.StatefulSets = time.Unix(1, 0), []v1alpha1.MemberSet{{Name: "ls", Replicas: 3}}
	for n := range 3 {
		s.Members = append(s.Members, topology.Member{Name: name(n), Set: "ls", UID: name(n), Started: true})
		status := &logstashpod.Status{Version: "9.5.2", Serving: true, Pipelines: []logstashpod.PipelineStatus{{ID: "main", State: logstashpod.Running, Revision: "r1"}}}
		s.Pods[name(n)], s.Volumes[name(n)] = Pod{Ready: true, Status: status, Tried: true}, Volume{}
	}
	for _, c := range changes {
		c(&s)
	}
	return s
}

func pod(n int, edit func(*Pod)) change {
	return func(s *Snapshot) {
		p := s.Pods[name(n)]
		edit(&p)
		s.Pods[name(n)] = p
	}
}

func shrinking(s *Snapshot) {
	s.Spec.StatefulSets[0].Replicas = 2
	s.Members[2].Leaving, s.Members[2].Mark = true, disruption.Mark{State: disruption.Marked, Action: disruption.Remove}
}

func outdated(n int) change {
	return func(s *Snapshot) {
		s.Members[n].Mark = disruption.Mark{State: disruption.Marked, Action: disruption.Restart}
	}
}

func down(n int) change { return pod(n, func(p *Pod) { p.Ready, p.Status = false, nil }) }

func says(n int, pipelines ...logstashpod.PipelineStatus) change {
	return pod(n, func(p *Pod) { p.Status.Pipelines = pipelines })
}

// obeying has the last member answer one order while its pod has the order "a".
func obeying(order string, waiting int64) change {
	return pod(2, func(p *Pod) {
		p.Order, p.Ready = "a", false
		p.Status = &logstashpod.Status{Drain: order, Drained: waiting == 0, Pipelines: []logstashpod.PipelineStatus{{ID: "main", State: logstashpod.Draining, Waiting: waiting}}}
	})
}

func proved(p Proof) change { return func(s *Snapshot) { s.Volumes[name(2)] = Volume{Drained: &p} } }
func noVolume(s *Snapshot)  { delete(s.Volumes, name(2)) }
func noPod(s *Snapshot)     { delete(s.Pods, name(2)); s.Members[2].UID, s.Members[2].Started = "", false }
func gone(s *Snapshot)      { delete(s.Pods, name(2)); s.Members = s.Members[:2] }

func TestDecide(t *testing.T) {
	for reason, tc := range map[string]struct {
		s    Snapshot
		want string
	}{
		"Nothing is written when all is well":          {three(), ""},
		"A drain holds up no edit":                     {three(shrinking, obeying("a", 5), func(s *Snapshot) { s.BundleDue = true }), "WritePipelines"},
		"A pause stops everything":                     {three(shrinking, func(s *Snapshot) { s.BundleDue, s.Spec.Paused = true, true }), ""},
		"A removal starts with a drain":                {three(shrinking), "BeginDrain ls-2"},
		"The last pod that serves is not drained":      {three(shrinking, down(0), down(1)), "AMemberThatStaysIsUp"},
		"A pod that serves nothing is":                 {three(shrinking, down(0), down(1), down(2)), "BeginDrain ls-2"},
		"A drain holds, and counts":                    {three(shrinking, obeying("a", 5)), "QueuesAreEmpty Waiting to remove ls-2: 5 events wait"},
		"The answer to another order is none":          {three(shrinking, obeying("earlier", 0)), "QueuesAreEmpty"},
		"Silence is not drained":                       {three(shrinking, obeying("a", 0), down(2)), "QueuesAreEmpty Waiting to remove ls-2: it does not answer"},
		"Nor is a missing pod":                         {three(shrinking, noPod), "QueuesAreEmpty Waiting to remove ls-2: it has no pod"},
		"The proof goes on the volume first":           {three(shrinking, obeying("a", 0)), "Drained ls-2"},
		"With it, the handshake begins":                {three(shrinking, obeying("a", 0), proved(Proof{Order: "a"})), "BeginDisruption ls-2"},
		"A new pod voids the proof":                    {three(shrinking, proved(Proof{Order: "a"})), "ReuseVolume ls-2"},
		"Even in a pause":                              {three(proved(Proof{Order: "a"}), func(s *Snapshot) { s.Spec.Paused = true }), "ReuseVolume ls-2"},
		"So does staying, before the inputs open":      {three(obeying("a", 0), proved(Proof{Order: "a"})), "ReuseVolume ls-2"},
		"Then they do":                                 {three(obeying("a", 0)), "EndDrain ls-2"},
		"A member that never had a volume goes":        {three(shrinking, noPod, noVolume), "BeginDisruption ls-2"},
		"Its pod is first kept from taking events":     {three(shrinking, down(2), noVolume), "BeginDrain ls-2"},
		"A pod that has started has a volume":          {three(shrinking, obeying("a", 5), noVolume), "QueuesAreEmpty"},
		"A drain that holds keeps no member from help": {three(shrinking, obeying("a", 5), down(0), outdated(0)), "BeginDisruption ls-0"},
		"Restarts go from the highest":                 {three(outdated(0), outdated(2)), "BeginDisruption ls-2"},
		"and wait for the others":                      {three(outdated(2), down(0)), "EveryOtherMemberIsUp"},
	} {
		st := Decide(tc.s)
		got := st.Name
		switch {
		case st.Action.Order != nil:
			got += " " + st.Action.Order.Pod
		case st.Action.Proof != nil:
			got += " " + st.Action.Proof.Pod
		case st.Move != nil:
			got += " " + st.Move.Operation.Pod
		case st.Wait != nil:
			got = st.Wait.Reason + " " + st.Wait.Message
		}
		if !strings.HasPrefix(got, tc.want) || tc.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", reason, got, tc.want)
		}
	}
}

func TestHealth(t *testing.T) {
	everywhere := func(pipelines ...logstashpod.PipelineStatus) change {
		return func(s *Snapshot) {
			for n := range 3 {
				says(n, pipelines...)(s)
			}
		}
	}
	runs := logstashpod.PipelineStatus{ID: "main", State: logstashpod.Running, Revision: "r1"}
	for reason, tc := range map[string]struct {
		s                     Snapshot
		unready, waits, risks string
	}{
		"All is well":         {s: three()},
		"One pod is enough":   {s: three(down(0), down(1)), waits: "Waiting for ls-0 to run its pipelines."},
		"None is not":         {s: three(down(0), down(1), down(2)), unready: "No pod runs", waits: "ls-2"},
		"Silence is no proof": {s: three(pod(1, func(p *Pod) { p.Status = nil })), waits: "hear from the agent in ls-1"},
		"A pod is behind": {
			s: three(says(1, logstashpod.PipelineStatus{ID: "main", State: logstashpod.Running, Revision: "r0"})), waits: `revision r1 of the pipeline "main" to run in ls-1.`,
		},
		"An edit has failed": {
			s:     three(everywhere(logstashpod.PipelineStatus{ID: "main", State: logstashpod.Running, Revision: "r0", Faulty: "r1", Error: "No."})),
			waits: "revision r1", risks: `"main" fails in ls-0, ls-1, ls-2: No. Revision r0 runs in place of r1.`,
		},
		"A pipeline runs nowhere": {
			s: three(everywhere(logstashpod.PipelineStatus{ID: "main", State: logstashpod.Failed, Error: "No"})), unready: `"main" runs in no pod`, waits: "revision r1", risks: "No.",
		},
		"A removed pipeline drains": {
			s: three(everywhere(runs, logstashpod.PipelineStatus{ID: "old", State: logstashpod.Draining, Waiting: 2})), waits: `"old" from ls-0, ls-1, ls-2: 6 events wait`,
		},
		"A pod has yet to hear that": {s: three(says(0, runs, logstashpod.PipelineStatus{ID: "old", State: logstashpod.Running})), waits: `"old" to stop in ls-0`},
		"It has left dead letters":   {s: three(says(0, runs, logstashpod.PipelineStatus{ID: "old", State: logstashpod.Removed})), risks: "data/dead_letter_queue/old"},
		"A queue has no pipeline":    {s: three(says(0, runs, logstashpod.PipelineStatus{ID: "old", State: logstashpod.Stranded})), risks: `The queue "old" in ls-0 holds events`},
		"A drained volume is left":   {s: three(gone, proved(Proof{Order: "a"}))},
		"Any other is told":          {s: three(gone), risks: "data-ls-2 was left without a drain"},
		"So are dead letters":        {s: three(gone, proved(Proof{Order: "a", DeadLetterBytes: 9})), risks: "9 bytes of dead letters"},
		"A volume cannot flush them": {s: three(pod(0, func(p *Pod) { p.Status.DeadLettersUnflushed = true })), risks: "[{DeadLettersUnflushed The file system of ls-0 "},
		"Dead letters pile up": {
			s:     three(says(1, logstashpod.PipelineStatus{ID: "main", State: logstashpod.Running, Revision: "r1", DeadLettersFilling: true})),
			risks: `[{DeadLettersFilling The dead-letter queue of the pipeline "main" is at least half full in ls-1,`,
		},
		"Their loss comes first, for the alert": {
			s:     three(gone, says(1, logstashpod.PipelineStatus{ID: "main", State: logstashpod.Running, Revision: "r1", DeadLettersFilling: true, DeadLettersDropped: true})),
			risks: `[{DeadLettersDropped The dead-letter queue of the pipeline "main" has dropped events in ls-1:`,
		},
		"A Secret has changed": {s: three(pod(0, func(p *Pod) { p.Status.OldVariables = true })), risks: "holdfast.dev/restart"},
	} {
		var unready condition.Findings
		unready.Add(tc.s.unready())
		for _, c := range []struct {
			got  condition.Findings
			want string
		}{{unready, tc.unready}, {tc.s.waits(), tc.waits}, {tc.s.risks(), tc.risks}} {
			if (len(c.got) == 0) != (c.want == "") || !strings.Contains(fmt.Sprint(c.got), c.want) {
				t.Errorf("%s: got %v, want %q", reason, c.got, c.want)
			}
		}
	}
}

func TestNodeRisk(t *testing.T) {
	on := func(nodes string) change {
		return func(s *Snapshot) {
			s.Members, s.Spec.StatefulSets[0].Replicas = s.Members[:len(nodes)], int32(len(nodes))
			for i := range s.Members {
				s.Members[i].Node = nodes[i : i+1]
			}
		}
	}
	for reason, tc := range map[string]struct {
		s      Snapshot
		atRisk bool
	}{
		"All share the node":          {three(on("aaa")), true},
		"One elsewhere takes events":  {three(on("aab")), false},
		"Unless it is leaving":        {three(on("aab"), shrinking), true},
		"One pod is as it was wanted": {three(on("a")), false},
	} {
		if got := tc.s.nodeRisk("a"); (got != "") != tc.atRisk {
			t.Errorf("%s: got %q", reason, got)
		}
	}
}
