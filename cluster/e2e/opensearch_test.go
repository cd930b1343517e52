//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	service "holdfast.dev/holdfast/apis/service/v1alpha1"
	. "holdfast.dev/holdfast/cluster/testbed"
)

// A JVM is slow to start, so no step after the first starts one.
func TestAnOpenSearchClaimServes(t *testing.T) {
	t.Setenv(AssignedIDs, "yes")
	// Under another name than the makers', which is kept to its own user.
	For(t).PatchCatalog(t, "{engines: {opensearch: {versions: [{version: 2.19.1, image: '10.99.0.1:5000/opensearchproject/opensearch:2.19.1'}]}}}")
	w := StartOpenSearch(t, Got(Example("opensearch-claim.yaml"))(t))
	wantAssignedIDs(t, w.Pod(t, w.Member("nodes", 0)), "java")
	lives := w.Lives(t)

	w.Step(t, "StrangersAreRefused", func(t *testing.T) {
		app := w.App(t)
		for _, who := range []REST{app.As("", ""), app.As(app.Username, "wrong"), app.As("admin", app.Password), app.As("admin", "admin"), app.As("kibanaserver", "kibanaserver")} {
			answers(t, who, http.MethodGet, "/load/_count", http.StatusUnauthorized)
		}
		answers(t, app, http.MethodGet, "/load/_count", 0)
		answers(t, app, http.MethodGet, "/_plugins/_security/api/internalusers", http.StatusForbidden)
	})
	w.Step(t, "AUserWritesAndCannotRead", func(t *testing.T) { aUserWritesAndCannotRead(t, w) })
	w.Step(t, "DisksGrowWithNoRestart", func(t *testing.T) {
		w.Change(t, func(s *service.OpenSearchSpec) { s.Storage.Size = new(resource.MustParse("2Gi")) })
		if got := Got(w.Kubectl(t.Context(), "", "get", "pvc", "-o", "jsonpath={.items[*].status.capacity.storage}"))(t); got != "2Gi 2Gi 2Gi" {
			t.Errorf("the volumes have %s", got)
		}
		w.Ended(t, lives)
	})
	w.Step(t, "ANodeLeaves", func(t *testing.T) {
		w.Change(t, func(s *service.OpenSearchSpec) { s.Replicas = 2 })
		w.Ended(t, lives, w.Member("nodes", 2))
	})
}

// answers fails the test unless a request has the wanted error status or, with 0, succeeds.
func answers(t *testing.T, r REST, method, path string, want int) {
	t.Helper()
	Must(t, answer(t, r, method, path, want))
}

func answer(t *testing.T, r REST, method, path string, want int) error {
	t.Helper()
	body := ""
	if method == http.MethodPost {
		body = `{"message": "hello"}`
	}
	if err := r.Do(t.Context(), method, path, body, nil); HTTPStatus(err) != want || (want == 0 && err != nil) {
		return fmt.Errorf("%s %s as %q: want the error status %d, got %v", method, path, r.Username, want, fmt.Sprint(err))
	}
	return nil
}

func aUserWritesAndCannotRead(t *testing.T, w *Witness) {
	t.Helper()
	ctx := t.Context()
	Must(t, w.Apply(ctx, Got(Example("opensearchuser.yaml"))(t)))
	Got(w.Kubectl(ctx, "", "wait", "opensearchuser/shipper", "--for", "condition=Ready", "--timeout", Patience.String()))(t)
	password := func() string {
		return Got(w.Kubectl(ctx, "", "get", "secret", "shipper", "-o", "go-template={{.data.password | base64decode}}"))(t)
	}
	first := w.App(t).As("shipper", password())
	answers(t, first, http.MethodPost, "/logs-today/_doc", 0)
	answers(t, first, http.MethodGet, "/logs-today/_search", http.StatusForbidden)
	answers(t, first, http.MethodPost, "/load/_doc", http.StatusForbidden)

	Got(w.Kubectl(ctx, "", "patch", "credentials", "shipper", "--type", "merge", "-p", `{"spec": {"forProvider": {"rotationToken": "1"}}}`))(t)
	w.Await(t, "the old password to be refused", func() error {
		return answer(t, first, http.MethodGet, "/_plugins/_security/authinfo", http.StatusUnauthorized)
	})
	second := first.As("shipper", password())
	w.Await(t, "the new password to work", func() error { return answer(t, second, http.MethodPost, "/logs-today/_doc", 0) })

	Got(w.Kubectl(ctx, "", "delete", "opensearchuser", "shipper", "--timeout", Patience.String()))(t)
	answers(t, second, http.MethodGet, "/_plugins/_security/authinfo", http.StatusUnauthorized)
}
