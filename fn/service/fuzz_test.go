package service

import (
	"encoding/json"
	"reflect"
	"testing"

	"sigs.k8s.io/yaml"
)

// A setting that is admitted is one entry of a YAML file, which reads back as written.
func FuzzSetting(f *testing.F) {
	f.Add("node.attr.tier", `"a\nplugins.security.disabled: true\n"`)
	f.Add("a-b.c_d", `[1.5, "no", true, "0x10", " #"]`)
	f.Add("y", `"~"`)
	rules := SettingRules{Name: func(string) error { return nil }}
	f.Fuzz(func(t *testing.T, name, raw string) {
		var value any
		if json.Unmarshal([]byte(raw), &value) != nil || rules.check(leaf{name, value}) != nil {
			return
		}
		want := map[string]any{name: value}
		var got map[string]any
		file, err := yaml.Marshal(want)
		if err == nil {
			err = yaml.UnmarshalStrict(file, &got)
		}
		if err != nil || !reflect.DeepEqual(want, got) {
			t.Fatalf("%#v is written as %q and read as %#v, %v", want, file, got, err)
		}
	})
}
