// Package controller is the OpenSearchTopology controller. A watcher for each
// cluster reads its REST API outside the workers, Decide turns what is known into
// one step with no I/O, and the engine takes it. Start at Decide. It knows no
// other engine, and nothing of claims.
package controller

import (
	"slices"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/agent/volumestats"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/opensearch/definition"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// A Snapshot is everything that a decision may rest on.
type Snapshot struct {
	topology.State
	Contact
	v1alpha1.BackupParameters

	Jobs Jobs
	// Declared are the definitions that the cluster is to have.
	Declared []definition.Definition
	Rounds   Rounds
	// BadSecret is what is wrong with the Secrets of the backups' bucket.
	BadSecret string

	// Name is the topology's, which starts every member's.
	Name string
	// Roles are by StatefulSet, and Pods by member.
	Roles      map[string][]string
	Pods       map[string]Pod
	UpgradeTo  string
	MayRebuild bool
	Recorded   ClusterRecord

	// members is worked out by resolved.
	members []member
}

// ClusterRecord is OpenSearch's part of the record.
type ClusterRecord struct {
	// UUID is the cluster's, from the moment that it was seen to have formed.
	UUID string `json:"uuid,omitempty"`
	// Bootstrap names the managers that may form the cluster, until they have.
	Bootstrap []string `json:"bootstrap,omitempty"`
	// Cleared is the version whose preflight has passed.
	Cleared string `json:"cleared,omitempty"`

	// ExcludedVoter names the manager that Holdfast has excluded from voting.
	ExcludedVoter string `json:"unvoted,omitempty"`
	// OwnersExclusions are the owner's voting exclusions, while they wait to be made again.
	OwnersExclusions []string `json:"spared,omitempty"`

	// Voters are pod UIDs by node ID, and DataPods the UIDs of the data nodes' pods.
	// They are kept for members on emptyDir, whose data lives as long as that UID.
	Voters   map[string]string `json:"voters,omitempty"`
	DataPods []string          `json:"holders,omitempty"`
	// PodsToDelete are the UIDs of the pods that must be deleted before a new cluster is
	// formed. ReplacedUUID is the UUID of the cluster that it replaces.
	PodsToDelete []string `json:"doomed,omitempty"`
	ReplacedUUID string   `json:"former,omitempty"`

	// Restore is the restore that has yet to end.
	Restore *PendingRestore `json:"opening,omitempty"`
	// Regions are where the buckets' servers have said that they are, by bucket.
	Regions map[string]string `json:"regions,omitempty"`
	// Definitions are those that the cluster may have from Holdfast.
	Definitions definition.Ledger `json:"definitions,omitempty"`
}

// A Pod is what a member's pod says beyond what every engine's does.
type Pod struct {
	Scheduled bool
	Zone      string
	// Report is nil until the init container has run, and Orders until they are given.
	Report *opensearchpod.Report
	Orders *opensearchpod.Orders
	// Places are those that it was started with.
	Places opensearchpod.Places
	// Ephemeral says that its data is on an emptyDir, and Unbound that its claim
	// has never had a volume.
	Ephemeral, Unbound bool
	Image              string
	// Ran says that the engine's container has been started at least once.
	Ran, Ready bool
	// Since is when that container last started, or else when the pod was created.
	Since time.Time
	// Failure is why it last exited.
	Failure string
	// Reload is the value that opensearchpod.ReloadAnnotation is due to get, if any.
	Reload string
}

// Contact is what the watcher has learnt from the REST API.
type Contact struct {
	// Heard says that the members have been asked since the provider started.
	Heard bool
	// View is nil while no member gives a whole answer, as it has been since Lost.
	View *View
	Lost time.Time
	// Shifted is when a node last joined or left, or a view was regained.
	Shifted time.Time
	// Usage is by node name, while some pool needs it.
	Usage map[string]volumestats.Usage
	// Silences are by pod UID, while there is no View.
	Silences map[string]Silence
	// Busy says that a command is under way, whose effect View may not show.
	Busy bool
	// Refusal is why the last command failed.
	Refusal string
	// Confirmed is when a view was last read anew with every node called.
	Confirmed time.Time
}

// A Silence is why a member gives no view.
type Silence struct {
	Cause string
	// NoManager is since when it has said that it knows no elected manager.
	NoManager time.Time
}

const (
	roleManager = opensearchpod.RoleManager
	// startPatience is how long a node may run before it should have joined.
	startPatience = 3 * time.Minute
	// rejoinPatience is how long one that has run for longer may take, as after an election.
	rejoinPatience = 30 * time.Second
)

// A member is one ordinal, with what its pod and the cluster say of it.
type member struct {
	topology.Member
	Pod
	rest.NodeInfo

	// ID is that of the node of this name, which may be an earlier pod's.
	ID string
	// Joined says that the node is this pod's, and answers.
	Joined bool
}

// resolved returns s with each member joined to its pod and its node. It drops a view
// of any other cluster than the recorded one.
func (s Snapshot) resolved() Snapshot {
	ofFormerCluster := s.View != nil && s.View.ClusterUUID == s.Recorded.ReplacedUUID
	if s.foreign() || ofFormerCluster {
		s.View = nil
	}
	s.members = make([]member, len(s.Members))
	for i, m := range s.Members {
		s.members[i] = s.join(m)
	}
	return s
}

func (s Snapshot) join(base topology.Member) member {
	m := member{Member: base, Pod: s.Pods[base.Name], NodeInfo: rest.NodeInfo{Roles: s.Roles[base.Set]}}
	if s.View == nil {
		return m
	}
	for id, node := range s.View.Nodes {
		if node.Name != m.Name || m.Joined {
			continue
		}
		m.ID = id
		if info, answers := s.View.Info[id]; answers && m.UID != "" && node.Attributes[opensearchpod.AttributePod] == m.UID {
			m.Joined, m.NodeInfo = true, info
		}
	}
	return m
}

// member also answers for a name that is no longer a member, since its node may still be in the cluster.
func (s Snapshot) member(name string) member {
	if i := slices.IndexFunc(s.Members, func(m topology.Member) bool { return m.Name == name }); i >= 0 {
		return s.members[i]
	}
	return s.join(topology.Member{Name: name})
}

func (s Snapshot) where(is func(member) bool) []member {
	var out []member
	for _, m := range s.members {
		if is(m) {
			out = append(out, m)
		}
	}
	return out
}

func (s Snapshot) some(is func(member) bool) bool { return slices.ContainsFunc(s.members, is) }

func names(members []member) []string {
	var out []string
	for _, m := range members {
		out = append(out, m.Name)
	}
	return out
}

func (m member) manages() bool { return slices.Contains(m.Roles, roleManager) }

func (m member) holdsShards() bool { return opensearchpod.HoldsShards(m.Roles) }

// up reports whether the member does its job, and is not about to stop.
func (m member) up() bool {
	return m.serves() && m.Started && !m.stopping()
}

// serves reports whether the member takes clients' requests now.
func (m member) serves() bool { return m.Joined && m.Ready && !m.Terminating }

// stopping reports whether the member's pod is being deleted, or may be at any moment.
func (m member) stopping() bool { return m.Terminating || m.Mark.State >= disruption.Released }

func (m member) reportsData() bool { return m.Report != nil && m.Report.HasData }

// awaitsOrders reports whether only the lack of start orders keeps the member's node from running.
func (m member) awaitsOrders() bool { return m.Orders == nil && m.Report != nil && m.Failure == "" }

// losesState reports whether what the member holds is gone after its disruption.
func (m member) losesState() bool {
	return m.Mark.Action == disruption.Remove || m.Ephemeral || m.changesVolume() || m.Moves()
}

func (m member) changesVolume() bool { return m.Mark.Reason == disruption.VolumeChange }

// knownEmpty reports whether the member is known to hold nothing. A node with no data
// does not start without orders.
func (m member) knownEmpty() bool {
	cannotHaveRun := !m.Ran && m.Obstacle != ""
	switch {
	case m.Report != nil:
		nodeNeverStarted := m.Orders == nil || cannotHaveRun
		return !m.Report.HasData && nodeNeverStarted
	case m.UID == "" || m.Ran:
		return false
	case m.Ephemeral:
		return m.Orders == nil || cannotHaveRun
	}
	// Only an obstacle rules out that a volume with data has just been bound.
	return m.Unbound && cannotHaveRun
}

// failing reports whether a member that has not joined is unlikely to by itself.
func (s Snapshot) failing(m member) bool {
	overdue := s.Now.Sub(m.Since) > startPatience && s.Now.Sub(s.Shifted) > rejoinPatience
	inTrouble := m.Obstacle != "" || m.Failure != "" || overdue
	return m.UID != "" && !m.Joined && inTrouble
}

// bringsShards reports whether a member is a data node that is starting, and is expected to join.
func (s Snapshot) bringsShards(m member) bool {
	starting := m.UID != "" && !m.Joined
	return m.holdsShards() && starting && !s.failing(m)
}

// knowsNoManagerFor reports whether a member has said for at least that long that it
// knows no elected manager.
func (s Snapshot) knowsNoManagerFor(m member, d time.Duration) bool {
	since := s.Silences[m.UID].NoManager
	return !since.IsZero() && s.Now.Sub(since) >= d
}
