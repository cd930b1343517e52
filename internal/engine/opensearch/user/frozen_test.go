package user

import (
	"encoding/json"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

// These tell Holdfast's entries in the security index from other people's.
func TestFrozenMarksOfOwnership(t *testing.T) {
	frozen.Words(t, map[string]any{
		"holdfast.dev/owner": ownerAttribute, "OpenSearchUser/": ownerPrefix, "Kept by Holdfast for ": rolePreamble, "holdfast-user-ada": roleName("ada"), //nolint:gocritic // The space is part of the prefix.
		"holdfast.dev/deleted-with-owner": deleteAttribute, ", and deleted with it": deleteSuffix,
	})
}

func TestFrozenTombstone(t *testing.T) {
	want := tombstone{Resource: "shipper", Username: "ada", Policy: v1alpha1.ReclaimDelete}
	frozen.Format[tombstone]{
		Name: "tombstone",
		Read: func(b []byte) (stone tombstone, err error) {
			err = json.Unmarshal(b, &stone)
			return stone, err
		},
	}.Check(t, want)
	frozen.Words(t, map[string]any{
		"logs-deleted-users": tombstonesOf(client.ObjectKey{Name: "logs"}).Name,
		"64db514fbc8b28673d7cacaff3c8511bf0f5a2c38b091fdb58fa082a6fe6e021": want.key(),
	})
}
