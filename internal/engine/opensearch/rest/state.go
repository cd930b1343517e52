package rest

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// managerWait is how long a node waits for an election before it says that it
// knows no cluster manager.
const managerWait = "cluster_manager_timeout=1s"

// A Stamp tells one cluster state from every other.
type Stamp struct {
	ClusterUUID string `json:"cluster_uuid"`
	StateUUID   string `json:"state_uuid"`
}

func (s Stamp) check() error {
	if s.ClusterUUID == "" || s.ClusterUUID == "_na_" || s.StateUUID == "" {
		return incomplete("it names no cluster")
	}
	return nil
}

// Stamp asks the elected cluster manager which state is current. It costs little.
func (c *Client) Stamp(ctx context.Context) (Stamp, error) {
	var s Stamp
	if err := c.get(ctx, "/_cluster/state/version?"+managerWait, &s); err != nil {
		return Stamp{}, err
	}
	return s, s.check()
}

// A State is the nodes and the shards, as the elected manager had them at one moment.
type State struct {
	Stamp

	// Manager is the ID of the elected cluster manager.
	Manager string
	// Nodes are by ID.
	Nodes map[string]Node
	// Shards are in order of index and number.
	Shards []Shard
	// Full names the indices that take no writes because a disk is full.
	Full []string
}

// A Node is one that has joined.
type Node struct {
	Name string `json:"name"`
	// Run changes whenever the process restarts.
	Run        string            `json:"ephemeral_id"`
	Attributes map[string]string `json:"attributes"`
}

// A Shard is one part of an index, with every copy that it should have.
type Shard struct {
	Index  string
	Number int
	Copies []Copy
}

// States of a copy.
const (
	Unassigned   = "UNASSIGNED"
	Initializing = "INITIALIZING"
	Started      = "STARTED"
	Relocating   = "RELOCATING"
)

// A Copy is a primary or a replica.
type Copy struct {
	State   string `json:"state"`
	Primary bool   `json:"primary"`
	// SearchOnly copies never become primary.
	SearchOnly bool `json:"searchOnly"`
	// Node is the ID of the node that has it, and Target of the one it is moving to.
	Node   string `json:"node"`
	Target string `json:"relocating_node"`
	Source struct {
		Type string `json:"type"`
	} `json:"recovery_source"`
	Waiting struct {
		Status   string `json:"allocation_status"`
		Failures int    `json:"failed_attempts"`
	} `json:"unassigned_info"`
}

// Active reports whether the copy has every acknowledged write, and serves.
func (c Copy) Active() bool {
	started := c.State == Started || c.State == Relocating
	return started && !c.SearchOnly
}

// New reports whether the copy is a primary that has never held a document.
func (c Copy) New() bool { return c.Source.Type == "EMPTY_STORE" }

// Red reports whether the copy makes the cluster red. A new primary does only
// once it has been refused, or has failed.
func (c Copy) Red() bool {
	if !c.Primary || c.Active() {
		return false
	}
	return !c.New() || c.Waiting.Status == "deciders_no" || c.Waiting.Failures > 0
}

// The server's numbers for two blocks.
const (
	blockNotRecovered = "1"
	blockFloodStage   = "12"
)

type stateReply struct {
	Stamp

	Manager string          `json:"cluster_manager_node"`
	Nodes   map[string]Node `json:"nodes"`
	Blocks  *struct {
		Global  map[string]struct{}            `json:"global"`
		Indices map[string]map[string]struct{} `json:"indices"`
	} `json:"blocks"`
	Routing struct {
		Indices map[string]struct {
			Shards map[int][]Copy `json:"shards"`
		} `json:"indices"`
	} `json:"routing_table"`
}

// State reads the nodes and the shards in one request, so that they agree.
func (c *Client) State(ctx context.Context) (State, error) {
	var r stateReply
	if err := c.get(ctx, "/_cluster/state/version,cluster_manager_node,nodes,blocks,routing_table?"+managerWait, &r); err != nil {
		return State{}, err
	}
	if err := r.check(); err != nil {
		return State{}, err
	}
	s := State{Stamp: r.Stamp, Manager: r.Manager, Nodes: r.Nodes}
	for index, table := range r.Routing.Indices {
		for number, copies := range table.Shards {
			s.Shards = append(s.Shards, Shard{Index: index, Number: number, Copies: copies})
		}
	}
	slices.SortFunc(s.Shards, func(a, b Shard) int { return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Number, b.Number)) })
	for _, index := range slices.Sorted(maps.Keys(r.Blocks.Indices)) {
		if _, full := r.Blocks.Indices[index][blockFloodStage]; full {
			s.Full = append(s.Full, index)
		}
	}
	return s, nil
}

func (r stateReply) check() error {
	if _, ok := r.Nodes[r.Manager]; !ok {
		return incomplete("it names no elected cluster manager")
	}
	if r.Blocks == nil || r.Routing.Indices == nil {
		return incomplete("it lacks the shards")
	}
	// Until then the table of shards is empty, as if every node were drained.
	if _, blocked := r.Blocks.Global[blockNotRecovered]; blocked {
		return incomplete("the cluster has not yet recovered its state")
	}
	return r.Stamp.check()
}
