package archive

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// securityIndex holds the users. It is never restored over: see Admit.
const securityIndex = ".opendistro_security"

// state is the indices and the restores under way, at one moment.
type state struct {
	Restore struct{ Snapshots []struct{} } `json:"restore"`
	Routing struct {
		Indices map[string]struct {
			Shards map[int][]struct {
				rest.Copy
				Unassigned struct{ Details string } `json:"unassigned_info"`
			}
		}
	} `json:"routing_table"`
}

func readState(ctx context.Context, n Node) (state, error) {
	var s state
	if err := n.Do(ctx, http.MethodGet, "/_cluster/state/customs,routing_table", nil, &s); err != nil {
		return s, err
	}
	if _, ok := s.Routing.Indices[securityIndex]; !ok {
		return s, rest.IncompleteError{Why: "it lacks the security index"}
	}
	return s, nil
}

// readUnused is readState for a cluster that no client can have written to. It
// asks the cluster, since the record may be an old copy.
func readUnused(ctx context.Context, n Node) (state, error) {
	var users map[string]json.RawMessage
	switch err := n.Do(ctx, http.MethodGet, "/_plugins/_security/api/internalusers", nil, &users); {
	case err != nil, users == nil:
		// The security plugin has many ways to say that it is not ready.
		return state{}, rest.IncompleteError{Why: "it lacks the users"}
	case len(users) > 0:
		return state{}, errInUse
	}
	return readState(ctx, n)
}

func (s state) indices() []string { return slices.Sorted(maps.Keys(s.Routing.Indices)) }

func (s state) has(index string) bool {
	_, exists := s.Routing.Indices[index]
	return exists
}

// restored reports whether every primary of the indices has started, and fails
// once the server has given one up.
func (s state) restored(indices []string) (bool, error) {
	if len(s.Restore.Snapshots) > 0 {
		return false, nil
	}
	done := true
	for _, index := range indices {
		table, exists := s.Routing.Indices[index]
		if !exists {
			return false, fail("index %q did not come back", index)
		}
		for _, copies := range table.Shards {
			for _, c := range copies {
				switch {
				case !c.Primary || c.Active():
				case c.Source.Type == "SNAPSHOT" && c.State == rest.Unassigned:
					return false, fail("a shard of index %q was not restored: %s", index, innermost(c.Unassigned.Details))
				default:
					done = false
				}
			}
		}
	}
	return done, nil
}

var nested = regexp.MustCompile(`(?s)^.*nested: `)

// innermost returns the last of a chain of Java's exceptions.
func innermost(details string) string {
	if !nested.MatchString(details) {
		return "no node takes it. Give the cluster the nodes, attributes and room that the index asks for"
	}
	return rest.Clip(strings.TrimRight(nested.ReplaceAllString(details, ""), "; "))
}
