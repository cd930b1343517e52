package statefulset

import (
	"encoding/json"
	"path"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/podstatus"
)

const (
	// annotationFallback holds the fallback, on the native set.
	annotationFallback = "holdfast.dev/fallback"
	// maxFallbackBytes leaves room among the annotations for a recreate's record.
	maxFallbackBytes = 64 << 10
	// probation is how long a pod of an ungated set must be ready to prove its
	// template. One with no probe is ready between its crashes.
	probation = 30 * time.Second
)

// A fallback is the last template that worked. It is saved before the first pod
// is stopped for another, since a lone member leaves no pod to take it from, and
// dropped once every member is ready on the new one.
type fallback struct {
	Template corev1.PodTemplateSpec `json:"template"`
	// Claims names the claim templates that it goes with.
	Claims []string `json:"claims,omitempty"`
	// Upgraded says that another image has run since, and may have changed the
	// data beyond what the template's can read.
	Upgraded bool `json:"upgraded,omitempty"`
	// RefusedSince is when a member was first seen to be refused its pod.
	RefusedSince *metav1.Time `json:"refusedSince,omitempty"`
	// Failure is set once the set is to go back.
	Failure *failure `json:"failure,omitempty"`
}

// A failure is an edit with which a member did not start.
type failure struct {
	// Edit is an editID.
	Edit string `json:"edit"`
	// Cause is a sentence without its full stop.
	Cause string `json:"cause"`
}

// fallbackOf returns nil for a fallback that cannot be read too.
func fallbackOf(set *appsv1.StatefulSet) *fallback {
	f := &fallback{}
	if set == nil || json.Unmarshal([]byte(set.Annotations[annotationFallback]), f) != nil {
		return nil
	}
	return f
}

// editID tells one edit from another. It is the revision where that differs from
// the fallback's, so that a new Holdfast does not try a failed edit again.
func (f *fallback) editID(revision, templateHash string) string {
	if revision != "" && revision != f.Template.Annotations[wellknown.AnnotationRevision] {
		return revision
	}
	return templateHash
}

func (s *snapshot) specEdit() string { return s.fallback.editID(s.spec().Revision, s.templateHash()) }

func (s *snapshot) nativeEdit() string {
	return s.fallback.editID(s.revision(), s.native.Annotations[annotationTemplate])
}

// specFailed reports whether a member did not start with the spec's template.
func (s *snapshot) specFailed() bool {
	return s.hasFailure() && s.fallback.Failure.Edit == s.specEdit()
}

// nativeFailed reports whether the native set still has the template that failed.
func (s *snapshot) nativeFailed() bool {
	return s.hasFailure() && s.fallback.Failure.Edit == s.nativeEdit()
}

func (s *snapshot) hasFailure() bool { return s.fallback != nil && s.fallback.Failure != nil }

// keepFallback saves, updates and drops the fallback.
func keepFallback(s *snapshot, _ plan, d *decision) []step {
	var encoded []byte
	if next := s.nextFallback(d); next != nil {
		encoded, _ = json.Marshal(next) // API types always marshal.
	}
	if len(encoded) > maxFallbackBytes {
		encoded = nil
	}
	if string(encoded) == s.native.Annotations[annotationFallback] {
		return nil
	}
	return []step{edit("KeepFallback", s.native, func(set *appsv1.StatefulSet) {
		meta.RemoveAnnotations(set, annotationFallback)
		if encoded != nil {
			meta.AddAnnotations(set, map[string]string{annotationFallback: string(encoded)})
		}
	})}
}

func (s *snapshot) nextFallback(d *decision) *fallback {
	old := s.fallback
	switch {
	case s.hasFailure() && s.mayBeUpgraded(old):
		// The pod that was given up has started after all, so the only way is forward.
		return &fallback{Template: old.Template, Claims: old.Claims, Upgraded: true}
	case s.specFailed(), s.nativeFailed():
		return old
	case s.hasFailure():
		next := *old
		next.Failure, next.RefusedSince = nil, nil
		return &next
	case s.hold() != "" || s.current().size() == 0:
		// Whoever has stopped the set may be changing its data.
		return nil
	case !s.observed():
		return old
	case s.proven():
		return nil
	}
	next := s.bestFallback()
	if next == nil {
		return nil
	}
	next.Upgraded = next.Upgraded || s.mayBeUpgraded(next)
	if old != nil && !next.Upgraded {
		s.noteFailure(next, d)
	}
	return next
}

// proven reports whether every member works with the native template.
func (s *snapshot) proven() bool {
	for ordinal := s.current().start; ordinal < s.current().end; ordinal++ {
		m, exists := s.pod(ordinal)
		if !exists || !s.proves(m) || !s.hasNativeTemplate(m) {
			return false
		}
	}
	return !s.gateHalted()
}

func (s *snapshot) proves(m member) bool {
	since, ready := m.readySince()
	onProbation := !s.spec().Gated && s.now.Sub(since) < probation
	return ready && !onProbation
}

// templateOf returns nil for a pod whose ControllerRevision is gone.
func (s *snapshot) templateOf(m member) *corev1.PodTemplateSpec {
	if s.runsNewest(m) {
		return &s.native.Spec.Template
	}
	return s.templates[m.Labels[appsv1.StatefulSetRevisionLabel]]
}

func (s *snapshot) hasNativeTemplate(m member) bool {
	return sameTemplate(s.templateOf(m), &s.native.Spec.Template)
}

// bestFallback returns a copy of the fallback, or a better one, or nil.
func (s *snapshot) bestFallback() *fallback {
	var kept *fallback
	if f := s.fallback; f != nil && slices.Equal(f.Claims, s.claimTemplateNames()) && s.selects(&f.Template) {
		kept = new(*f)
	}
	older := slices.DeleteFunc(slices.Clone(s.pods), func(m member) bool {
		sameVolumes := !s.keepsVolume(m) && !s.lacksVolume(m)
		usable := sameVolumes && s.selects(s.templateOf(m))
		return !usable || !m.ready() || s.hasNativeTemplate(m)
	})
	if len(older) == 0 || s.gateHalted() {
		return kept
	}
	m := youngest(older)
	found := &fallback{Template: *s.templateOf(m), Claims: s.claimTemplateNames()}
	if kept == nil {
		return found
	}
	if s.proves(m) && s.supersedes(found, kept) {
		return found
	}
	return kept
}

// supersedes never leads back to images that have been left behind.
func (s *snapshot) supersedes(found, kept *fallback) bool {
	if kept.Upgraded {
		return slices.Equal(s.dataImages(&found.Template), s.dataImages(&s.native.Spec.Template))
	}
	stillRuns := slices.ContainsFunc(s.pods, func(m member) bool { return sameTemplate(s.templateOf(m), &kept.Template) })
	return !stillRuns && slices.Equal(s.dataImages(&found.Template), s.dataImages(&kept.Template))
}

func youngest(pods []member) member {
	return slices.MaxFunc(pods, func(a, b member) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
}

func (s *snapshot) claimTemplateNames() (names []string) {
	for _, t := range s.native.Spec.VolumeClaimTemplates {
		names = append(names, t.Name)
	}
	return names
}

func (s *snapshot) selects(t *corev1.PodTemplateSpec) bool {
	selector, err := metav1.LabelSelectorAsSelector(s.native.Spec.Selector)
	return err == nil && t != nil && selector.Matches(labels.Set(t.Labels))
}

// dataContainers are those that may change the data's format. An init container
// may if it mounts a claim, unless the set is gated: there it brings the gate's agent.
func (s *snapshot) dataContainers(t *corev1.PodTemplateSpec) []corev1.Container {
	mountsData := func(c corev1.Container) bool {
		return slices.ContainsFunc(c.VolumeMounts, func(v corev1.VolumeMount) bool { return templateNamed(s.native, v.Name) != nil })
	}
	inits := slices.DeleteFunc(slices.Clone(t.Spec.InitContainers), func(c corev1.Container) bool { return s.spec().Gated || !mountsData(c) })
	return slices.Concat(inits, t.Spec.Containers)
}

func (s *snapshot) dataImages(t *corev1.PodTemplateSpec) (images []string) {
	for _, c := range s.dataContainers(t) {
		images = append(images, s.imageID(c))
	}
	return images
}

// imageID names what a container runs. A gated set's image is named by its version,
// so there the same name in another registry is a mirror.
func (s *snapshot) imageID(c corev1.Container) string {
	if s.spec().Gated {
		return path.Base(c.Image)
	}
	return c.Image
}

func (s *snapshot) mayBeUpgraded(f *fallback) bool {
	return slices.ContainsFunc(s.pods, func(m member) bool { return s.mayHaveUpgraded(m, f) })
}

// mayHaveUpgraded reports whether a pod has run an image that takes the place of
// one of the fallback's.
func (s *snapshot) mayHaveUpgraded(m member, f *fallback) bool {
	t := s.templateOf(m)
	if t == nil {
		return false
	}
	before, now := s.dataImages(&f.Template), s.dataImages(t)
	if !slices.ContainsFunc(before, func(image string) bool { return !slices.Contains(now, image) }) {
		return false
	}
	return slices.ContainsFunc(s.dataContainers(t), func(c corev1.Container) bool {
		ran := m.ready() || slices.ContainsFunc(podstatus.Containers(m.Pod), func(st corev1.ContainerStatus) bool {
			return st.Name == c.Name && podstatus.HasRun(st)
		})
		return ran && !slices.Contains(before, s.imageID(c))
	})
}

// onTrial reports whether a pod was made from the template that f stands in for.
func (s *snapshot) onTrial(m member, f *fallback) bool {
	if s.gateHalted() {
		return m.Annotations[wellknown.AnnotationRevision] == s.spec().Revision
	}
	return s.hasNativeTemplate(m) && !sameTemplate(&f.Template, &s.native.Spec.Template)
}
