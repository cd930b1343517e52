package fleet

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

// crossplaneManager writes a target's first revision, which nobody chose.
const crossplaneManager = "crossplane"

// owners has the fields of an object that each manager owns.
type owners map[string]*fieldpath.Set

func ownersOf(u *unstructured.Unstructured) (owners, error) {
	out := owners{}
	for _, entry := range u.GetManagedFields() {
		if entry.Subresource == "status" || entry.FieldsV1 == nil {
			continue
		}
		set := fieldpath.NewSet()
		if err := set.FromJSON(bytes.NewReader(entry.FieldsV1.Raw)); err != nil {
			return nil, fmt.Errorf("cannot read the fields of manager %s: %w", entry.Manager, err)
		}
		out[entry.Manager] = out.of(entry.Manager).Union(set)
	}
	return out, nil
}

func (o owners) of(manager string) *fieldpath.Set { return cmp.Or(o[manager], fieldpath.NewSet()) }

// conflictingOwner names another manager's field that the change would take, share or
// unset. merged is what a forced apply of the change would leave.
func (c change) conflictingOwner(o *object, live, merged *unstructured.Unstructured) (string, error) {
	before, err1 := ownersOf(live)
	after, err2 := ownersOf(merged)
	if err := cmp.Or(err1, err2); err != nil {
		return "", err
	}
	if len(before) == 0 && len(o.spec) > 0 {
		return "it has no managedFields to say who owns its fields", nil
	}
	own := before.of(v1alpha1.FieldManager)
	gained := after.of(v1alpha1.FieldManager).Leaves().Difference(own)
	delete(before, v1alpha1.FieldManager)
	for _, manager := range slices.Sorted(maps.Keys(before)) {
		patches := slices.ContainsFunc(live.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool {
			return e.Manager == manager && e.Operation == metav1.ManagedFieldsOperationUpdate
		})
		if path := find(before[manager].Leaves(), func(path fieldpath.Path) bool {
			if manager == crossplaneManager && under(path, revisionPath(o)) {
				return false
			}
			takenOrShared := !after.of(manager).Has(path) || gained.Has(path)
			// Client-side apply writes a list whole, and would erase an added entry.
			wouldBeErased := patches && c.setsListOf(path)
			return takenOrShared || c.unsets(o, path, own) || wouldBeErased
		}); path != "" {
			return fmt.Sprintf("%s owns %s", manager, path), nil
		}
	}
	return "", nil
}

// unsets reports whether the change would remove a leaf, or a part of one that is owned whole.
func (c change) unsets(o *object, leaf fieldpath.Path, own *fieldpath.Set) bool {
	return slices.ContainsFunc(c.unset, func(field []string) bool {
		if len(leaf) > len(field) {
			return under(leaf, field)
		}
		return under(leaf, field[:len(leaf)-1]) && at(o.spec, field) != nil && find(own, func(p fieldpath.Path) bool { return under(p, field) }) == ""
	})
}

func (c change) setsListOf(leaf fieldpath.Path) bool {
	for field, value := range leaves(c.spec) {
		if _, list := value.([]any); list && under(leaf, field) {
			return true
		}
	}
	return false
}

// find returns the first path of a set that is wanted, if any.
func find(set *fieldpath.Set, wanted func(fieldpath.Path) bool) (found string) {
	set.Iterate(func(path fieldpath.Path) {
		if found == "" && wanted(path) {
			found = strings.TrimPrefix(path.String(), ".")
		}
	})
	return found
}

// under reports whether path is, or is inside, a field of the spec.
func under(path fieldpath.Path, field []string) bool {
	field = append([]string{"spec"}, field...)
	return len(path) >= len(field) && slices.EqualFunc(path[:len(field)], field, func(step fieldpath.PathElement, name string) bool {
		return step.Equals(fieldpath.FieldNameElement(name)) || step.Equals(fieldpath.KeyElementByFields("name", name))
	})
}
