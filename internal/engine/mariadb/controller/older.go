package controller

import (
	"slices"
	"strings"

	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/replication/control"
)

// An upgrade of Holdfast restarts no pod, so members may still run the first release's agent.

// isFirstRelease is for a member that answers. Lineages came together with all else that it lacks.
func isFirstRelease(m control.Member) bool { return !m.KnowsLineage }

// safetyFixes are in the agent, and so reach a pod only when it restarts.
func (s snapshot) safetyFixes() []topology.SafetyFix {
	var fixes []topology.SafetyFix
	add := func(risk string) { fixes = append(fixes, topology.SafetyFix{Level: 1, Risk: risk}) }
	if s.Wanted() > 1 {
		add("a failover can lose a commit that its client cancelled, and a primary that is cut off can serve stale reads")
	}
	add("tables can be made outside InnoDB, named time zones are unknown, and events do not run")
	add("a session can falsify restore times, and a locked user's sessions go on")
	if strings.Contains(s.Places.To.S3.Endpoint, "storage.googleapis.com") {
		add("archiving to Google Cloud Storage stops at the first segment of 1 MiB, and the volume fills")
	}
	return fixes
}

// olderAgents reports whether a member that writes or applies transactions cannot
// hold its server to InnoDB. One that is out of the way for its restart does
// neither, so in a roll the answer changes together with the primary.
func (s snapshot) olderAgents() bool {
	return slices.ContainsFunc(s.AllMembers(), func(m control.Member) bool {
		switch {
		case s.Relieved(m.Member) && !s.IsPrimary(m) && !s.IsListed(m):
			return false
		case m.Answers:
			return isFirstRelease(m)
		}
		return m.UID != "" && m.SafetyLevel == 0
	})
}
