package mariadb

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"holdfast.dev/holdfast/fn/service"
)

var (
	// uncommented is a line up to a # that is in no quotes.
	uncommented = regexp.MustCompile(`^(?:[^#"']|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')*(?:["'].*)?`)
	// otherPrograms matches the groups that are clearly not meant for the server.
	otherPrograms = regexp.MustCompile(`^(client|mysql$|mysql[^d]|mysqldump|mysqld_safe|mariadb-[a-z]|mariadbd[-_]safe|mariabackup|xtrabackup|sst|embedded|(my)?isamchk)`)
	unescapes     = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\b`, "\b", `\s`, " ", `\"`, `"`, `\'`, `'`, `\\`, `\`)
)

// readMyCnf returns the lines of an option file that a server of this series reads. It
// also returns the groups that seem meant for the server and that it would skip. No
// INI library has mariadbd's rules for quotes, comments and repeated keys.
func readMyCnf(file, series string) (out []setting, unread []string) {
	groups := []string{"mysqld", "server", "mariadb", "mariadbd", "client-server", "galera", "mysqld-" + series, "mariadb-" + series, "mariadbd-" + series}
	forServer := true
	file = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(file, "\ufeff"))
	for i, line := range strings.Split(file, "\n") {
		at := fmt.Sprintf("%s, line %d", service.SpecPath.Child("myCnf"), i+1)
		line = strings.TrimSpace(line)
		switch {
		case line == "", line[0] == '#', line[0] == ';':
		case strings.HasPrefix(line, "!include"):
			out = append(out, setting{path: at, include: true})
		case line[0] == '[':
			group, _, closed := strings.Cut(line[1:], "]")
			if !closed {
				out = append(out, setting{path: at, err: errors.New("close the name of the group with ]")})
			}
			group = strings.ToLower(strings.TrimSpace(group))
			forServer = slices.Contains(groups, group)
			if shown := fmt.Sprintf("[%.40s]", group); !forServer && !otherPrograms.MatchString(group) && !slices.Contains(unread, shown) {
				unread = append(unread, shown)
			}
		case forServer:
			name, value, hasValue := strings.Cut(uncommented.FindString(line), "=")
			s := setting{name: strings.TrimSpace(name), value: bare}
			s.path = fmt.Sprintf("%s (%.80s)", at, s.name)
			if hasValue {
				s.value = unescapes.Replace(unquote(strings.TrimSpace(value)))
				s.err = checkText(s.value)
			}
			out = append(out, s)
		}
	}
	return out, unread
}

func unquote(value string) string {
	if n := len(value); n > 1 && value[0] == value[n-1] && strings.ContainsAny(value[:1], `"'`) {
		return value[1 : n-1]
	}
	return value
}
