package opensearch_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/fn/fntest"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

func TestShortFormWrittenOut(t *testing.T) {
	const fields = "storage: {size: 1Gi}, resources: {requests: {memory: 2Gi}}, scheduling: {nodeSelector: {a: b}}, config: {a.b: 1}"
	w := running(t, "replicas: 2, "+fields)
	before := set(w, "nodes")
	edit(w, "replicas: null, storage: null, resources: null, scheduling: null, config: null, "+
		pools("{name: nodes, roles: [ingest, data, cluster_manager], replicas: 2, "+fields+"}"))
	equal(t, "The pool nodes is the short form.", before, set(w, "nodes"))
	equal(t, "There is no other.", []string{"nodes"}, parts(w, "StatefulSet"))
}

func TestWhichPoolsRestart(t *testing.T) {
	withHot := func(fields string) string {
		return pools(manager, "{name: hot, config: {own: 1}, resources: {}, "+fields+"}")
	}
	both := []string{"hot", "manager"}
	cases := map[string]struct {
		reason, edit string
		want         []string
	}{
		"Scaled":          {reason: "Nodes find each other by DNS.", edit: withHot("roles: [data], replicas: 5")},
		"Grown":           {reason: "Volumes grow under running pods.", edit: withHot("roles: [data], storage: {size: 20Gi}")},
		"Budget":          {reason: "It is no part of a pod.", edit: withHot("roles: [data], disruptionBudget: {}")},
		"Companions":      {reason: "They are clients.", edit: "dashboards: {}, monitoring: {}"},
		"Certificate":     {reason: "It is reloaded.", edit: "tls: {secretName: own}"},
		"AdminPassword":   {reason: "It is set through the REST API.", edit: "admin: {passwordSecretRef: {name: s, key: k}}"},
		"RoleAdded":       {reason: "Roles are read at the start.", edit: withHot("roles: [data, ingest]"), want: []string{"hot"}},
		"PoolScheduling":  {reason: "It is one pool's.", edit: withHot("roles: [data], scheduling: {nodeSelector: {a: b}}"), want: []string{"hot"}},
		"CommonResources": {reason: "A pool's own take their place.", edit: "resources: {requests: {memory: 2Gi}}", want: []string{"manager"}},
		"HiddenSetting":   {reason: "A pool's own value stays.", edit: "config: {own: 2}", want: []string{"manager"}},
		"CommonSetting":   {reason: "It reaches every file.", edit: "config: {other: 2}", want: both},
		"SecureSettings":  {reason: "The keystore is built at the start.", edit: "secureSettings: {secretName: keys}", want: both},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := running(t, withHot("roles: [data]"))
			before := revisions(w)
			edit(w, tc.edit)
			wantCondition(t, w, tc.reason, accepted, "True")
			after := revisions(w)
			equal(t, tc.reason, tc.want, slices.DeleteFunc(slices.Clone(both), func(pool string) bool { return before[pool] == after[pool] }))
		})
	}
}

func TestRefusedPoolEdits(t *testing.T) {
	const limits = "{engines: {opensearch: {limits: {replicas: 6, storageSize: 20Gi}}}}"
	const scratch = "{name: scratch, roles: [data], emptyDir: {}}"
	cases := map[string]struct{ reason, edit, want string }{
		"RoleRemoved": {
			reason: "A node with shards does not start without the role.",
			edit:   pools(manager, scratch, "{name: hot, roles: [ingest], replicas: 2}"), want: "spec.pools[hot].roles: Forbidden: a node cannot give up the role data: rename",
		},
		"RoleSwapped": {
			reason: "The pool that a refused role was to replace stays.",
			edit:   pools(scratch, "{name: hot, roles: [cluster_manager], replicas: 2}"), want: "cannot give up the role data",
		},
		"ToEmptyDir": {
			reason: "Volumes are not given up, nor grown to the others' size.",
			edit:   "storage: {size: 10Gi}, " + pools(manager, scratch, "{name: hot, roles: [data], replicas: 2, emptyDir: {}}"), want: "spec.pools[hot].emptyDir: Forbidden: the pool has volumes",
		},
		"ToOversizedVolumes": {
			reason: "Volumes of the default size could not be taken back.",
			edit:   pools(manager, hot, "{name: scratch, roles: [data], storage: {size: 1Ti}}"), want: "spec.pools[scratch].storage.size",
		},
		"TooManyNodes": {
			reason: "The platform's limit counts all pools.",
			edit:   pools(manager, scratch, "{name: hot, roles: [data], replicas: 5}"), want: "at most 6 in all pools together",
		},
		"TooLittleMemory": {
			reason: "The message names the field that the pools inherit.",
			edit:   "resources: {limits: {memory: 256Mi}}", want: "spec.resources.limits.memory",
		},
		"RenamedBadly": {
			reason: "A refused pool is not made, and the one that it replaces stays.",
			edit:   pools(manager, scratch, "{name: warm, roles: [data], storage: {size: 1Ti}}"), want: "spec.pools[warm].storage.size",
		},
		"NameTaken": {
			reason: "A stranger's Service is left alone.",
			edit:   pools(manager, scratch, hot, "{name: taken, roles: [data]}"), want: `The Service "db-opensearch-taken" exists`,
		},
		"TooLarge": {
			reason: "What is kept must fit in an annotation.",
			edit:   "config: {a: " + strings.Repeat("x", 30<<10) + "}", want: "spec.pools is too large",
		},
	}
	whole := func(p managed.StatefulSetParameters) managed.StatefulSetParameters { return p }
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := running(t, pools(manager, hot, scratch))
			w.Catalog(limits)
			w.Put("{apiVersion: v1, kind: Service, metadata: {name: db-opensearch-taken}}")
			before := ofEachPool(w, whole)
			edit(w, "paused: true, "+tc.edit)
			w.Reconcile()
			wantCondition(t, w, tc.reason, accepted, "False SpecRefused", tc.want)
			equal(t, tc.reason, before, ofEachPool(w, whole))
			equal(t, "Other edits go through.", true, topology(w).Paused)
		})
	}
}

func TestARoleWithoutStateIsTakenBack(t *testing.T) {
	w := running(t, pools(manager, hot))
	before := revisions(w)
	edit(w, pools(manager, "{name: hot, roles: [data, ingest, ml], replicas: 2}"))
	edit(w, pools(manager, hot))
	wantCondition(t, w, "Nothing is refused.", accepted, "True")
	equal(t, "The pods are current again.", before, revisions(w))
}

func TestEmptyDirToVolumes(t *testing.T) {
	w := running(t, pools(manager, "{name: hot, roles: [data], emptyDir: {sizeLimit: 2Gi}}"))
	before := set(w, "hot")
	equal(t, "The data is in the pod.", []any{"2Gi", 0}, []any{volume(before.Template.Spec, "data").EmptyDir.SizeLimit.String(), len(before.VolumeClaimTemplates)})

	edit(w, pools(manager, hot))
	after := set(w, "hot")
	equal(t, "A claim takes the emptyDir's place.", []string{"", "data"}, []string{volume(after.Template.Spec, "data").Name, after.VolumeClaimTemplates[0].Metadata.Name})
	equal(t, "Each pod is replaced, when the topology says so.", true, after.Gated && after.Revision != before.Revision)
}

func TestHeap(t *testing.T) {
	for resources, want := range map[string]int{
		"{}":                      512,
		"{limits: {memory: 4Gi}}": 2048,
		"{requests: {memory: 3Gi}, limits: {memory: 8Gi}}": 1536,
		"{requests: {memory: 128Mi}}":                      256,
		"{requests: {memory: 256Gi}}":                      31 << 10,
	} {
		env := set(running(t, "resources: "+resources), "nodes").Template.Spec.Containers[0].Env
		heap := env[slices.IndexFunc(env, func(e corev1.EnvVar) bool { return e.Name == opensearchpod.HeapEnv })]
		equal(t, resources, []string{fmt.Sprintf("-Xms%dm", want), fmt.Sprintf("-Xmx%dm", want)}, strings.Fields(heap.Value)[:2])
	}
}

// selected lists the pools and companions whose pods a selector matches.
func selected(w *fntest.World, selector map[string]string) []string {
	var out []string
	for _, pool := range parts(w, "StatefulSet") {
		if labels.SelectorFromSet(selector).Matches(labels.Set(set(w, pool).Template.Labels)) {
			out = append(out, pool)
		}
	}
	for _, part := range parts(w, "Deployment") {
		if labels.SelectorFromSet(selector).Matches(labels.Set(template(w, part).Labels)) {
			out = append(out, part)
		}
	}
	return out
}

func TestServices(t *testing.T) {
	w := running(t, "dashboards: {}, "+pools(manager, hot, "{name: edge, roles: []}"))
	got := map[string][]string{}
	for _, part := range parts(w, "Service") {
		got[part] = selected(w, fntest.Get[corev1.Service](w, strings.TrimSuffix(name+"-"+part, "-")).Spec.Selector)
	}
	equal(t, "Clients are kept from dedicated managers, and Dashboards is no member.", map[string][]string{
		"": {"edge", "hot"}, "members": {"edge", "hot", "manager"},
		"edge": {"edge"}, "hot": {"hot"}, "manager": {"manager"}, "dashboards": {"dashboards"},
	}, got)
	equal(t, "Without the empty list, a node would have the default roles.", true, settingsOf(t, w, "edge")["node.roles"] != nil)
}

func TestBudgets(t *testing.T) {
	budgets := func(w *fntest.World) map[string]string {
		out := map[string]string{}
		for _, part := range parts(w, "PodDisruptionBudget") {
			p := fntest.Get[managed.PodDisruptionBudget](w, strings.TrimSuffix(name+"-"+part, "-")).Spec.ForProvider
			out[part] = fmt.Sprint(p.MaxUnavailable, selected(w, p.Selector.MatchLabels))
		}
		return out
	}
	told := func(w *fntest.World) []string { return append([]string{topology(w).Budget}, topology(w).Budgets...) }

	w := running(t, "dashboards: {}, "+pools(manager, hot))
	equal(t, "There is one by default.", map[string]string{"": "1 [hot manager]"}, budgets(w))
	equal(t, "It follows health.", []string{name}, told(w))

	edit(w, pools(manager, "{name: hot, roles: [data], replicas: 4, disruptionBudget: {maxUnavailable: 2}}", "{name: idle, roles: [], replicas: 0}"))
	equal(t, "Each pod is under exactly one.", map[string]string{"hot": "2 [hot]", "manager": "1 [manager]"}, budgets(w))
	equal(t, "The topology closes them all.", []string{"", name + "-hot", name + "-manager"}, told(w))

	edit(w, "disruptionBudget: {enabled: false}, "+pools(manager, hot))
	equal(t, "There can be none.", map[string]string{}, budgets(w))
	equal(t, "The topology waits for none.", []string{""}, told(w))
}
