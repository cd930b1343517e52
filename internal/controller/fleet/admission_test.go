package fleet

import (
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestWhoMayApprove(t *testing.T) {
	w := newWorld(t)
	w.claims("db1")
	w.begin(upgrade, "stages: [{name: all, approval: true}]")
	w.running("AwaitingApproval", "")
	for name, tc := range map[string]struct{ user, approver, update, refusal string }{
		"with the verb":               {"approver", "approver", w.name, ""},
		"in another's name":           {"approver", "author", w.name, "must be your own name: write approver"},
		"without the verb":            {"intern", "intern", w.name, "intern needs the verb approve"},
		"with the verb on one update": {"intern", "intern", "another", ""},
		"the author":                  {"author", "author", w.name, "cannot create resource"},
		"the provider":                {providerUser, providerUser, w.name, "neither Crossplane nor a provider"},
		"Crossplane, with every verb": {crossplaneUser, crossplaneUser, w.name, "neither Crossplane nor a provider"},
	} {
		a := w.approval("all", v1alpha1.Before)
		a.Spec.Approver, a.Spec.FleetUpdate = tc.approver, tc.update
		if err := says(w.admin.As(t, tc.user).Client.Create(w.ctx, a, client.DryRunAll), tc.refusal); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}

	core, fu := w.admin.As(t, crossplaneUser).Client, w.update()
	fu.Status.Approvals = []v1alpha1.AcceptedApproval{{Gate: *fu.Status.AwaitedApproval, Decision: v1alpha1.Approve, Time: fu.CreationTimestamp}}
	must(t, says(core.Status().Update(w.ctx, fu), "only Holdfast's provider"))
	a := w.give(w.approval("other", v1alpha1.Before))
	must(t, says(w.patch(core, a, "{spec: {stage: all}}"), "cannot be changed"))
	w.running("AwaitingApproval", "")

	// Clearing a verdict would have it judged again.
	want(t, "verdict", w.verdict(a), "False NotAwaited")
	a.Status.Conditions = nil
	must(t, says(core.Status().Update(w.ctx, a), "only Holdfast's provider"))
}

func TestAnAuthorMustBeAbleToPatchTheTargets(t *testing.T) {
	w := newWorld(t)
	const nine = "A.example.org, B.example.org, C.example.org, D.example.org, E.example.org, F.example.org, G.example.org, H.example.org, I.example.org"
	for kinds, refusal := range map[string]string{
		"MariaDBClaim, mariadbinstances.holdfast.dev, Website.example.org": "",
		"MariaDBClaim, OpenSearchClaim":                                    "author needs the verb patch, in every namespace, on OpenSearchClaim",
		"MariaDBClaim.other.org":                                           "on MariaDBClaim.other.org",
		nine + ", MariaDBClaim":                                            "",
		nine + ", StatefulSet.apps":                                        "on StatefulSet.apps",
	} {
		u := w.parse(w.manifest(upgrade, oneStage, "targets: {kinds: ["+kinds+"]}"))
		if err := says(w.author.Client.Create(w.ctx, u, client.DryRunAll), refusal); err != nil {
			t.Errorf("%s: %v", kinds, err)
		}
	}

	intern := w.admin.As(t, "intern")
	must(t, says(intern.Apply(w.ctx, "", w.manifest(upgrade, oneStage)), "intern needs the verb patch"))
	w.begin(upgrade, oneStage, "state: Plan")
	must(t, says(w.patch(w.provider.Client, w.update(), "{spec: {state: Run}}"), "the provider may not author"))
	for _, edit := range []struct{ patch, refusal string }{
		{"{spec: {state: Run}}", "needs the verb patch"},
		{"{spec: {change: {spec: {replicas: 1}}}}", "needs the verb patch"},
		{"{spec: {stages: [{name: all}]}}", "needs the verb patch"},
		{"{spec: {skip: [a/b/c]}}", "needs the verb patch"},
		{"{metadata: {annotations: {holdfast.dev/resume: now}}}", "needs the verb patch"},
		{"{metadata: {annotations: {note: now}}}", ""},
		{"{spec: {state: Pause}}", ""},
		{"{spec: {state: Abort}}", ""},
	} {
		if err := says(w.patch(intern.Client, w.update(), edit.patch), edit.refusal); err != nil {
			t.Errorf("%s: %v", edit.patch, err)
		}
	}
}

func TestBadUpdatesSayWhatToWrite(t *testing.T) {
	w := newWorld(t)
	stage := func(fields string) string { return upgrade + ", stages: [{name: all, " + fields + "}]" }
	for spec, refusal := range map[string]string{
		"change: {restart: false}, " + oneStage:                          "set at least one of",
		upgrade + ", stages: [{name: a}, {name: a}]":                     "a name of its own",
		upgrade + ", skip: [orders], " + oneStage:                        "write kind/namespace/name",
		upgrade + ", targets: {kinds: [holdfast.dev/v1/A]}, " + oneStage: "with no version",
		stage("soak: 2d"):                                                       "48h for two days",
		stage("timeout: 0s"):                                                    "at least 1s",
		stage("maxConcurrency: 0"):                                              "a percentage from 1% to 100%",
		stage(`maxConcurrency: "2"`):                                            "a number without quotes",
		stage("soak: 1h, order: SoakFirst"):                                     "without both soak and approvalAfter",
		stage(`window: {schedule: "TZ=UTC 0 2 * * *", duration: 1h}`):           "the zone in timeZone",
		stage(`window: {schedule: "@every 1h", duration: 1h}`):                  "the five fields of cron",
		stage(`window: {schedule: "0 2 * * *", duration: 1h, timeZone: Local}`): "an IANA name",
	} {
		if err := says(w.admin.Apply(w.ctx, "", w.manifest(spec)), refusal); err != nil {
			t.Errorf("%s: %v", spec, err)
		}
	}
}

func TestAnUpdateIsFrozenOnceItStarts(t *testing.T) {
	w := newWorld(t)
	w.claims("db1")
	w.begin(upgrade, oneStage)
	w.running("Updating", "")
	for _, edit := range []string{
		"{change: {spec: {exactVersion: 10.11.20}}} are frozen",
		"{change: {spec: {replicas: 1}}} are frozen",
		"{stages: [{name: other}]} are frozen",
		"{targets: {allowUnhealthy: true}} are frozen",
		"{state: Plan} write state: Pause",
		"{state: Abort} ",
		"{state: Run} Abort is final",
		"{state: null} Abort is final",
	} {
		end := strings.LastIndex(edit, "}") + 1
		if err := says(w.patch(w.author.Client, w.update(), "{spec: "+edit[:end]+"}"), edit[end+1:]); err != nil {
			t.Errorf("%s: %v", edit[:end], err)
		}
	}
}

func TestTheDocsManifestsApply(t *testing.T) {
	w, n := newWorld(t), 0
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(controlplane.ReadFile(t, "docs", "fleetupdate.md"), -1) {
		n++
		as := w.admin
		if strings.Contains(block[1], "your-user-name") {
			as = w.approver
		}
		u := w.parse(strings.ReplaceAll(block[1], "your-user-name", "approver"))
		must(t, as.Client.Create(w.ctx, u, client.DryRunAll, client.FieldValidation("Strict")))
	}
	want(t, "manifests", n, 4)
}
