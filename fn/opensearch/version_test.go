package opensearch_test

import (
	"testing"

	"holdfast.dev/holdfast/fn/fntest"
)

// wantVersion checks the topology, and the template of every pool.
func wantVersion(t *testing.T, w *fntest.World, reason, version, upgradeTo string) {
	t.Helper()
	equal(t, reason, []string{version, upgradeTo}, []string{topology(w).Version, topology(w).UpgradeTo})
	for _, pool := range parts(w, "StatefulSet") {
		equal(t, reason, "docker.io/opensearchproject/opensearch:"+version, set(w, pool).Template.Spec.Containers[0].Image)
	}
}

func clearVersion(w *fntest.World, version string) {
	w.Patch(topologyID, "status: {atProvider: {clearedVersion: "+version+"}}")
	w.Reconcile()
}

func TestUpgradeIsHeld(t *testing.T) {
	w := running(t, `version: "2.19", `+pools(manager, hot, warm))
	before, applied := revisions(w), status(w).Applied
	edit(w, `version: "3.5"`)
	w.Converge()
	wantVersion(t, w, "A pod that dies comes back on the old version.", "2.19.6", "3.5.0")
	equal(t, "Nothing restarts.", before, revisions(w))
	equal(t, "The spec is not live.", applied, status(w).Applied)
	wantCondition(t, w, "The claim says why.", progressing, "True UpgradePreflight")

	edit(w, pools(manager, warm))
	clearVersion(w, "3.4.0")
	wantVersion(t, w, "Another version's preflight does not count.", "2.19.6", "3.5.0")
	clearVersion(w, "3.5.0")
	wantVersion(t, w, "Every pool gets it at once, the departing one too.", "3.5.0", "")
	equal(t, "That one is still there.", []string{"hot", "manager", "warm"}, parts(w, "StatefulSet"))
	clearVersion(w, "null")
	wantVersion(t, w, "It stays when the status moves on.", "3.5.0", "")
}

func TestARemovedSettingHoldsTheUpgrade(t *testing.T) {
	w := running(t, `version: "2.19", config: {compatibility.override_main_response_version: true}`)
	edit(w, `version: "3.5"`)
	wantVersion(t, w, "The first node would stop, with no way back.", "2.19.6", "")
	wantCondition(t, w, "The claim names it.", accepted, "False", "compatibility.override_main_response_version")
	edit(w, "config: null")
	wantVersion(t, w, "Without it the preflight begins.", "2.19.6", "3.5.0")
}

func TestOldClearanceDoesNotCount(t *testing.T) {
	w := running(t, `version: "2.19"`)
	clearVersion(w, "3.5.0")
	edit(w, `version: "3.5"`)
	wantVersion(t, w, "The topology was not asked.", "2.19.6", "3.5.0")
}

func TestUpgradeTakenBack(t *testing.T) {
	cases := map[string]struct {
		reason, want string
		then         func(*fntest.World)
	}{
		"Held":     {"Nothing has changed yet.", "2.19.6", func(*fntest.World) {}},
		"NeverRan": {"An image that never started has touched nothing.", "2.19.6", func(w *fntest.World) { clearVersion(w, "3.5.0") }},
		"Ran":      {"Nothing older starts on newer data.", "3.5.0", func(w *fntest.World) { clearVersion(w, "3.5.0"); w.Converge() }},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := running(t, `version: "2.19"`)
			edit(w, `version: "3.5"`)
			tc.then(w)
			edit(w, `version: "2.19"`)
			wantVersion(t, w, tc.reason, tc.want, "")
		})
	}
}

func TestRefusedVersions(t *testing.T) {
	const offer = "{engines: {opensearch: {versions: [{version: 2.19.6}, {version: 3.5.0}, {version: 4.0.0}]}}}"
	cases := map[string]struct{ reason, from, to, want string }{
		"Downgrade":    {"Data cannot go back.", "3.5.0", "2.19", `"2.19" is older than 3.5.0`},
		"SkippedMajor": {"A version reads the data of one major before it.", "2.19.6", "4", `write "3" first`},
		"Unknown":      {"What runs goes on.", "2.19.6", "3.9", "not on offer"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := running(t, "version: "+tc.from)
			w.Catalog(offer)
			edit(w, `version: "`+tc.to+`"`)
			wantVersion(t, w, tc.reason, tc.from, "")
			wantCondition(t, w, tc.reason, accepted, "False VersionRefused", tc.want)
		})
	}
}

func TestAppliedAgainWithANewerVersion(t *testing.T) {
	w := running(t, `version: "2.19"`)
	applyAgain(w, `version: "3.5"`)
	wantVersion(t, w, "Deleting the claim is no way round the preflight.", "2.19.6", "3.5.0")

	w.Patch(recordID, `data: {record.json: '{"format":1,"version":"2.18.0","image":"docker.io/opensearchproject/opensearch:2.18.0"}'}`)
	applyAgain(w, `version: "3.5"`)
	wantVersion(t, w, "Only 2.19 can join 3.", "2.18.0", "")
	wantCondition(t, w, "The claim says what to write.", accepted, "False VersionRefused", `write "2.19" first`)
}
