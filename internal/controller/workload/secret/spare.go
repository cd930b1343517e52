package secret

import (
	"fmt"
	"maps"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// A spare is a second Secret with what cannot be made again: a password or a key.
// It follows the first, and is read only when that has lost its contents. A
// finalizer would do without a copy, but would hang a namespace's deletion
// whenever the provider is away.

// spareSuffix starts with a dot, which no name of a service's part has.
const spareSuffix = ".spare"

// SpareName returns the name of a Secret's spare.
func SpareName(name string) string {
	const room = validation.DNS1123SubdomainMaxLength - len(spareSuffix)
	if len(name) > room {
		hash := kube.Hash(name)
		name = strings.TrimRight(name[:room-len(hash)], ".") + hash
	}
	return name + spareSuffix
}

// Spare returns the spare of the named Secret, or nil if w has none.
func (w Writer) Spare(secrets ByName, name string) *corev1.Secret {
	if s := secrets[SpareName(name)]; s != nil && w.Owner.Owns(s) {
		return s
	}
	return nil
}

// RenderSpare returns the spare of the Secret c.Name, with c's data and notes. It
// is nil if there is nothing to write. Give it only what has been read back from
// that Secret, so that the spare is never ahead.
func (w Writer) RenderSpare(secrets ByName, c Contents) *corev1.Secret {
	c.Name, c.Type = SpareName(c.Name), corev1.SecretTypeOpaque
	current := secrets[c.Name]
	if w.Stranger(current) != nil {
		return nil
	}
	// Whatever deletes a service's Secrets by label must miss it, and whatever
	// copies Secrets by annotation has no use for it.
	w.Labels, w.Annotations = kube.Merge(w.Labels, map[string]string{wellknown.LabelSpare: "true"}), nil
	maps.DeleteFunc(w.Labels, func(key, _ string) bool { return key == wellknown.LabelInstance })
	if next := w.Render(current, c); !equality.Semantic.DeepEqual(current, next) {
		return next
	}
	return nil
}

// KeepSpare adds the write, if any, that RenderSpare calls for.
func (p *Plan) KeepSpare(w Writer, secrets ByName, c Contents) {
	if s := w.RenderSpare(secrets, c); s != nil {
		p.Spares = append(p.Spares, Write{Secret: s, Event: event.Normal("SavedSpare", fmt.Sprintf("Saved a spare of Secret %q.", c.Name))})
	}
}
