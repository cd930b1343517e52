package wire

import (
	"cmp"
	"encoding/json"
	"slices"
)

// EngineOrders are Orders together with an engine's own, which are a struct of the type O.
// They are sent as one JSON object, so the two must share no name.
type EngineOrders[O any] struct {
	Orders
	Engine O
}

// Sealed returns the orders with their Digest.
func (o EngineOrders[O]) Sealed() EngineOrders[O] {
	o.Digest = ""
	o.Digest = Digest(o)
	return o
}

// MarshalJSON writes one object.
func (o EngineOrders[O]) MarshalJSON() ([]byte, error) { return joinObjects(o.Orders, o.Engine) }

// UnmarshalJSON reads one object.
func (o *EngineOrders[O]) UnmarshalJSON(b []byte) error {
	return cmp.Or(json.Unmarshal(b, &o.Orders), json.Unmarshal(b, &o.Engine))
}

// An EngineStatus is a Status together with an engine's own facts, which are a struct of
// the type F. They are sent as one JSON object, so the two must share no name.
type EngineStatus[F comparable] struct {
	Status
	Engine F
}

// MarshalJSON writes one object.
func (s EngineStatus[F]) MarshalJSON() ([]byte, error) { return joinObjects(s.Status, s.Engine) }

// UnmarshalJSON reads one object.
func (s *EngineStatus[F]) UnmarshalJSON(b []byte) error {
	return cmp.Or(json.Unmarshal(b, &s.Status), json.Unmarshal(b, &s.Engine))
}

// joinObjects encodes two structs as one object. The first is never empty.
func joinObjects[A, B any](first A, second B) ([]byte, error) {
	a, errA := json.Marshal(first)
	b, errB := json.Marshal(second)
	if err := cmp.Or(errA, errB); err != nil || string(b) == "{}" {
		return a, err
	}
	return slices.Concat(a[:len(a)-1], []byte(","), b[1:]), nil
}
