package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"
)

// A PodPatch is a strategic merge patch of a pod template, as kubectl patch takes it.
type PodPatch struct{ *runtime.RawExtension }

// UnmarshalJSON keeps the text.
func (p *PodPatch) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &p.RawExtension) }

// IsZero reports whether there is no patch.
func (p PodPatch) IsZero() bool { return p.RawExtension == nil }

// ApplyTo leaves the template as it is on an error. Labels that it has keep their
// values, since selectors rest on them.
func (p PodPatch) ApplyTo(template *corev1.PodTemplateSpec) error {
	if p.IsZero() {
		return nil
	}
	before, err := json.Marshal(template)
	if err != nil {
		return err
	}
	after, err := strategicpatch.StrategicMergePatch(before, p.Raw, template)
	if err != nil {
		return err
	}
	var patched corev1.PodTemplateSpec
	unknown, err := kjson.UnmarshalStrict(after, &patched)
	if err := errors.Join(append(unknown, err)...); err != nil {
		return err
	}
	for _, c := range slices.Concat(patched.Spec.InitContainers, patched.Spec.Containers) {
		if c.Image == "" {
			return fmt.Errorf("the pod has no container %q to change: correct the name, or give the new one an image", c.Name)
		}
	}
	// The merge puts new containers first. Move the engine's back to the front, where
	// other code expects it.
	own := slices.IndexFunc(patched.Spec.Containers, func(c corev1.Container) bool { return c.Name == template.Spec.Containers[0].Name })
	if own < 0 {
		return fmt.Errorf("it removes the container %q", template.Spec.Containers[0].Name)
	}
	all := patched.Spec.Containers
	patched.Spec.Containers = slices.Concat(all[own:own+1], all[:own], all[own+1:])
	if patched.Labels == nil {
		patched.Labels = map[string]string{}
	}
	maps.Copy(patched.Labels, template.Labels)
	*template = patched
	return nil
}

// validate tries the patch on a pod that has only the named container.
func (p PodPatch) validate(path *field.Path, container string) field.ErrorList {
	sample := corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: container, Image: "any"}}}}
	if err := p.ApplyTo(&sample); err != nil {
		return field.ErrorList{field.Forbidden(path, err.Error())}
	}
	return nil
}
