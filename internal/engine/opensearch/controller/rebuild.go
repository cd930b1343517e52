package controller

import (
	"maps"
	"slices"
	"time"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// rebuildGrace is how long a loss must last before it is believed.
const rebuildGrace = 30 * time.Second

// trackPods records which pods hold the votes and the data. It is for members on
// emptyDir, which lose both with their pods.
func (s Snapshot) trackPods() Decision {
	if s.View == nil || s.Recorded.UUID == "" {
		return Decision{}
	}
	m := s.Recorded
	m.Voters, m.DataPods = nil, nil
	if s.some(func(m member) bool {
		// A member with no pod may be on emptyDir too.
		mayBeEphemeral := m.UID == "" && len(s.Recorded.Voters) > 0
		return m.Ephemeral || mayBeEphemeral
	}) {
		m.Voters, m.DataPods = s.voters(), s.dataPods()
	}
	if maps.Equal(m.Voters, s.Recorded.Voters) && slices.Equal(m.DataPods, s.Recorded.DataPods) {
		return Decision{}
	}
	return save("TrackPods", m)
}

func (s Snapshot) voters() map[string]string {
	voters := map[string]string{}
	for _, id := range s.View.Voting.Committed {
		voters[id] = s.Recorded.Voters[id]
		if node, ok := s.View.Nodes[id]; ok {
			voters[id] = node.Attributes[opensearchpod.AttributePod]
		}
	}
	return voters
}

// dataPods stay as they are without the security index, since the empty nodes that
// follow a loss must not pass for survivors.
func (s Snapshot) dataPods() []string {
	if !s.View.hasUsers() {
		return s.Recorded.DataPods
	}
	var uids []string
	for _, m := range s.members {
		switch {
		case !m.holdsShards():
		case m.ID != "":
			uids = append(uids, s.View.Nodes[m.ID].Attributes[opensearchpod.AttributePod])
		case slices.Contains(s.Recorded.DataPods, m.UID):
			uids = append(uids, m.UID)
		}
	}
	return uids
}

// surviving counts the pods that still exist, whatever their state.
func (s Snapshot) surviving(uids []string) int {
	return len(s.where(func(m member) bool { return m.UID != "" && slices.Contains(uids, m.UID) }))
}

// loss says what has gone for good with pods on emptyDir, if anything has. It
// rests on pod UIDs and on what the nodes say, and never on a probe.
func (s Snapshot) loss() string {
	switch {
	case s.View != nil && s.dataIsLost():
		return "the pods of all its data nodes are gone, and their data with them"
	case s.View == nil && s.quorumIsLost():
		return "the pods of most of its cluster managers are gone, and the cluster's state with them"
	}
	return ""
}

func (s Snapshot) dataIsLost() bool {
	if s.View.hasUsers() || s.someOnVolume(member.holdsShards) {
		return false
	}
	allGone := len(s.Recorded.DataPods) > 0 && s.surviving(s.Recorded.DataPods) == 0
	recent := s.some(func(m member) bool { return m.holdsShards() && s.Now.Sub(m.Since) < rebuildGrace })
	return allGone && !recent
}

func (s Snapshot) quorumIsLost() bool {
	voters := slices.Collect(maps.Values(s.Recorded.Voters))
	majorityGone := len(voters) > 0 && 2*s.surviving(voters) <= len(voters)
	if !majorityGone || s.someOnVolume(member.manages) {
		return false
	}
	// The record may be behind. Only the nodes can say that there is no quorum.
	someRan := s.some(func(m member) bool { return m.Ran })
	doubt := s.some(func(m member) bool { return m.Ran && !s.knowsNoManagerFor(m, rebuildGrace) })
	return someRan && !doubt
}

func (s Snapshot) someOnVolume(is func(member) bool) bool {
	return s.some(func(m member) bool { return is(m) && !m.Ephemeral })
}

func (s Snapshot) onlyEphemeral() bool { return !s.some(func(m member) bool { return !m.Ephemeral }) }

// rebuild gives up a cluster that has lost its data, where the owner has allowed it.
func (s Snapshot) rebuild() Decision {
	loss := s.loss()
	if loss == "" || !s.MayRebuild || !s.onlyEphemeral() {
		return Decision{}
	}
	return s.abandonCluster("Rebuild").WithEvent("The cluster %s is rebuilt, empty: %s.", s.Recorded.UUID, loss)
}

// abandonCluster forgets the cluster and records that its pods must be deleted, in one write.
func (s Snapshot) abandonCluster(name string) Decision {
	m := ClusterRecord{ReplacedUUID: s.Recorded.UUID, Cleared: s.Recorded.Cleared}
	for _, pod := range s.where(func(m member) bool { return m.UID != "" }) {
		m.PodsToDelete = append(m.PodsToDelete, pod.UID)
	}
	if o := s.Recorded.Restore; o != nil {
		m.Restore = &PendingRestore{Round: o.Round + 1}
	}
	d := save(name, m)
	if r := s.Record; r.Backup != nil {
		// Or the empty cluster's snapshots would make those of the lost one expire.
		r.Backup, d.Action.Record = nil, &r
	}
	d.Action.NeedsLiveRead, d.Warning = true, true
	return d
}

func (s Snapshot) finishRebuild() Decision {
	toDelete := s.where(func(m member) bool { return slices.Contains(s.Recorded.PodsToDelete, m.UID) })
	if len(toDelete) == 0 {
		m := s.Recorded
		m.PodsToDelete = nil
		return save("FinishRebuild", m)
	}
	d := wait("Rebuilding", "Waiting for the old pods to stop. Then a new, empty cluster is formed.")
	if i := slices.IndexFunc(toDelete, func(m member) bool { return !m.Terminating }); i >= 0 {
		d.Name, d.Action.Delete = "DeletePod", toDelete[i].Name
	}
	return d
}
