package mariadb

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

const (
	ownerUser = "owner"
	adminUser = "admin"
)

// The schema refuses these names too. A grant on one would hand over the server,
// so the function does not rely on that.
var (
	systemUser     = regexp.MustCompile(`^(owner|admin|mysql|mariadb\.sys|(?i:public|` + mariadbpod.SystemAccountPrefix + `.*))$`)
	systemDatabase = regexp.MustCompile(`^(?i:mysql|sys|information_schema|performance_schema)$`)
)

// addAccounts adds each account's Secret, and returns what the topology is to
// create in the server.
func addAccounts(c *service.Cluster, spec v1alpha1.MariaDBSpec, primary, read managed.RoleService) ([]managed.MariaDBDatabase, []managed.MariaDBAccount) {
	var accounts []managed.MariaDBAccount
	add := func(part string, a managed.MariaDBAccount, database string, password *v1alpha1.KeyRef) {
		p := credentials(c, part, a.Name, database, primary, read)
		p.PasswordSecretRef = service.PasswordRef(password)
		if c.AddAccount(part, p) {
			a.SecretName = c.ObjectName(part)
			accounts = append(accounts, a)
		}
	}

	databases := resolveDatabases(c, spec.Databases, defaultDatabase(c, spec.RestoreFrom))
	owner := managed.MariaDBAccount{Name: ownerUser}
	for _, d := range databases {
		owner.Grants = append(owner.Grants, managed.MariaDBGrant{Database: d.Name, Access: managed.AccessOwner})
	}
	add("", owner, firstDatabase(owner), nil)
	add("admin", managed.MariaDBAccount{Name: adminUser, Admin: true}, firstDatabase(owner), nil)

	var listed []service.User
	for _, u := range spec.Users {
		listed = append(listed, service.User{Name: u.Name, SecretSuffix: u.SecretSuffix})
	}
	parts := c.UserParts(listed)
	for _, u := range spec.Users {
		if systemUser.MatchString(u.Name) {
			c.Refuse(field.Forbidden(service.SpecPath.Child("users").Key(u.Name), "this account is reserved: choose another name"))
		} else if part, ok := parts[u.Name]; ok {
			a := account(c, u, databases)
			add(part, a, firstDatabase(a), u.PasswordSecretRef)
		}
	}
	return databases, accounts
}

// account leaves out the rights that it refuses.
func account(c *service.Cluster, u v1alpha1.MariaDBUser, databases []managed.MariaDBDatabase) managed.MariaDBAccount {
	path := service.SpecPath.Child("users").Key(u.Name)
	a := managed.MariaDBAccount{Name: u.Name, Limits: u.Limits}
	for _, g := range u.Grants {
		if !slices.ContainsFunc(databases, func(d managed.MariaDBDatabase) bool { return d.Name == g.Database }) {
			c.Refuse(field.Forbidden(path.Child("grants").Key(g.Database), "this database is not listed: add it to spec.databases"))
			continue
		}
		a.Grants = append(a.Grants, managed.MariaDBGrant(g))
	}
	for _, written := range u.Privileges {
		if name, err := globalPrivilege(written); err != nil {
			c.Refuse(fmt.Errorf("%s: %w", path.Child("privileges").Key(written), err))
		} else if !slices.Contains(a.Privileges, name) {
			a.Privileges = append(a.Privileges, name)
		}
	}
	return a
}

// defaultDatabase is named after the service that first had the data, so that
// the connection Secret of a restored one opens what was restored.
func defaultDatabase(c *service.Cluster, from *v1alpha1.RestoreFrom) string {
	const key = "defaultDatabase"
	var name string
	if c.HasData() {
		name = service.Persisted[string](c, key)
	} else if from != nil {
		name = from.Name
	}
	if name == "" {
		return c.Name
	}
	c.Persist(key, name)
	return name
}

func resolveDatabases(c *service.Cluster, want []v1alpha1.MariaDBDatabase, byDefault string) []managed.MariaDBDatabase {
	path := service.SpecPath.Child("databases")
	if len(want) == 0 {
		want = []v1alpha1.MariaDBDatabase{{Name: byDefault}}
	}
	return service.LastAccepted(c, path, func(running []managed.MariaDBDatabase) []managed.MariaDBDatabase {
		var databases []managed.MariaDBDatabase
		for _, d := range want {
			if systemDatabase.MatchString(d.Name) {
				c.Refuse(field.Forbidden(path.Key(d.Name), "this is a system database: list another, as in databases: [{name: app}]"))
				return running
			}
			if !grantMatchesOnly(d.Name, want) {
				c.Refuse(field.Forbidden(path.Key(d.Name), "a grant has room for 64 characters, of which each _ and % takes two, so it could not name this database alone: shorten the name"))
				return running
			}
			databases = append(databases, managed.MariaDBDatabase(d))
		}
		return databases
	})
}

// grantMatchesOnly reports whether a grant on a database reaches no other that is listed.
func grantMatchesOnly(name string, all []v1alpha1.MariaDBDatabase) bool {
	pattern := mariadbpod.GrantPattern(name)
	escaped := strings.Count(strings.ReplaceAll(pattern, `\\`, ""), `\_`)
	if escaped == strings.Count(name, "_") {
		return pattern != ""
	}
	expression := strings.Replace(strings.ReplaceAll(regexp.QuoteMeta(name), "_", "(.)"), "(.)", "_", escaped)
	return pattern != "" && !slices.ContainsFunc(all, func(d v1alpha1.MariaDBDatabase) bool {
		reached, _ := regexp.MatchString("(?s)^"+expression+"$", d.Name) // The name is quoted.
		return reached && d.Name != name
	})
}

func firstDatabase(a managed.MariaDBAccount) string {
	if len(a.Grants) == 0 {
		return ""
	}
	return a.Grants[0].Database
}
