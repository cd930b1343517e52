package controller

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/topology"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// pipeline returns a pipeline's state in a pod, which is zero if it is not known.
func (p Pod) pipeline(id string) logstashpod.PipelineStatus {
	if p.Status != nil {
		if i := slices.IndexFunc(p.Status.Pipelines, func(s logstashpod.PipelineStatus) bool { return s.ID == id }); i >= 0 {
			return p.Status.Pipelines[i]
		}
	}
	return logstashpod.PipelineStatus{}
}

// names returns the names of the members for which is returns true.
func (s Snapshot) names(is func(topology.Member, Pod) bool) []string {
	var out []string
	for _, m := range s.Members {
		if is(m, s.Pods[m.Name]) {
			out = append(out, m.Name)
		}
	}
	return out
}

func listed(names []string) string {
	const shown = 3
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// unheard reports whether a first answer is on its way from a pod that is ready.
func (s Snapshot) unheard() bool {
	return len(s.names(func(_ topology.Member, p Pod) bool { return p.Ready && !p.Tried })) > 0
}

func (s Snapshot) cannotStart() []string {
	return s.names(func(_ topology.Member, pod Pod) bool {
		return pod.Exit != "" || slices.ContainsFunc(s.Pipelines, func(p logstashpod.Pipeline) bool { return pod.pipeline(p.ID).State == logstashpod.Failed })
	})
}

func (s Snapshot) unready() *condition.Finding {
	if len(s.names(func(m topology.Member, _ Pod) bool { return s.serves(m) })) == 0 {
		if s.Wanted() == 0 {
			return &condition.Finding{Message: "It has no replicas."}
		}
		return &condition.Finding{Message: "No pod runs its pipelines."}
	}
	if len(s.Absent) > 0 {
		return &condition.Finding{Message: fmt.Sprintf("The pipeline %q has no text to run.", s.Absent[0])}
	}
	for _, p := range s.Pipelines {
		if len(s.names(func(m topology.Member, pod Pod) bool {
			return s.serves(m) && pod.pipeline(p.ID).State != logstashpod.Failed
		})) == 0 {
			return &condition.Finding{Message: fmt.Sprintf("The pipeline %q runs in no pod.", p.ID)}
		}
	}
	return nil
}

// stillRemoving reports whether a member that stays has yet to stop a pipeline that is no longer listed.
func (s Snapshot) stillRemoving(m topology.Member, id string) bool {
	pod := s.Pods[m.Name]
	if m.Leaving || pod.Order != "" || s.wanted(id) != nil {
		return false
	}
	st := pod.pipeline(id)
	return st.ID != "" && st.State != logstashpod.Removed && st.State != logstashpod.Stranded
}

// stillLoading reports whether a member that stays and serves has yet to run a pipeline's revision.
func (s Snapshot) stillLoading(m topology.Member, p logstashpod.Pipeline) bool {
	pod := s.Pods[m.Name]
	if m.Leaving || !s.serves(m) || pod.Status == nil {
		return false
	}
	st := pod.pipeline(p.ID)
	started := st.State == logstashpod.Running || st.State == logstashpod.Finished
	return st.Revision != p.Revision || st.Error != "" || !started
}

// waits is empty only when every member that stays has shown that it runs exactly
// the wanted pipelines.
func (s Snapshot) waits() condition.Findings {
	var fs condition.Findings

	if s.BundleDue && s.Spec.Paused {
		fs.Addf("Paused", "The pipelines stay as they are while spec.paused is set.")
	}
	for _, id := range s.pipelineIDs() {
		var events int64
		pods := s.names(func(m topology.Member, pod Pod) bool {
			draining := s.stillRemoving(m, id)
			if draining {
				events += pod.pipeline(id).Waiting
			}
			return draining
		})
		if events > 0 {
			fs.Addf("DrainingPipeline", "Waiting to remove the pipeline %q from %s: %s in its queue. If that lasts, mend the output, or list the pipeline again with another output.", id, listed(pods), eventsWait(events))
		} else if len(pods) > 0 {
			fs.Addf("DrainingPipeline", "Waiting for the pipeline %q to stop in %s.", id, listed(pods))
		}
	}
	for _, p := range s.Pipelines {
		if pods := s.names(func(m topology.Member, _ Pod) bool { return s.stillLoading(m, p) }); len(pods) > 0 {
			fs.Addf("Reloading", "Waiting for revision %s of the pipeline %q to run in %s.", p.Revision, p.ID, listed(pods))
		}
	}
	for _, m := range s.Members {
		switch pod := s.Pods[m.Name]; {
		case m.Leaving, s.serves(m) && pod.Status != nil:
		case m.Obstacle != "":
			fs.Addf("Starting", "Waiting for %s: %s.", m.Name, m.Obstacle)
		case pod.Status != nil && pod.Status.Installing:
			fs.Addf("Starting", "Waiting for %s to install the OpenSearch output.", m.Name)
		case s.serves(m):
			fs.Addf("Starting", "Waiting to hear from the agent in %s.", m.Name)
		default:
			fs.Addf("Starting", "Waiting for %s to run its pipelines.", m.Name)
		}
	}
	return fs
}

func (s Snapshot) risks() condition.Findings {
	// These come first, since alerts go by the first reason.
	fs := s.deadLetterRisks()

	for _, id := range s.pipelineIDs() {
		fs = append(fs, s.pipelineRisks(id)...)
	}
	if pods := s.names(func(_ topology.Member, p Pod) bool { return p.Exit != "" }); len(pods) > 0 {
		fs.Addf("CannotStart", "In %s, %s.", listed(pods), strings.TrimSuffix(s.Pods[pods[0]].Exit, "."))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Volumes)) {
		_, isMember := s.Member(name)
		switch proof := s.Volumes[name].Drained; {
		case isMember:
		case proof == nil:
			fs.Addf("EventsLeft", "The volume %s%s was left without a drain, and may hold events. Raise replicas until %[2]s runs to deliver them, or delete that PersistentVolumeClaim to give them up.", claimPrefix, name)
		case proof.DeadLetterBytes > 0:
			fs.Addf("DeadLettersLeft", "The volume %s%s was left with %d bytes of dead letters. Raise replicas until %[2]s runs to read them, or delete that PersistentVolumeClaim to give them up.", claimPrefix, name, proof.DeadLetterBytes)
		}
	}
	if pods := s.names(func(m topology.Member, p Pod) bool {
		aboutToStop := m.Mark.Action != "" || m.Terminating
		return p.Status != nil && p.Status.OldVariables && !aboutToStop
	}); len(pods) > 0 {
		fs.Addf("OldVariables", "A Secret has changed since Logstash read its variables in %s. Set the annotation %s%s to a new value.", listed(pods), wellknown.TokenPrefix, wellknown.ActionRestart)
	}
	fs.Add(s.flushRisk())
	return fs
}

func (s Snapshot) pipelineRisks(id string) condition.Findings {
	var fs condition.Findings
	say := func(reason string, is func(logstashpod.PipelineStatus) bool, message func(pods string, first logstashpod.PipelineStatus) string) {
		if pods := s.names(func(_ topology.Member, p Pod) bool { return is(p.pipeline(id)) }); len(pods) > 0 {
			fs.Addf(reason, "%s", message(listed(pods), s.Pods[pods[0]].pipeline(id)))
		}
	}
	say("PipelineFailed", func(st logstashpod.PipelineStatus) bool { return st.Error != "" }, func(pods string, st logstashpod.PipelineStatus) string {
		message := fmt.Sprintf("The pipeline %q fails in %s: %s.", id, pods, strings.TrimSuffix(st.Error, "."))
		if st.Revision != "" && st.Faulty != "" && st.Revision != st.Faulty {
			message += fmt.Sprintf(" Revision %s runs in place of %s.", st.Revision, st.Faulty)
		}
		return message
	})
	say("EventsLeft", func(st logstashpod.PipelineStatus) bool { return st.State == logstashpod.Stranded }, func(pods string, _ logstashpod.PipelineStatus) string {
		return fmt.Sprintf("The queue %q in %s holds events, but no pipeline has that id. To deliver them, add a pipeline with that id.", id, pods)
	})
	say("DeadLettersLeft", func(st logstashpod.PipelineStatus) bool { return st.State == logstashpod.Removed }, func(pods string, _ logstashpod.PipelineStatus) string {
		return fmt.Sprintf("The removed pipeline %q has left dead letters in %s. Read or delete data/dead_letter_queue/%[1]s there.", id, pods)
	})
	return fs
}
