package archive

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"strings"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// stagedSecurity is the snapshot's security index, between Restore and Admit.
const stagedSecurity = ".holdfast-restored-security"

const rolesDocument = "roles"

// accessDocuments are those of the security index that come back. They let nobody
// in: the users, mappings and ways to sign in may have been revoked since the snapshot.
var accessDocuments = []string{"actiongroups", "allowlist", "audit", rolesDocument, "tenants"}

// Admit ends a restore. It brings back accessDocuments, but for the roles of
// OpenSearchUsers, and deletes the snapshot's security index.
type Admit struct{ Round int }

func (Admit) run(ctx context.Context, n Node) (Result, error) {
	state, err := readUnused(ctx, n)
	if err == nil && state.has(stagedSecurity) {
		err = copyAccess(ctx, n)
	}
	if err != nil && !errors.Is(err, errInUse) {
		return Result{}, err
	}
	var reload struct {
		Response struct {
			Failed bool `json:"has_failures"`
		} `json:"configupdate_response"`
	}
	if err := n.Do(ctx, http.MethodPut, "/_plugins/_security/configupdate?config_types="+strings.Join(accessDocuments, ","), nil, &reload); err != nil {
		return Result{}, err
	}
	if reload.Response.Failed {
		return Result{}, rest.IncompleteError{Why: "not every node has read the security configuration"}
	}
	if err := deleteIndices(ctx, n, []string{stagedSecurity}); err != nil {
		return Result{}, err
	}
	return Unregister{Name: opensearchpod.RestoreRepository}.run(ctx, n)
}

// finishAdmission is for a cluster that is found in use. Its users must not be
// left a copy of the security index to read.
func finishAdmission(ctx context.Context, n Node) error {
	state, err := readState(ctx, n)
	if err == nil && state.has(stagedSecurity) {
		_, err = Admit{}.run(ctx, n)
	}
	return err
}

// entries are the roles or the like of one document, by name.
type entries map[string]json.RawMessage

func copyAccess(ctx context.Context, n Node) error {
	documents := map[string]entries{}
	for _, name := range accessDocuments {
		// The plugin stores each as one field, with JSON in base64.
		var stored struct {
			Source map[string][]byte `json:"_source"`
		}
		err := n.Do(ctx, http.MethodGet, "/"+stagedSecurity+"/_doc/"+name, nil, &stored)
		if rest.IsNotFound(err) {
			continue
		}
		if err != nil {
			return err
		}
		var e entries
		if json.Unmarshal(stored.Source[name], &e) != nil {
			return fail("the document %s of its security index is not JSON", name)
		}
		documents[name] = e
	}
	maps.DeleteFunc(documents[rolesDocument], func(name string, _ json.RawMessage) bool {
		return strings.HasPrefix(name, opensearchpod.UserRolePrefix)
	})
	for _, name := range accessDocuments {
		if documents[name] == nil {
			continue
		}
		text, err := json.Marshal(documents[name])
		if err != nil {
			return err
		}
		if err := n.Do(ctx, http.MethodPut, "/"+securityIndex+"/_doc/"+name+"?refresh=true", map[string][]byte{name: text}, nil); err != nil {
			return err
		}
	}
	return nil
}
