package user

import (
	"maps"
	"slices"
	"testing"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// Every write is followed by a fresh decision, so each prefix of these lists is
// also where a provider that died would go on.
func TestSteps(t *testing.T) {
	t.Parallel()
	const own = "holdfast-user-u"
	grants := &v1alpha1.OpenSearchPermissions{Cluster: []string{"cluster_monitor"}}
	for reason, tc := range map[string]struct {
		spec           v1alpha1.OpenSearchUserParameters
		account        *account
		role           *role
		signsIn, rival bool
		writes, remove []step
	}{
		"the user comes first, so that a marked role proves it": {
			spec: v1alpha1.OpenSearchUserParameters{Permissions: grants}, writes: []step{setPassword, setRole, setUser},
		},
		"a user that lost its mark is known by its role": {
			account: &account{}, role: roleOf("me"), signsIn: true, writes: []step{setUser}, remove: []step{deleteUser, deleteRole},
		},
		"a role that lost its mark is known by its user, and is not deleted": {
			account: accountOf("me"), role: &role{}, signsIn: true, writes: []step{setRole}, remove: []step{deleteUser},
		},
		"a deletion that was cut short is finished": {
			role: roleOf("me"), writes: []step{setPassword}, remove: []step{deleteRole},
		},
		"a stranger's user is not written":      {account: &account{}},
		"a stranger's role is not written":      {role: &role{Cluster: []string{"*"}}},
		"the user's mark outranks the role's":   {account: accountOf("other"), role: roleOf("me"), rival: true},
		"a role that a gone resource left goes": {role: roleOf("other"), writes: []step{setPassword, setRole}},
		"adoption replaces both": {
			spec: v1alpha1.OpenSearchUserParameters{Adopt: true}, account: &account{}, role: &role{}, writes: []step{setPassword, setRole},
		},
		"adoption does not take from a resource that exists": {
			spec: v1alpha1.OpenSearchUserParameters{Adopt: true}, account: accountOf("other"), rival: true,
		},
		"a grant that the spec cannot give is drift": {
			account: accountOf("me"), signsIn: true, writes: []step{setRole}, remove: []step{deleteUser, deleteRole},
			role: &role{Description: roleOf("me").Description, Tenants: []tenantGrant{{}}},
		},
		"a variable is never sent": {spec: v1alpha1.OpenSearchUserParameters{Roles: []string{"${env.HOME}"}}},
	} {
		s := snapshot{name: "me", spec: tc.spec, password: "p", account: tc.account, signsIn: tc.signsIn, holderExists: tc.rival, roles: map[string]role{}}
		if s.spec.Username = "u"; tc.role != nil {
			s.roles[own] = *tc.role
		}
		run := func(s snapshot, decide func(snapshot) step) (steps []step) {
			for s.roles = maps.Clone(s.roles); decide(s) != none && len(steps) < 10; s = s.after(decide(s)) {
				steps = append(steps, decide(s))
			}
			return steps
		}
		if got := run(s, next); !slices.Equal(got, tc.writes) {
			t.Errorf("%s: the writes are %v, want %v", reason, got, tc.writes)
		}
		if got := run(s, nextRemoval); !slices.Equal(got, tc.remove) {
			t.Errorf("%s: the removals are %v, want %v", reason, got, tc.remove)
		}
	}
}
