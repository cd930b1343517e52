package controller

import (
	"slices"
	"strings"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/record"
)

// foreign reports whether the members answer for another cluster than the recorded one.
func (s Snapshot) foreign() bool {
	if s.View == nil || s.Recorded.UUID == "" {
		return false
	}
	return s.View.ClusterUUID != s.Recorded.UUID && s.View.ClusterUUID != s.Recorded.ReplacedUUID
}

// identify records the UUID of a cluster that has just formed, or whose record was lost.
func (s Snapshot) identify() Decision {
	if s.View == nil || s.Recorded.UUID != "" {
		return Decision{}
	}
	m := s.Recorded
	m.UUID, m.Bootstrap, m.Restore = s.View.ClusterUUID, nil, s.pendingRestore(len(m.Bootstrap) == 0)
	return save("RecordCluster", m).WithEvent("The members are the cluster %s.", m.UUID)
}

// unformed reports whether no client can have written anything: accounts are
// made only in a cluster that has been recorded.
func (s Snapshot) unformed() bool {
	if s.Recorded.UUID != "" || s.View != nil || !s.Heard {
		return false
	}
	forming := len(s.Recorded.Bootstrap) > 0 && !s.someReportsData()
	allEmpty := !s.some(func(m member) bool { return !m.knownEmpty() })
	return forming || allEmpty
}

func (s Snapshot) someReportsData() bool {
	return s.some(member.reportsData)
}

// bootstrap records who may form the cluster, once no member can have data.
func (s Snapshot) bootstrap() Decision {
	switch {
	case s.Recorded.UUID != "":
		return Decision{}
	case len(s.Recorded.Bootstrap) > 0:
		return s.abandonBootstrap()
	}
	if held := s.where(func(m member) bool { return !m.knownEmpty() && m.Report != nil }); len(held) > 0 {
		return wait("Recovering", "Waiting for an earlier cluster to come back, because %s may have its data. No new cluster is formed in its place. To start afresh, delete the members' volumes and pods.", held[0].Name)
	}
	if s.some(func(m member) bool {
		willReport := m.Report == nil && !s.failing(m)
		return !m.knownEmpty() || willReport
	}) {
		// As long as they merely start, another message would only be one more write.
		if !s.some(s.failing) {
			return Decision{}
		}
		return wait("Forming", "Waiting to form the cluster until every member has said whether it has data.")
	}
	// One that cannot start is left out, or the others might wait for its vote.
	founders := names(s.where(func(m member) bool { return m.manages() && !m.Leaving && m.Report != nil }))
	if len(founders) == 0 {
		return wait("Forming", "Waiting to form the cluster until a cluster manager can start.")
	}
	if d, settled := s.settleOrigin(); !settled {
		return d
	}
	m := s.Recorded
	m.Bootstrap, m.Restore = founders, s.pendingRestore(false)
	d := save("Bootstrap", m).WithEvent("No member has data. A new cluster is formed by %s.", strings.Join(founders, ", "))
	d.Action.NeedsLiveRead = true
	return d
}

// abandonBootstrap starts over when an edit has taken most founders away. A node
// reads its orders only as it starts, so every pod must go.
func (s Snapshot) abandonBootstrap() Decision {
	left := s.where(func(m member) bool { return !m.Leaving && slices.Contains(s.Recorded.Bootstrap, m.Name) })
	running := s.some(func(m member) bool { return m.Leaving && m.UID != "" })
	if 2*len(left) > len(s.Recorded.Bootstrap) || running || !s.unformed() {
		return Decision{}
	}
	return s.abandonCluster("AbandonBootstrap").WithEvent("Most of the managers that were to form the cluster have been removed. The pods start again.")
}

// giveOrders lets nodes start. An empty one gets none until it is known whether
// it is to form a cluster or to join one.
func (s Snapshot) giveOrders() Decision {
	forming := s.Recorded.UUID == "" && len(s.Recorded.Bootstrap) > 0
	anyData := s.someReportsData()
	orders := map[string]opensearchpod.Orders{}
	for _, m := range s.where(func(m member) bool { return m.Scheduled && !m.Terminating }) {
		o := opensearchpod.Orders{Zone: m.Zone, Launch: s.launch(m)}
		undecided := s.Recorded.UUID == "" && !forming
		switch {
		case len(s.Recorded.PodsToDelete) > 0:
			continue
		case m.Orders != nil && forming, m.Orders != nil && isSettled(*m.Orders, o.Launch):
			continue
		case m.Orders != nil:
			o.Zone = m.Orders.Zone
		case forming && !anyData && m.manages():
			// Until it has heard the members, the provider cannot rule out that the cluster has formed.
			if !s.Heard || s.Spec.Paused {
				continue
			}
			o.Bootstrap = s.Recorded.Bootstrap
		case undecided && !m.reportsData():
			continue
		}
		orders[m.Name] = o
	}
	if len(orders) == 0 {
		return Decision{}
	}
	return Decision{Name: "GiveOrders", Action: Action{Orders: orders}}
}

// isSettled reports whether orders need no change in a cluster that has formed.
func isSettled(o opensearchpod.Orders, launch string) bool {
	return len(o.Bootstrap) == 0 && o.Launch == launch
}

// reloadCertificates has each node that has begun to listen look at its certificates once more.
func (s Snapshot) reloadCertificates() Decision {
	if due := s.where(func(m member) bool { return m.Reload != "" && !m.Terminating }); len(due) > 0 {
		return Decision{Name: "ReloadCertificates", Action: Action{Reload: due[0].Name}}
	}
	return Decision{}
}

// clearStaleMark clears the mark on a volume that was left by a scale-down. A node that
// has joined serves only the copies that the elected manager gives it.
func (s Snapshot) clearStaleMark() Decision {
	if back := s.where(func(m member) bool { return m.Stale && m.Joined && !m.Leaving }); len(back) > 0 {
		return Decision{Name: "VouchForVolume", Action: Action{ClearStale: back[0].Name}}
	}
	return Decision{}
}

func (s Snapshot) recordName() string { return record.Name(s.Name) }
