//go:build chaos

package chaos

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	service "holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
)

// replyHas returns a check of the admin's GET, whose error counts as a reply.
func replyHas(t *testing.T, o *OpenSearch, path, words string) func() error {
	t.Helper()
	return func() error {
		var reply string
		if err := o.AsAdmin(t.Context(), http.MethodGet, path, "", &reply); !strings.Contains(fmt.Sprint(reply, err), words) {
			return fmt.Errorf("GET %s gives %.600s (%s), want %s in it", path, reply, fmt.Sprint(err), words)
		}
		return nil
	}
}

// token stands in for an identity provider.
func token(key, claims string) string {
	encode, mac := base64.RawURLEncoding.EncodeToString, hmac.New(sha256.New, []byte(key))
	signed := encode([]byte(`{"alg": "HS256"}`)) + "." + encode([]byte(claims))
	mac.Write([]byte(signed))
	return signed + "." + encode(mac.Sum(nil))
}

func TestOpenSearchKeepsWhatIsDeclared(t *testing.T) {
	t.Parallel()
	const signingKey = "a key of the identity provider that is long enough"
	ctx, o := t.Context(), NewOpenSearch(t, Got(Example("opensearch-definitions.yaml"))(t))
	Got(o.Kubectl(ctx, "", "create", "secret", "generic", "idp", "--from-literal=key="+base64.StdEncoding.EncodeToString([]byte(signingKey))))(t)
	o.Create(t)
	o.AwaitSettled(t)
	lives, isTidy := o.Lives(t), replyHas(t, o, "/logs-1/_search?q=level:warn", `"level":"warn"`)
	o.Admin(t, http.MethodPut, "/logs-1/_doc/1?refresh", `{"level": "WARN"}`, nil)
	Must(t, isTidy())
	Must(t, replyHas(t, o, "/logs-1/_mapping", `"level":{"type":"keyword"}`)())
	NewPlugin(t, o.Bed, InstallPlugin(t, Root())).Says(0, "status logs", " docs", "%")

	t.Log("A token logs in and gets the mapped role, and passwords still work")
	o.Change(t, func(s *service.OpenSearchSpec) {
		s.SingleSignOn = &managed.SingleSignOn{SecretName: "idp", JSON: `{"dynamic": {"authc": {"idp": {"order": 0, "http_enabled": true, "authentication_backend": {"type": "noop"},
			"http_authenticator": {"type": "jwt", "challenge": false, "config": {"signing_key": "${secret.key}", "jwt_url_parameter": "token", "roles_key": "groups"}}}}}}`}
	})
	searches := func(groups string, status int) func() error {
		return func() error {
			err := o.App(t).As("", "").Do(ctx, http.MethodGet, "/logs-1/_search?token="+token(signingKey, `{"sub": "someone", "groups": "`+groups+`"}`), "", nil)
			if HTTPStatus(err) != status || status == 0 && err != nil {
				return fmt.Errorf("the group %s gets %s, want the status %d", groups, fmt.Sprint(err), status)
			}
			return nil
		}
	}
	Must(t, searches("support", 0)())
	Must(t, searches("sales", http.StatusForbidden)())
	Must(t, o.App(t).Do(ctx, http.MethodGet, "/logs-1/_search", "", nil))
	Must(t, answers(t, o, "app", "/", http.StatusUnauthorized)())

	t.Log("Drift is put back")
	o.Admin(t, http.MethodPut, "/_plugins/_security/api/rolesmapping/log_readers", `{"backend_roles": ["sales"]}`, nil)
	o.Admin(t, http.MethodDelete, "/_ingest/pipeline/tidy", "", nil)
	Must(t, searches("sales", 0)())
	o.Await(t, "the mapping to be put back", searches("sales", http.StatusForbidden))
	Must(t, replyHas(t, o, "/_ingest/pipeline/tidy", "lowercase")())
	Must(t, Eventually(ctx, func() error {
		if events := o.EventReasons(t); !strings.Contains(events, "CorrectedDefinition") {
			return fmt.Errorf("no event tells of it:\n%s", events)
		}
		return nil
	}))

	t.Log("A refused edit shows OpenSearch's error, and leaves the one before")
	o.Edit(t, func(s *service.OpenSearchSpec) {
		s.IngestPipelines[0].JSON, s.Roles[0].JSON, s.ComponentTemplates = `{"processors": [{"lowercas": {}}]}`, `{"index_rights": []}`, nil
	})
	for _, words := range []string{"No processor type exists with name [lowercas]", "index_rights", "still in use"} {
		o.Await(t, words, o.Says(ctx, words))
	}
	Must(t, o.Has(ctx, wellknown.ConditionAccepted, corev1.ConditionFalse)())
	Must(t, searches("support", 0)())

	t.Log("What is no longer declared goes, and the documents stay")
	o.Change(t, func(s *service.OpenSearchSpec) { s.OpenSearchDefinitions = managed.OpenSearchDefinitions{} })
	for _, path := range []string{"/_index_template/logs", "/_component_template/levels", "/_ingest/pipeline/tidy", "/_plugins/_security/api/roles/log_readers", "/_plugins/_security/api/rolesmapping/log_readers"} {
		Must(t, replyHas(t, o, path, "404 Not Found")())
	}
	Must(t, searches("support", http.StatusUnauthorized)())
	Must(t, isTidy())
	o.Ended(t, lives)
}

func TestOpenSearchRefusesABuiltInRolesName(t *testing.T) {
	o := NewOpenSearch(t, `{apiVersion: holdfast.dev/v1alpha1, kind: OpenSearchClaim, metadata: {name: logs}, spec: {replicas: 1, storage: {size: 1Gi},
		roles: [{name: readall, json: '{"cluster_permissions": []}'}], roleMappings: [{name: readall, json: '{"users": ["tester"]}'}]}}`)
	o.Create(t)
	o.Await(t, "the refusal", o.Has(t.Context(), wellknown.ConditionAccepted, corev1.ConditionFalse))
	o.Await(t, "its cause", o.Says(t.Context(), "built-in role"))
	var mappings json.RawMessage
	o.Admin(t, http.MethodGet, "/_plugins/_security/api/rolesmapping", "", &mappings)
	if strings.Contains(string(mappings), "tester") {
		t.Errorf("the mappings are %s", mappings)
	}
}

func TestOpenSearchIndicesFollowTheirPolicy(t *testing.T) {
	t.Parallel()
	o := NewOpenSearch(t, `{apiVersion: holdfast.dev/v1alpha1, kind: OpenSearchClaim, metadata: {name: logs}, spec: {version: "2.19", replicas: 1, storage: {size: 1Gi}}}`)
	o.Create(t)
	o.AwaitSettled(t)
	if replyHas(t, o, "/_cat/plugins", "index-management")() != nil {
		t.Skip("the image has no index management: see docs/lab.md")
	}
	keepFor := func(age string) OpenSearchEdit {
		return func(s *service.OpenSearchSpec) {
			s.ISMPolicies = []managed.OpenSearchDefinition{{Name: "expire", JSON: `{"policy": {"description": "", "default_state": "kept", "ism_template": [{"index_patterns": ["logs-*"]}],
				"states": [{"name": "kept", "transitions": [{"state_name": "gone", "conditions": {"min_index_age": "` + age + `"}}]}, {"name": "gone", "actions": [{"delete": {}}]}]}}`}}
		}
	}
	const explain = "/_plugins/_ism/explain/logs-1?show_policy=true"
	// The plugin's own indices would leave one node yellow.
	o.Admin(t, http.MethodPut, "/_cluster/settings", `{"persistent": {"cluster.default_number_of_replicas": 0,
		"plugins.index_state_management": {"job_interval": 1, "jitter": 0, "history.number_of_replicas": 0}}}`, nil)
	o.Change(t, keepFor("7d"))
	o.CreateIndex(t, "logs-1", `{"number_of_replicas": 0}`)
	o.Await(t, "the index to have begun the policy", replyHas(t, o, explain, `"state":{"name":"kept"`))
	o.Change(t, keepFor("90d"))
	o.Await(t, "the index to be kept longer", replyHas(t, o, explain, `"min_index_age":"90d"`))
	o.Change(t, func(s *service.OpenSearchSpec) { s.ISMPolicies = nil })
	Must(t, replyHas(t, o, explain, `"total_managed_indices":0`)())
	Must(t, replyHas(t, o, "/_plugins/_ism/policies/expire", "404 Not Found")())
	o.Admin(t, http.MethodGet, "/logs-1", "", nil)
}
