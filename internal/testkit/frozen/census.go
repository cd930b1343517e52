package frozen

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// module holds the types whose fields are counted. Others keep their own promises.
const module = "holdfast.dev/"

// A census notes which stored fields are set in some value.
type census struct {
	apart    []reflect.Type
	renamed  map[string]string
	set      map[string]bool
	misnamed map[string]string
}

func newCensus(apart []any, renamed map[string]string) *census {
	c := &census{renamed: renamed, set: map[string]bool{}, misnamed: map[string]string{}}
	for _, v := range apart {
		c.apart = append(c.apart, reflect.TypeOf(v))
	}
	return c
}

func (c *census) count(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		c.count(v.Elem())
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			c.count(item)
		}
	case reflect.Struct:
		if path := v.Type().PkgPath(); (path == "" || strings.HasPrefix(path, module)) && !slices.Contains(c.apart, v.Type()) {
			c.countFields(v)
		}
	}
}

func (c *census) countFields(v reflect.Value) {
	for field, value := range v.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key == "-" || !field.IsExported() && !field.Anonymous {
			continue
		}
		name := v.Type().String() + "." + field.Name
		empty := value.IsZero() || (value.Kind() == reflect.Slice || value.Kind() == reflect.Map) && value.Len() == 0
		c.set[name] = c.set[name] || !empty
		// One true is like another, so only their names show that two flags have changed places.
		namedAsKey := key == "" || strings.EqualFold(key, field.Name) || c.renamed[key] == field.Name
		if value.Kind() == reflect.Bool && !namedAsKey {
			c.misnamed[name] = key
		}
		c.count(value)
	}
}

func (c *census) problems() (errs []error) {
	for _, name := range slices.Sorted(maps.Keys(c.set)) {
		if !c.set[name] {
			errs = append(errs, fmt.Errorf("no fixture sets %s: add one that does, and leave the others as they are", name))
		}
		if key, ok := c.misnamed[name]; ok {
			errs = append(errs, fmt.Errorf("the flag %s is stored as %q: give the field the name of its key, or list it in Renamed", name, key))
		}
	}
	return errs
}
