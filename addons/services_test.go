package addons

import (
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/crossplane/function-sdk-go/logging"
	"github.com/google/cel-go/cel"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/addons/healthtest"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/fntest"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

var serviceExamples = fntest.ClaimExamples(fn.Engines())

// A service is rendered by the real function, for stand-ins of Crossplane and the provider.
type service struct {
	*fntest.World

	t *testing.T
	// kind is what its owner wrote. The others are IDs of composed resources.
	kind, topology, set string
}

func newService(t *testing.T, manifest string) *service {
	var head metav1.TypeMeta
	must(t, yaml.Unmarshal([]byte(manifest), &head))
	return &service{t: t, kind: head.Kind, World: fntest.New(t, fn.New("registry.example.com/agent:v1", logging.NewNopLogger()), manifest)}
}

func (s *service) run() {
	for range 3 {
		s.Converge()
		must(s.t, s.RollOut())
	}
	for id, u := range s.Objects {
		if strings.HasSuffix(u.GetKind(), "Topology") {
			s.topology = id
		} else if u.GetKind() == "StatefulSet" {
			s.set = id
		}
	}
}

// say has the provider set a condition, and the function answer.
func (s *service) say(id, condition, status, reason string) {
	s.Say(id, condition, status, reason, "Something.")
	s.Reconcile()
}

// stored returns the composite with the conditions that Crossplane would give it
// for the last response.
func (s *service) stored() *unstructured.Unstructured {
	xr := &composite.Unstructured{Unstructured: *s.XR.DeepCopy()}
	if s.Response == nil {
		return &xr.Unstructured
	}
	if xr.Object["status"] == nil {
		delete(xr.Object, "status")
	}
	synced, ready := xpv2.ReconcileSuccess(), xpv2.Creating()
	if s.Fatal() {
		synced.Status, synced.Reason = corev1.ConditionFalse, xpv2.ReasonReconcileError
	}
	// A fatal result leaves Ready as it was, which in these tests is true.
	if s.Fatal() || s.Ready() {
		ready = xpv2.Available()
	}
	xr.SetConditions(synced.WithObservedGeneration(xr.GetGeneration()), ready)
	for _, c := range s.Response.GetConditions() {
		// Only what the function has passed on to the claim counts.
		if status, _, ok := strings.Cut(s.Condition(c.GetType()), " "); ok {
			xr.SetConditions(xpv2.Condition{Type: xpv2.ConditionType(c.GetType()), Status: corev1.ConditionStatus(status), Reason: xpv2.ConditionReason(c.GetReason())})
		}
	}
	// By way of JSON, whole numbers become integers again.
	data, err := xr.MarshalJSON()
	must(s.t, err)
	u := &unstructured.Unstructured{}
	must(s.t, u.UnmarshalJSON(data))
	return u
}

// claimOf is a stand-in for Crossplane's claim controller, whose own Synced is
// true whatever becomes of the composite.
func claimOf(xr *unstructured.Unstructured, kind string) *unstructured.Unstructured {
	claim := &composite.Unstructured{Unstructured: *xr.DeepCopy()}
	claim.SetKind(kind)
	if synced := claim.GetCondition(xpv2.TypeSynced); synced.Status == corev1.ConditionFalse {
		claim.SetConditions(xpv2.ReconcileSuccess().WithObservedGeneration(synced.ObservedGeneration))
	}
	return &claim.Unstructured
}

// flux is a stand-in for Flux's use of healthCheckExprs. It waits on an error.
func flux(t *testing.T, u *unstructured.Unstructured) string {
	t.Helper()
	var patch struct {
		Spec struct {
			HealthCheckExprs []struct{ APIVersion, Kind, InProgress, Failed, Current string }
		}
	}
	must(t, yaml.Unmarshal([]byte(controlplane.ReadFile(t, "addons", "flux", "health.yaml")), &patch))
	env, err := cel.NewEnv(cel.Variable("metadata", cel.DynType), cel.Variable("status", cel.DynType))
	must(t, err)
	for _, e := range patch.Spec.HealthCheckExprs {
		if e.APIVersion != u.GetAPIVersion() || e.Kind != u.GetKind() {
			continue
		}
		for _, step := range [][2]string{{e.InProgress, "InProgress"}, {e.Failed, "Failed"}, {e.Current, "Current"}} {
			ast, issues := env.Compile(step[0])
			must(t, issues.Err())
			program, err := env.Program(ast)
			must(t, err)
			if out, _, err := program.Eval(u.Object); err != nil {
				break
			} else if out.Value() == true {
				return step[1]
			}
		}
		return "InProgress"
	}
	t.Fatalf("Flux has no expressions for %s", u.GetKind())
	return ""
}

func TestServicesAreReadRightly(t *testing.T) {
	const refused = `spec: {version: "999"}`
	stranger := func(s *service) {
		_, name, _ := strings.Cut(s.topology, "/")
		s.Put("{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: " + name + "}}")
	}
	again := func(s *service) {
		s.XR.SetUID("another")
		s.XR.Object["status"], s.Composed = nil, nil
	}
	cases := map[string]struct {
		reason string
		// do starts from a service that runs.
		do func(*service)
		// want is kstatus's word and Argo CD's, and for an instance the same unless given.
		want, instance string
	}{
		"Running": {reason: "All is live.", do: func(*service) {}, want: "Current Healthy"},
		"Creating": {reason: "Nothing is there yet.", want: "InProgress Progressing", do: func(s *service) {
			again(s)
			clear(s.Objects)
			s.Reconcile()
		}},
		"Edited":               {reason: "Ready stays true through a change.", do: func(s *service) { s.Edit("spec: {storage: {size: 50Gi}}") }, want: "InProgress Progressing"},
		"Rolling":              {reason: "So it does through a roll.", do: func(s *service) { s.say(s.set, "Progressing", "True", "Updating") }, want: "InProgress Progressing"},
		"Refused":              {reason: "The old version runs on, and the spec is not in force.", do: func(s *service) { s.Edit(refused) }, want: "Failed Degraded"},
		"RefusedByTheProvider": {reason: "Whoever refuses.", do: func(s *service) { s.say(s.set, "Accepted", "False", "CannotShrink") }, want: "Failed Degraded"},
		"Halted":               {reason: "A roll that has halted will not end by itself.", do: func(s *service) { s.say(s.set, "Progressing", "True", "Halted") }, want: "Failed Degraded"},
		"Mended": {reason: "The halt was of the spec before.", want: "InProgress Progressing", do: func(s *service) {
			s.say(s.set, "Progressing", "True", "Halted")
			s.Edit("spec: {storage: {size: 50Gi}}")
		}},
		"Retrying": {reason: "The provider has an error.", do: func(s *service) { s.say(s.set, "Synced", "False", "ReconcileError") }, want: "InProgress Progressing"},
		"AtRisk":   {reason: "kstatus has no word for it.", do: func(s *service) { s.say(s.topology, "Degraded", "True", "MemberUnhealthy") }, want: "Current Degraded"},
		"Joining": {reason: "A new member must not fail a sync.", want: "InProgress Progressing", do: func(s *service) {
			s.say(s.topology, "Degraded", "True", "ReplicaMissing")
			s.say(s.topology, "Progressing", "True", "MemberJoining")
		}},
		"OnOneNode": {reason: "A risk that stands must not hold a sync for good.", want: "Current Healthy", do: func(s *service) {
			s.say(s.topology, "Degraded", "True", "SharedNode")
		}},
		"AwaitsARestart": {reason: "Nor must one that a new Holdfast has found.", want: "Current Healthy", do: func(s *service) {
			s.say(s.topology, "Degraded", "True", "RestartForSafety")
		}},
		"AtRiskOnOneNode": {reason: "It hides no other.", want: "Current Degraded", do: func(s *service) {
			s.say(s.topology, "Degraded", "True", "SharedNode")
			s.say(s.set, "Degraded", "True", "StaleVolume")
		}},
		"Down": {reason: "An outage is more than progress.", want: "InProgress Degraded", do: func(s *service) {
			s.say(s.topology, "Degraded", "True", "MemberUnhealthy")
			s.say(s.topology, "Ready", "False", "Unavailable")
		}},
		"Paused": {reason: "The spec asks for it, so nothing is waited for.", want: "Current Suspended", do: func(s *service) {
			s.Edit("spec: {paused: true}")
			s.Finish()
			s.say(s.topology, "Progressing", "True", "Paused")
		}},
		"NameTaken": {reason: "It will not start.", want: "Failed Degraded", do: func(s *service) {
			again(s)
			clear(s.Objects)
			stranger(s)
			s.Reconcile()
		}},
		"Predecessor": {reason: "It starts by itself.", want: "InProgress Progressing", do: func(s *service) {
			again(s)
			s.Reconcile()
		}},
		"Fatal": {reason: "Crossplane keeps the old status.observedGeneration, at which kstatus stops.", want: "Failed Degraded", instance: "InProgress Degraded", do: func(s *service) {
			s.Edit("spec: {networkPolicy: {enabled: false}}")
			stranger(s)
			s.Edit("spec: {networkPolicy: null}")
		}},
	}
	for _, example := range serviceExamples {
		claim := controlplane.ReadFile(t, "examples", example)
		// This one would wait for an OpenSearch.
		claim = strings.Replace(claim, "  openSearchRef:\n    name: catalog\n", "", 1)
		for _, manifest := range []string{claim, strings.Replace(claim, "Claim\n", "Instance\n", 1)} {
			kind := newService(t, manifest).kind
			for name, tc := range cases {
				t.Run(kind+"/"+name, func(t *testing.T) {
					s := newService(t, manifest)
					s.run()
					tc.do(s)
					s.check(tc.reason, tc.want, tc.instance)
				})
			}
			t.Run(kind+"/Unseen", func(t *testing.T) { newService(t, manifest).checkUnseen() })
		}
	}
}

// views returns the composite and, if there is one, its claim.
func (s *service) views(xr *unstructured.Unstructured) []*unstructured.Unstructured {
	if xr.GetKind() == s.kind {
		return []*unstructured.Unstructured{xr}
	}
	return []*unstructured.Unstructured{xr, claimOf(xr, s.kind)}
}

func (s *service) check(reason, want, instance string) {
	s.t.Helper()
	for _, u := range s.views(s.stored()) {
		both := want
		if strings.HasSuffix(u.GetKind(), "Instance") && instance != "" {
			both = instance
		}
		if got := healthtest.Read(s.t, u); got != both {
			s.t.Errorf("%s\n%s is read as %s, want %s: %v", reason, u.GetKind(), got, both, s.Response.GetConditions())
		}
		if u.GetKind() == s.kind {
			fntest.Equal(s.t, reason+" Flux's expressions agree.", strings.Fields(want)[0], flux(s.t, u))
		}
	}
}

// checkUnseen is for the moments before Crossplane has looked, in which kstatus
// alone can be wrong.
func (s *service) checkUnseen() {
	s.t.Helper()
	fresh := s.stored()
	s.run()
	edited := s.stored()
	edited.SetGeneration(2)
	for _, u := range append(s.views(fresh), s.views(edited)...) {
		want := "Current Progressing"
		if strings.HasSuffix(u.GetKind(), "Instance") && u.GetGeneration() == 2 {
			want = "InProgress Progressing"
		}
		fntest.Equal(s.t, "docs/gitops.md says where kstatus is early, and Argo CD never is.", want, healthtest.Read(s.t, u))
		if u.GetKind() == s.kind {
			fntest.Equal(s.t, "Nor are Flux's expressions.", "InProgress", flux(s.t, u))
		}
	}
}
