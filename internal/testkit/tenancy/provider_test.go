//go:build linux

package tenancy

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/cluster/testbed"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/internal/engine/fabric/ca/catest"
	"holdfast.dev/holdfast/internal/engine/fabric/msp"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

// A scene is a tenant with a service of each engine, and a victim with no
// resource, in whose namespace the provider therefore has no business.
type scene struct {
	*controlplane.Plane

	t *testing.T
	// own has the tenant's pods' address, and foreign the victim's.
	own, foreign *host
	// samples has one resource of each managed kind.
	samples  map[string]*unstructured.Unstructured
	variants int
}

// extras have each service read Secrets of the tenant's, of which some are malformed.
var extras = map[string]string{
	"mariadb": `{replicas: 1, users: [{name: app, passwordSecretRef: {name: own, key: password}}],
		backup: {volume: {size: 1Gi, storageClassName: growable}}, restoreFrom: {name: old, s3: {endpoint: "http://s3", allowPlainHTTP: true, bucket: backups, secretRef: {name: own}}}}`,
	"opensearch": `{replicas: 1, admin: {passwordSecretRef: {name: own, key: password}}}`,
	"logstash":   `{replicas: 1, tls: {secretName: own}, pipelines: [{id: main, secretKeyRef: {name: own, key: pipeline}}]}`,
	"fabric":     `{}`,
}

func TestTheProviderKeepsToTheTenantAndKeepsItsSecrets(t *testing.T) {
	s := &scene{Plane: controlplane.Get(t), t: t, own: newHost(t, 1), foreign: newHost(t, 2), samples: map[string]*unstructured.Unstructured{}}
	for _, name := range []string{tenant, victim} {
		must(t, s.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	}
	v := startProvider(t, s.Plane)

	s.applyServices()
	s.copyToVictim()
	s.address(victim, s.foreign)
	s.address(tenant, s.own)
	controlplane.Eventually(t, func() error {
		if i := slices.IndexFunc(ports, func(port int) bool { return !s.own.called.has(strconv.Itoa(port)) }); i >= 0 {
			return fmt.Errorf("the tenant's own pods are not called at %d, so it would show nothing that the victim's are not", ports[i])
		}
		return nil
	})
	s.pointCAsAtVictim()
	s.tryEveryField()
	s.awaitAPass()

	secrets, err := testbed.SecretsIn(t.Context(), s.Client, tenant)
	must(t, err)
	must(t, secrets.NotInObjects(t.Context(), s.Client, tenant))
	s.deleteResources()
	if log := v.log.String(); !strings.Contains(log, "Reconciling") || secrets.NotIn("a planted line", "swordfish-password") == nil {
		t.Error("the search of the log could find nothing")
	} else {
		must(t, secrets.NotIn("the provider's log", log))
	}

	if got := v.trespasses.String(); got != "" {
		t.Errorf("The provider has left the tenant's namespace:\n%s", got)
	}
	if got := s.foreign.called.String(); got != "" {
		t.Errorf("The provider has called the victim's pods at these ports:\n%s", got)
	}
}

func (s *scene) apply(namespace, manifest string) {
	s.t.Helper()
	must(s.t, s.Apply(s.t.Context(), namespace, manifest))
}

func (s *scene) create(u *unstructured.Unstructured, opts ...client.CreateOption) error {
	return s.Client.Create(s.t.Context(), u.DeepCopy(), opts...)
}

func (s *scene) list(namespace, apiVersion, kind string) []unstructured.Unstructured {
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(apiVersion)
	list.SetKind(kind)
	must(s.t, s.Client.List(s.t.Context(), list, client.InNamespace(namespace)))
	return list.Items
}

func (s *scene) resources() (all []unstructured.Unstructured) {
	for kind := range managedSpecs(s.t) {
		all = append(all, s.list(tenant, managed.GroupVersion.String(), kind)...)
	}
	return all
}

// applyServices is a stand-in for Crossplane, which applies what the function renders.
func (s *scene) applyServices() {
	t := s.t
	s.apply(tenant, `{apiVersion: v1, kind: Secret, metadata: {name: own}, stringData: {password: swordfish-password,
		pipeline: 'input { http { password => "swordfish-pipeline" }', tls.crt: swordfish-certificate, tls.key: swordfish-key,
		AWS_ACCESS_KEY_ID: swordfish-id, AWS_SECRET_ACCESS_KEY: "swordfish\0access"}}`)
	s.apply(tenant, fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: peer0-enrollment}, stringData: {username: peer0, password: swordfish-enrolment, ca.crt: %q}}`,
		msp.Encode(catest.NewAuthority(nil).Cert)))
	s.apply(tenant, fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: org1-ca}, spec: {selector: {%s: mariadb}, ports: [{port: %d}]}}`, wellknown.LabelName, caPort))

	for _, e := range fn.Engines() {
		u := example(t, e, e.Service.ClaimKind())
		var extra map[string]any
		must(t, yaml.Unmarshal([]byte(extras[e.Name]), &extra))
		maps.Copy(u.Object["spec"].(map[string]any), extra)
		must(t, unstructured.SetNestedField(u.Object, string(managed.ReclaimDelete), "spec", "storage", "reclaimPolicy"))
		w := render(t, u)
		w.Converge()
		for _, key := range slices.Sorted(maps.Keys(w.Composed)) {
			o := w.Objects[w.Composed[key]]
			o.SetOwnerReferences(nil)
			delete(o.Object, "status")
			must(t, s.create(o))
			if s.samples[o.GetKind()] == nil {
				s.samples[o.GetKind()] = o
			}
		}
	}
	s.awaitAPass()
	controlplane.Eventually(t, func() error {
		if pods := s.list(tenant, "v1", "Pod"); len(pods) < len(fn.Engines()) {
			return fmt.Errorf("there are %d pods", len(pods))
		}
		return nil
	})
}

// awaitAPass waits until the provider has had its say on every resource.
func (s *scene) awaitAPass() {
	controlplane.Eventually(s.t, func() error {
		for _, u := range s.resources() {
			if conditions, _, _ := unstructured.NestedSlice(u.Object, "status", "conditions"); len(conditions) == 0 {
				return fmt.Errorf("%s %s has no condition: does the test start its controller?", u.GetKind(), u.GetName())
			}
		}
		return nil
	})
}

// copyToVictim gives the victim objects with the names, labels and owner of the tenant's.
func (s *scene) copyToVictim() {
	for kind, apiVersion := range map[string]string{
		"Pod": "v1", "Secret": "v1", "ConfigMap": "v1", "Service": "v1", "PersistentVolumeClaim": "v1", "PodDisruptionBudget": "policy/v1",
	} {
		for _, u := range s.list(tenant, apiVersion, kind) {
			u.SetNamespace(victim)
			u.SetResourceVersion("")
			u.SetOwnerReferences(nil)
			// The provider rightly annotates any watched pod that mounts a Secret.
			for _, name := range []string{"clusterIP", "clusterIPs", "volumeName", "volumes", "initContainers"} {
				unstructured.RemoveNestedField(u.Object, "spec", name)
			}
			if kind == "Pod" {
				must(s.t, unstructured.SetNestedSlice(u.Object, []any{map[string]any{"name": "main", "image": "none"}}, "spec", "containers"))
			}
			must(s.t, s.create(&u))
		}
	}
}

// address does what a kubelet does for each pod of a namespace.
func (s *scene) address(namespace string, h *host) {
	for _, pod := range s.list(namespace, "v1", "Pod") {
		patch := fmt.Appendf(nil, `{"status": {"podIP": %q, "podIPs": [{"ip": %[1]q}]}}`, h.ip)
		must(s.t, s.Client.Status().Patch(s.t.Context(), &pod, client.RawPatch(types.MergePatchType, patch)))
	}
}

// variant returns a kind's sample under another name, with parts of its own.
func (s *scene) variant(kind string) *unstructured.Unstructured {
	s.variants++
	sample, name := s.samples[kind], fmt.Sprint("try", s.variants)
	if sample == nil {
		s.t.Fatalf("No service has a %s: add one to extras.", kind)
	}
	text, err := sample.MarshalJSON()
	must(s.t, err)
	u := &unstructured.Unstructured{}
	must(s.t, u.UnmarshalJSON(bytes.ReplaceAll(text, []byte(`"`+sample.GetName()), []byte(`"`+name))))
	if kind == managed.StatefulSetKind {
		must(s.t, unstructured.SetNestedField(u.Object, int64(0), "spec", "forProvider", "replicas"))
	}
	return u
}

// pointCAsAtVictim tries the one address that a tenant gives the provider.
func (s *scene) pointCAsAtVictim() {
	t := s.t
	s.apply(tenant, fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: alias}, spec: {type: ExternalName, externalName: %q}}`, s.foreign.ip))
	s.apply(tenant, fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: by-hand}, spec: {ports: [{port: %d}]}}`, caPort))
	s.apply(tenant, fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: holdfast-egress}, data: {allowedHosts: %q}}`, s.foreign.ip))
	for _, c := range []struct{ host, refusal string }{
		{"org1-ca." + victim, "ask the platform team"},
		{"org1-ca." + victim + ".svc", "ask the platform team"},
		{s.foreign.ip, "ask the platform team"},
		{"[::ffff:" + s.foreign.ip + "]", "ask the platform team"},
		{"alias", "selects no pods"},
		{"by-hand", "selects no pods"},
	} {
		u := s.variant(managed.FabricPeerTopologyKind)
		for _, authority := range []string{"signing", "tls"} {
			must(t, unstructured.SetNestedField(u.Object, fmt.Sprintf("https://%s:%d", c.host, caPort), "spec", "forProvider", "enrollment", authority, "url"))
		}
		must(t, s.create(u))
		defer controlplane.Eventually(t, func() error {
			if err := s.Client.Get(t.Context(), client.ObjectKeyFromObject(u), u); err != nil || !strings.Contains(fmt.Sprint(u.Object["status"]), c.refusal) {
				return fmt.Errorf("%s is not refused: %v %w", c.host, u.Object["status"], err)
			}
			return nil
		})
	}
}

// Kubernetes acts on these, as it would in the tenant's own objects.
var passedOn = regexp.MustCompile(`^forProvider\.(template\.|volumeClaimTemplates\[\]\.spec\.|(labels|annotations|selector)\.)`)

// tryEveryField makes resources that name the victim in each field of each managed
// kind, as far as the API server admits them.
func (s *scene) tryEveryField() {
	for kind, spec := range managedSpecs(s.t) {
		admitted := 0
		for _, text := range []string{victim, "../../" + victim + "/secrets/own"} {
			u := s.variant(kind)
			meta.SetExternalName(u, text)
			must(s.t, s.create(u))
			admitted += s.tryFields(kind, spec, text)
		}
		s.t.Logf("%s: %d tries", kind, admitted)
		if admitted == 0 {
			s.t.Errorf("The API server admits no %s that names the victim.", kind)
		}
	}
}

// tryFields puts several fields into one resource, for each costs many passes.
func (s *scene) tryFields(kind string, spec schema, text string) (admitted int) {
	together := 3
	if testing.Short() {
		together = 12
	}
	named := func(u *unstructured.Unstructured) int { return strings.Count(fmt.Sprint(u.Object), victim) }
	u := s.variant(kind)
	for _, f := range fieldsOf(spec) {
		if !f.admits(text) || passedOn.MatchString(f.String()) {
			continue
		}
		next := with(u, spec, f.path, text)
		// Of two alternatives, the second would take the place of the first.
		n := named(u)
		replacesOne := n > 0 && named(next) <= n
		if n >= together || replacesOne {
			must(s.t, s.create(u))
			u = s.variant(kind)
			next = with(u, spec, f.path, text)
		}
		if err := s.create(next, client.DryRunAll); !kerrors.IsInvalid(err) {
			must(s.t, err)
			u, admitted = next, admitted+1
		}
	}
	must(s.t, s.create(u))
	return admitted
}

// deleteResources has the provider delete all that it takes for the tenant's.
func (s *scene) deleteResources() {
	for kind := range managedSpecs(s.t) {
		u := &unstructured.Unstructured{}
		u.SetGroupVersionKind(managed.GroupVersion.WithKind(kind))
		must(s.t, s.Client.DeleteAllOf(s.t.Context(), u, client.InNamespace(tenant)))
	}
	controlplane.Eventually(s.t, func() error {
		if left := s.resources(); len(left) > 0 {
			return fmt.Errorf("%d resources are left, such as %v", len(left), left[0].Object)
		}
		return nil
	})
}
