package v1alpha1

import (
	"reflect"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// A Topology is the managed resource of any engine.
// +kubebuilder:object:generate=false
type Topology interface {
	resource.Managed
	Reporter
	Topology() (*TopologyParameters, *TopologyObservation)
}

// Lists returns an empty list for each managed kind, by the kind's name.
func Lists() map[string]resource.ManagedList {
	scheme := runtime.NewScheme()
	utilruntime.Must(AddToScheme(scheme))
	lists := map[string]resource.ManagedList{}
	for name, t := range scheme.KnownTypes(GroupVersion) {
		if list, ok := reflect.New(t).Interface().(resource.ManagedList); ok {
			lists[strings.TrimSuffix(name, "List")] = list
		}
	}
	return lists
}
