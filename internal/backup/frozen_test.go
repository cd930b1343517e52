package backup

import (
	"testing"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

// With another hash, a new Holdfast would begin a new history for every cluster.
func TestFrozenOwnerOfAHistory(t *testing.T) {
	v := View{Line: "line", Policy: &v1alpha1.BackupPolicy{}}
	v.Record.StoredIn, v.Policy.Path = "configmap-uid", "shop/db/mariadb"
	v.Policy.S3 = &v1alpha1.S3Bucket{Endpoint: "https://s3.example.com", Bucket: "backups"}
	inBucket := v.owner()
	v.Policy.S3, v.Policy.Volume = nil, &v1alpha1.MountedVolume{ClaimName: "db-backup"}
	frozen.Words(t, map[string]any{"a0aa36a581573094": inBucket, "652f9d24262d53de": v.owner()})
}
