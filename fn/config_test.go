package fn_test

import (
	"strings"
	"testing"

	"holdfast.dev/holdfast/fn/fntest"
)

func wantLines(t *testing.T, w *fntest.World, reason string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if file := optionFile(w); !strings.Contains(file, "\n"+line+"\n") {
			t.Errorf("%s\nwant the line %s in:\n%s", reason, line, file)
		}
	}
}

func TestOptionFile(t *testing.T) {
	cases := map[string]struct{ reason, spec, want string }{
		"Request":    {reason: "The pool follows what is reserved.", spec: "resources: {requests: {memory: 4Gi}, limits: {memory: 8Gi}}", want: `innodb_buffer_pool_size="2688M"`},
		"LimitAlone": {reason: "A limit alone is the request.", spec: "resources: {limits: {memory: 256Mi}}", want: `innodb_buffer_pool_size="32M"`},
		"OwnPool":    {reason: "The owner's value wins.", spec: "config: {Innodb-Buffer-Pool-Size: 1G}", want: `innodb_buffer_pool_size="1G"`},
		"False":      {reason: "YAML reads OFF as a boolean.", spec: "config: {query_cache_type: OFF}", want: `query_cache_type="OFF"`},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) { wantLines(t, running(t, tc.spec), tc.reason, tc.want) })
	}
}

func TestLiveSettings(t *testing.T) {
	cases := map[string]struct{ reason, spec, name, want string }{
		"LargeDisk": {"The server takes no larger log.", "storage: {size: 1Ti}", "max_binlog_size", "1024M"},
		"PlainText": {"TLS can be made optional.", "tls: {required: false}", "require_secure_transport", "OFF"},
		"Integer":   {"It has passed through a float.", "config: {max_allowed_packet: 1073741824}", "max_allowed_packet", "1073741824"},
		"Fraction":  {"It needs no quotes.", "config: {Long-Query-Time: 0.000001}", "long_query_time", "0.000001"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := running(t, tc.spec)
			equal(t, tc.reason, tc.want, topology(w).Settings[tc.name])
			equal(t, "The file is as it would be without it.", optionFile(running(t, "")), optionFile(w))
		})
	}
}

func TestRefusedSettingHoldsUpNoOther(t *testing.T) {
	w := running(t, "config: {back_log: 50}")
	w.Edit("spec: {config: {back_log: 60, read_only: true}}")
	wantLines(t, w, "The good setting goes through.", `back_log="60"`)
	equal(t, "The protected one does not.", false, strings.Contains(optionFile(w), "read_only"))
}

func TestFixedSettings(t *testing.T) {
	cases := map[string]struct{ reason, from, edit, condition string }{
		"Added":      {reason: "The default is fixed too.", edit: "{lower_case_table_names: 1}", condition: "False SpecRefused: spec.config[lower_case_table_names]: this is fixed when the data is created: write 0."},
		"Changed":    {reason: "The files have the old size.", from: "innodb_page_size: 32k", edit: "{innodb_page_size: 8k}", condition: "False SpecRefused: spec.config[innodb_page_size]: this is fixed when the data is created: write 32k."},
		"Removed":    {reason: "Removing it is a change.", from: "lower_case_table_names: 1", edit: "{lower_case_table_names: null}", condition: "False SpecRefused"},
		"Abbreviate": {reason: "Another spelling is no way round.", edit: "{loose_innodb_page_siz: 8k}", condition: "False SpecRefused"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := running(t, "config: {"+tc.from+"}")
			before := set(w)
			w.Edit("spec: {config: " + tc.edit + "}")
			wantCondition(t, w, tc.reason, accepted, tc.condition)
			equal(t, tc.reason, before, set(w))
		})
	}
	t.Run("AppliedAgain", func(t *testing.T) {
		w := running(t, "config: {innodb_page_size: 32K}")
		applyAgain(w, "")
		wantNothing(t, w, "The retained data still has its page size.")
		wantCondition(t, w, "The claim says which.", accepted, "False", "write 32k")
		w.Edit("spec: {config: {innodb_page_size: 32768}}")
		wantCondition(t, w, "Any way to write it will do.", accepted, "True")
	})
}

func TestOldConfigIsKeptWhileInUse(t *testing.T) {
	cases := map[string]struct {
		reason string
		then   func(w *fntest.World)
		kept   bool
	}{
		"Rolled":   {reason: "No pod has it.", then: func(*fntest.World) {}},
		"Rolling":  {reason: "An outdated pod has it.", then: func(w *fntest.World) { w.Patch(setID, `status: {atProvider: {revision: ""}}`) }, kept: true},
		"Deferred": {reason: "A pod on an older template may have it.", then: func(w *fntest.World) { w.Patch(setID, "status: {atProvider: {deferredReplicas: 1}}") }, kept: true},
		"Stale":    {reason: "The status is of an earlier spec.", then: func(w *fntest.World) { w.Patch(setID, "metadata: {generation: 9}") }, kept: true},
		"Updating": {reason: "The native set may have the old template.", then: func(w *fntest.World) { w.Say(setID, progressing, "True", "Updating", "") }, kept: true},
		"Refused":  {reason: "The native set may keep the old template.", then: func(w *fntest.World) { w.Say(setID, accepted, "False", "Invalid", "") }, kept: true},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := running(t, "")
			old := "ConfigMap/" + configMapName(w)
			data := w.Objects[old].Object["data"]
			w.Edit("spec: {config: {back_log: 10}}")
			w.Edit("spec: {config: {back_log: 20}}")
			w.Finish()
			equal(t, "It is kept through later edits, unchanged.", data, w.Objects[old].Object["data"])

			tc.then(w)
			w.Reconcile()
			equal(t, tc.reason, tc.kept, w.Objects[old] != nil)
		})
	}
}
