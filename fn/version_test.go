package fn_test

import (
	"testing"

	"holdfast.dev/holdfast/fn/fntest"
)

func wantVersion(t *testing.T, w *fntest.World, reason, version string) {
	t.Helper()
	image := "docker.io/library/mariadb:" + version
	equal(t, reason, []string{version, image, image}, []string{topology(w).Version, topology(w).Image, pod(w).Containers[0].Image})
}

func TestUnknownVersion(t *testing.T) {
	w := applied(t, `version: "10.10"`)
	w.Reconcile()
	wantNothing(t, w, "There is nothing to run.")
	equal(t, "The claim says what to write.",
		`False VersionRefused: spec.version "10.10" is not on offer: write one of "10.11.18", "10.11.19", "11.4.12", "11.4.13", "11.8.8", "11.8.9", "11.8.10", "12.3.2".`, w.Condition(accepted))
}

func TestVersionEdits(t *testing.T) {
	cases := map[string]struct{ reason, from, edit, want, condition string }{
		"Default":      {reason: "Only 10.11 has been run.", edit: "{}", want: "10.11.19", condition: "True"},
		"Widened":      {reason: "A version resolves once.", from: "version: 10.11.18", edit: `{version: "10"}`, want: "10.11.18", condition: "True"},
		"Removed":      {reason: "The default is for new services.", from: `version: "11.4"`, edit: "{version: null}", want: "11.4.13", condition: "True"},
		"Upgraded":     {reason: "A constraint that leaves the version behind resolves anew.", edit: `{version: "11"}`, want: "11.8.10", condition: "True"},
		"Exact":        {reason: "It picks inside the constraint.", from: "version: 10.11.18", edit: `{version: "10.11", exactVersion: 10.11.19}`, want: "10.11.19", condition: "True"},
		"ExactOutside": {reason: "It is ignored outside it.", from: `version: "10.11"`, edit: "{exactVersion: 11.4.13}", want: "10.11.19", condition: "True"},
		"ExactRemoved": {reason: "A claim from Git lacks it.", from: "exactVersion: 11.4.13", edit: "{exactVersion: null}", want: "11.4.13", condition: "True"},
		"Downgraded":   {reason: "Nothing older starts on newer data.", from: `version: "11.4"`, edit: `{version: "10.11"}`, want: "11.4.13", condition: `False VersionRefused: spec.version "10.11" is older than 11.4.13`},
		"ExactLower":   {reason: "Nor does an older patch.", edit: "{exactVersion: 10.11.18}", want: "10.11.19", condition: `False VersionRefused: spec.exactVersion "10.11.18" is older`},
		"Unknown":      {reason: "What runs goes on.", edit: `{version: "13"}`, want: "10.11.19", condition: `False VersionRefused: spec.version "13" is not on offer: write one of "10.11.19", "11.4.12"`},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := running(t, tc.from)
			w.Edit("spec: " + tc.edit)
			wantVersion(t, w, tc.reason, tc.want)
			wantCondition(t, w, tc.reason, accepted, tc.condition)
		})
	}
}

func TestUpgradeTakenBack(t *testing.T) {
	cases := map[string]struct {
		reason string
		then   func(w *fntest.World)
		want   string
	}{
		"NeverRan": {reason: "An image that never started has touched nothing.", then: func(*fntest.World) {}, want: "10.11.19"},
		"Ran":      {reason: "The record has it.", then: (*fntest.World).Converge, want: "11.4.13"},
		"NoRecord": {reason: "Unknown means unsafe.", then: func(w *fntest.World) { delete(w.Objects, recordID) }, want: "11.4.13"},
		"OldRecord": {
			reason: "The members know better than a record from a backup.",
			then:   func(w *fntest.World) { w.Patch(topologyID, "status: {atProvider: {version: 11.4.13}}") },
			want:   "11.4.13",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := running(t, `version: "10.11"`)
			w.Edit(`spec: {version: "11.4"}`)
			tc.then(w)
			w.Edit(`spec: {version: "10.11"}`)
			wantVersion(t, w, tc.reason, tc.want)
		})
	}
}

func TestVersionOutlivesTheClaim(t *testing.T) {
	w := running(t, "exactVersion: 11.4.13")
	w.Catalog("{engines: {mariadb: {versions: [{version: 10.11.19}]}}}")
	applyAgain(w, "")
	wantVersion(t, w, "The record has the version and the image.", "11.4.13")
	wantCondition(t, w, "No constraint is broken.", accepted, "True")

	applyAgain(w, `version: "10.11"`)
	wantVersion(t, w, "The data is served by the version that wrote it.", "11.4.13")
	wantCondition(t, w, "The claim is told.", accepted, "False VersionRefused")
}

func TestUnreadableRecord(t *testing.T) {
	w := running(t, "")
	w.Patch(recordID, `data: {record.json: '{"format": 99}'}`)
	w.Reconcile()
	wantVersion(t, w, "A running service knows its version.", "10.11.19")

	applyAgain(w, "")
	wantNothing(t, w, "A new one cannot tell what wrote the data.")
	wantCondition(t, w, "The claim says what to do.", accepted, "False RecordUnreadable", "upgrade Holdfast")
}

// Crossplane watches what is asked for, and stops watching a busy composite.
func TestTheRecordIsAskedForOnlyWhileItsCopyWillNotDo(t *testing.T) {
	cases := map[string]struct {
		then func(w *fntest.World)
		want bool
	}{
		"Settled":    {then: func(*fntest.World) {}},
		"Restarting": {then: func(w *fntest.World) { w.Edit(`metadata: {annotations: {holdfast.dev/restart: now}}`) }},
		"Upgrading":  {then: func(w *fntest.World) { w.Edit(`spec: {version: "11.4"}`) }, want: true},
		"StatusLost": {then: func(w *fntest.World) { w.Patch(topologyID, "status: null") }, want: true},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := running(t, `version: "10.11"`)
			tc.then(w)
			w.Reconcile()
			_, got := w.Response.GetRequirements().GetResources()[recordID]
			equal(t, "Whether the record is asked for.", tc.want, got)
		})
	}
}

func TestACopyThatIsBehindTheRecordAllowsNoDowngrade(t *testing.T) {
	w := running(t, `version: "10.11"`)
	w.Edit(`spec: {version: "11.4"}`)
	w.Converge()
	w.Patch(topologyID, "status: {atProvider: {version: null, recorded: {version: 10.11.19}}}")
	w.Edit(`spec: {version: "10.11"}`)
	wantVersion(t, w, "The record has the newer version.", "11.4.13")
}
