package archive

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"holdfast.dev/holdfast/internal/backup/backupspec"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

// A standInNode is of a new cluster whose repository has one snapshot.
type standInNode struct{ metadata json.RawMessage }

func (n *standInNode) Do(_ context.Context, method, path string, body, out any) error {
	answer := "{}"
	switch {
	case method == http.MethodPut && strings.Contains(path, "wait_for_completion"):
		text, err := json.Marshal(body)
		if err != nil {
			return err
		}
		return json.Unmarshal(text, &struct{ Metadata *json.RawMessage }{&n.metadata})
	case out == nil:
		return nil
	case strings.HasPrefix(path, "/_cluster/state"):
		answer = `{"routing_table":{"indices":{".opendistro_security":{}}}}`
	case strings.HasPrefix(path, "/_snapshot/holdfast-restore/"):
		answer = fmt.Sprintf(`{"snapshots":[{"snapshot":"20270114-030000","state":"SUCCESS","metadata":%s}]}`, n.metadata)
	}
	return json.Unmarshal([]byte(answer), out)
}

func choose(t *testing.T, metadata []byte) (Result, error) {
	t.Helper()
	return Run(t.Context(), &standInNode{metadata}, Choose{Repository: Repository{Name: opensearchpod.RestoreRepository}})
}

func TestFrozenMetadata(t *testing.T) {
	frozen.Format[metadata]{
		Name: "metadata",
		Read: func(b []byte) (metadata, error) {
			r, err := choose(t, b)
			if err != nil || len(r.Snapshots) != 1 {
				return metadata{}, fail("got %+v and %v", r, err)
			}
			return r.Snapshots[0].Metadata, nil
		},
		Write: func(metadata) ([]byte, error) {
			n := &standInNode{}
			err := Take{Snapshot: "20270114-030000"}.create(t.Context(), n)
			return n.metadata, err
		},
	}.Check(t, metadata{Format: 1})
}

func TestFrozenPlaceOfARepository(t *testing.T) {
	dir := backupspec.Path("prod", "shop", "logs", opensearchpod.Engine)
	at := func(p opensearchpod.Place) map[string]string {
		return Repository{Place: p, History: "20270101-000000-00c0ffee"}.registration().Settings
	}
	bucket := at(opensearchpod.Place{Path: dir})
	frozen.Words(t, map[string]any{
		"prod/shop/logs/opensearch/20270101-000000-00c0ffee": bucket["base_path"], "FIXED": bucket["shard_path_type"],
		"/holdfast/backup/prod/shop/logs/opensearch/20270101-000000-00c0ffee": at(opensearchpod.Place{Path: dir, Access: opensearchpod.Access{Dir: backupspec.BackupDir}})["location"],
	})
}

func TestANewerSnapshotIsRefused(t *testing.T) {
	r, err := choose(t, []byte(`{"holdfast_format":2}`))
	if err != nil || len(r.Snapshots) > 0 || !strings.Contains(r.Failure, "has format 2") {
		t.Errorf("got %+v and %v", r, err)
	}
}
