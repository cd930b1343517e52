package service

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"holdfast.dev/holdfast/fn/service/check"
)

// The function is stateless. It carries values from one call to the next in these two
// annotations, and in AnnotationInherited.
const (
	// AnnotationInForce, on the topology, holds the last accepted value of each field that
	// can be refused. The rendered objects cannot serve for this, because they mix those
	// values with defaults.
	AnnotationInForce = "holdfast.dev/in-force"
	// AnnotationWithData holds the values that must last as long as the data. The topology
	// copies it to the record, which outlives the claim.
	AnnotationWithData = "holdfast.dev/with-data"
)

// InForceCatalog is the key of the last good catalog among the values in force.
const InForceCatalog = "catalog"

// maxFieldBytes bounds each remembered field, as JSON, so that they all fit in
// one object's annotations.
const maxFieldBytes = 32 << 10

// An annotationStore carries values from one rendering to the next. A value that is
// not put again is dropped.
type annotationStore struct {
	last map[string]json.RawMessage
	next map[string]any
}

// load treats a damaged annotation as missing. get does the same for a damaged value.
func (s *annotationStore) load(annotation string) {
	if json.Unmarshal([]byte(annotation), &s.last) != nil {
		s.last = nil
	}
}

func (s *annotationStore) loaded() bool { return s.last != nil }

func (s *annotationStore) get(key string, into any) bool {
	return json.Unmarshal(s.last[key], into) == nil
}

func (s *annotationStore) put(key string, value any) {
	if s.next == nil {
		s.next = map[string]any{}
	}
	s.next[key] = value
}

func (s *annotationStore) encode() (string, error) {
	b, err := json.Marshal(s.next)
	return string(b), err
}

// LastAccepted returns the value to render for a field, and stores it for the next
// rendering. decide is given the last accepted value, which is zero at first. It
// returns the new value, or calls Refuse and returns the old one.
func LastAccepted[T any](c *Cluster, path *field.Path, decide func(running T) T) T {
	return lastAcceptedAs(c, path.String(), path, decide)
}

// lastAcceptedAs is LastAccepted for a value that is not stored under its path.
func lastAcceptedAs[T any](c *Cluster, key string, path *field.Path, decide func(running T) T) T {
	var running T
	c.inForce.get(key, &running)
	value := decide(running)
	if b, err := json.Marshal(value); err != nil || len(b) > maxFieldBytes {
		c.Refuse(fmt.Errorf("%s is too large: keep it under %d KiB", path, maxFieldBytes>>10))
		value = running
	}
	c.inForce.put(key, value)
	return value
}

// admit is LastAccepted for a field that is accepted or refused as a whole.
func admit[T any](c *Cluster, path *field.Path, want T, validate func(path *field.Path, want, running T) field.ErrorList) T {
	return admitAs(c, path.String(), path, want, validate)
}

func admitAs[T any](c *Cluster, key string, path *field.Path, want T, validate func(path *field.Path, want, running T) field.ErrorList) T {
	return lastAcceptedAs(c, key, path, func(running T) T {
		errs := validate(path, want, running)
		for _, err := range check.Sorted(errs) {
			c.Refuse(err)
		}
		if len(errs) > 0 {
			return running
		}
		return want
	})
}

// LastNonZero returns value or, while that is zero, the last value that was not. Use
// it for values read from a status, which can be lost.
func LastNonZero[T comparable](c *Cluster, key string, value T) T {
	var zero T
	if value == zero {
		c.inForce.get(key, &value)
	}
	c.inForce.put(key, value)
	return value
}

// Persisted returns what the last rendering passed to Persist under this key, or zero.
func Persisted[T any](c *Cluster, key string) T {
	var value T
	c.persisted.get(key, &value)
	return value
}

// Persist stores a value with the data, so that it outlives the claim.
func (c *Cluster) Persist(key string, value any) { c.persisted.put(key, value) }

// Immutable returns the value that was passed under this key when the data was created.
func Immutable[T any](c *Cluster, key string, now T) T {
	var first T
	if !c.persisted.get(key, &first) {
		first = now
	}
	c.persisted.put(key, first)
	return first
}
