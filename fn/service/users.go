package service

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
)

var (
	plainUser = regexp.MustCompile(`^[a-z]([-_a-z0-9]{0,30}[a-z0-9])?$`)
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
)

// A User is one that a spec lists.
type User struct{ Name, SecretSuffix string }

// UserParts returns the part that names each listed user's Secret, by the user's
// name. Of two that would share a Secret, one is refused and left out.
func (c *Cluster) UserParts(users []User) map[string]string {
	holders := map[string]string{}
	for _, u := range users {
		// The Secret stays with its current user, whatever the order of the list.
		if part := c.userPart(u); holders[part] == "" || c.userOfSecret(part) == u.Name {
			holders[part] = u.Name
		}
	}
	parts := map[string]string{}
	for _, u := range users {
		part := c.userPart(u)
		if other := holders[part]; other != u.Name {
			c.Refuse(field.Forbidden(SpecPath.Child("users").Key(u.Name), fmt.Sprintf("the user %q has the Secret %s: give this one a secretSuffix", other, c.ObjectName(part))))
			continue
		}
		parts[u.Name] = part
	}
	return parts
}

func (c *Cluster) userPart(u User) string {
	const prefix, longestStem = "user-", 24
	switch {
	case u.SecretSuffix != "":
		return prefix + u.SecretSuffix
	case plainUser.MatchString(u.Name):
		return prefix + strings.ReplaceAll(u.Name, "_", "-")
	}
	stem := notInName.ReplaceAllString(strings.ToLower(u.Name), "-")
	return prefix + strings.TrimLeft(strings.Trim(stem[:min(len(stem), longestStem)], "-")+"-"+c.hash(u.Name), "-")
}

// PasswordRef returns where a Credentials resource finds a supplied password, or nil.
func PasswordRef(ref *v1alpha1.KeyRef) *managed.SecretKeyRef {
	if ref == nil {
		return nil
	}
	return &managed.SecretKeyRef{Name: string(ref.Name), Key: ref.Key}
}

// HasOtherUser reports whether a part's Secret is still that of a user who has left the list.
func (c *Cluster) HasOtherUser(part, name string) bool {
	holder := c.userOfSecret(part)
	return holder != "" && holder != name
}

func (c *Cluster) userOfSecret(part string) string {
	var present managed.Credentials
	c.read(c.world.observed[requirementKey(credentialsKind.Kind, c.ObjectName(part))], &present)
	return present.Spec.ForProvider.Username
}
