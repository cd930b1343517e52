package engine

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// A Topology describes the kind of an engine's managed resource. Make one with TopologyOf.
type Topology struct {
	Kind string

	empty   func() managed.Topology
	observe func(managed.Topology) Observation
}

// An Observation is what shared code reads from a topology's engine-specific fields.
type Observation struct {
	// Leader is the pod of the primary or the elected manager, if there is one.
	Leader string
	// LeaderIsElected says that the members choose the leader, and not the provider.
	LeaderIsElected bool
	// LeaderNote is what the plugin's plan says beside a restart or removal of the leader.
	LeaderNote string
	// Health is the engine's own word for its state, such as "green".
	Health string
	// Certificates are those that do not come from a CertificateSet.
	Certificates []Certificate
	// RestartKey sums up the parameters that members read only at startup, and that the
	// pods' revision does not cover. When it changes, the provider restarts them.
	RestartKey string
}

// A Certificate is one that a service depends on.
type Certificate struct {
	Name     string      `json:"name"`
	NotAfter metav1.Time `json:"notAfter"`
}

// TopologyOf describes the topology of Go type T. It does not compile unless *T has
// every method that the provider relies on. observe may be nil.
func TopologyOf[T any, P interface {
	*T
	managed.Topology
}](observe func(P) Observation) Topology {
	return Topology{
		Kind:  reflect.TypeFor[T]().Name(),
		empty: func() managed.Topology { return P(new(T)) },
		observe: func(mg managed.Topology) Observation {
			if typed, ok := mg.(P); ok && observe != nil {
				return observe(typed)
			}
			return Observation{}
		},
	}
}

// Observe reads a resource of this kind.
func (t Topology) Observe(mg managed.Topology) Observation { return t.observe(mg) }

// Decode is Observe for an unstructured resource.
func (t Topology) Decode(u *unstructured.Unstructured) (Observation, error) {
	mg := t.empty()
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, mg); err != nil {
		return Observation{}, err
	}
	return t.observe(mg), nil
}
