package archive

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strings"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// A Repository is one history at a place.
type Repository struct {
	// Name is opensearchpod.BackupRepository, or RestoreRepository, which is only read.
	Name    string
	Place   opensearchpod.Place
	History string
}

type registration struct {
	Type     string            `json:"type"`
	Settings map[string]string `json:"settings"`
}

func (r Repository) registration() registration {
	// From 3.0 the default puts shards under hashes at the top of a bucket, outside the history.
	settings := map[string]string{"shard_path_type": "FIXED"}
	if r.Name == opensearchpod.RestoreRepository {
		settings["readonly"] = "true"
	}
	if r.Place.Dir != "" {
		settings["location"] = path.Join(r.Place.Dir, r.Place.Path, r.History)
		return registration{Type: "fs", Settings: settings}
	}
	scheme, host, _ := strings.Cut(r.Place.Endpoint, "://")
	maps.Copy(settings, map[string]string{
		"client": r.Name, "protocol": scheme, "endpoint": host, "bucket": r.Place.Bucket, "base_path": path.Join(r.Place.Path, r.History),
		// With no region, the plugin would ask the host's metadata service.
		"region": cmp.Or(r.Place.Region, "us-east-1"),
		// From 3.8 the default asks for an encryption that not every server has.
		"server_side_encryption_type": "bucket_default",
	})
	if !strings.HasSuffix(host, ".amazonaws.com") {
		settings["path_style_access"] = "true"
	}
	if r.Place.CASecret != "" {
		// From 3.3 the default is a native client, which ignores Java's trust store.
		settings["s3_async_client_type"] = "netty"
	}
	return registration{Type: "s3", Settings: settings}
}

func (r Repository) path(elem ...string) string {
	p := "/_snapshot/" + r.Name
	for _, e := range elem {
		p += "/" + url.PathEscape(e)
	}
	return p
}

// registered returns the zero value for a repository that the cluster does not know.
func (r Repository) registered(ctx context.Context, n Node) (registration, error) {
	var all map[string]registration
	if err := n.Do(ctx, http.MethodGet, r.path(), nil, &all); !rest.IsNotFound(err) {
		return all[r.Name], err
	}
	return registration{}, nil
}

// register writes the repository's settings only if they differ, because the server
// refuses to change a repository that is in use.
func (r Repository) register(ctx context.Context, n Node) error {
	have, err := r.registered(ctx, n)
	want := r.registration()
	current := have.Type == want.Type && maps.Equal(have.Settings, want.Settings)
	if err == nil && !current {
		return n.Do(ctx, http.MethodPut, r.path()+"?verify=false", want, nil)
	}
	return err
}

// Unregister makes the cluster forget a repository. It deletes nothing there.
type Unregister struct {
	Name string
	// After is what was last done with it, which tells one such job from the next.
	After string
}

func (u Unregister) run(ctx context.Context, n Node) (Result, error) {
	if err := n.Do(ctx, http.MethodDelete, Repository{Name: u.Name}.path(), nil, nil); !rest.IsNotFound(err) {
		return Result{}, err
	}
	return Result{}, nil
}
