package mariadb

import (
	"regexp"
	"strings"
	"testing"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

// A setting that is admitted is one line of the option file, which reads back as written.
func FuzzOptionFile(f *testing.F) {
	f.Add("sql_mode", `"a\"\n[client]\nread_only=0 # \\"`)
	f.Add("loose_init_connect", `"\\n\t"`)
	f.Add("a=b", `1e3`)
	unescape := strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\r`, "\r", `\t`, "\t")
	quoted := regexp.MustCompile(`^([a-z0-9_.]+)="((?:[^"\\\x00\r\n]|\\["\\nrt])*)"$`)
	f.Fuzz(func(t *testing.T, name, raw string) {
		value, err := text([]byte(raw), false)
		// A switch is written with no value, or with 0.
		if err != nil || !settingName.MatchString(name) || negation.MatchString(name) || name == "ansi" || name == mariadbpod.SettingPlugins {
			return
		}
		lines := strings.Split(strings.TrimSuffix(options{Settings: map[string]string{name: value}}.file(1<<30), "\n"), "\n")
		last := lines[len(lines)-1]
		if m := quoted.FindStringSubmatch(last); m == nil || m[1] != name || unescape.Replace(m[2]) != value || len(last) > 4094 {
			t.Fatalf("%s = %q is written as %q", name, value, last)
		}
	})
}
