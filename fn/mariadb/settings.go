package mariadb

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

// maxValueBytes bounds a quoted value. mariadbd cuts a line at 4094 bytes and
// reads the rest as a line of its own.
const maxValueBytes = 4000

// settingName has a dot only after the name of a key cache. Elsewhere mariadbd
// drops whatever comes before one.
var settingName = regexp.MustCompile(`^([a-z0-9_]{1,64}\.key_|[a-z])[a-z0-9_]{0,79}$`)

// repeatable settings add up over several lines. Their values have bare between them.
var repeatable = regexp.MustCompile(`^(loose_)?(plugin_load(_add)?|optimizer_switch|performance_schema_instrument)$`)

// A setting is one line of myCnf, or one key of config.
type setting struct {
	path, name, value string
	// include is for a line that names another file.
	include bool
	err     error
}

func normal(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "_")) }

// resolveSettings returns the owner's settings as text. One that is refused keeps
// the value that it runs with, or stays unset.
func resolveSettings(c *service.Cluster, spec v1alpha1.MariaDBSpec) map[string]string {
	path := service.SpecPath.Child("config")
	return service.LastAccepted(c, path, func(running map[string]string) map[string]string {
		t := merger{tlsRequired: ptr.Deref(spec.TLS.Required, true), settings: map[string]string{}, ignored: map[string][]string{}, written: map[string]string{}}
		lines, unread := readMyCnf(spec.MyCnf, c.Release.Version.Series())
		for _, s := range lines {
			t.forget(normal(s.name))
			t.add(s)
		}
		config := readConfig(spec.Config)
		for _, s := range config {
			t.forget(normal(s.name))
		}
		for _, s := range config {
			t.add(s)
		}

		for _, name := range slices.Sorted(maps.Keys(immutableSettings)) {
			want := immutableSettings[name][strings.ToLower(t.settings[name])]
			if first := service.Immutable(c, name, want); first != want {
				at := cmp.Or(t.written[name], path.Key(name).String())
				t.refusals = append(t.refusals, refusal{at, name, name, fmt.Errorf("this is fixed when the data is created: write %s", first)})
			}
		}
		// Restore refused settings last, so that no later line is appended to a restored value.
		for _, r := range t.refusals {
			c.Refuse(fmt.Errorf("%s: %s", r.path, strings.ReplaceAll(r.err.Error(), "\n", "; ")))
			delete(t.settings, r.name)
			if value, ok := running[r.name]; ok {
				t.settings[r.name] = value
			}
		}
		if len(unread) > 0 {
			c.Note(fmt.Sprintf("The server does not read these groups of myCnf: %s.", strings.Join(unread, ", ")))
		}
		for _, reason := range slices.Sorted(maps.Keys(t.ignored)) {
			c.Note(fmt.Sprintf("These have no effect, because %s: %s.", reason, strings.Join(t.ignored[reason], ", ")))
		}
		return t.settings
	})
}

// A merger combines settings in the order in which the server would read them.
type merger struct {
	tlsRequired bool
	// written has the path of each of settings.
	settings, written map[string]string
	// ignored are the names that have no effect, by the reason.
	ignored  map[string][]string
	refusals []refusal
}

// A refusal has the name as it was spelt, and as the members have it.
type refusal struct {
	path, spelt, name string
	err               error
}

var switchPrefixes = regexp.MustCompile(`^((loose|skip|enable|disable)_)*`)

// forget drops what earlier lines said of a setting, under any prefix.
func (t *merger) forget(name string) {
	if name == "" || repeatable.MatchString(name) {
		return
	}
	same := func(earlier string) bool {
		return switchPrefixes.ReplaceAllString(earlier, "") == switchPrefixes.ReplaceAllString(name, "")
	}
	maps.DeleteFunc(t.settings, func(earlier, _ string) bool { return same(earlier) })
	t.refusals = slices.DeleteFunc(t.refusals, func(r refusal) bool { return same(r.spelt) })
}

func (t *merger) add(s setting) {
	name := normal(s.name)
	var r verdict
	err := s.err
	switch {
	case s.include:
		name, r.ignoredBecause = "!include", "a member reads no other file"
	case err != nil:
	case !settingName.MatchString(name):
		err = errors.New("write the name of a setting, in letters, digits and underscores")
	default:
		r, err = checkSetting(name, s.value, t.tlsRequired)
	}
	t.written[r.name] = s.path
	switch earlier, repeats := t.settings[r.name]; {
	case err != nil:
		full, _ := read(name, s.value)
		if full.name == "plugin_load" {
			full.name = mariadbpod.SettingPlugins
		}
		t.refusals = append(t.refusals, refusal{s.path, name, cmp.Or(full.name, name), err})
	case r.ignoredBecause != "" && !slices.Contains(t.ignored[r.ignoredBecause], name):
		t.ignored[r.ignoredBecause] = append(t.ignored[r.ignoredBecause], name)
	case r.name == "":
	case repeats && repeatable.MatchString(r.name):
		t.settings[r.name] = earlier + bare + r.value
	case mariadbpod.IsLive(r.name):
		t.settings[r.name] = forSetGlobal(r.value)
	default:
		t.settings[r.name] = r.value
	}
}

func readConfig(config map[string]extv1.JSON) []setting {
	var out []setting
	spelt := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(config)) {
		s := setting{path: service.SpecPath.Child("config").Key(key).String(), name: key}
		s.value, s.err = text(config[key].Raw, repeatable.MatchString(normal(key)))
		if other, ok := spelt[normal(key)]; ok {
			s.err = fmt.Errorf("this is the same setting as %s: remove one", other)
		}
		spelt[normal(key)] = key
		out = append(out, s)
	}
	return out
}

var errValue = errors.New("write a string, a number or a boolean, or a list of strings; true for a setting that has no value")

// text returns a JSON value as mariadbd is to read it.
func text(raw []byte, repeats bool) (string, error) {
	var value any
	if len(raw) > 0 {
		if err := json.Unmarshal(raw, &value); err != nil {
			return "", err
		}
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		var err error
		if _, isText := item.(string); isList && !isText {
			return "", errValue
		}
		texts[i], err = scalarText(item)
		if err != nil {
			return "", err
		}
	}
	if err := checkText(strings.Join(texts, ",")); err != nil {
		return "", err
	}
	if repeats {
		return strings.Join(texts, bare), nil
	}
	return strings.Join(texts, ","), nil
}

func scalarText(value any) (string, error) {
	switch v := value.(type) {
	case bool:
		return onOff(v), nil
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), service.CheckNumber(v)
	case string:
		return v, nil
	}
	return "", errValue
}

func checkText(value string) error {
	if strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\n\r\t", r) }) {
		return errors.New("remove the control character from the value")
	}
	if len(quote(value)) > maxValueBytes {
		return fmt.Errorf("keep the value under %d bytes", maxValueBytes)
	}
	return nil
}
