package rest

import (
	"context"
	"net/http"
	"slices"
)

// A Question names one copy of a shard: the one on Node, or else an unassigned one.
type Question struct {
	Index   string `json:"index"`
	Shard   int    `json:"shard"`
	Primary bool   `json:"primary"`
	Node    string `json:"current_node,omitempty"`
}

// An Explanation says why a copy is not on its way to a node.
type Explanation struct {
	// Stuck says that no node will take it as things are. Otherwise it only waits
	// for its turn, or for a node that may come back.
	Stuck bool
	// Lost says that no node has a current copy of this primary.
	Lost bool
	// Deciders are the server's names of the rules that refuse it, in order.
	Deciders []string
}

// Explain asks why a copy is unassigned, or why it stays where it is.
func (c *Client) Explain(ctx context.Context, q Question) (Explanation, error) {
	var r struct {
		State    string `json:"current_state"`
		Allocate string `json:"can_allocate"`
		Move     string `json:"can_move_to_other_node"`
		Nodes    []struct {
			Decision string `json:"node_decision"`
			Deciders []struct{ Decider, Decision string }
		} `json:"node_allocation_decisions"`
	}
	if err := c.Do(ctx, http.MethodPost, "/_cluster/allocation/explain", q, &r); err != nil {
		return Explanation{}, err
	}
	if r.State == "" {
		return Explanation{}, incomplete("it names no shard")
	}
	e := Explanation{Lost: r.Allocate == "no_valid_shard_copy"}
	e.Stuck = e.Lost || r.Allocate == "no" || r.Move == "no"
	for _, node := range r.Nodes {
		// A move that only waits for its turn is a "no" too.
		if r.Move == "no" && node.Decision != "no" {
			return Explanation{}, nil
		}
		var refusals []string
		for _, d := range node.Deciders {
			if d.Decision == "NO" {
				refusals = append(refusals, d.Decider)
			}
		}
		// What else is wrong with a node that has a copy is beside the point.
		if slices.Contains(refusals, "same_shard") {
			refusals = []string{"same_shard"}
		}
		e.Deciders = append(e.Deciders, refusals...)
	}
	slices.Sort(e.Deciders)
	e.Deciders = slices.Compact(e.Deciders)
	return e, nil
}
