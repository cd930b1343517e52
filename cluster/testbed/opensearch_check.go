package testbed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// The settings by which shards are moved off a node, or kept where they are.
const (
	ExcludedMembers  = "cluster.routing.allocation.exclude." + opensearchpod.AttributeMember
	ExcludedNames    = "cluster.routing.allocation.exclude._name"
	AllocationEnable = "cluster.routing.allocation.enable"
)

var ownersSettings = map[string]string{ExcludedNames: "retired-by-hand", AllocationEnable: "all"}

// A user, a role and a mapping that the cluster's owner makes through the REST API.
const (
	securityAPI  = "/_plugins/_security/api/"
	handMade     = "hand-made"
	handPassword = "pylon-Quince-40-lantern"
)

// Routing holds the cluster settings that are about shard routing, or are Holdfast's.
type Routing struct{ Persistent, Transient map[string]string }

// Effective returns the value that is in force.
func (r Routing) Effective(name string) string { return cmp.Or(r.Transient[name], r.Persistent[name]) }

// Routing reads them.
func (r REST) Routing(ctx context.Context) (Routing, error) {
	var reply struct{ Persistent, Transient map[string]json.RawMessage }
	err := r.Do(ctx, http.MethodGet, "/_cluster/settings?flat_settings", "", &reply)
	keep := func(all map[string]json.RawMessage) map[string]string {
		kept := map[string]string{}
		for name, value := range all {
			if strings.HasPrefix(name, "cluster.routing.") || strings.Contains(name, "holdfast") {
				kept[name] = strings.Trim(string(value), `"`)
			}
		}
		return kept
	}
	return Routing{keep(reply.Persistent), keep(reply.Transient)}, err
}

// A Witness is a running cluster under load, and what must stay true of it.
type Witness struct {
	*OpenSearch

	UUID string
	// Loads are checked for lost documents. The first one is running.
	Loads []*Indexing
}

// StartOpenSearch applies a manifest, waits until it is live, and starts a Witness.
func StartOpenSearch(t *testing.T, manifest string) *Witness {
	t.Helper()
	w := &Witness{OpenSearch: NewOpenSearch(t, manifest)}
	t.Cleanup(w.StopLoads)
	w.Create(t)
	w.AwaitSettled(t)
	w.Begin(t)
	return w
}

// StopLoads stops every load.
func (w *Witness) StopLoads() {
	for _, l := range w.Loads {
		l.Stop()
	}
}

// Begin does to a new cluster what its owner would: settings, a user and a load.
func (w *Witness) Begin(t *testing.T) {
	t.Helper()
	w.StopLoads()
	w.UUID, w.Loads = w.Status(t).ClusterUUID, nil
	w.Admin(t, http.MethodPut, "/_cluster/settings", `{"persistent": `+string(Got(json.Marshal(ownersSettings))(t))+`}`, nil)
	w.Admin(t, http.MethodPut, securityAPI+"roles/"+handMade, `{"cluster_permissions": ["cluster_monitor"]}`, nil)
	w.Admin(t, http.MethodPut, securityAPI+"rolesmapping/"+handMade, `{"users": ["`+handMade+`"]}`, nil)
	w.Admin(t, http.MethodPut, securityAPI+"internalusers/"+handMade, `{"password": "`+handPassword+`"}`, nil)
	// The replica comes and goes with the second data node.
	w.Index(t, "load", `{"number_of_shards": 3, "auto_expand_replicas": "0-1"}`)
}

// Index adds a load, which runs until it or the whole test is stopped.
func (w *Witness) Index(t *testing.T, index, settings string) *Indexing {
	t.Helper()
	w.CreateIndex(t, index, settings)
	l := startIndexing(t.Context(), index, func(ctx context.Context) (Login, error) { return w.Login(ctx, "") })
	w.Loads = append(w.Loads, l)
	w.Await(t, "a document in "+index, l.Acknowledges())
	return l
}

// Step runs a subtest, and then Verify. A step must bring about what it needs,
// so that -run can pick any. One that fails ends the test.
func (w *Witness) Step(t *testing.T, name string, step func(t *testing.T)) {
	t.Helper()
	if !t.Run(name, func(t *testing.T) { step(t); w.Verify(t) }) {
		t.FailNow()
	}
}

// Verify waits until the cluster has settled and takes documents, and fails the
// test unless it is the same cluster with all that it acknowledged, has no
// trace of an operation, and keeps what its owner made.
func (w *Witness) Verify(t *testing.T) {
	t.Helper()
	w.AwaitSettled(t)
	w.Await(t, "a document", w.Loads[0].Acknowledges())
	var broken []string
	// Only a question that went unanswered is asked again.
	w.Await(t, "the checks", func() error {
		login, err := w.Login(t.Context(), "-admin")
		if err == nil {
			broken, err = inspect(t.Context(), NewREST(login), w.UUID, w.Loads)
		}
		return err
	})
	if got := w.Status(t).ClusterUUID; got != w.UUID {
		broken = append(broken, fmt.Sprintf("the claim shows the UUID %q, want %q", got, w.UUID))
	}
	if len(broken) > 0 {
		t.Fatal(strings.Join(broken, "\n"))
	}
	w.Logf(t, "all of %d acknowledged documents are in cluster %s", len(w.Loads[0].Acks()), w.UUID)
}

// inspect returns the promises that a settled cluster has broken.
func inspect(ctx context.Context, admin REST, uuid string, loads []*Indexing) (broken []string, err error) {
	defer admin.Close()
	var state struct {
		UUID     string `json:"cluster_uuid"`
		Metadata struct {
			Coordination struct {
				Excluded []json.RawMessage `json:"voting_config_exclusions"`
			} `json:"cluster_coordination"`
		} `json:"metadata"`
	}
	routing, err := admin.Routing(ctx)
	if err := errors.Join(err, admin.Do(ctx, http.MethodGet, "/_cluster/state/metadata?filter_path=cluster_uuid,metadata.cluster_coordination", "", &state)); err != nil {
		return nil, err
	}
	if state.UUID != uuid {
		return []string{fmt.Sprintf("the cluster's UUID is %q, want %q", state.UUID, uuid)}, nil
	}
	if excluded := state.Metadata.Coordination.Excluded; len(excluded) > 0 {
		broken = append(broken, fmt.Sprintf("voting exclusions are left: %s", excluded))
	}
	// A pod that was replaced on a dead node is shunned for good.
	delete(routing.Persistent, "cluster.routing.allocation.exclude.holdfast_pod")
	if len(routing.Transient) > 0 || !maps.Equal(routing.Persistent, ownersSettings) {
		broken = append(broken, fmt.Sprintf("the routing settings are %+v, want only the owner's persistent %v", routing, ownersSettings))
	}
	// This takes the user, its role and their mapping.
	err = admin.As(handMade, handPassword).Do(ctx, http.MethodGet, "/_cluster/health", "", nil)
	if slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden}, HTTPStatus(err)) {
		broken = append(broken, fmt.Sprintf("the user made through the REST API no longer works: %v", err))
	} else if err != nil {
		return nil, err
	}
	for _, l := range loads {
		lost, err := l.Lost(ctx, admin)
		if err != nil {
			return nil, err
		}
		if lost > 0 {
			broken = append(broken, fmt.Sprintf("%d acknowledged documents of %s are lost", lost, l.Index))
		}
	}
	return broken, nil
}
