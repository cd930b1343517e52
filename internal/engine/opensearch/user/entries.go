package user

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// An account is an internal user, as the security plugin stores it. The plugin
// never gives out a password or its hash.
type account struct {
	Password     string            `json:"password,omitempty"`
	Roles        []string          `json:"opendistro_security_roles,omitempty"`
	BackendRoles []string          `json:"backend_roles,omitempty"`
	Attributes   map[string]string `json:"attributes,omitempty"`
}

func (a account) equal(b account) bool {
	return slices.Equal(a.Roles, b.Roles) && slices.Equal(a.BackendRoles, b.BackendRoles) && maps.Equal(a.Attributes, b.Attributes)
}

// A role has every field that grants or hides something, so that all drift shows.
type role struct {
	Description string        `json:"description"`
	Cluster     []string      `json:"cluster_permissions,omitempty"`
	Indices     []indexGrant  `json:"index_permissions,omitempty"`
	Tenants     []tenantGrant `json:"tenant_permissions,omitempty"`
}

type indexGrant struct {
	Patterns  []string `json:"index_patterns"`
	Actions   []string `json:"allowed_actions"`
	Documents string   `json:"dls,omitempty"`
	Fields    []string `json:"fls,omitempty"`
	Masked    []string `json:"masked_fields,omitempty"`
}

type tenantGrant struct {
	Patterns []string `json:"tenant_patterns"`
}

// The owner is written on the user and on its role, because a PUT by someone
// else replaces one of them whole.
const (
	ownerAttribute = wellknown.AnnotationOwner
	ownerPrefix    = v1alpha1.OpenSearchUserKind + "/"
	rolePreamble   = "Kept by Holdfast for "
)

// Both also say whether they go with their owner. The attribute's value is the
// username, so that it says nothing in a copy of the user.
const (
	deleteAttribute = "holdfast.dev/deleted-with-owner"
	deleteSuffix    = ", and deleted with it"
)

func roleName(username string) string { return opensearchpod.UserRolePrefix + username }

func (a *account) goesWithHolder(username string) bool {
	return a != nil && a.Attributes[deleteAttribute] == username
}

func (r *role) goesWithHolder() bool {
	return r.holder() != "" && strings.HasSuffix(r.Description, deleteSuffix)
}

// retained returns the account as one that stays.
func (a account) retained() account {
	a.Attributes = maps.Clone(a.Attributes)
	delete(a.Attributes, deleteAttribute)
	return a
}

// retained returns the role as one that stays.
func (r role) retained() role {
	r.Description = strings.TrimSuffix(r.Description, deleteSuffix)
	return r
}

// holder names the resource that an account is marked for, if any.
func (a *account) holder() string {
	if a == nil {
		return ""
	}
	return after(a.Attributes[ownerAttribute], ownerPrefix)
}

// holder names the resource that a role is marked for, if any.
func (r *role) holder() string {
	if r == nil {
		return ""
	}
	return after(r.retained().Description, rolePreamble+ownerPrefix)
}

func after(s, prefix string) string {
	if rest, ok := strings.CutPrefix(s, prefix); ok {
		return rest
	}
	return ""
}

func renderRole(resource string, p *v1alpha1.OpenSearchPermissions) role {
	r := role{Description: rolePreamble + ownerPrefix + resource}
	if p == nil {
		return r
	}
	r.Cluster = p.Cluster
	for _, i := range p.Indices {
		r.Indices = append(r.Indices, indexGrant{Patterns: i.Patterns, Actions: i.Actions})
	}
	return r
}

// substituted matches what the plugin replaces with a node's environment
// variables each time that it loads its configuration. It has no escape.
var substituted = regexp.MustCompile(`\$\{env(bc|base64)?\.`)

// unsafeText refuses a spec that the cluster would not store as written.
func unsafeText(spec v1alpha1.OpenSearchUserParameters) *condition.Finding {
	own := renderRole("", spec.Permissions)
	texts := slices.Concat([]string{spec.Username}, spec.Roles, own.Cluster)
	for _, i := range own.Indices {
		texts = slices.Concat(texts, i.Patterns, i.Actions)
	}
	if i := slices.IndexFunc(texts, substituted.MatchString); i >= 0 {
		return &condition.Finding{Reason: "InvalidText", Message: fmt.Sprintf(
			"OpenSearch would read %q as one of its environment variables: write it without ${env.", texts[i])}
	}
	return nil
}
