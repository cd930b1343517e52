package controller

import (
	"maps"
	"slices"
	"time"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// rebuildGrace is how long a loss must last before it is believed.
const rebuildGrace = 30 * time.Second

// trackPods records which pods hold the votes and the data, where a pod's end
// is the end of both.
func (s Snapshot) trackPods() Step {
	if s.View == nil || s.Memory.UUID == "" {
		return Step{}
	}
	m := s.Memory
	m.Voters, m.Holders = nil, nil
	// A member with no pod may be on emptyDir too.
	if s.some(func(m member) bool { return m.Ephemeral || m.UID == "" && len(s.Memory.Voters) > 0 }) {
		m.Voters, m.Holders = s.voters(), s.holders()
	}
	if maps.Equal(m.Voters, s.Memory.Voters) && slices.Equal(m.Holders, s.Memory.Holders) {
		return Step{}
	}
	return remember("TrackPods", m)
}

func (s Snapshot) voters() map[string]string {
	voters := map[string]string{}
	for _, id := range s.View.Voting.Committed {
		voters[id] = s.Memory.Voters[id]
		if node, ok := s.View.Nodes[id]; ok {
			voters[id] = node.Attributes[opensearchpod.AttributePod]
		}
	}
	return voters
}

// holders stay as they are without the security index, since the empty nodes that
// follow a loss must not pass for survivors.
func (s Snapshot) holders() []string {
	if !s.View.hasUsers() {
		return s.Memory.Holders
	}
	var uids []string
	for _, m := range s.members {
		switch {
		case !m.holdsShards():
		case m.ID != "":
			uids = append(uids, s.View.Nodes[m.ID].Attributes[opensearchpod.AttributePod])
		case slices.Contains(s.Memory.Holders, m.UID):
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
	durable := func(has func(member) bool) bool {
		return s.some(func(m member) bool { return has(m) && !m.Ephemeral })
	}
	if s.View != nil {
		recent := s.some(func(m member) bool { return m.holdsShards() && s.Now.Sub(m.Since) < rebuildGrace })
		if s.View.hasUsers() || len(s.Memory.Holders) == 0 || s.surviving(s.Memory.Holders) > 0 || durable(member.holdsShards) || recent {
			return ""
		}
		return "the pods of all its data nodes are gone, and their data with them"
	}
	voters := slices.Collect(maps.Values(s.Memory.Voters))
	// The record may be behind. Only the nodes can say that there is no quorum.
	doubt := s.some(func(m member) bool {
		since := s.Silences[m.UID].NoManager
		return m.Ran && (since.IsZero() || s.Now.Sub(since) < rebuildGrace)
	})
	if len(voters) == 0 || 2*s.surviving(voters) > len(voters) || durable(member.manages) || doubt || !s.some(func(m member) bool { return m.Ran }) {
		return ""
	}
	return "the pods of most of its cluster managers are gone, and the cluster's state with them"
}

func (s Snapshot) onlyEphemeral() bool { return !s.some(func(m member) bool { return !m.Ephemeral }) }

// rebuild gives up a cluster that has lost its data, where the owner has allowed it.
func (s Snapshot) rebuild() Step {
	loss := s.loss()
	if loss == "" || !s.MayRebuild || !s.onlyEphemeral() {
		return Step{}
	}
	return s.doom("Rebuild").saying("The cluster %s is rebuilt, empty: %s.", s.Memory.UUID, loss)
}

// doom forgets the cluster and condemns its pods in one write.
func (s Snapshot) doom(name string) Step {
	m := Memory{Former: s.Memory.UUID, Cleared: s.Memory.Cleared}
	for _, pod := range s.where(func(m member) bool { return m.UID != "" }) {
		m.Doomed = append(m.Doomed, pod.UID)
	}
	if o := s.Memory.Opening; o != nil {
		m.Opening = &Opening{Round: o.Round + 1}
	}
	st := remember(name, m)
	if r := s.Record; r.Backup != nil {
		// Or the empty cluster's snapshots would make those of the lost one expire.
		r.Backup, st.Record = nil, &r
	}
	st.Grave, st.Warning = true, true
	return st
}

func (s Snapshot) finishRebuild() Step {
	doomed := s.where(func(m member) bool { return slices.Contains(s.Memory.Doomed, m.UID) })
	if len(doomed) == 0 {
		m := s.Memory
		m.Doomed = nil
		return remember("FinishRebuild", m)
	}
	st := wait("Rebuilding", "Waiting for the old pods to stop. Then a new, empty cluster is formed.")
	if i := slices.IndexFunc(doomed, func(m member) bool { return !m.Terminating }); i >= 0 {
		st.Name, st.Delete = "DeletePod", doomed[i].Name
	}
	return st
}
