package archive

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// replaceAttempts is how often a plugin may make an index anew between its
// deletion and its restore.
const replaceAttempts = 4

type restoreRequest struct {
	Indices []string `json:"indices"`
	Global  bool     `json:"include_global_state"`
	Rename  string   `json:"rename_pattern,omitempty"`
	To      string   `json:"rename_replacement,omitempty"`
}

// restoreClients brings back the clients' indices, unless an earlier run has. The
// server creates all the indices of a request at once, or none.
func (r Restore) restoreClients(ctx context.Context, n Node, clients, others []string) error {
	state, err := readState(ctx, n)
	if err != nil {
		return err
	}
	if present := keep(clients, state.has); len(present) < len(clients) {
		// A plugin has made these since the snapshot was chosen.
		if err := deleteIndices(ctx, n, present); err != nil {
			return err
		}
		// Only a pattern brings data streams along.
		pattern := []string{"*"}
		for _, index := range others {
			pattern = append(pattern, "-"+index)
		}
		if err := n.Do(ctx, http.MethodPost, r.path(r.Snapshot, "_restore"), restoreRequest{Indices: pattern}, nil); err != nil {
			return err
		}
	}
	return awaitRestored(ctx, n, clients)
}

// restorePlugins puts the snapshot's indices in the place of all that the plugins
// have made, and stages its security index. Nothing tells a restored index from a
// new one, so every run does it all.
func (r Restore) restorePlugins(ctx context.Context, n Node, plugins []string) error {
	request := restoreRequest{Indices: plugins, Rename: "^" + regexp.QuoteMeta(securityIndex) + "$", To: stagedSecurity}
	expected := slices.Clone(plugins)
	if i := slices.Index(expected, securityIndex); i >= 0 {
		expected[i] = stagedSecurity
	}
	for attempt := 1; ; attempt++ {
		// A plugin cannot make a closed index anew. But the server restores over
		// one only if it has as many shards.
		err := r.clearPluginIndices(ctx, n, func(index string) bool { return attempt == 1 && slices.Contains(plugins, index) })
		if err == nil {
			err = n.Do(ctx, http.MethodPost, r.path(r.Snapshot, "_restore"), request, nil)
		}
		if err == nil {
			return awaitRestored(ctx, n, expected)
		}
		if !isFinal(err) || attempt == replaceAttempts {
			return err
		}
	}
}

// clearPluginIndices closes or deletes each of the plugins' indices. One that the snapshot lacks
// goes too, for it may hold the write alias of one that it has.
func (r Restore) clearPluginIndices(ctx context.Context, n Node, closes func(index string) bool) error {
	state, err := readState(ctx, n)
	if err != nil {
		return err
	}
	for _, index := range keep(state.indices(), r.isPlugins) {
		switch {
		case index == securityIndex:
		case closes(index):
			err = n.Do(ctx, http.MethodPost, "/"+url.PathEscape(index)+"/_close", nil, nil)
		default:
			err = deleteIndices(ctx, n, []string{index})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func awaitRestored(ctx context.Context, n Node, indices []string) error {
	return poll(ctx, func() (bool, error) {
		state, err := readState(ctx, n)
		if err != nil {
			return false, err
		}
		return state.restored(indices)
	})
}

func deleteIndices(ctx context.Context, n Node, indices []string) error {
	for _, index := range indices {
		if err := n.Do(ctx, http.MethodDelete, "/"+url.PathEscape(index), nil, nil); err != nil && !rest.IsNotFound(err) {
			return err
		}
	}
	return nil
}

func keep(indices []string, is func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(indices), func(index string) bool { return !is(index) })
}
