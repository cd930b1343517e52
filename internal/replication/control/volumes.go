package control

import (
	"holdfast.dev/holdfast/internal/agent/volumestats"
	"holdfast.dev/holdfast/internal/controller/topology"
)

func (s Snapshot) disks() topology.Disks {
	usage := map[string]volumestats.Usage{}
	for _, m := range s.membersWhere(func(m Member) bool { return m.Answers }) {
		usage[m.Name] = m.Disk
	}
	return topology.Disks{Usage: usage}
}

// isProved reports whether a member is the primary, or has replayed all that the primary had when it joined.
func (s Snapshot) isProved(pod topology.Member) bool {
	m := s.member(pod.Name)
	if s.ClusterState() != Serving {
		return false
	}
	return s.IsPrimary(m) || s.isReplicating(m) && s.works(m)
}

// theOthersServeWithoutIt holds a move until writes would go on for as long as the clone takes.
func theOthersServeWithoutIt(r restart) (bool, string) {
	needed := r.Driver.Acks + 1
	if r.Permanent() == 1 {
		needed = 1
	}
	others := r.membersWhere(func(m Member) bool { return m.Name != r.it.Name && !m.Leaving && r.works(m) })
	return !r.it.Moves() || len(others) >= needed, "it comes back on an empty volume, and too few other members have the data yet."
}
