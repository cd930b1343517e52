package controller

import (
	"slices"
	"strings"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/record"
)

// foreign reports whether the members answer for another cluster than the recorded one.
func (s Snapshot) foreign() bool {
	return s.View != nil && s.Memory.UUID != "" && s.View.ClusterUUID != s.Memory.UUID && s.View.ClusterUUID != s.Memory.Former
}

// identify records the cluster that has formed, or that a lost record was about.
func (s Snapshot) identify() Step {
	if s.View == nil || s.Memory.UUID != "" {
		return Step{}
	}
	m := s.Memory
	m.UUID, m.Bootstrap, m.Opening = s.View.ClusterUUID, nil, s.opening(len(m.Bootstrap) == 0)
	return remember("RecordCluster", m).saying("The members are the cluster %s.", m.UUID)
}

// unformed reports whether no client can have written anything: accounts are
// made only in a cluster that has been recorded.
func (s Snapshot) unformed() bool {
	forming := len(s.Memory.Bootstrap) > 0 && !s.someReportsData()
	return s.Memory.UUID == "" && s.View == nil && s.Heard && (forming || !s.some(func(m member) bool { return !m.blank() }))
}

func (s Snapshot) someReportsData() bool {
	return s.some(func(m member) bool { return m.Report != nil && m.Report.HasData })
}

// bootstrap records who may form the cluster, once no member can have data.
func (s Snapshot) bootstrap() Step {
	switch {
	case s.Memory.UUID != "":
		return Step{}
	case len(s.Memory.Bootstrap) > 0:
		return s.abandonBootstrap()
	}
	if held := s.where(func(m member) bool { return !m.blank() && m.Report != nil }); len(held) > 0 {
		return wait("Recovering", "Waiting for the cluster that %s may have data of: no other is formed in its place. To start afresh, delete the members' volumes and pods.", held[0].Name)
	}
	if s.some(func(m member) bool { return !m.blank() || m.Report == nil && !s.failing(m) }) {
		// As long as they merely start, another message would only be one more write.
		if !s.some(s.failing) {
			return Step{}
		}
		return wait("Forming", "Waiting to form the cluster until every member has said whether it has data.")
	}
	// One that cannot start is left out, or the others might wait for its vote.
	founders := names(s.where(func(m member) bool { return m.manages() && !m.Leaving && m.Report != nil }))
	if len(founders) == 0 {
		return wait("Forming", "Waiting to form the cluster until a cluster manager can start.")
	}
	if st, settled := s.settleOrigin(); !settled {
		return st
	}
	m := s.Memory
	m.Bootstrap, m.Opening = founders, s.opening(false)
	st := remember("Bootstrap", m).saying("No member has data. A new cluster is formed by %s.", strings.Join(founders, ", "))
	st.Grave = true
	return st
}

// abandonBootstrap starts over when an edit has taken most founders away. A node
// reads its orders only as it starts, so every pod must go.
func (s Snapshot) abandonBootstrap() Step {
	left := s.where(func(m member) bool { return !m.Leaving && slices.Contains(s.Memory.Bootstrap, m.Name) })
	running := s.some(func(m member) bool { return m.Leaving && m.UID != "" })
	if 2*len(left) > len(s.Memory.Bootstrap) || running || !s.unformed() {
		return Step{}
	}
	return s.doom("AbandonBootstrap").saying("Most of the managers that were to form the cluster have been removed. The pods start again.")
}

// giveOrders lets nodes start. An empty one gets none until it is known whether
// it is to form a cluster or to join one.
func (s Snapshot) giveOrders() Step {
	forming := s.Memory.UUID == "" && len(s.Memory.Bootstrap) > 0
	anyData := s.someReportsData()
	orders := map[string]opensearchpod.Orders{}
	for _, m := range s.where(func(m member) bool { return m.Scheduled && !m.Terminating }) {
		o := opensearchpod.Orders{Zone: m.Zone, Launch: s.launch(m)}
		switch {
		case len(s.Memory.Doomed) > 0:
			continue
		case m.Orders != nil && (forming || isSettled(*m.Orders, o.Launch)):
			continue
		case m.Orders != nil:
			o.Zone = m.Orders.Zone
		case forming && !anyData && m.manages():
			// A provider that has just started cannot tell that they have not formed it.
			if !s.Heard || s.Spec.Paused {
				continue
			}
			o.Bootstrap = s.Memory.Bootstrap
		case s.Memory.UUID == "" && !forming && (m.Report == nil || !m.Report.HasData):
			continue
		}
		orders[m.Name] = o
	}
	if len(orders) == 0 {
		return Step{}
	}
	return Step{Name: "GiveOrders", Orders: orders}
}

// isSettled reports whether orders need no change in a cluster that has formed.
func isSettled(o opensearchpod.Orders, launch string) bool {
	return len(o.Bootstrap) == 0 && o.Launch == launch
}

// reloadCertificates has each node that has begun to listen look at its certificates once more.
func (s Snapshot) reloadCertificates() Step {
	if due := s.where(func(m member) bool { return m.Reload != "" && !m.Terminating }); len(due) > 0 {
		return Step{Name: "ReloadCertificates", Reload: due[0].Name}
	}
	return Step{}
}

// vouch clears the mark on a volume that was left by a scale-down. A node that
// has joined serves only the copies that the elected manager gives it.
func (s Snapshot) vouch() Step {
	if back := s.where(func(m member) bool { return m.Stale && m.Joined && !m.Leaving }); len(back) > 0 {
		return Step{Name: "VouchForVolume", Vouch: back[0].Name}
	}
	return Step{}
}

func (s Snapshot) recordName() string { return record.Name(s.Name) }
