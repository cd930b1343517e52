package archive

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// excludeFromPolicies keeps index management from taking the restored indices up. They
// keep their age, so a policy could delete what was restored to be read.
func excludeFromPolicies(ctx context.Context, n Node, indices []string) error {
	// Without the plugin, the server refuses its settings.
	if has, err := hasPolicies(ctx, n); !has {
		return err
	}
	unmanaged := rest.Values{"index.plugins.index_state_management.auto_manage": "false"}
	for _, index := range indices {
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

func hasPolicies(ctx context.Context, n Node) (bool, error) {
	type plugin struct{ Component string }
	var plugins []plugin
	err := n.Do(ctx, http.MethodGet, "/_cat/plugins?format=json", nil, &plugins)
	return err == nil && slices.Contains(plugins, plugin{"opensearch-index-management"}), err
}

// rollOver leads new writes away from the restored indices, which no policy would
// ever roll over, to young ones that are managed as usual. It needs the templates.
func rollOver(ctx context.Context, n Node, restored []string) error {
	if has, err := hasPolicies(ctx, n); !has {
		return err
	}
	written, err := writeIndices(ctx, n)
	if err != nil {
		return err
	}
	for _, index := range keep(restored, func(index string) bool { return written[index] != "" }) {
		// One that the server will not roll over, as for its name, no policy could either.
		if err := n.Do(ctx, http.MethodPost, "/"+url.PathEscape(written[index])+"/_rollover?wait_for_active_shards=0", nil, nil); err != nil && !isFinal(err) {
			return err
		}
	}
	return nil
}

// writeIndices returns each data stream and rollover alias, by the index that takes its writes.
func writeIndices(ctx context.Context, n Node) (map[string]string, error) {
	var streams struct {
		All []struct {
			Name    string
			Indices []struct {
				Name string `json:"index_name"`
			}
		} `json:"data_streams"`
	}
	if err := n.Do(ctx, http.MethodGet, "/_data_stream", nil, &streams); err != nil {
		return nil, err
	}
	written := map[string]string{}
	for _, s := range streams.All {
		if len(s.Indices) > 0 {
			written[s.Indices[len(s.Indices)-1].Name] = s.Name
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
			if rollsOver == a.Alias && a.Writes != "false" {
				written[a.Index] = a.Alias
			}
		}
	}
	return written, nil
}
