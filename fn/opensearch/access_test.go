package opensearch_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/fn/fntest"
)

func TestReady(t *testing.T) {
	for id, want := range map[string]bool{
		topologyID:                               false,
		"OpenSearchUser/" + name:                 false,
		"OpenSearchUser/" + name + "-admin":      false,
		"OpenSearchUser/" + name + "-dashboards": true,
		"StatefulSet/" + name + "-nodes":         true,
	} {
		w := running(t, "dashboards: {}")
		w.Say(id, "Ready", "False", "Unavailable", "")
		w.Reconcile()
		equal(t, "Whether a client can do its job without "+id, want, w.Ready())
	}
}

func TestAdminPassword(t *testing.T) {
	w := running(t, "admin: {passwordSecretRef: {name: own, key: k}}")
	source := func(name string) *managed.SecretKeyRef {
		return fntest.Get[managed.Credentials](w, name).Spec.ForProvider.PasswordSecretRef
	}
	equal(t, "Only admin has it.", []*managed.SecretKeyRef{{Name: "own", Key: "k"}, nil}, []*managed.SecretKeyRef{source(name + "-admin"), source(name)})

	w.Say("OpenSearchUser/"+name+"-admin", accepted, "False", "PasswordRefused", "It is too weak.")
	w.Reconcile()
	wantCondition(t, w, "OpenSearch's refusal reaches the claim.", accepted, "False PasswordRefused", "too weak")
}

func TestSecretsInPods(t *testing.T) {
	w := running(t, "secureSettings: {secretName: keys}, dashboards: {}, monitoring: {}")
	mounted := func(pod corev1.PodSpec) []string {
		var out []string
		for _, v := range pod.Volumes {
			switch {
			case v.Secret != nil && len(v.Secret.Items) == 1:
				out = append(out, v.Secret.Items[0].Key)
			case v.Secret != nil:
				out = append(out, v.Secret.SecretName)
			case v.Projected != nil:
				for _, source := range v.Projected.Sources {
					if source.Secret != nil {
						out = append(out, source.Secret.Name)
					}
				}
			}
		}
		return out
	}
	equal(t, "No node has the admin certificate.", []string{name + "-server-tls", name + "-member-tls", "keys"}, mounted(set(w, "nodes").Template.Spec))
	equal(t, "Dashboards has no node's key.", []string{"ca.crt", name + "-dashboards-tls"}, mounted(template(w, "dashboards").Spec))
	equal(t, "Nor has the exporter.", []string{"ca.crt"}, mounted(template(w, "metrics").Spec))
}

func TestStatus(t *testing.T) {
	w := applied(t, pools(manager, hot))
	summary := func() []any {
		s := status(w)
		return []any{s.Health, s.Version, s.ClusterUUID, int(s.ReadyMembers), int(s.Members)}
	}
	w.Reconcile()
	equal(t, "Nothing is known at first.", []any{"unknown", "", "", 0, 3}, summary())
	w.Converge()
	equal(t, "The topology's word is passed on.", []any{"green", "3.5.0", fntest.ClusterUUID, 3, 3}, summary())
	w.Patch(topologyID, "status: null")
	w.Reconcile()
	equal(t, "Old health is not.", []any{"unknown", "3.5.0", fntest.ClusterUUID, 0, 3}, summary())
}

func TestARenamedUserGoesBeforeItsSuccessorComes(t *testing.T) {
	const resource = "OpenSearchUser/" + name + "-user-a-b"
	w := applied(t, "users: [{name: a_b}]")
	w.Converge()
	w.Edit("spec: {users: [{name: a-b}]}")
	fntest.Equal(t, "The old one is deleted.", true, w.Objects[resource] == nil)
	w.Reconcile()
	fntest.Equal(t, "Then the new one is made.", true, w.Objects[resource] != nil)
}
