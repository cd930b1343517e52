package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// format is the version of what Holdfast puts in a snapshot, and is in its metadata.
const format = 1

// States of a snapshot.
const (
	stateRunning = "IN_PROGRESS"
	stateSuccess = "SUCCESS"
)

// A Snapshot is what a repository says of one.
type Snapshot struct {
	Name    string   `json:"snapshot"`
	State   string   `json:"state"`
	Indices []string `json:"indices"`

	// The rest is in the snapshot's own file, which only a verbose listing reads.
	Version  string   `json:"version"`
	Start    int64    `json:"start_time_in_millis"`
	End      int64    `json:"end_time_in_millis"`
	Metadata metadata `json:"metadata"`
	Reason   string   `json:"reason"`
	Failures []struct {
		Index, Reason string
	} `json:"failures"`
}

type metadata struct {
	Format int `json:"holdfast_format"`
}

// Started is the moment whose data it has.
func (s Snapshot) Started() time.Time { return time.UnixMilli(s.Start).UTC() }

// Ended is when it was completed.
func (s Snapshot) Ended() time.Time { return time.UnixMilli(s.End).UTC() }

// incomplete says why a snapshot that has ended is no backup, if it is none.
func (s Snapshot) incomplete() error {
	switch {
	case len(s.Failures) > 0:
		f := s.Failures[0]
		return fail("it is partial, with %s missing, as one of index %q: %s", shards(len(s.Failures)), f.Index, rest.Clip(f.Reason))
	case s.State != stateSuccess:
		return fail("its state is %s", rest.Clip(s.State+" "+s.Reason))
	}
	return nil
}

func shards(n int) string {
	if n == 1 {
		return "a shard"
	}
	return fmt.Sprint(n, " shards")
}

// list returns the snapshots in order of name.
func (r Repository) list(ctx context.Context, n Node, which, query string) ([]Snapshot, error) {
	var reply struct{ Snapshots []Snapshot }
	if err := n.Do(ctx, http.MethodGet, r.path(which)+query, nil, &reply); err != nil {
		return nil, err
	}
	if reply.Snapshots == nil {
		return nil, rest.IncompleteError{Why: "it lacks the snapshots"}
	}
	slices.SortFunc(reply.Snapshots, func(a, b Snapshot) int { return cmp.Compare(a.Name, b.Name) })
	return reply.Snapshots, nil
}

// contents lists Holdfast's snapshots from the repository's table, so also those
// whose own files are damaged. A person's are not Holdfast's to choose or expire.
func (r Repository) contents(ctx context.Context, n Node) ([]Snapshot, error) {
	all, err := r.list(ctx, n, "_all", "?verbose=false")
	return slices.DeleteFunc(all, func(s Snapshot) bool { return !opensearchpod.IsScheduled(s.Name) }), err
}

// find returns nil for a snapshot that the repository does not have.
func (r Repository) find(ctx context.Context, n Node, name string) (*Snapshot, error) {
	found, err := r.list(ctx, n, name, "")
	if e, ok := errors.AsType[*rest.Error](err); ok && e.Type == "snapshot_missing_exception" {
		return nil, nil //nolint:nilnil // As documented.
	}
	if err == nil && len(found) != 1 {
		err = rest.IncompleteError{Why: "it lacks the snapshot"}
	}
	if err != nil {
		return nil, err
	}
	return &found[0], nil
}
