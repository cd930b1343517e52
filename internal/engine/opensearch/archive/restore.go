package archive

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// Choose returns the snapshot to restore, and the indices that the cluster has
// made for itself. It never falls back to another.
type Choose struct {
	Repository
	// Snapshot is empty for the newest complete one.
	Snapshot string
	Round    int
}

func (c Choose) run(ctx context.Context, n Node) (Result, error) {
	state, err := readUnused(ctx, n)
	if err != nil {
		return Result{}, err
	}
	if err := c.register(ctx, n); err != nil {
		return Result{}, err
	}
	all, err := c.contents(ctx, n)
	if err != nil {
		return Result{}, err
	}
	var complete []string
	for _, s := range slices.Backward(all) {
		if s.State == stateSuccess {
			complete = append(complete, s.Name)
		}
	}
	namedMayExist := c.Snapshot != "" && len(all) > 0
	if len(complete) == 0 && !namedMayExist {
		return Result{}, fail("%s/%s holds no complete snapshot", c.Place.Path, c.History)
	}
	name := c.Snapshot
	if name == "" {
		name = complete[0]
	}
	switch s, err := c.find(ctx, n, name); {
	case isFinal(err), err == nil && s == nil && slices.Contains(complete, name):
		return Result{}, fail("snapshot %s cannot be read (%s). The newest are %s", name, explain(cmp.Or(err, fail("its file is missing"))), newest(complete))
	case err != nil:
		return Result{}, err
	case s == nil:
		return Result{}, fail("%s/%s has no snapshot %s. The newest are %s", c.Place.Path, c.History, name, newest(complete))
	case s.incomplete() != nil:
		return Result{}, fail("snapshot %s is no backup: %s", name, s.incomplete())
	case s.Metadata.Format > format:
		return Result{}, fail("snapshot %s has format %d, and this Holdfast reads up to %d: upgrade it", name, s.Metadata.Format, format)
	default:
		return Result{Snapshots: []Snapshot{*s}, Indices: state.indices()}, nil
	}
}

func newest(names []string) string { return strings.Join(names[:min(len(names), 5)], ", ") }

// Restore brings back a snapshot's indices, and then its templates, pipelines,
// scripts and persistent settings. Admit is to follow it.
type Restore struct {
	Repository
	Snapshot string
	// Own has the indices that the cluster had made for itself, with commas between.
	Own   string
	Round int
}

func (r Restore) isPlugins(index string) bool {
	return opensearchpod.IsPluginIndex(index) || slices.Contains(strings.Split(r.Own, ","), index)
}

func (r Restore) run(ctx context.Context, n Node) (Result, error) {
	if _, err := readUnused(ctx, n); err != nil {
		return Result{}, err
	}
	if err := r.register(ctx, n); err != nil {
		return Result{}, err
	}
	s, err := r.find(ctx, n, r.Snapshot)
	if err != nil {
		return Result{}, err
	}
	if s == nil {
		return Result{}, fail("snapshot %s has been deleted", r.Snapshot)
	}

	plugins := keep(s.Indices, r.isPlugins)
	clients := keep(s.Indices, func(index string) bool { return !r.isPlugins(index) })
	if err := r.restoreClients(ctx, n, clients, plugins); err != nil {
		return Result{}, err
	}
	if err := excludeFromPolicies(ctx, n, clients); err != nil {
		return Result{}, err
	}
	// Second, since the plugins' jobs act on the clients' indices. A request that
	// names no index would restore all.
	if len(plugins) > 0 {
		if err := r.restorePlugins(ctx, n, plugins); err != nil {
			return Result{}, err
		}
	}

	// Apart and last, since its settings could keep shards from being allocated.
	err = n.Do(ctx, http.MethodPost, r.path(r.Snapshot, "_restore")+"?wait_for_completion=true", restoreRequest{Indices: []string{"-*"}, Global: true}, nil)
	if isFinal(err) {
		err = fail("its templates and settings, from version %s, were refused: %s", s.Version, explain(err))
	}
	if err != nil {
		return Result{}, err
	}
	return Result{}, rollOver(ctx, n, clients)
}

// Wipe deletes what a restore has left. The plugins' indices go too, since some
// may be the snapshot's: they are restored or made anew.
type Wipe struct{ Round int }

func (Wipe) run(ctx context.Context, n Node) (Result, error) {
	if _, err := readUnused(ctx, n); err != nil {
		return Result{}, err
	}
	// A data stream's newest index goes only with the stream.
	if err := n.Do(ctx, http.MethodDelete, "/_data_stream/*", nil, nil); err != nil {
		return Result{}, err
	}
	state, err := readState(ctx, n)
	if err != nil {
		return Result{}, err
	}
	return Result{}, deleteIndices(ctx, n, keep(state.indices(), func(index string) bool { return index != securityIndex }))
}

// Inspect finds out, after the record was lost, whether a restore has yet to end.
type Inspect struct{ Round int }

func (Inspect) run(ctx context.Context, n Node) (Result, error) {
	state, err := readUnused(ctx, n)
	if err != nil {
		return Result{}, err
	}
	have, err := Repository{Name: opensearchpod.RestoreRepository}.registered(ctx, n)
	begun := have.Type != ""
	// Clients may log in by other means than a user.
	written := slices.ContainsFunc(state.indices(), func(index string) bool { return !opensearchpod.IsPluginIndex(index) })
	if err == nil && !begun && written {
		err = errInUse
	}
	return Result{Begun: begun}, err
}
