package service

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const maxSettingNameBytes = 250

var settingName = regexp.MustCompile(`^[A-Za-z][-\w]*(\.[-\w]+)*$`)

// ErrReserved refuses a setting that Holdfast relies on.
var ErrReserved = errors.New("this setting is Holdfast's to decide: remove it")

// SettingRules are an engine's own reasons to refuse a setting.
type SettingRules struct {
	Name func(string) error
	// Text, if set, checks each string in a value.
	Text func(string) error
	// Records lets a list hold maps.
	Records bool
}

// A leaf is one value of a nested configuration, under its dotted name.
type leaf struct {
	name  string
	value any
}

func leaves(config map[string]extv1.JSON) []leaf {
	var out []leaf
	var walk func(name string, value any)
	walk = func(name string, value any) {
		nested, ok := value.(map[string]any)
		if !ok {
			out = append(out, leaf{name, value})
		}
		for _, key := range slices.Sorted(maps.Keys(nested)) {
			// A key with nothing after it, as the engines' own files have, sets nothing.
			if nested[key] != nil {
				walk(name+"."+key, nested[key])
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(config)) {
		var value any
		_ = json.Unmarshal(config[name].Raw, &value) // It has been decoded once, and nil is refused.
		walk(name, value)
	}
	return out
}

// SettingNames returns the dotted names that a configuration sets.
func SettingNames(config map[string]extv1.JSON) []string {
	var names []string
	for _, l := range leaves(config) {
		names = append(names, l.name)
	}
	return names
}

// ParseSettings returns the owner's settings for a YAML file, nested or not, by
// their dotted names. Each is a string, a number, a boolean or a list. One that
// is refused keeps the value that it runs with, or stays unset.
func (c *Cluster) ParseSettings(path *field.Path, config map[string]extv1.JSON, running map[string]any, rules SettingRules) map[string]any {
	out, seen := map[string]any{}, map[string]bool{}
	for _, l := range leaves(config) {
		err := rules.check(l)
		if seen[l.name] {
			err = errors.New("this is written twice, nested in two ways: remove one")
		}
		seen[l.name], out[l.name] = true, l.value
		if err != nil {
			c.Refuse(fmt.Errorf("%s: %w", path.Key(l.name), err))
			out[l.name] = running[l.name]
		}
	}
	maps.DeleteFunc(out, func(_ string, value any) bool { return value == nil })
	return out
}

// AdmitSettings is ParseSettings for a field that has its own value in force.
func (c *Cluster) AdmitSettings(path *field.Path, config map[string]extv1.JSON, rules SettingRules) map[string]any {
	return LastAccepted(c, path, func(running map[string]any) map[string]any { return c.ParseSettings(path, config, running, rules) })
}

func (r SettingRules) check(l leaf) error {
	if len(l.name) > maxSettingNameBytes || !settingName.MatchString(l.name) {
		return errors.New("write the name of a setting, in letters, digits, underscores and dashes with dots between")
	}
	if err := r.Name(l.name); err != nil {
		return err
	}
	if items, isList := l.value.([]any); isList {
		return r.checkItems(items)
	}
	return r.checkScalar(l.value)
}

func (r SettingRules) checkItems(items []any) error {
	for _, item := range items {
		err := r.checkScalar(item)
		if record, ok := item.(map[string]any); ok && r.Records {
			err = r.checkRecord(record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r SettingRules) checkRecord(record map[string]any) error {
	for _, key := range slices.Sorted(maps.Keys(record)) {
		items, isList := record[key].([]any)
		if !isList && record[key] != nil {
			items = []any{record[key]}
		}
		if err := r.checkItems(append([]any{key}, items...)); err != nil {
			return err
		}
	}
	return nil
}

func (r SettingRules) checkScalar(value any) error {
	switch v := value.(type) {
	case bool:
		return nil
	case float64:
		return CheckNumber(v)
	case string:
		if strings.ContainsFunc(v, func(r rune) bool { return !unicode.IsGraphic(r) && r != '\n' && r != '\t' }) {
			return errors.New("remove the control character from the value")
		}
		if r.Text != nil {
			return r.Text(v)
		}
		return nil
	}
	return errors.New("write a string, a number, a boolean or a list of those")
}
