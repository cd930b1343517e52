package definition

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// A Node is a member's REST API, called with the admin certificate.
type Node interface {
	Do(ctx context.Context, method, path string, body, out any) error
}

// A Round brings a cluster in line with what is declared.
type Round struct {
	Declared []Definition
	// Ledger has an entry for each of them.
	Ledger Ledger
	// Secrets are the values for SingleSignOn's placeholders, by key.
	Secrets map[string][]byte
	// Key hides those values in its fingerprint.
	Key []byte
	// Corrected is told of each definition that is written again with no edit.
	Corrected func(ID)

	postponed error
}

// Run returns the new ledger. That is worth storing even with an error, which says why some of it is still to do.
func (r Round) Run(ctx context.Context, n Node) (Ledger, error) {
	r.Ledger = slices.Clone(r.Ledger)
	// A renamed template or policy overlaps its old self, and an old component template may be
	// in use until its index template is rewritten. So deletions come both first and last.
	for _, step := range []func(context.Context, Node) error{r.deleteUndeclared, r.writeDeclared, r.deleteUndeclared} {
		if err := step(ctx, n); err != nil {
			return r.Ledger, err
		}
	}
	return r.Ledger, r.postponed
}

// postpone returns only an error that ends the round. An API that is unavailable, as that of
// policies is while their index recovers, must not hold up a change of a role.
func (r *Round) postpone(err error) error {
	if _, answered := errors.AsType[*rest.Error](err); !answered || rest.IsNoManager(err) {
		return err
	}
	r.postponed = err
	return nil
}

func (r *Round) writeDeclared(ctx context.Context, n Node) error {
	for _, d := range r.Declared {
		e := &r.Ledger[r.Ledger.find(d.ID)]
		err := r.write(ctx, n, d, e)
		if why, refused := refusal(err); err == nil || refused {
			e.Revision, e.Refusal = d.Revision, why
		} else if err := r.postpone(err); err != nil {
			return err
		}
	}
	return nil
}

func (r *Round) write(ctx context.Context, n Node, d Definition, e *Entry) error {
	held, err := read(ctx, n, d.ID)
	if err != nil {
		return err
	}
	if err := r.checkRole(d.ID, held); err != nil {
		return err
	}
	wasTaken := e.Revision == d.Revision && e.Refusal == ""
	if wasTaken && e.Fingerprint == r.fingerprint(d.ID, held) {
		return nil
	}
	switch d.Field {
	case ISMPolicies:
		err = putPolicy(ctx, n, d, held)
	case SingleSignOn:
		err = putSecurityConfig(ctx, n, d.JSON, r.Secrets)
	case Roles, RoleMappings:
		err = putSecurity(ctx, n, d.path(), d.JSON)
	default:
		err = n.Do(ctx, http.MethodPut, d.path(), rest.Text(d.JSON), nil)
	}
	if err != nil {
		return err
	}
	if wasTaken && r.Corrected != nil {
		r.Corrected(d.ID)
	}
	// The cluster no longer has the recorded revision, whatever comes of the rest.
	e.Revision, e.Refusal = "", ""
	if held, err = read(ctx, n, d.ID); err != nil {
		return err
	}
	e.Fingerprint = r.fingerprint(d.ID, held)
	if d.Field == ISMPolicies {
		return updateIndices(ctx, n, d.Name)
	}
	return nil
}

// checkRole keeps a mapping from granting another role than the one that is declared.
func (r *Round) checkRole(id ID, held json.RawMessage) error {
	var roles map[string]struct{ Static bool }
	// The admin certificate may write such a role, and the cluster then ignores it.
	if id.Field == Roles && json.Unmarshal(held, &roles) == nil && roles[id.Name].Static {
		return refusalError("OpenSearch has a built-in role of that name, which cannot be replaced: choose another name")
	}
	if role := r.Ledger.find(ID{Field: Roles, Name: id.Name}); id.Field == RoleMappings && role >= 0 && r.Ledger[role].Fingerprint == "" {
		return refusalError("it waits for the role of that name, which is not in force")
	}
	return nil
}

func (r *Round) deleteUndeclared(ctx context.Context, n Node) error {
	for _, e := range r.Ledger.undeclared(r.Declared) {
		var err error
		if !e.neverWritten() {
			err = remove(ctx, n, e.ID)
		}
		i := r.Ledger.find(e.ID)
		switch why, refused := refusal(err); {
		case err == nil:
			r.Ledger = slices.Delete(r.Ledger, i, i+1)
		case refused:
			r.Ledger[i].Revision, r.Ledger[i].Refusal = removedRevision, why
		case r.postpone(err) != nil:
			return err
		}
	}
	return nil
}

func remove(ctx context.Context, n Node, id ID) error {
	if id.Field == SingleSignOn {
		return putSecurityConfig(ctx, n, `{"dynamic": {}}`, nil)
	}
	err := n.Do(ctx, http.MethodDelete, id.path(), nil, nil)
	if rest.IsNotFound(err) {
		err = nil
	}
	// The policy goes first, so that it takes on no new index meanwhile.
	if err == nil && id.Field == ISMPolicies {
		return releaseIndices(ctx, n, id.Name)
	}
	return err
}

var paths = map[Field]string{
	IngestPipelines:    "/_ingest/pipeline/",
	ComponentTemplates: "/_component_template/",
	IndexTemplates:     "/_index_template/",
	ISMPolicies:        ismPath + "/policies/",
	Roles:              securityPath + "/roles/",
	RoleMappings:       securityPath + "/rolesmapping/",
	SingleSignOn:       securityPath + "/securityconfig",
}

func (id ID) path() string { return paths[id.Field] + rest.Segment(id.Name) }

// read returns what the cluster holds, with sorted keys, or nil if it holds nothing.
func read(ctx context.Context, n Node, id ID) (json.RawMessage, error) {
	var held any
	switch err := n.Do(ctx, http.MethodGet, id.path(), nil, &held); {
	case rest.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return json.Marshal(held)
}

func (r *Round) fingerprint(id ID, held []byte) string {
	mac := hmac.New(sha256.New, nil)
	if id.Field == SingleSignOn {
		mac = hmac.New(sha256.New, r.Key)
		// A new value is then written as if the cluster had drifted.
		_, _ = fmt.Fprint(mac, r.Secrets)
	}
	mac.Write(held)
	return fmt.Sprintf("%x", mac.Sum(nil)[:8])
}

// A refusalError is one that comes in no HTTP status.
type refusalError string

func (e refusalError) Error() string { return string(e) }

// passing are the statuses that say nothing about a request's body.
var passing = []int{http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

// refusal returns the cluster's own words, if asking again at once would get the same answer.
func refusal(err error) (string, bool) {
	if e, ok := errors.AsType[*rest.Error](err); ok && !slices.Contains(passing, e.Status) {
		return e.Verbatim(), true
	}
	e, ok := errors.AsType[refusalError](err)
	return rest.Clip(string(e)), ok
}
