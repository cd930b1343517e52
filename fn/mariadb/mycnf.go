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
	// otherPrograms have groups that nobody takes the server to read.
	otherPrograms = regexp.MustCompile(`^(client|mysql$|mysql[^d]|mysqldump|mysqld_safe|mariadb-[a-z]|mariadbd[-_]safe|mariabackup|xtrabackup|sst|embedded|(my)?isamchk)`)
	unescapes     = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\b`, "\b", `\s`, " ", `\"`, `"`, `\'`, `'`, `\\`, `\`)
)

// readMyCnf returns the lines of an option file that a server of the series reads,
// and the groups that it passes over, of those that look to be meant for it.
// No library for INI files has these rules for quotes, comments and repeats.
func readMyCnf(file, series string) (out []setting, unread []string) {
	groups := []string{"mysqld", "server", "mariadb", "mariadbd", "client-server", "galera", "mysqld-" + series, "mariadb-" + series, "mariadbd-" + series}
	forServer := true
	for i, line := range strings.Split(strings.TrimPrefix(file, "\ufeff"), "\n") {
		at := fmt.Sprintf("%s, line %d", service.SpecPath.Child("myCnf"), i+1)
		switch line = strings.TrimSpace(line); {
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
