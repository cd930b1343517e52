package user

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func (w *world) patch(name, patch string) {
	w.T.Helper()
	w.must(w.Client.Patch(w.T.Context(), &v1alpha1.OpenSearchUser{ObjectMeta: w.meta(name)}, client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (w *world) remove(name string) {
	w.T.Helper()
	mg := &v1alpha1.OpenSearchUser{}
	w.must(w.Client.Get(w.T.Context(), client.ObjectKey{Namespace: w.NS, Name: name}, mg))
	w.Remove(mg)
}

// takeDown makes the cluster's pod unready, and waits until the resource "app" has seen it.
func (w *world) takeDown() {
	w.T.Helper()
	w.setReady("logs-0", corev1.ConditionFalse)
	controlplane.Eventually(w.T, func() error {
		pod := &corev1.Pod{}
		if err := w.cache.Get(w.T.Context(), client.ObjectKey{Namespace: w.NS, Name: "logs-0"}, pod); err != nil || !serves(pod) {
			return err
		}
		return errors.New("the provider has yet to see it")
	})
	w.poll()
	w.waits("app", "to be ready")
}

func (w *world) bringUp() { w.setReady("logs-0", corev1.ConditionTrue) }

// deleteClaim leaves the record and the volumes, and returns what applies it again.
func (w *world) deleteClaim() (applyAgain func()) {
	w.T.Helper()
	w.MustApply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: logs-record}}`)
	t := &v1alpha1.OpenSearchTopology{}
	w.must(w.Client.Get(w.T.Context(), client.ObjectKey{Namespace: w.NS, Name: "logs"}, t))
	w.Remove(t.DeepCopy())
	return func() {
		w.must(w.Client.Create(w.T.Context(), &v1alpha1.OpenSearchTopology{ObjectMeta: w.meta("logs"), Spec: t.Spec}))
		w.setUUID("logs", t.Status.AtProvider.ClusterUUID)
	}
}

func (w *world) hasNoTombstones() {
	w.T.Helper()
	controlplane.Eventually(w.T, func() error {
		cm := &corev1.ConfigMap{}
		err := w.Client.Get(w.T.Context(), tombstonesOf(client.ObjectKey{Namespace: w.NS, Name: "logs"}), cm)
		if kerrors.IsNotFound(err) {
			return nil
		}
		return errors.Join(err, fmt.Errorf("there are the tombstones %v", cm.Data))
	})
}

func TestADeletedUserNeverKeepsItsAccess(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		fields string
		// history deletes the resource, and returns what then brings the cluster back.
		history func(*world) func()
	}{
		"TheClusterIsDown": {"", func(w *world) func() {
			w.takeDown()
			w.remove("app")
			return w.bringUp
		}},
		"TheClaimIsDeleted": {"", func(w *world) func() {
			defer w.remove("app")
			return w.deleteClaim()
		}},
		"TheRecordIsLostToo": {"", func(w *world) func() {
			applyAgain := w.deleteClaim()
			w.remove("app")
			w.Remove(&corev1.ConfigMap{ObjectMeta: w.meta("logs-record")})
			return applyAgain
		}},
		"TheFinalizerIsForced": {"", func(w *world) func() {
			w.takeDown()
			w.patch("app", `{"metadata": {"annotations": {"crossplane.io/paused": "true"}, "finalizers": null}}`)
			w.remove("app")
			return w.bringUp
		}},
		"TheUserLostItsMarks": {"", func(w *world) func() {
			w.takeDown()
			w.put(usersPath, w.username, account{Password: firstPassword})
			w.remove("app")
			return w.bringUp
		}},
		// A user that an earlier Holdfast wrote is in the same state.
		"ItWasRetainedUntilTheClaimWent": {"reclaimPolicy: Retain", func(w *world) func() {
			applyAgain := w.deleteClaim()
			w.apply("app", "reclaimPolicy: Delete")
			w.remove("app")
			return applyAgain
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := anyServer(t)
			w.apply("app", tc.fields)
			w.ready("app")
			bringBack := tc.history(w)
			if ok, err := w.admin.signsIn(t.Context(), w.username, firstPassword); !ok {
				t.Fatalf("the user went while the cluster was away: %v", err)
			}
			bringBack()
			w.holds(firstPassword, nil, nil)
			w.hasNoTombstones()
		})
	}
}

func TestAUserThatIsRetainedAtTheLastMomentStays(t *testing.T) {
	t.Parallel()
	for name, patch := range map[string]string{
		"ReclaimPolicy":      `{"spec": {"forProvider": {"reclaimPolicy": "Retain"}}}`,
		"ManagementPolicies": `{"spec": {"managementPolicies": ["Observe"]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			w := anyServer(t)
			w.apply("app", "")
			w.ready("app")
			w.takeDown()
			w.patch("app", patch)
			w.remove("app")
			w.bringUp()
			w.hasNoTombstones()
			w.holds(firstPassword, accountOf("app"), roleOf("app"))

			var stored map[string]*account
			w.must(w.admin.Do(t.Context(), http.MethodGet, usersPath+w.username, nil, &stored))
			if stored[w.username].goesWithHolder(w.username) {
				t.Error("the next sweep would delete it")
			}
		})
	}
}

func TestWhatASweepWrites(t *testing.T) {
	t.Parallel()
	toDelete := snapshot{name: "me", policy: v1alpha1.ReclaimDelete, spec: v1alpha1.OpenSearchUserParameters{Username: "u"}}
	user, own := new(toDelete.wantedAccount()), new(toDelete.wantedRole())
	resource := func(name, username string) []v1alpha1.OpenSearchUser {
		mg := v1alpha1.OpenSearchUser{}
		mg.Name, mg.Spec.ForProvider.Username = name, username
		return []v1alpha1.OpenSearchUser{mg}
	}
	both := []step{deleteUser, deleteRole}
	for reason, tc := range map[string]struct {
		account   *account
		role      *role
		resources []v1alpha1.OpenSearchUser
		stone     tombstone
		want      []step
	}{
		"a marked user with no resource goes":   {account: user, role: own, want: both},
		"one with a resource is left to it":     {account: user, role: own, resources: resource("me", "u")},
		"a resource of another username is not": {account: user, role: own, resources: resource("me", "v"), want: both},
		"a role that is left goes":              {role: own, want: []step{deleteRole}},
		"a retained user stays":                 {account: accountOf("me"), role: roleOf("me")},
		"the user's mark outranks the role's":   {account: accountOf("me"), role: own, want: []step{retainRole}},
		"a stranger's user stays":               {account: &account{}, stone: tombstone{"me", "u", v1alpha1.ReclaimDelete}},
		"so does a copy of a marked one":        {account: &account{Attributes: map[string]string{ownerAttribute: ownerPrefix + "me", deleteAttribute: "original"}}},
		"a tombstone deletes":                   {account: accountOf("me"), role: roleOf("me"), stone: tombstone{"me", "u", v1alpha1.ReclaimDelete}, want: both},
		"but not a user that has changed hands": {account: accountOf("heir"), stone: tombstone{"me", "u", v1alpha1.ReclaimDelete}},
		"a tombstone retains":                   {account: user, role: own, stone: tombstone{"me", "u", v1alpha1.ReclaimRetain}, want: []step{retainRole, retainUser}},
	} {
		c := inventory{accounts: map[string]*account{"u": tc.account}, roles: map[string]role{}, resources: tc.resources, tombstones: map[string]tombstone{tc.stone.key(): tc.stone}}
		if tc.role != nil {
			c.roles[roleName("u")] = *tc.role
		}
		var got []step
		for _, s := range c.orphans() {
			for ; nextForOrphan(s) != none && len(got) < 10; s = s.after(nextForOrphan(s)) {
				got = append(got, nextForOrphan(s))
			}
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: the writes are %v, want %v", reason, got, tc.want)
		}
	}
}
