// Package controller is the OpenSearchTopology controller. A watcher for each
// cluster reads its REST API outside the workers, Decide turns what is known into
// one step with no I/O, and the engine takes it. Start at Decide. It knows no
// other engine, and nothing of claims.
package controller

import (
	"slices"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// A Snapshot is everything that a decision may rest on.
type Snapshot struct {
	topology.State
	Contact
	v1alpha1.BackupParameters

	Errands Errands
	// BadSecret is what is wrong with the Secrets of the backups' bucket.
	BadSecret string

	// Name is the topology's, which starts every member's.
	Name string
	// Roles are by StatefulSet, and Pods by member.
	Roles      map[string][]string
	Pods       map[string]Pod
	UpgradeTo  string
	MayRebuild bool
	Memory     Memory

	// members is worked out by believed.
	members []member
}

// Memory is OpenSearch's part of the record.
type Memory struct {
	// UUID is the cluster's, from the moment that it was seen to have formed.
	UUID string `json:"uuid,omitempty"`
	// Bootstrap names the managers that may form the cluster, until they have.
	Bootstrap []string `json:"bootstrap,omitempty"`
	// Cleared is the version whose preflight has passed.
	Cleared string `json:"cleared,omitempty"`

	// Unvoted names the manager whose voting exclusion is Holdfast's. Spared are
	// the owner's exclusions, while they wait to be made again.
	Unvoted string   `json:"unvoted,omitempty"`
	Spared  []string `json:"spared,omitempty"`

	// Voters are pod UIDs by node ID, and Holders the UIDs of the data nodes' pods.
	// They are kept for members on emptyDir, whose data lives as long as that UID.
	Voters  map[string]string `json:"voters,omitempty"`
	Holders []string          `json:"holders,omitempty"`
	// Doomed are the UIDs of the pods that must go before a cluster is formed in
	// the place of Former.
	Doomed []string `json:"doomed,omitempty"`
	Former string   `json:"former,omitempty"`

	// Opening is the restore that has yet to end.
	Opening *Opening `json:"opening,omitempty"`
	// Regions are where the buckets' servers have said that they are, by bucket.
	Regions map[string]string `json:"regions,omitempty"`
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

// believed returns s ready to be asked about its members, and without a view of
// any cluster but its own.
func (s Snapshot) believed() Snapshot {
	if s.View != nil && (s.foreign() || s.View.ClusterUUID == s.Memory.Former) {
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

// member may be asked for one that has gone, whose node may not have yet.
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
	return m.Joined && m.Started && m.Ready && !m.Terminating && m.Mark.State < disruption.Released
}

// forgets reports whether what the member holds is gone after its disruption.
func (m member) forgets() bool {
	return m.Mark.Action == disruption.Remove || m.Ephemeral || m.changesVolume()
}

func (m member) changesVolume() bool { return m.Mark.Reason == disruption.VolumeChange }

// blank reports whether the member is known to hold nothing. A node with no data
// does not start without orders.
func (m member) blank() bool {
	if m.Report != nil {
		return !m.Report.HasData && (m.Orders == nil || !m.Ran && m.Obstacle != "")
	}
	// Only an obstacle rules out that a volume with data has just been bound.
	return m.UID != "" && !m.Ran && (m.Ephemeral && m.Orders == nil || m.Obstacle != "" && (m.Ephemeral || m.Unbound))
}

// failing reports whether a member that has not joined is unlikely to by itself.
func (s Snapshot) failing(m member) bool {
	overdue := s.Now.Sub(m.Since) > startPatience && s.Now.Sub(s.Shifted) > rejoinPatience
	return m.UID != "" && !m.Joined && (m.Obstacle != "" || m.Failure != "" || overdue)
}
