package agent

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
)

func FuzzNamesStayTextInAGrant(f *testing.F) {
	f.Add("app", "shop_%")
	f.Add("a`@'%'; DROP", "x`.* TO b; -- \\")
	const name = "`((?:[^`]|``)*)`"
	grant := regexp.MustCompile("^GRANT SELECT, SHOW VIEW ON " + name + `\.\* TO ` + name + "@'%'$")
	// In a LIKE pattern with no wildcard, these three occur only after a backslash.
	literal, escaped := regexp.MustCompile(`^([^\\_%]|\\[\\_%])*$`), regexp.MustCompile(`\\([\\_%])`)
	f.Fuzz(func(t *testing.T, user, database string) {
		if database == "" {
			t.Skip("the schema demands a name")
		}
		statements := grantStatements(protocol.User{Name: user, Grants: map[string]string{database: "ReadOnly"}}, nil, nil)
		m := grant.FindStringSubmatch(strings.Join(statements, ";"))
		if m == nil {
			t.Fatalf("%q is not one grant", statements)
		}
		pattern, grantee := strings.ReplaceAll(m[1], "``", "`"), strings.ReplaceAll(m[2], "``", "`")
		if !literal.MatchString(pattern) || escaped.ReplaceAllString(pattern, "$1") != database || grantee != user {
			t.Fatalf("%q is not for %q on %q alone", statements, user, database)
		}
	})
}

func FuzzSizeSetting(f *testing.F) {
	f.Add(uint64(16), uint8(2))
	f.Add(uint64(1<<24), uint8(4))
	f.Fuzz(func(t *testing.T, n uint64, unit uint8) {
		unit %= 5
		text, shift := strconv.FormatUint(n, 10)+[]string{"", "K", "m", "G", "t"}[unit], 10*unit
		// One that overflows goes to the server as text, to be refused.
		var want any = text
		if n<<shift>>shift == n {
			want = n << shift
		}
		if got := sqlValue(text); got != want {
			t.Fatalf("%q is read as %#v, want %#v", text, got, want)
		}
	})
}
