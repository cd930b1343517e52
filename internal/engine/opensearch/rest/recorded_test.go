package rest

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// To record again, give an idle cluster of three nodes in the short form:
//
//	bin/lab exec -- go test ./internal/engine/opensearch/rest -run Recorded -record NAMESPACE/NAME
var record = flag.String("record", "", "record the replies of the cluster `namespace/name`")

// An exchange is one request, with a real server's reply.
type exchange struct {
	Request string          `json:"request"`
	Body    json.RawMessage `json:"body,omitempty"`
	Status  int             `json:"status"`
	Reply   json.RawMessage `json:"reply,omitempty"`
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func answering(answer func(request string, body []byte) (int, []byte)) *Client {
	c := New("node:9200", nil)
	c.http.Transport = roundTripper(func(r *http.Request) (*http.Response, error) {
		body, _ := io.ReadAll(r.Body)
		status, reply := answer(r.Method+" "+r.URL.RequestURI(), body)
		return &http.Response{StatusCode: status, Body: io.NopCloser(bytes.NewReader(reply))}, nil
	})
	return c
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func recording(version string) []exchange {
	var all []exchange
	for line := range bytes.Lines(must(os.ReadFile(filepath.Join("testdata", version+".jsonl")))) {
		all = append(all, exchange{})
		must(0, json.Unmarshal(line, &all[len(all)-1]))
	}
	return all
}

var recordedVersions = []string{"2.19.1", "3.5.0"}

func TestRecordedReplies(t *testing.T) {
	if *record != "" {
		recordFrom(t, *record)
		return
	}
	for _, version := range recordedVersions {
		left := recording(version)
		got := converse(t, answering(func(request string, body []byte) (int, []byte) {
			next := left[0]
			if left = left[1:]; request != next.Request || !bytes.Equal(body, next.Body) {
				t.Fatalf("The client sends %s %s, and %s was sent %s %s. Record again.", request, body, version, next.Request, next.Body)
			}
			return next.Status, next.Reply
		}))
		if got != version {
			t.Errorf("The nodes of %s are read as %s.", version, got)
		}
	}
}

func recordFrom(t *testing.T, cluster string) {
	namespace, name, _ := strings.Cut(cluster, "/")
	get := func(kind, part, field string) []byte {
		return must(exec.Command("kubectl", "get", "-n", namespace, kind, name+"-opensearch-"+part, "-o", "jsonpath={"+field+"}").Output())
	}
	var admin, server map[string][]byte
	must(0, json.Unmarshal(get("secret", "admin-tls", ".data"), &admin))
	must(0, json.Unmarshal(get("secret", "server-tls", ".data"), &server))
	c := New(string(get("pod", "nodes-0", ".status.podIP"))+":9200", must(TLS(admin, server)))

	var out bytes.Buffer
	lines, next := json.NewEncoder(&out), c.http.Transport
	lines.SetEscapeHTML(false)
	c.http.Transport = roundTripper(func(r *http.Request) (*http.Response, error) {
		body := must(io.ReadAll(must(r.GetBody())))
		rsp := must(next.RoundTrip(r))
		defer rsp.Body.Close()
		reply := must(io.ReadAll(rsp.Body))
		must(0, lines.Encode(exchange{Request: r.Method + " " + r.URL.RequestURI(), Body: body, Status: rsp.StatusCode, Reply: reply}))
		return &http.Response{StatusCode: rsp.StatusCode, Body: io.NopCloser(bytes.NewReader(reply))}, nil
	})
	version := converse(t, c)
	must(0, os.WriteFile(filepath.Join("testdata", version+".jsonl"), out.Bytes(), 0o644))
}

// converse makes every call, checks what each is read as, and returns the nodes' version.
func converse(t *testing.T, c *Client) string {
	t.Helper()
	ctx := t.Context()
	check := func(what string, got, want any) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: -want +got:\n%s", what, diff)
		}
	}
	must(0, c.Do(ctx, http.MethodPut, "/audit?wait_for_active_shards=3", json.RawMessage(`{"settings":{"number_of_replicas":3}}`), nil))

	stamp, state := must(c.Stamp(ctx)), must(c.State(ctx))
	check("The cluster", state.ClusterUUID, stamp.ClusterUUID)
	ids := slices.Sorted(maps.Keys(state.Nodes))
	other := ids[slices.IndexFunc(ids, func(id string) bool { return id != state.Manager })]
	node := state.Nodes[other]
	check("A node's attribute", node.Attributes["holdfast_member"], node.Name)
	states := map[string]int{}
	var primary bool
	for _, cp := range state.Shards[slices.IndexFunc(state.Shards, func(s Shard) bool { return s.Index == "audit" })].Copies {
		if states[cp.State]++; cp.Node == other {
			primary = cp.Primary
		}
	}
	check("Four copies on three nodes", states, map[string]int{Started: 3, Unassigned: 1})
	noNode := Explanation{Stuck: true, Deciders: []string{"same_shard"}}
	check("The fourth", must(c.Explain(ctx, Question{Index: "audit"})), noNode)

	info := must(c.RollCall(ctx))
	check("The nodes that answer", slices.Sorted(maps.Keys(info)), ids)
	check("Their roles", info[other].Roles, []string{"cluster_manager", "data", "ingest"})
	disk := must(c.Disks(ctx))[node.Name]
	check("A disk is in use and has room", disk.Shards > 0 && disk.Free > 0, true)
	indices := must(c.Indices(ctx, []string{"index.auto_expand_replicas"}))
	check("An index's origin", indices["audit"].CreatedBy(), int(info[other].Version[0]-'0'))
	check("A system index's setting", strings.HasSuffix(indices[".opendistro_security"].Settings["index.auto_expand_replicas"], "-all"), true)

	const drain, note = "cluster.routing.allocation.exclude.holdfast_member", "cluster.metadata.holdfast_allocation"
	const turns = "cluster.routing.allocation.node_concurrent_recoveries"
	must(0, c.Do(ctx, http.MethodPut, "/lone", json.RawMessage(`{"settings":{"number_of_replicas":0,"routing.allocation.require._name":"`+node.Name+`"}}`), nil))
	must(0, c.PutSettings(ctx, Settings{Persistent: Values{drain: node.Name}, Transient: Values{note: `{"a":"b"}`, turns: "0"}}))
	settings := must(c.Settings(ctx))
	check("The settings", []string{settings.Persistent[drain], settings.Transient[note]}, []string{node.Name, `{"a":"b"}`})
	check("A copy with nowhere to go", must(c.Explain(ctx, Question{Index: "audit", Primary: primary, Node: other})), noNode)
	must(0, c.Do(ctx, http.MethodPut, "/lone/_settings", json.RawMessage(`{"routing.allocation.require._name":null}`), nil))
	check("A copy that waits for its turn", must(c.Explain(ctx, Question{Index: "lone", Primary: true, Node: other})), Explanation{})
	must(0, c.PutSettings(ctx, Settings{Persistent: Values{drain: ""}, Transient: Values{note: "", turns: ""}}))
	_, left := must(c.Settings(ctx)).Persistent[drain]
	check("A setting that was removed is left", left, false)

	check("The voters", must(c.Voting(ctx)).Committed, ids)
	must(0, c.ExcludeVoters(ctx, []string{node.Name}))
	voting := must(c.Voting(ctx))
	check("The exclusions", voting.Exclusions, []Exclusion{{ID: other, Name: node.Name}})
	check("An excluded node votes", voting.Votes(other), false)
	must(0, c.ClearVoters(ctx))

	must(0, c.Do(ctx, http.MethodDelete, "/audit,lone", nil, nil))
	check("A missing index", IsNotFound(c.Do(ctx, http.MethodDelete, "/audit", nil, nil)), true)
	check("A refusal", Cause(c.PutSettings(ctx, Settings{Persistent: Values{"no.such": "1"}})), "it answers 400: persistent setting [no.such], not recognized")
	return info[other].Version
}
