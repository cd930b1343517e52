package service

import (
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// An Identity is what a service is known by, whichever kind asks for it and
// however often it is deleted and applied again.
type Identity struct {
	Namespace string
	Name      string
	Engine    string
}

// ObjectName returns <name>-<engine>, followed by the parts that are not empty.
func (id Identity) ObjectName(parts ...string) string {
	name := []string{id.Name, id.Engine}
	for _, p := range parts {
		if p != "" {
			name = append(name, p)
		}
	}
	return strings.Join(name, "-")
}

// Host returns the name at which a Service answers in every namespace.
func (id Identity) Host(service string) string { return service + "." + id.Namespace + ".svc" }

// selector returns the labels that every object of the service has. It includes
// LabelManagedBy because another operator's pods can have the other two.
func (id Identity) selector() map[string]string {
	return map[string]string{
		wellknown.LabelName:      id.Engine,
		wellknown.LabelInstance:  id.Name,
		wellknown.LabelManagedBy: wellknown.ManagedBy,
	}
}

// A composite is the part of a composite resource that every service has.
type composite struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		v1alpha1.ServiceSpec `json:",inline"`

		Storage struct {
			ReclaimPolicy managed.ReclaimPolicy `json:"reclaimPolicy"`
		} `json:"storage"`

		// Crossplane's fields. A namespaced resource has them under crossplane.
		ClaimRef               objectRef `json:"claimRef"`
		CompositionRevisionRef objectRef `json:"compositionRevisionRef"`
		Crossplane             struct {
			CompositionRevisionRef objectRef `json:"compositionRevisionRef"`
		} `json:"crossplane"`
	} `json:"spec"`
	Status v1alpha1.ServiceStatus `json:"status"`
}

type objectRef struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// identity has no namespace for a cluster-scoped composite with no claim.
func (xr *composite) identity(e Engine) Identity {
	if xr.Kind == e.Service.CompositeKind() {
		return Identity{Namespace: xr.Spec.ClaimRef.Namespace, Name: xr.Spec.ClaimRef.Name, Engine: e.Name}
	}
	return Identity{Namespace: xr.Namespace, Name: xr.Name, Engine: e.Name}
}

// merge returns a new map of labels or annotations. Later maps win.
func merge(ms ...map[string]string) map[string]string {
	out := map[string]string{}
	for _, m := range ms {
		maps.Copy(out, m)
	}
	return out
}
