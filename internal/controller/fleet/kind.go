package fleet

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

// resourceOf returns the resource that admission checked the author's rights
// on. It must agree with the policy in package/install, which cannot look a
// plural up.
func resourceOf(kind string) schema.GroupResource {
	name, group, _ := strings.Cut(kind, ".")
	if lower := strings.ToLower(name); lower != name {
		name = lower + "s"
	}
	return schema.GroupResource{Group: cmp.Or(group, v1alpha1.GroupVersion.Group), Resource: name}
}

// mappingOf finds an entry of targets.kinds in the API.
func mappingOf(mapper meta.RESTMapper, kind string) (*meta.RESTMapping, error) {
	want := resourceOf(kind)
	if want.Group == v1alpha1.GroupVersion.Group && strings.HasPrefix(want.Resource, "fleet") {
		return nil, refusalError{"InvalidSpec", kind + " cannot be a target."}
	}
	gvks, err := mapper.KindsFor(want.WithVersion(""))
	if err != nil && !meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("cannot look up %s: %w", kind, err)
	}
	for _, gvk := range gvks {
		// The mapper also matches a singular, and a prefix of the group.
		if m, err := mapper.RESTMapping(gvk.GroupKind(), gvk.Version); err == nil && m.Resource.GroupResource() == want {
			return m, nil
		}
	}
	return nil, refusalError{"UnknownKind", fmt.Sprintf("There is no resource %s for the kind %s. Check its spelling and group, or write its plural, as in proxies.example.org.", want, kind)}
}
