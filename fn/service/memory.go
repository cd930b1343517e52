package service

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"holdfast.dev/holdfast/fn/service/check"
)

// The function has no state but these two annotations and AnnotationInherited.
const (
	// AnnotationInForce, on the topology, holds the last accepted value of each
	// field that can be refused. The objects themselves have it only mixed with
	// defaults.
	AnnotationInForce = "holdfast.dev/in-force"
	// AnnotationWithData holds what belongs with the data. The topology copies
	// it to the record, so it outlives the claim.
	AnnotationWithData = "holdfast.dev/with-data"
)

// InForceCatalog is the key of the last good catalog among the values in force.
const InForceCatalog = "catalog"

// maxFieldBytes bounds each remembered field, as JSON, so that they all fit in
// one object's annotations.
const maxFieldBytes = 32 << 10

// A annotationStore carries values from one rendering to the next. A value that is not
// remembered again is forgotten.
type annotationStore struct {
	last map[string]json.RawMessage
	next map[string]any
}

// load takes a damaged annotation for a missing one, as recall does a value.
func (m *annotationStore) load(annotation string) {
	if json.Unmarshal([]byte(annotation), &m.last) != nil {
		m.last = nil
	}
}

func (m *annotationStore) loaded() bool { return m.last != nil }

func (m *annotationStore) get(key string, into any) bool {
	return json.Unmarshal(m.last[key], into) == nil
}

func (m *annotationStore) put(key string, value any) {
	if m.next == nil {
		m.next = map[string]any{}
	}
	m.next[key] = value
}

func (m *annotationStore) encode() (string, error) {
	b, err := json.Marshal(m.next)
	return string(b), err
}

// annotateInForce puts the values in force on the topology.
func (c *Cluster) annotateInForce() error {
	inForce, err := c.inForce.encode()
	if err != nil {
		return fmt.Errorf("cannot encode the values in force: %w", err)
	}
	for _, o := range c.objects {
		if o.kind.Kind == c.engine.TopologyKind {
			o.desired.SetAnnotations(merge(o.desired.GetAnnotations(), map[string]string{AnnotationInForce: inForce}))
			return nil
		}
	}
	return fmt.Errorf("the engine %s rendered no %s", c.Engine, c.engine.TopologyKind)
}

// LastAccepted returns a field's value to render. decide is given the value in force,
// which is zero at first, and calls Refuse for what it does not take.
func LastAccepted[T any](c *Cluster, path *field.Path, decide func(running T) T) T {
	return lastAcceptedAs(c, path.String(), path, decide)
}

// lastAcceptedAs is Settle for a value whose key in the memory is not its path.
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

// admit settles a field that is taken or refused as a whole.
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

// LastNonZero returns value or, while that is zero, the last one that was not. It is
// for what is read from a status, which can be lost.
func LastNonZero[T comparable](c *Cluster, key string, value T) T {
	var zero T
	if value == zero {
		c.inForce.get(key, &value)
	}
	c.inForce.put(key, value)
	return value
}

// Persisted returns what Keep was last given under this key, or zero.
func Persisted[T any](c *Cluster, key string) T {
	var value T
	c.persisted.get(key, &value)
	return value
}

// Persist stores a value with the data. Call it before Topology.
func (c *Cluster) Persist(key string, value any) { c.persisted.put(key, value) }

// Immutable returns the value that was given under this key when the data was created.
// Call it before Topology.
func Immutable[T any](c *Cluster, key string, now T) T {
	var first T
	if !c.persisted.get(key, &first) {
		first = now
	}
	c.persisted.put(key, first)
	return first
}
