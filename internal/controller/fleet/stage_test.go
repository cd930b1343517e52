package fleet

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestTheExampleRunsFromPlanToFinish(t *testing.T) {
	w := newWorld(t)
	w.claims("dev1", "prod1", "prod2", "prod3", "prod4", "prod5", "prod6", "prod7")
	w.add(instanceKind, "prod8", "{}")
	example := w.parse(controlplane.ReadFile(t, "examples", "fleetupdate.yaml"))
	must(t, w.author.Client.Create(w.ctx, example))
	w.name = example.GetName()
	w.edit("{targets: {selector: {matchLabels: {test: " + w.ns + "}}}}")
	w.expect(v1alpha1.PhasePlanned, "Planned", "9 pending")
	w.wantWritten()
	w.edit("{state: Run}")

	want(t, "sleep", w.running("Updating", "dev1"), defaultTimeout)
	w.wantWritten("dev1")
	w.answer("dev1")
	want(t, "sleep", w.running("Soaking", "until 2027-01-04T13:00:00Z"), time.Hour)
	w.now = w.now.Add(time.Hour - time.Second)
	want(t, "sleep", w.running("Soaking", ""), time.Second)
	w.now = w.now.Add(time.Second)
	want(t, "sleep", w.running("AwaitingApproval", "stage: production, when: Before"), 0)
	want(t, "the column", w.update().Status.WaitingFor, "approval before production")

	a := w.give(w.approval("production", ""))
	want(t, "sleep", w.running("WindowClosed", "2027-01-05T01:00:00Z"), 12*time.Hour)
	want(t, "verdict", w.verdict(a), "True Accepted")
	w.wantWritten("dev1")

	// A quarter at a time, and a slot is filled as soon as it is free.
	w.now = w.now.Add(12 * time.Hour)
	w.running("Updating", "prod1")
	w.wantWritten("dev1", "prod1", "prod2")
	w.answer("prod2")
	w.running("Updating", "prod1")
	w.wantWritten("dev1", "prod1", "prod2", "prod3")

	// What has started finishes after the window, and the rest waits a week.
	w.now = w.now.Add(3 * time.Hour)
	w.answer("prod1", "prod3")
	w.now = w.now.Add(w.running("WindowClosed", "2027-01-12T01:00:00Z"))
	for _, pair := range [][]string{{"prod4", "prod5"}, {"prod6", "prod7"}, {"prod8"}} {
		w.running("Updating", pair[0])
		w.answer(pair...)
	}
	w.succeeded("9 updated")
	want(t, "events", strings.Join(w.events, " "),
		"Planned Started StageStarted SoakStarted StageFinished ApprovalAwaited Approved StageStarted StageFinished Succeeded")
}

func TestAStaleReadyProvesNothing(t *testing.T) {
	w := newWorld(t)
	w.claims("dev1", "prod1")
	w.begin(upgrade, twoStages)
	w.running("Updating", "dev1")

	w.report("dev1", func(o *object) { w.set(o, "Ready", true, ""); w.set(o, "Synced", true, "") })
	w.running("Updating", "status.applied is not yet of its present spec")
	w.report("dev1", func(o *object) { o.status.Applied.SpecHash = o.specHash })
	w.now = w.now.Add(w.running("Updating", `status.applied.version is "10.11.18"`))
	w.expect(v1alpha1.PhaseHalted, "TargetFailed", "MariaDBClaim/"+w.ns+"/dev1 failed: it is not live with the change after 30m0s")

	// Nothing is rolled back, and nothing goes on until a person says so.
	w.answer("dev1")
	w.expect(v1alpha1.PhaseHalted, "TargetFailed", "")
	w.wantWritten("dev1")
	w.resume()
	w.finish("2 updated", "prod1")
}

func TestTheSoakCountsUnbrokenHealth(t *testing.T) {
	w := newWorld(t)
	w.claims("dev1", "prod1")
	w.begin(upgrade, "stages: [{"+devStage+", soak: 1h, timeout: 10m}, {name: rest}]")
	w.running("Updating", "dev1")
	w.answer("dev1")
	w.running("Soaking", "13:00:00")

	w.now = w.now.Add(50 * time.Minute)
	w.sicken("dev1")
	want(t, "sleep", w.running("UpdatedTargetIll", "dev1 to be well again: Degraded is True (a member is down)"), 10*time.Minute)
	w.now = w.now.Add(5 * time.Minute)
	w.answer("dev1")
	w.running("Soaking", "13:55:00")

	// The provider is away for a break, and past the end of the soak.
	w.now = w.now.Add(50 * time.Minute)
	w.sicken("dev1")
	w.answer("dev1")
	w.now = w.now.Add(20 * time.Minute)
	w.now = w.now.Add(w.running("Soaking", "14:45:01"))

	// It is away again, and the canary's status has yet to show that it died.
	w.trustFrom = w.now.Add(catchUp)
	want(t, "sleep", w.running("ProviderStarting", ""), catchUp)
	w.sicken("dev1")
	w.now = w.now.Add(w.running("UpdatedTargetIll", ""))
	w.expect(v1alpha1.PhaseHalted, "TargetFailed", "dev1 failed: it has been ill for 10m0s")
	w.wantWritten("dev1")
}

func TestEarlierStagesAreCheckedBeforeEachStart(t *testing.T) {
	w := newWorld(t)
	w.claims("dev1", "prod1", "prod2", "prod3")
	w.begin(upgrade, "stages: [{"+devStage+", soak: 1h}, {name: rest}]")
	w.running("Updating", "dev1")
	w.answer("dev1")
	w.now = w.now.Add(w.running("Soaking", ""))
	w.running("Updating", "prod1")

	w.sicken("dev1")
	w.answer("prod1")
	w.running("UpdatedTargetIll", "dev1 in stage canary: Degraded")
	w.answer("dev1")
	want(t, "sleep", w.running("UpdatedTargetIll", "only just recovered"), longestBackOff)
	w.wantWritten("dev1", "prod1")
	w.now = w.now.Add(longestBackOff)
	w.running("Updating", "prod2")

	// A canary that has failed soaks again.
	w.answer("prod2")
	w.sicken("dev1")
	w.now = w.now.Add(w.running("UpdatedTargetIll", "dev1"))
	w.expect(v1alpha1.PhaseHalted, "TargetFailed", "dev1")
	w.answer("dev1")
	w.resume()
	w.now = w.now.Add(w.running("Soaking", "canary"))
	w.finish("4 updated", "prod3")
}

func TestAnIllTargetIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.claims("db1", "db2", "db3")
	w.add(claimKind, "db4", "{paused: true}")
	w.sicken("db1")
	w.begin(upgrade, oneStage)
	w.running("Updating", "db2")
	w.answer("db2", "db3")
	w.edit("{skip: [MariaDBClaim/" + w.ns + "/db4, MariaDBClaim/typo/db4]}")
	want(t, "sleep", w.running("TargetUnhealthy", "db1 is not changed while Degraded is True"), 0)
	want(t, "notes", strings.Join(w.update().Status.Drift.Notes, ""), "spec.skip names MariaDBClaim/typo/db4, which is no target.")
	w.wantWritten("db2", "db3")
	w.edit("{state: Abort}")
	w.expect(v1alpha1.PhaseAborted, "Aborted", "2 updated, 1 pending, 1 skipped")

	w.another(upgrade, oneStage, "targets: {kinds: [MariaDBClaim], MINE, allowUnhealthy: true}", "skip: [MariaDBClaim/"+w.ns+"/db4]")
	w.finish("3 updated, 1 skipped", "db1")
}

func TestARiskThatStandsHoldsNoUpdate(t *testing.T) {
	w := newWorld(t)
	w.claims("db1", "db2")
	stands := func(name, reason string) {
		w.report(name, func(o *object) {
			w.set(o, wellknown.ConditionDegraded, true, "")
			meta.FindStatusCondition(o.status.Conditions, wellknown.ConditionDegraded).Reason = reason
		})
	}
	stands("db1", wellknown.ReasonSharedNode)
	stands("db2", wellknown.ReasonRestartForSafety)
	w.begin("change: {restart: true}", "stages: [{name: all}]")
	w.running("Updating", "db1")
	w.answer("db1")
	stands("db1", wellknown.ReasonSharedNode)
	w.running("Updating", "db2")
	w.finish("2 updated", "db2")
}

func TestPauseAndAbort(t *testing.T) {
	w := newWorld(t)
	w.claims("db1", "db2", "db3")
	w.begin(upgrade, "stages: [{name: all}]")
	w.running("Updating", "db1")
	w.edit("{state: Pause}")
	w.answer("db1")
	w.expect(v1alpha1.PhasePaused, "Paused", "")
	want(t, "the target under way", w.entry("db1").State, v1alpha1.TargetUpdated)
	w.wantWritten("db1")
	w.edit("{state: Run}")
	w.running("Updating", "db2")
	w.edit("{state: Abort}")
	w.answer("db2")
	w.expect(v1alpha1.PhaseAborted, "Aborted", "")
	w.wantWritten("db1", "db2")
}

func TestOneUpdateHoldsATargetAtATime(t *testing.T) {
	w := newWorld(t)
	w.claims("dev1", "prod1")
	w.begin(upgrade, "stages: [{"+devStage+", soak: 1h}, {name: rest}]")
	first := w.name
	w.running("Updating", "dev1")
	w.answer("dev1")
	w.running("Soaking", "")

	w.another("change: {restart: true}", oneStage)
	second := w.name
	w.running("TargetHeld", first+" holds MariaDBClaim/"+w.ns+"/dev1")
	w.another("change: {spec: {config: {max_connections: 9}}}", oneStage)
	third := w.name
	w.running("TargetHeld", first)

	w.name = first
	must(t, w.author.Client.Delete(w.ctx, w.update()))
	w.name = third
	w.running("TargetHeld", second+" holds")
	w.name = second
	w.finish("2 updated", "dev1", "prod1")
	w.name = third
	w.finish("2 updated", "dev1", "prod1")
}

func TestAWindowFollowsTheClocks(t *testing.T) {
	// Berlin's clocks go from 02:00 to 03:00 on 28 March 2027, and from 03:00 to 02:00 on 31 October.
	for name, tc := range map[string]struct{ schedule, now, opens string }{
		"the day after they go forward":     {"0 4 * * *", "2027-03-27T12:00:00Z", "2027-03-28T02:00:00Z"},
		"the day after they go back":        {"0 4 * * *", "2027-10-30T12:00:00Z", "2027-10-31T03:00:00Z"},
		"it lasts its length as they jump":  {"30 1 * * SUN", "2027-03-28T02:29:59Z", ""},
		"and no longer":                     {"30 1 * * SUN", "2027-03-28T02:30:00Z", "2027-04-03T23:30:00Z"},
		"nor when they go back":             {"30 1 * * SUN", "2027-10-31T01:30:00Z", "2027-11-07T00:30:00Z"},
		"a time that is skipped is not had": {"30 2 * * *", "2027-03-27T12:00:00Z", "2027-03-29T00:30:00Z"},
		"a time that repeats opens twice":   {"30 2 * * SUN", "2027-10-31T03:00:00Z", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.now, _ = time.Parse(time.RFC3339, tc.now)
			w.claims("db1")
			w.begin(upgrade, `stages: [{name: all, window: {schedule: "`+tc.schedule+`", duration: 2h, timeZone: Europe/Berlin}}]`)
			if tc.opens != "" {
				w.now = w.now.Add(w.running("WindowClosed", tc.opens))
				want(t, "it wakes at", clock(w.now), tc.opens)
				w.wantWritten()
			}
			w.running("Updating", "db1")
		})
	}
}
