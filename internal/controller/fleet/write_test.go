package fleet

import (
	"encoding/json"
	"fmt"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

// spec returns a target's spec as JSON: the given fields of it, or all.
func (w *world) spec(name string, fields ...string) string {
	spec, _ := w.target(name).Object["spec"].(map[string]any)
	var v any = spec
	if len(fields) > 0 {
		var values []any
		for _, f := range fields {
			values = append(values, spec[f])
		}
		v = values
	}
	b, err := json.Marshal(v)
	must(w, err)
	return string(b)
}

func TestItNeverFightsGit(t *testing.T) {
	w := newWorld(t)
	w.claims("free", "later", "edited", "newer", "unknown")
	pinned := map[string]string{
		"owned":   "git owns spec.exactVersion",
		"shared":  "git owns spec.config.max_connections",
		"outside": `10.11.19 is outside its version "10.1"`,
		"edited":  "kubectl-edit owns spec.config.max_connections",
		"unknown": "it has no managedFields to say who owns its fields",
		"newer":   "it already runs the newer 11.4.12",
	}
	w.add(claimKind, "owned", "{exactVersion: 10.11.18}")
	w.add(claimKind, "shared", "{config: {max_connections: 9}}")
	w.add(instanceKind, "outside", `{version: "10.1"}`)
	w.add(claimKind, "there", "{exactVersion: 10.11.19, config: {max_connections: 9}}")
	w.add(claimKind, "beside", "{config: {wait_timeout: 5}}")
	must(t, w.patch(w.admin.Client, w.target("edited"), "{spec: {config: {max_connections: 1}}}", client.FieldOwner("kubectl-edit")))
	must(t, w.patch(w.admin.Client, w.target("unknown"), "{metadata: {managedFields: [{}]}}"))
	w.report("newer", func(o *object) { o.status.Applied.Version = "11.4.12" })

	w.begin("state: Plan", "change: {spec: {exactVersion: 10.11.19, config: {max_connections: 9}}}", oneStage)
	w.expect(v1alpha1.PhasePlanned, "Planned", "4 pending, 6 pinned")
	w.git("later", "{exactVersion: 10.11.18}")
	w.answer("later")
	pinned["later"] = "git owns spec.exactVersion"
	w.edit("{state: Run}")
	w.finish("3 updated, 7 pinned", "free", "beside")
	w.wantWritten("beside", "free")
	for name, why := range pinned {
		want(t, name, w.entry(name).Message, why)
	}

	// Git's next sync leaves the change be.
	w.git("beside", "{config: {wait_timeout: 6}}")
	want(t, "spec", w.spec("beside", "exactVersion", "config"), `["10.11.19",{"max_connections":9,"wait_timeout":6}]`)
}

func TestAChangeThatIsTakenBackIsNotWrittenAgain(t *testing.T) {
	w := newWorld(t)
	w.claims("dev1", "dev2", "prod1")
	w.begin(upgrade, twoStages)
	w.running("Updating", "dev1")
	w.git("dev1", "{exactVersion: 10.11.18}")
	w.answer("dev1")
	w.expect(v1alpha1.PhaseHalted, "TargetFailed", "dev1 failed: something has taken the change back")
	w.resume()
	w.running("Updating", "dev2")
	want(t, "dev1", w.entry("dev1").State, v1alpha1.TargetPinned)
	want(t, "its version", w.spec("dev1", "exactVersion"), `["10.11.18"]`)
}

func TestLaterUpdatesKeepWhatEarlierOnesSet(t *testing.T) {
	w := newWorld(t)
	w.add(claimKind, "db", `{config: {git: 1}, env: [{name: GIT, value: "1"}], service: {}, tls: {dnsNames: [git]}}`)
	const git = `{"name":"GIT","value":"1"}`
	for _, step := range []struct{ change, previous, want string }{
		{
			`spec: {config: {a.key_: 1}, env: [{name: A, value: "1"}], service: {port: 1}, tls: {dnsNames: [a]}}`,
			`env=[` + git + `], tls.dnsNames=["git"]`,
			`[{"a.key_":1,"git":1},[` + git + `,{"name":"A","value":"1"}],{"port":1}]`,
		},
		{
			`spec: {config: {cc: 2}, env: [{name: B, value: "2"}], tls: {dnsNames: [b]}}`, "",
			`[{"a.key_":1,"cc":2,"git":1},[` + git + `,{"name":"A","value":"1"},{"name":"B","value":"2"}],{"port":1}]`,
		},
		{
			`spec: {env: [{name: A, value: "3"}]}, restart: true`, "",
			`[{"a.key_":1,"cc":2,"git":1},[` + git + `,{"name":"A","value":"3"},{"name":"B","value":"2"}],{"port":1}]`,
		},
		{
			`unset: ["config[a.key_]", service.port, never.set, "env[A]"]`, `config[a.key_]=1, env.A={"name":"A","value":"3"}, service.port=1`,
			`[{"cc":2,"git":1},[` + git + `,{"name":"B","value":"2"}],{}]`,
		},
	} {
		w.another("change: {"+step.change+"}", oneStage)
		w.finish("1 updated", "db")
		want(t, step.change, w.spec("db", "config", "env", "service"), step.want)
		if step.previous != "" {
			want(t, "previous", w.entry("db").Previous, step.previous)
		}
	}
	want(t, "a set", w.spec("db", "tls"), `[{"dnsNames":["git","a","b"],"required":true}]`)

	for _, path := range []string{"config.git", "config", "env[GIT]", "env[GIT].value", "env"} {
		w.another(`change: {unset: ["`+path+`"]}`, oneStage)
		w.succeeded("1 pinned")
	}
}

func TestARestartIsOverWhenItsTokenComesBack(t *testing.T) {
	w := newWorld(t)
	w.claims("db")
	for range 2 {
		w.another("change: {restart: true}", oneStage)
		w.running("Updating", "status.handled.restart")
		want(t, "token", w.target("db").GetAnnotations()["holdfast.dev/restart"], "fleet-"+string(w.update().UID))
		w.finish("1 updated", "db")
	}
}

func TestCompositionRevisions(t *testing.T) {
	w := newWorld(t)
	for name, composition := range map[string]string{"claims-1": "claims", "claims-2": "claims", "instances-2": "instances"} {
		controlplane.Eventually(t, func() error {
			return w.admin.Apply(w.ctx, "", fmt.Sprintf(`{apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision,
				metadata: {name: %s, labels: {crossplane.io/composition-name: %s}}}`, name, composition))
		})
	}
	const manual = "compositionUpdatePolicy: Manual, compositionRef: "
	w.add(claimKind, "claim", "{"+manual+"{name: claims}}")
	w.add(claimKind, "chosen", "{"+manual+"{name: claims}, compositionRevisionRef: {name: claims-1}}")
	w.add(claimKind, "automatic", "{compositionRef: {name: claims}}")
	w.add(claimKind, "other", "{"+manual+"{name: others}}")
	w.add(instanceKind, "instance", "{crossplane: {"+manual+"{name: instances}}}")
	must(t, w.patch(w.admin.Client, w.target("instance"), "{spec: {crossplane: {compositionRevisionRef: {name: instances-1}}}}", client.FieldOwner("crossplane")))

	w.begin("change: {compositionRevisions: [claims-3]}", oneStage)
	w.expect(v1alpha1.PhaseRefused, "UnknownRevision", "claims-3")
	w.begin("change: {compositionRevisions: [claims-1, claims-2]}", oneStage)
	w.expect(v1alpha1.PhaseRefused, "InvalidSpec", "both revisions of claims")

	// The spec's hash leaves the revision out, so it proves nothing here.
	w.begin("change: {compositionRevisions: [claims-2, instances-2]}", oneStage)
	w.running("Updating", "status.applied.compositionRevision")
	w.finish("2 updated, 3 pinned", "claim", "instance")
	for name, revision := range map[string]string{"claim": "claims-2", "instance": "instances-2", "chosen": "claims-1", "automatic": "", "other": ""} {
		want(t, name, newObject(w.target(name)).composition().Revision.Name, revision)
	}
	want(t, "why", w.entry("automatic").Message, "its compositionUpdatePolicy is not Manual")
}

func TestAListThatIsAppliedWholeIsItsOwners(t *testing.T) {
	w := newWorld(t)
	w.claims("db")
	must(t, w.patch(w.admin.Client, w.target("db"), "{spec: {env: [{name: GIT}]}}", client.FieldOwner("kubectl-client-side-apply")))
	w.begin("change: {spec: {env: [{name: A}]}}", oneStage)
	w.succeeded("1 pinned")
	want(t, "why", w.entry("db").Message, `kubectl-client-side-apply owns spec.env[name="GIT"].name`)
}

func TestUnsettingIsHeldToo(t *testing.T) {
	w := newWorld(t)
	w.claims("db")
	w.begin("state: Plan", "change: {unset: [config.a, replicas]}", oneStage)
	w.expect(v1alpha1.PhasePlanned, "Planned", "")
	planned := w.name
	w.another("change: {spec: {replicas: 5, config: {a: 1}}}", oneStage)
	w.finish("1 updated", "db")

	// A default takes the place of one of them.
	w.name = planned
	w.edit("{state: Run}")
	w.running("Updating", "db")
	want(t, "spec", w.spec("db", "replicas", "config"), "[3,{}]")
	want(t, "previous", w.entry("db").Previous, "config.a=1, replicas=5")
	w.git("db", "{config: {a: 1}}")
	w.answer("db")
	w.expect(v1alpha1.PhaseHalted, "TargetFailed", "taken the change back")
}
