package opensearch_test

import (
	"strings"
	"testing"

	"holdfast.dev/holdfast/fn/fntest"
)

const (
	toVolume = "backup: {volume: {size: 1Gi, storageClassName: shared}}"
	toBucket = "backup: {volume: null, s3: {endpoint: https://s3.example.com, bucket: b, secretRef: {name: keys}}}"
	s3Images = "{engines: {opensearch: {images: {repository-s3: registry.example.com/opensearch-s3}}}}"
)

func image(w *fntest.World) string { return set(w, "nodes").Template.Spec.Containers[0].Image }

func TestABucketNeedsAnImageFromTheCatalog(t *testing.T) {
	w := running(t, `version: "2.19", `+toVolume)
	w.Catalog("{registry: mirror.example.com}")
	before := revisions(w)
	edit(w, toBucket)
	wantCondition(t, w, "The owner is told whom to ask for what.", accepted, "False", "spec.backup.s3", "engines.opensearch.images.repository-s3")
	equal(t, "Backups go on to the volume.", name+"-backups", topology(w).Backup.Volume.ClaimName)
	equal(t, "Nothing restarts.", before, revisions(w))

	w.Catalog(strings.Replace(s3Images, "opensearch-s3", "opensearch-s3:3.5.0", 1))
	w.Converge()
	wantCondition(t, w, "One tag would run on the data of every version.", "Degraded", "True CatalogInvalid", "no tag or digest")
	equal(t, "It is not used.", before, revisions(w))

	w.Catalog(s3Images)
	w.Converge()
	wantCondition(t, w, "With an image it is taken.", accepted, "True")
	const want = "registry.example.com/opensearch-s3:2.19.6"
	equal(t, "Its tag is the version.", []string{want, want}, []string{image(w), topology(w).Image})

	w.Catalog("{registry: mirror.example.com}")
	w.Converge()
	equal(t, "Removing the entry breaks no cluster that runs.", want, image(w))
}

func TestANewClusterIsNotCreatedWithoutTheBucketItIsToRestoreFrom(t *testing.T) {
	w := applied(t, "restoreFrom: {name: old, s3: {endpoint: https://s3.example.com, bucket: b, secretRef: {name: keys}}}")
	w.Reconcile()
	wantCondition(t, w, "It would start empty.", accepted, "False", "spec.restoreFrom.s3")
	fntest.WantNothing(t, w, "So nothing is made.")
}

func TestOnlyWhatANodeReadsAsItStartsRestartsIt(t *testing.T) {
	w := running(t, "")
	w.Catalog(s3Images)
	for _, step := range []struct {
		edit     string
		restarts bool
	}{
		{"deletionProtection: true", false},
		{toVolume, true},
		{`backup: {schedule: "@hourly", retention: 1d, volume: {size: 2Gi, storageClassName: shared}}`, false},
		{toBucket, true},
		{"backup: {s3: {bucket: other, prefix: eu, endpoint: https://other.example.com}}", false},
		{"backup: {s3: {caSecretRef: {name: ca, key: pem}}}", true},
		{"restoreFrom: {name: old, volume: {}}", true},
		{"restoreFrom: {backup: 20260101-000000, history: h}", false},
	} {
		before := revisions(w)["nodes"]
		edit(w, step.edit)
		w.Converge()
		equal(t, step.edit, step.restarts, revisions(w)["nodes"] != before)
	}
}
