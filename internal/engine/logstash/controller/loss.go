package controller

import (
	"slices"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/topology"
)

// safetyFixes reach a pod only when it restarts.
var safetyFixes = []topology.SafetyFix{
	{Level: 1, Risk: "a power cut can lose acknowledged events, a dead-letter queue can fill up unannounced, and errors in the log can quote Secrets"},
}

// deadLetterRisks says where dead letters are being dropped, and where they soon may be.
func (s Snapshot) deadLetterRisks() condition.Findings {
	const remedy = "Fix the cause for which the output rejects events. To make room, read the queue with a dead_letter_queue input that has clean_consumed, or raise storage.size."
	var dropped, filling condition.Findings
	for _, id := range s.pipelineIDs() {
		if pods := s.names(func(_ topology.Member, p Pod) bool { return p.pipeline(id).DeadLettersDropped }); len(pods) > 0 {
			dropped.Addf("DeadLettersDropped",
				"The dead-letter queue of the pipeline %q has dropped events in %s: it had no room, or they were dead letters already. %s", id, listed(pods), remedy)
		} else if pods := s.names(func(_ topology.Member, p Pod) bool { return p.pipeline(id).DeadLettersFilling }); len(pods) > 0 {
			filling.Addf("DeadLettersFilling",
				"The dead-letter queue of the pipeline %q is at least half full in %s, and drops events once it is full. %s", id, listed(pods), remedy)
		}
	}
	return slices.Concat(dropped, filling)
}

// flushRisk names the pods whose volumes cannot keep every dead letter through a power cut.
func (s Snapshot) flushRisk() *condition.Finding {
	pods := s.names(func(_ topology.Member, p Pod) bool { return p.Status != nil && p.Status.DeadLettersUnflushed })
	if len(pods) == 0 {
		return nil
	}
	return condition.Findingf(wellknown.ReasonDeadLettersUnflushed,
		"The file system of %s cannot flush each dead letter, so a power cut can lose those of the last five seconds. Use a storage class with ext4 or XFS.", listed(pods))
}

// nodeRisk says what the loss of a node would cost, if it runs every one of several pods.
func (s Snapshot) nodeRisk(node string) string {
	elsewhere := slices.ContainsFunc(s.Members, func(m topology.Member) bool { return !m.Leaving && m.Node != node })
	if elsewhere || s.Wanted() < 2 {
		return ""
	}
	return "close every input"
}
