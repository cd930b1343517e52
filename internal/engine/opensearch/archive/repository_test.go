package archive

import (
	"maps"
	"testing"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

func TestABucketIsRegisteredWithNoKeysAndInsideItsHistory(t *testing.T) {
	r := Repository{Name: opensearchpod.RestoreRepository, History: "h", Place: opensearchpod.Place{Path: "eu/ns/db/opensearch", Endpoint: "http://s3.storage.svc:8333", Bucket: "b"}}
	want := map[string]string{
		"client": "holdfast-restore", "protocol": "http", "endpoint": "s3.storage.svc:8333", "bucket": "b", "base_path": "eu/ns/db/opensearch/h",
		"region": "us-east-1", "path_style_access": "true", "readonly": "true", "shard_path_type": "FIXED", "server_side_encryption_type": "bucket_default",
	}
	if got := r.registration(); got.Type != "s3" || !maps.Equal(got.Settings, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestABucketWithAPrivateCAIsReachedThroughJavasTrustStore(t *testing.T) {
	r := Repository{Place: opensearchpod.Place{Endpoint: "https://s3.example.com", Access: opensearchpod.Access{CASecret: "trust"}}}
	if got := r.registration().Settings["s3_async_client_type"]; got != "netty" {
		t.Errorf("the client is %q", got)
	}
}
