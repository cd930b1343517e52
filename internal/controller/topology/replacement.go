package topology

import (
	"fmt"
	"slices"
	"time"
)

// A Needed says, as a clause, why the cluster cannot do without what a member's
// volume holds. It is empty if all of that is on members that work.
type Needed func(Member) string

// Overdue reports whether a member's node has been down for long enough.
func (s State) Overdue(m Member) bool { return s.replaces(m) && !s.Now.Before(s.due(m)) }

func (s State) replaces(m Member) bool {
	enabled := s.Spec.ReplaceAfter != nil && !s.Spec.Paused
	return enabled && m.Lost != nil && !m.Leaving
}

func (s State) due(m Member) time.Time { return m.Lost.Since.Add(s.Spec.ReplaceAfter.Duration) }

// A lossPlan is what becomes of a member whose node is lost.
type lossPlan struct {
	// remedy follows the sentence that names the node.
	remedy  string
	recheck time.Duration
	// expendable says that other members have all that its volume holds.
	expendable bool
	// replace says that it is to be replaced as soon as there is a spare node.
	replace bool
}

// spareRecheck is how often a replacement that is held up is tried again.
const spareRecheck = 10 * time.Second

func (s State) planForLoss(m Member, needed Needed) lossPlan {
	awaitsNode := func(o Member) bool {
		unscheduled := o.Node == "" && o.Lost == nil
		return o.Set == m.Set && unscheduled && !o.Leaving
	}
	onlyCopy := needed == nil || len(s.Members) == 1
	switch {
	case onlyCopy && m.Lost.Tied:
		return lossPlan{remedy: "No other member has its data. Bring the node back, or restore a backup under another name."}
	case onlyCopy:
		return lossPlan{remedy: fmt.Sprintf("No other member has its data, so it moves only on proof that the node is off. "+
			"Once it is, run: kubectl taint node %s node.kubernetes.io/out-of-service=nodeshutdown:NoExecute", m.Lost.Node)}
	case needed(m) != "":
		return lossPlan{remedy: fmt.Sprintf("It must keep its volume for now, because %s.", needed(m)), recheck: spareRecheck}
	case !s.replaces(m):
		return lossPlan{expendable: true, remedy: "It is not replaced automatically. To rebuild it on another node, delete its volume claim and its pod."}
	case !s.Overdue(m):
		return lossPlan{expendable: true, remedy: fmt.Sprintf("Unless the node returns, it is rebuilt on another at %s.", clock(s.due(m))), recheck: s.due(m).Sub(s.Now)}
	case slices.ContainsFunc(s.Members, awaitsNode):
		// Otherwise both would count on the same spare node.
		return lossPlan{expendable: true, remedy: "It is rebuilt once the other members all have a node.", recheck: spareRecheck}
	}
	return lossPlan{expendable: true, replace: true, recheck: spareRecheck}
}

func describeLoss(m Member) string {
	node := "the node " + m.Lost.Node
	if m.Lost.Node == "" {
		node = "a node"
	}
	if m.Lost.Tied {
		return fmt.Sprintf("The volume of %s is tied to %s, which has been down or gone since %s.", m.Name, node, clock(m.Lost.Since))
	}
	return fmt.Sprintf("%s is on %s, which has been down since %s.", m.Name, node, clock(m.Lost.Since))
}

func clock(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// crowded returns the nodes that would leave m's set worse spread than it was.
// A new volume may tie the member to its node for good.
func (s State) crowded(m Member) []string {
	count := map[string]int{}
	for _, other := range s.Members {
		node := other.Node
		if other.Lost != nil {
			node = other.Lost.Node
		}
		if other.Set == m.Set && !other.Leaving {
			count[node]++
		}
	}
	var nodes []string
	for node, n := range count {
		if n >= count[m.Lost.Node] {
			nodes = append(nodes, node)
		}
	}
	return nodes
}
