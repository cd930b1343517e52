package tenancy

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/function-sdk-go/logging"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	psa "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
	"sigs.k8s.io/yaml"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/fntest"
	"holdfast.dev/holdfast/fn/service"
	"holdfast.dev/holdfast/fn/service/catalog"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/record"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

var function = fn.New("registry.example.com/agent:v1", logging.NewNopLogger())

// example returns an engine's example of a claim, as the given kind.
func example(t *testing.T, e service.Engine, kind string) *unstructured.Unstructured {
	t.Helper()
	u := &unstructured.Unstructured{}
	must(t, yaml.Unmarshal([]byte(controlplane.ReadFile(t, "examples", fntest.ClaimExample(e))), u))
	u.SetKind(kind)
	if e.Name == fabricpod.Engine {
		// It admits no setting with a made-up name.
		must(t, unstructured.SetNestedField(u.Object, "plain", "spec", "config", "peer.networkId"))
	}
	if e.Name == mariadbpod.Engine {
		// A made-up grant is for this database.
		must(t, unstructured.SetNestedSlice(u.Object, []any{map[string]any{"name": "plain"}}, "spec", "databases"))
		unstructured.RemoveNestedField(u.Object, "spec", "users")
	}
	return u
}

func render(t *testing.T, u *unstructured.Unstructured) *fntest.World {
	t.Helper()
	manifest, err := u.MarshalJSON()
	must(t, err)
	w := fntest.New(t, function, string(manifest))
	w.Kinds = []string{"ServiceMonitor", "TLSRoute"}
	w.Catalog(`{engines: {opensearch: {images: {repository-s3: registry.example.com/opensearch-s3}}},
		podIdentity: {aws: {}, azure: {tenantID: tenant}, google: {provider: //provider}}}`)
	defer func() {
		if p := recover(); p != nil {
			t.Fatalf("The function, which serves every tenant, panics on %s: %v", manifest, p)
		}
	}()
	w.Reconcile()
	return w
}

// rendered reports whether the function got as far as objects.
func rendered(w *fntest.World) bool { return len(w.Response.GetDesired().GetResources()) > 0 }

// wantContained checks all that the function has asked for and composed.
func wantContained(t *testing.T, w *fntest.World, given string) {
	t.Helper()
	for _, s := range w.Response.GetRequirements().GetResources() {
		isCatalog := s.GetKind() == catalog.Kind.Kind && s.GetMatchName() == catalog.Name
		isOwnNamespace := s.GetKind() == "Namespace" && s.GetMatchName() == fntest.Namespace
		if s.GetNamespace() != fntest.Namespace && !isCatalog && !isOwnNamespace {
			t.Errorf("With %s, it reads %v", given, s)
		}
	}
	for _, id := range w.Composed {
		u := w.Objects[id]
		if u.GetNamespace() != fntest.Namespace {
			t.Errorf("With %s, %s is in the namespace %q", given, id, u.GetNamespace())
		}
		// A route asks the Gateway, and a policy only lets others in.
		if kind := u.GetKind(); kind != "TLSRoute" && kind != "NetworkPolicy" && namesNamespace(u.Object["spec"], false) {
			t.Errorf("With %s, %s refers to another namespace", given, id)
		}
		switch u.GetKind() {
		case managed.StatefulSetKind:
			wantRestricted(t, fntest.As[managed.StatefulSet](w, u).Spec.ForProvider.Template, given)
		case "Deployment":
			wantRestricted(t, fntest.As[appsv1.Deployment](w, u).Spec.Template, given)
		case "Service":
			if s := fntest.As[corev1.Service](w, u).Spec; s.ExternalName != "" || len(s.ExternalIPs) > 0 || len(s.Selector) == 0 {
				t.Errorf("With %s, %s leads elsewhere than to pods", given, id)
			}
		default:
			if _, ok, _ := unstructured.NestedFieldNoCopy(u.Object, "spec", "template"); ok {
				t.Errorf("%s has pods that this test does not check", id)
			}
		}
	}
}

// namesNamespace looks for the victim in and below the fields that are for a namespace.
func namesNamespace(v any, below bool) bool {
	switch v := v.(type) {
	case string:
		return below && strings.Contains(v, victim)
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return namesNamespace(item, below) })
	case map[string]any:
		for name, child := range v {
			if below && strings.Contains(name, victim) {
				return true
			}
			if namesNamespace(child, below || strings.Contains(strings.ToLower(name), "namespace")) {
				return true
			}
		}
	}
	return false
}

var podSecurity, _ = policy.NewEvaluator(policy.DefaultChecks(), nil) // Its own checks are valid.

func wantRestricted(t *testing.T, pod corev1.PodTemplateSpec, given string) {
	t.Helper()
	level := psa.LevelVersion{Level: psa.LevelRestricted, Version: psa.LatestVersion()}
	if result := policy.AggregateCheckResults(podSecurity.EvaluatePod(level, &pod.ObjectMeta, &pod.Spec)); !result.Allowed {
		t.Errorf("With %s, a pod is not restricted: %s", given, result.ForbiddenDetail())
	}
	token := pod.Spec.AutomountServiceAccountToken == nil || *pod.Spec.AutomountServiceAccountToken
	if own := pod.Labels[wellknown.LabelInstance] + "-"; !strings.HasPrefix(pod.Spec.ServiceAccountName, own) {
		t.Errorf("With %s, a pod has the account %q", given, pod.Spec.ServiceAccountName)
	}
	// The API server takes no token that is for a cloud, and only the platform names the cloud.
	notForACloud := func(s corev1.VolumeProjection) bool {
		return s.ServiceAccountToken != nil && !slices.Contains([]string{"sts.amazonaws.com", "api://AzureADTokenExchange", "https://provider"}, s.ServiceAccountToken.Audience)
	}
	for _, v := range pod.Spec.Volumes {
		if v.Projected != nil && slices.ContainsFunc(v.Projected.Sources, notForACloud) {
			token = true
		}
	}
	if token {
		t.Errorf("With %s, a pod has a token", given)
	}
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if strings.Contains(c.Image, victim) {
			t.Errorf("With %s, the tenant has chosen the image %s", given, c.Image)
		}
	}
}

// These take a number, a time, a key or an address, and the function must refuse a name.
var takesNoName = regexp.MustCompile(`(?i)(^(exact)?version|MemberAfter|duration|interval|renewBefore|schedule|timeZone|recipients..|ipBlock\..*)$`)

// No API server stands before the function here: it must hold without the schema.
func TestNoFieldOfAServiceLeadsOutOfItsNamespace(t *testing.T) {
	specs := serviceSpecs(t)
	if len(specs) != 2*len(fn.Engines()) {
		t.Fatalf("Some of %v are no engine's", slices.Sorted(maps.Keys(specs)))
	}
	for _, e := range fn.Engines() {
		t.Run(e.Name, func(t *testing.T) {
			// The two kinds differ only in Crossplane's fields.
			tried := map[string]bool{}
			for _, kind := range []string{e.Service.ClaimKind(), e.Service.InstanceKind()} {
				base := example(t, e, kind)
				for _, f := range fieldsOf(specs[kind]) {
					if !tried[f.String()] {
						tried[f.String()] = true
						tryField(t, base, specs[kind], f)
					}
				}
			}
			t.Logf("%d fields", len(tried))
		})
	}
}

func tryField(t *testing.T, base *unstructured.Unstructured, spec schema, f field) {
	t.Helper()
	for _, text := range []string{victim, "../" + victim + "/name"} {
		if text != victim && !f.admits(text) {
			continue
		}
		w := render(t, with(base, spec, f.path, text))
		wantContained(t, w, fmt.Sprintf("%s in spec.%s", text, f))

		// A refusal for some other reason would mean that the field was not tried.
		why := w.Condition(wellknown.ConditionAccepted)
		blamed := strings.Contains(why, victim) || strings.Contains(why, "remove namespaces") || strings.Contains(why, "is for the SQL databases") || takesNoName.MatchString(f.String())
		if text == victim && !rendered(w) && !blamed {
			t.Errorf("spec.%s is not tried: Accepted is %s", f, why)
		}
	}
}

// The API server would prune claimRef from an instance, and Crossplane writes a claim's.
func TestNoMetadataOrClaimRefMovesAService(t *testing.T) {
	for _, e := range fn.Engines() {
		for _, kind := range []string{e.Service.ClaimKind(), e.Service.InstanceKind()} {
			u := example(t, e, kind)
			metadata := map[string]string{"crossplane.io/claim-namespace": victim, "crossplane.io/external-name": victim + "/name"}
			for action, arguments := range e.Actions {
				metadata[wellknown.TokenPrefix+string(action)] = victim + "/name"
				for _, argument := range arguments {
					metadata[wellknown.TokenPrefix+string(action)+"-"+argument] = victim + "/name"
				}
			}
			for _, name := range []string{wellknown.AnnotationOwner, service.AnnotationInForce, service.AnnotationWithData} {
				metadata[name] = `{"catalog":{"registry":"` + victim + `"}}`
			}
			u.SetAnnotations(metadata)
			u.SetLabels(metadata)
			must(t, unstructured.SetNestedStringMap(u.Object, map[string]string{"namespace": victim, "name": "name"}, "spec", "claimRef"))

			w := render(t, u)
			w.Converge()
			fntest.WantCondition(t, w, kind, wellknown.ConditionAccepted, "True")
			wantContained(t, w, "the metadata of a "+kind)
			for _, id := range w.Composed {
				if got := w.Objects[id].GetAnnotations()["crossplane.io/external-name"]; got != "" {
					t.Errorf("%s has the external name %q", id, got)
				}
			}
		}
	}
}

// Kubernetes reads these annotations as it reads a securityContext.
func TestNoAnnotationLoosensAPod(t *testing.T) {
	for _, e := range fn.Engines() {
		for profile, want := range map[string]bool{"unconfined": false, "runtime/default": true, "localhost/own": true} {
			u := example(t, e, e.Service.ClaimKind())
			must(t, unstructured.SetNestedStringMap(u.Object, map[string]string{
				corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix + e.Name: profile,
			}, "spec", "commonMetadata", "annotations"))
			w := render(t, u)
			w.Catalog("{allowedAnnotations: ['*']}")
			w.Reconcile()
			wantContained(t, w, "the AppArmor profile "+profile)
			if rendered(w) != want {
				t.Errorf("%s with the AppArmor profile %s: Accepted is %s", e.Name, profile, w.Condition(wellknown.ConditionAccepted))
			}
		}
	}
}

// Whoever may write ConfigMaps may write the record, and the values kept on it.
func TestARecordBringsInNoCatalog(t *testing.T) {
	for _, e := range fn.Engines() {
		u := example(t, e, e.Service.ClaimKind())
		w := render(t, u)
		w.Converge()
		forged := fmt.Sprintf("%q", `{"catalog":{"registry":"`+victim+`"}}`)
		w.Patch("ConfigMap/"+record.Name(u.GetName()+"-"+e.Name), fmt.Sprintf("metadata: {annotations: {%s: %s, %s: %[2]s}}", service.AnnotationInForce, forged, service.AnnotationWithData))

		manifest, err := u.MarshalJSON()
		must(t, err)
		w.Apply(string(manifest))
		w.Collect()
		w.Converge()
		fntest.WantCondition(t, w, e.Name, wellknown.ConditionAccepted, "True")
		wantContained(t, w, "a forged record")
	}
}

func TestARecordBringsInNoImage(t *testing.T) {
	for _, e := range fn.Engines() {
		u := example(t, e, e.Service.ClaimKind())
		w := render(t, u)
		w.Converge()
		name := u.GetName() + "-" + e.Name
		// It is on the series that the claim names, and not on offer.
		version, _, err := unstructured.NestedString(w.Objects[e.Topology.Kind+"/"+name].Object, "spec", "forProvider", "version")
		must(t, err)
		version += "9"
		forged, err := record.Record{Version: version, Image: victim + "/image:" + version}.Encode()
		must(t, err)
		w.Patch("ConfigMap/"+record.Name(name), fmt.Sprintf(`{"data": {%q: %q}}`, record.Key, forged[record.Key]))

		manifest, err := u.MarshalJSON()
		must(t, err)
		w.Apply(string(manifest))
		w.Collect()
		w.Reconcile()
		fntest.WantCondition(t, w, e.Name, wellknown.ConditionAccepted, "False VersionRefused", "for which there is no image")
	}
}
