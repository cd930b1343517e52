package archive

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"holdfast.dev/holdfast/internal/opensearch/rest"
)

// shieldFromPolicies keeps index management from taking the restored indices up. They
// keep their age, so a policy could delete what was restored to be read. Write indices
// stay managed, or they would never roll over.
func shieldFromPolicies(ctx context.Context, n Node, indices []string) error {
	type plugin struct{ Component string }
	var plugins []plugin
	if err := n.Do(ctx, http.MethodGet, "/_cat/plugins?format=json", nil, &plugins); err != nil {
		return err
	}
	// Without the plugin, the server refuses its settings.
	if !slices.Contains(plugins, plugin{"opensearch-index-management"}) {
		return nil
	}
	written, err := writeIndices(ctx, n)
	if err != nil {
		return err
	}
	unmanaged := rest.Values{"index.plugins.index_state_management.auto_manage": "false"}
	for _, index := range keep(indices, func(index string) bool { return !written[index] }) {
		err := n.Do(ctx, http.MethodPut, "/"+url.PathEscape(index)+"/_settings", unmanaged, nil)
		// The block that refuses this keeps a policy from changing the index too.
		if e, ok := errors.AsType[*rest.Error](err); ok && e.Type == "cluster_block_exception" {
			continue
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeIndices returns those that take the writes of a data stream or of a rollover alias.
func writeIndices(ctx context.Context, n Node) (map[string]bool, error) {
	var streams struct {
		All []struct {
			Indices []struct {
				Name string `json:"index_name"`
			}
		} `json:"data_streams"`
	}
	if err := n.Do(ctx, http.MethodGet, "/_data_stream", nil, &streams); err != nil {
		return nil, err
	}
	written := map[string]bool{}
	for _, s := range streams.All {
		if len(s.Indices) > 0 {
			written[s.Indices[len(s.Indices)-1].Name] = true
		}
	}

	var aliases []struct {
		Alias, Index string
		Writes       string `json:"is_write_index"`
	}
	if err := n.Do(ctx, http.MethodGet, "/_cat/aliases?format=json", nil, &aliases); err != nil {
		return nil, err
	}
	var indices map[string]struct{ Settings rest.Values }
	if err := n.Do(ctx, http.MethodGet, "/_all/_settings/index.*.rollover_alias?flat_settings=true", nil, &indices); err != nil {
		return nil, err
	}
	for _, a := range aliases {
		for _, rollsOver := range indices[a.Index].Settings {
			// A rollover takes the alias from the old index, or else marks it false.
			written[a.Index] = written[a.Index] || rollsOver == a.Alias && a.Writes != "false"
		}
	}
	return written, nil
}
