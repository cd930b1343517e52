package user

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/workload/secret/secrettest"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestAUserFollowsItsSpecAndItsSecret(t *testing.T) {
	w := anyServer(t)
	w.apply("app", `roles: [readall], permissions: {cluster: [cluster_monitor], indices: [{patterns: ["logs-${user.name}"], actions: [index]}]}`)
	own, granted := roleName(w.username), roleOf("app", "cluster_monitor")
	granted.Indices = []indexGrant{{Patterns: []string{"logs-${user.name}"}, Actions: []string{"index"}}}
	if got := w.ready("app").Status.AtProvider; got.Role != own || got.ClusterUUID == "" {
		t.Errorf("the status is %+v", got)
	}
	w.holds(firstPassword, accountOf("app", own, "readall"), granted)

	w.setPassword(secondPassword)
	w.holds(secondPassword, accountOf("app", own, "readall"), granted)
	if ok, err := w.admin.signsIn(t.Context(), w.username, firstPassword); ok || err != nil {
		t.Errorf("the old password gives %v, %v", ok, err)
	}

	w.apply("app", `roles: [all_access]`)
	w.holds(secondPassword, accountOf("app", "all_access"), roleOf("app"))
	w.Remove(w.ready("app"))
	w.holds(secondPassword, nil, nil)
}

func TestDriftIsCorrected(t *testing.T) {
	w := anyServer(t)
	w.apply("app", `permissions: {cluster: [cluster_monitor]}`)
	w.ready("app")
	own := roleName(w.username)
	remove := func(path string) func() {
		return func() { w.must(w.admin.Do(t.Context(), http.MethodDelete, path, nil, nil)) }
	}
	for _, drift := range []func(){
		func() {
			w.put(usersPath, w.username, account{Password: secondPassword, BackendRoles: []string{"admin"}})
		},
		func() { w.put(rolesPath, own, role{Description: "mine now", Cluster: []string{"*"}}) },
		remove(usersPath + w.username),
		remove(rolesPath + own),
	} {
		drift()
		w.poll()
		w.holds(firstPassword, accountOf("app", own), roleOf("app", "cluster_monitor"))
	}
}

func TestUsernamesStayText(t *testing.T) {
	w := anyServer(t)
	base := w.username
	for i, odd := range []string{" a b+c", "/../roles/all_access", "?pretty#x", "%2F%41", `"\é,*{}`} {
		name := fmt.Sprint("odd-", i)
		w.username = base + odd
		w.apply(name, "")
		mg := w.ready(name)
		w.holds(firstPassword, accountOf(name), roleOf(name))
		w.Remove(mg)
		w.holds(firstPassword, nil, nil)
	}
}

func TestSomeoneElsesUserIsLeftAlone(t *testing.T) {
	w := anyServer(t)
	w.put(usersPath, w.username, account{Password: secondPassword, Roles: []string{"readall"}})
	w.apply("app", "")
	w.Remove(w.refused("app", "Holdfast did not create it"))
	w.holds(secondPassword, &account{Roles: []string{"readall"}}, nil)

	w.apply("app", "adopt: true, reclaimPolicy: Retain")
	app := w.ready("app")
	w.apply("rival", "adopt: true, roles: [all_access]")
	w.Remove(w.refused("rival", `belongs to the OpenSearchUser "app"`))
	w.holds(firstPassword, accountOf("app"), roleOf("app"))

	w.apply("heir", "")
	w.refused("heir", "belongs to")
	w.Remove(app)
	w.refused("heir", `was left by the OpenSearchUser "app"`)
	w.apply("heir", "adopt: true")
	w.holds(firstPassword, accountOf("heir"), roleOf("heir"))
}

func TestWhatTheClusterRefusesIsShownAndTheRestGoesThrough(t *testing.T) {
	w := anyServer(t)
	w.setPassword("password")
	w.apply("app", "")
	w.refused("app", "Weak password")
	w.holds("password", nil, nil)

	w.setPassword(firstPassword)
	w.ready("app")
	w.setPassword("qwerty123")
	w.apply("app", `roles: [readall, nothing], permissions: {cluster: ["restapi:admin/roles"]}`)
	w.refused("app", `Weak password. The cluster refuses the permissions: Access denied. The cluster has no role "nothing"`)
	w.holds(firstPassword, accountOf("app", roleName(w.username), "readall"), roleOf("app"))
	if mg := w.await("app", xpv2.TypeReady, corev1.ConditionFalse, "Weak"); strings.Contains(fmt.Sprint(mg.Status), "qwerty") {
		t.Errorf("the status shows the password: %+v", mg.Status)
	}

	w.apply("app", `permissions: {indices: [{patterns: ["${envbase64.X:-Ig==}"], actions: [read]}]}`)
	w.refused("app", "environment variables")
	w.holds(firstPassword, accountOf("app", roleName(w.username), "readall"), roleOf("app"))
}

func TestAMissingPasswordIsWaitedFor(t *testing.T) {
	w := standInServer(t)
	w.Remove(w.Secret("mine"))
	w.apply("app", "")
	w.await("app", wellknown.ConditionProgressing, corev1.ConditionTrue, `Waiting for Secret "mine"`)
	w.setPassword(firstPassword)
	w.ready("app")

	w.setPassword("\xff")
	w.await("app", wellknown.ConditionProgressing, corev1.ConditionTrue, "not UTF-8")
	w.ready("app")
	w.holds(firstPassword, accountOf("app"), roleOf("app"))
}

func TestSchema(t *testing.T) {
	u := secrettest.NewUser(t)
	for document := range strings.SplitSeq(controlplane.ReadFile(t, "examples", "opensearchuser.yaml"), "\n---\n") {
		u.MustApply(document)
	}
	for want, bad := range map[string]string{
		"cannot hold a colon":        manifest("new", "logs", "a:b", ""),
		"username cannot be changed": manifest("shipper", "catalog-opensearch", "other", ""),
		"topology cannot be changed": manifest("shipper", "other", "shipper", ""),
		"forProvider.topology":       manifest("new", "elsewhere/logs", "a", ""),
	} {
		if err := u.Apply(t.Context(), u.NS, bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
