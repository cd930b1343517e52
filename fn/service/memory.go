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

// A memory carries values from one rendering to the next. A value that is not
// remembered again is forgotten.
type memory struct {
	last map[string]json.RawMessage
	next map[string]any
}

// load takes a damaged annotation for a missing one, as recall does a value.
func (m *memory) load(annotation string) {
	if json.Unmarshal([]byte(annotation), &m.last) != nil {
		m.last = nil
	}
}

func (m *memory) known() bool { return m.last != nil }

func (m *memory) recall(key string, into any) bool {
	return json.Unmarshal(m.last[key], into) == nil
}

func (m *memory) remember(key string, value any) {
	if m.next == nil {
		m.next = map[string]any{}
	}
	m.next[key] = value
}

func (m *memory) encode() (string, error) {
	b, err := json.Marshal(m.next)
	return string(b), err
}

// sealMemory puts the values in force on the topology.
func (c *Cluster) sealMemory() error {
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

// Settle returns a field's value to render. decide is given the value in force,
// which is zero at first, and calls Refuse for what it does not take.
func Settle[T any](c *Cluster, path *field.Path, decide func(running T) T) T {
	return settleAs(c, path.String(), path, decide)
}

// settleAs is Settle for a value whose key in the memory is not its path.
func settleAs[T any](c *Cluster, key string, path *field.Path, decide func(running T) T) T {
	var running T
	c.inForce.recall(key, &running)
	value := decide(running)
	if b, err := json.Marshal(value); err != nil || len(b) > maxFieldBytes {
		c.Refuse(fmt.Errorf("%s is too large: keep it under %d KiB", path, maxFieldBytes>>10))
		value = running
	}
	c.inForce.remember(key, value)
	return value
}

// admit settles a field that is taken or refused as a whole.
func admit[T any](c *Cluster, path *field.Path, want T, validate func(path *field.Path, want, running T) field.ErrorList) T {
	return admitAs(c, path.String(), path, want, validate)
}

func admitAs[T any](c *Cluster, key string, path *field.Path, want T, validate func(path *field.Path, want, running T) field.ErrorList) T {
	return settleAs(c, key, path, func(running T) T {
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

// Last returns value or, while that is zero, the last one that was not. It is
// for what is read from a status, which can be lost.
func Last[T comparable](c *Cluster, key string, value T) T {
	var zero T
	if value == zero {
		c.inForce.recall(key, &value)
	}
	c.inForce.remember(key, value)
	return value
}

// Kept returns what Keep was last given under this key, or zero.
func Kept[T any](c *Cluster, key string) T {
	var value T
	c.withData.recall(key, &value)
	return value
}

// Keep stores a value with the data. Call it before Topology.
func (c *Cluster) Keep(key string, value any) { c.withData.remember(key, value) }

// Fix returns the value that was given under this key when the data was created.
// Call it before Topology.
func Fix[T any](c *Cluster, key string, now T) T {
	var first T
	if !c.withData.recall(key, &first) {
		first = now
	}
	c.withData.remember(key, first)
	return first
}
