package definition

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// A standIn stores what it is sent, by path, with a default added as OpenSearch does.
type standIn struct {
	held map[string]string
	// answers are the replies or errors for requests, by their start.
	answers map[string]any
	writes  []string
	ledger  Ledger
	// corrected are of all rounds.
	corrected []ID
}

func newStandIn() *standIn { return &standIn{held: map[string]string{}, answers: map[string]any{}} }

func (s *standIn) Do(_ context.Context, method, path string, body, out any) error {
	if method != http.MethodGet {
		s.writes = append(s.writes, method+" "+path)
	}
	for request, answer := range s.answers {
		if !strings.HasPrefix(method+" "+path, request) {
			continue
		}
		if err, ok := answer.(error); ok {
			return err
		}
		return json.Unmarshal([]byte(answer.(string)), out)
	}
	path, _, _ = strings.Cut(strings.TrimSuffix(path, "/config"), "?")
	held, exists := s.held[path]
	switch {
	case method == http.MethodPut:
		s.held[path] = fmt.Sprintf(`{"_seq_no": 7, "_primary_term": 1, "sent": %q}`, body)
	case !exists:
		return &rest.Error{Status: http.StatusNotFound}
	case method == http.MethodDelete:
		delete(s.held, path)
	default:
		return json.Unmarshal([]byte(held), out)
	}
	return nil
}

// round runs one, and checks what it writes.
func (s *standIn) round(t *testing.T, reason string, spec v1alpha1.OpenSearchDefinitions, writes ...string) (err error) {
	t.Helper()
	declared := Declared(spec, "uuid")
	s.writes = nil
	s.ledger, err = Round{Declared: declared, Ledger: s.ledger.With(declared), Corrected: func(id ID) { s.corrected = append(s.corrected, id) }}.Run(t.Context(), s)
	if diff := cmp.Diff(writes, s.writes, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s\n-want, +got:\n%s", reason, diff)
	}
	if pending := s.ledger.Pending(declared); (len(pending) > 0) != (err != nil) {
		t.Fatalf("%s\nthe error is %v, and %v are pending", reason, err, pending)
	}
	return err
}

func (s *standIn) must(t *testing.T, reason string, spec v1alpha1.OpenSearchDefinitions, writes ...string) {
	t.Helper()
	if err := s.round(t, reason, spec, writes...); err != nil {
		t.Fatalf("%s\n%v", reason, err)
	}
}

func (s *standIn) wantRefusal(t *testing.T, want string) {
	t.Helper()
	if len(s.ledger) != 1 || s.ledger[0].Refusal != want {
		t.Fatalf("the ledger is %+v, want the refusal %q", s.ledger, want)
	}
}

type spec = v1alpha1.OpenSearchDefinitions

func one(name, text string) []v1alpha1.OpenSearchDefinition {
	return []v1alpha1.OpenSearchDefinition{{Name: name, JSON: text}}
}

func TestDefinitionsAreWrittenKeptAndDeleted(t *testing.T) {
	s, both := newStandIn(), spec{IndexTemplates: one("a b", "\ufeff{\"n\": 1.0}"), ComponentTemplates: one("part", "{}")}
	const template, part = "/_index_template/a%20b", "/_component_template/part"
	s.must(t, "A part comes before its template.", both, "PUT "+part, "PUT "+template)
	if want := `"sent": "{\"n\": 1.0}"`; !strings.Contains(s.held[template], want) {
		t.Errorf("the cluster holds %s, want %s", s.held[template], want)
	}
	s.must(t, "The cluster's defaults are no drift.", both)
	s.held[template] = `{"changed": true}`
	delete(s.held, part)
	s.must(t, "Drift is put back.", both, "PUT "+part, "PUT "+template)
	if len(s.corrected) != 2 {
		t.Errorf("want just those two told of, got %v", s.corrected)
	}
	s.must(t, "A template goes before its part.", spec{}, "DELETE "+template, "DELETE "+part)
	if len(s.ledger) > 0 {
		t.Errorf("the ledger still has %v", s.ledger)
	}
}

func TestARefusedDefinition(t *testing.T) {
	const role = securityPath + "/roles/r"
	s, refused := newStandIn(), &rest.Error{Status: http.StatusBadRequest, Reason: "bad", Root: "no such key"}
	s.held[role], s.answers["PUT"] = `{"theirs": true}`, refused
	s.must(t, "It is tried.", spec{Roles: one("r", "1")}, "PUT "+role)
	s.wantRefusal(t, "bad: no such key")
	s.must(t, "What Holdfast never wrote is not its to delete.", spec{})

	clear(s.answers)
	s.must(t, "A good one takes over.", spec{Roles: one("r", "2")}, "PUT "+role)
	s.answers["PUT"], s.answers["DELETE"] = refused, refused
	s.must(t, "A bad edit is tried.", spec{Roles: one("r", "3")}, "PUT "+role)
	s.must(t, "What was written before it is still to be deleted.", spec{}, "DELETE "+role, "DELETE "+role)
	s.wantRefusal(t, "bad: no such key")
	clear(s.answers)
	s.must(t, "That is tried again.", spec{}, "DELETE "+role)
}

func TestAnOutageIsNoAnswer(t *testing.T) {
	s, both := newStandIn(), spec{IngestPipelines: one("p", "{}"), Roles: one("r", "{}")}
	s.answers["GET /_ingest"] = errors.New("timeout")
	if s.round(t, "A silent node ends the round.", both) == nil {
		t.Error("the round has no error")
	}
	s.answers["GET /_ingest"] = &rest.Error{Status: http.StatusServiceUnavailable}
	if s.round(t, "One API that is away holds up no other.", both, "PUT "+securityPath+"/roles/r") == nil {
		t.Error("the round has no error")
	}
}

func TestAPolicysIndicesFollowIt(t *testing.T) {
	const policy = ismPath + "/policies/keep"
	s := newStandIn()
	s.answers["GET "+ismPath+"/explain"] = `{"total_managed_indices": 2,
		"ours": {"index.plugins.index_state_management.policy_id": "keep"}, "theirs": {"index.plugins.index_state_management.policy_id": "other"}}`
	s.answers["POST"] = `{"failed_indices": []}`
	s.must(t, "It is created.", spec{ISMPolicies: one("keep", "7d")}, "PUT "+policy, "POST "+ismPath+"/change_policy/ours")
	s.must(t, "A longer retention saves the indices that exist.", spec{ISMPolicies: one("keep", "90d")},
		"PUT "+policy+"?if_seq_no=7&if_primary_term=1", "POST "+ismPath+"/change_policy/ours")

	const put, move = "PUT " + policy + "?if_seq_no=7&if_primary_term=1", "POST " + ismPath + "/change_policy/ours"
	s.answers["POST"] = &rest.Error{Status: http.StatusServiceUnavailable}
	if s.round(t, "An edit gets half way.", spec{ISMPolicies: one("keep", "7d")}, put, move) == nil {
		t.Error("the round has no error")
	}
	s.answers["POST"] = `{"failed_indices": []}`
	s.must(t, "Its revert is written.", spec{ISMPolicies: one("keep", "90d")}, put, move)

	const remove, release = "DELETE " + policy, "POST " + ismPath + "/remove/ours"
	s.answers["POST"] = `{"failed_indices": [{"index_name": "ours", "reason": "This index is closed"}]}`
	s.must(t, "It goes before its indices are released.", spec{}, remove, release, remove, release)
	s.wantRefusal(t, `index "ours" keeps the earlier policy: This index is closed`)
	s.answers["POST"] = `{"failed_indices": []}`
	s.must(t, "A removed policy deletes nothing later.", spec{}, remove, release)
}

func TestSingleSignOnKeepsPasswords(t *testing.T) {
	for text, want := range map[string]string{
		`{"dynamic": {}}`: `"holdfast_passwords"`,
		`{"dynamic": {"authc": {"holdfast_passwords": {"http_enabled": false}}}}`:         `"holdfast_passwords":{"order":-2147483648,"http_enabled":true`,
		`{"dynamic": {"authc": {"a": {"n": 1.0}, "b": {"http_enabled": false}}, "x": 1}}`: `"a":{"n":1.0}`,
		`{"dynamic": {"authc": {"a": {"order": 1}, "b": {"order": 1}}}}`:                  `"a" and "b" have the order 1`,
		`{"config": {"dynamic": {}}}`:                                                     `write it as {"dynamic"`,
		`{"dynamic": {"authc": []}}`:                                                      "write dynamic.authc as an object",
		`dynamic: {}`:                                                                     "it is no JSON object",
	} {
		body, err := withPasswords(text)
		if got := fmt.Sprint(string(body["dynamic"]), err); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s in it", text, got, want)
		}
	}
}

func TestSingleSignOnsSecretsStayText(t *testing.T) {
	const path = securityPath + "/securityconfig"
	s := newStandIn()
	run := func(text, value string) {
		t.Helper()
		declared := Declared(spec{SingleSignOn: &v1alpha1.SingleSignOn{JSON: `{"dynamic": {"password": "` + text + `"}}`}}, "uuid")
		var err error
		if s.ledger, err = (Round{Declared: declared, Ledger: s.ledger.With(declared), Secrets: map[string][]byte{"ldap": []byte(value)}}).Run(t.Context(), s); err != nil {
			t.Fatal(err)
		}
	}
	for _, value := range []string{"first", `a"b\c`} {
		run("${secret.ldap}", value+"\r\n")
		var held struct{ Sent string }
		var sent struct{ Dynamic struct{ Password string } }
		if err := errors.Join(json.Unmarshal([]byte(s.held[path]), &held), json.Unmarshal([]byte(held.Sent), &sent)); err != nil || sent.Dynamic.Password != value {
			t.Errorf("the cluster holds %s (%v), want the password %q", s.held[path], err, value)
		}
	}

	s.answers["PUT"] = &rest.Error{Status: http.StatusBadRequest, Body: "cannot parse swordfish"}
	for text, want := range map[string]string{"${secret.ldap}": "cannot parse [hidden]", "${secret.other}": "has no value", "${env.LDAP}": "can lock everyone out"} {
		if run(text, "swordfish"); !strings.Contains(s.ledger[0].Refusal, want) {
			t.Errorf("%s is refused with %q, want %q", text, s.ledger[0].Refusal, want)
		}
	}
}

func TestAMappingNeverGrantsABuiltInRoleInPlaceOfTheDeclaredOne(t *testing.T) {
	s := newStandIn()
	s.held[paths[Roles]+"readall"] = `{"readall": {"static": true}}`
	s.must(t, "Neither is written.", spec{Roles: one("readall", "{}"), RoleMappings: one("readall", "{}")})
	if got := s.ledger[0].Refusal + s.ledger[1].Refusal; !strings.Contains(got, "built-in role") || !strings.Contains(got, "waits for the role") {
		t.Errorf("the ledger is %s", got)
	}
	s.must(t, "A built-in role can be mapped.", spec{RoleMappings: one("readall", "{}")}, "PUT "+paths[RoleMappings]+"readall")
}
