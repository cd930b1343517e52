package user

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// A snapshot is one resource and what a cluster that answered holds for it.
type snapshot struct {
	name string
	spec v1alpha1.OpenSearchUserParameters
	// policy is what deleting the resource does to the user.
	policy v1alpha1.ReclaimPolicy
	// password is empty while noPassword says why.
	password   string
	noPassword *condition.Finding

	account *account
	roles   map[string]role
	// signsIn says that the cluster takes the password.
	signsIn bool
	// holderExists says that the other resource that the user is marked for still wants it.
	holderExists bool
	// refused holds the cluster's reason for each step that it refused in this pass.
	refused map[step]string
}

// A step is one write to the cluster, and the reason of its event.
type step string

const (
	none        step = ""
	setPassword step = "SetPassword"
	setUser     step = "UpdatedUser"
	setRole     step = "UpdatedRole"
	deleteUser  step = "DeletedUser"
	deleteRole  step = "DeletedRole"
	retainUser  step = "RetainedUser"
	retainRole  step = "RetainedRole"
)

// next returns the one write to make. The user comes before its role: a marked
// role must prove that this resource made the user, and not only that it tried.
func next(s snapshot) step {
	may := func(st step) bool { return s.refused[st] == "" }
	switch {
	case unsafeText(s.spec) != nil || s.notOwned() != nil:
		return none
	case s.password != "" && !s.signsIn && may(setPassword):
		return setPassword
	case s.account == nil:
		return none
	case !s.roleIsCurrent() && may(setRole):
		return setRole
	case !s.account.equal(s.wantedAccount()) && may(setUser):
		return setUser
	default:
		return none
	}
}

// nextRemoval returns the one write to make for a resource that was deleted.
func nextRemoval(s snapshot) step {
	switch {
	case s.holder() != s.name:
		return none
	case s.account != nil:
		return deleteUser
	case s.ownRole().holder() == s.name:
		return deleteRole
	default:
		return none
	}
}

// after returns the snapshot once the cluster has acknowledged a step.
func (s snapshot) after(st step) snapshot {
	name := roleName(s.spec.Username)
	switch st {
	case setPassword:
		s.account, s.signsIn = new(s.wantedAccount()), true
	case setUser:
		s.account = new(s.wantedAccount())
	case setRole:
		s.roles[name] = s.wantedRole()
	case deleteUser:
		s.account = nil
	case deleteRole:
		delete(s.roles, name)
	case retainUser:
		s.account = new(s.account.retained())
	case retainRole:
		s.roles[name] = s.roles[name].retained()
	}
	return s
}

func (s snapshot) ownRole() *role {
	if r, ok := s.roles[roleName(s.spec.Username)]; ok {
		return &r
	}
	return nil
}

func (s snapshot) holder() string { return cmp.Or(s.account.holder(), s.ownRole().holder()) }

// markedPolicy is what the cluster says is to happen when the holder is gone.
func (s snapshot) markedPolicy() v1alpha1.ReclaimPolicy {
	goes := s.account.goesWithHolder(s.spec.Username)
	if s.account.holder() == "" {
		goes = s.ownRole().goesWithHolder()
	}
	if goes {
		return v1alpha1.ReclaimDelete
	}
	return v1alpha1.ReclaimRetain
}

func (s snapshot) wantedRole() role {
	r := renderRole(s.name, s.spec.Permissions)
	if s.policy == v1alpha1.ReclaimDelete {
		r.Description += deleteSuffix
	}
	return r
}

func (s snapshot) roleIsCurrent() bool {
	return equality.Semantic.DeepEqual(s.ownRole(), new(s.wantedRole()))
}

// wantedAccount names only roles that exist, for the cluster refuses any other.
func (s snapshot) wantedAccount() account {
	roles := slices.DeleteFunc(slices.Clone(s.spec.Roles), s.lacksRole)
	if s.spec.Permissions != nil && s.ownRole().holder() == s.name {
		roles = append(roles, roleName(s.spec.Username))
	}
	slices.Sort(roles)
	a := account{Roles: slices.Compact(roles), Attributes: map[string]string{ownerAttribute: ownerPrefix + s.name}}
	if s.policy == v1alpha1.ReclaimDelete {
		a.Attributes[deleteAttribute] = s.spec.Username
	}
	return a
}

func (s snapshot) lacksRole(name string) bool {
	_, ok := s.roles[name]
	return !ok
}

// notOwned refuses a user or a role that belongs to someone else. It returns nil if both may be written.
func (s snapshot) notOwned() *condition.Finding {
	refuse := func(format string, args ...any) *condition.Finding {
		return condition.Findingf(kube.ReasonNotOwned, format, args...)
	}
	switch holder, user := s.holder(), s.spec.Username; {
	case holder == s.name:
		return nil
	case s.holderExists:
		return refuse("User %q belongs to the OpenSearchUser %q: choose another username, or delete that resource.", user, holder)
	case s.spec.Adopt:
		return nil
	case s.account != nil && holder != "":
		return refuse("User %q was left by the OpenSearchUser %q: choose another username, or set adopt.", user, holder)
	case s.account != nil:
		return refuse("User %q exists and Holdfast did not create it: choose another username, or set adopt.", user)
	case s.ownRole() != nil && holder == "":
		return refuse("Role %q exists and Holdfast did not create it: choose another username, or set adopt.", roleName(user))
	}
	return nil
}
