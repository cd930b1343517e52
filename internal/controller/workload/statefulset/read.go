package statefulset

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/preflight"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// labelRevisionHash is on every ControllerRevision, and ends its name.
const labelRevisionHash = "controller.kubernetes.io/hash"

// read takes a snapshot through r, which is the cache or the API server.
func read(ctx context.Context, c adapter.Clients, r client.Reader, mr *v1alpha1.StatefulSet, now time.Time) (*snapshot, error) {
	s := &snapshot{now: now, resource: mr, record: recordOf(mr)}
	var err error
	if s.native, err = kube.Find[appsv1.StatefulSet](ctx, r, kube.NativeKey(mr)); err != nil {
		return nil, err
	}
	s.fallback = fallbackOf(s.native)
	if s.classes, err = volume.ListClasses(ctx, c.Client); err != nil {
		return nil, err
	}
	if err := s.readPods(ctx, r); err != nil {
		return nil, err
	}
	if err := s.readPull(ctx, r); err != nil {
		return nil, err
	}
	claims := &corev1.PersistentVolumeClaimList{}
	if err := r.List(ctx, claims, client.InNamespace(mr.Namespace)); err != nil {
		return nil, fmt.Errorf("cannot list claims: %w", err)
	}
	s.addClaims(claims.Items)
	return s, s.readRevisions(ctx, c.Live)
}

// readPods lists by the set's selector, which finds pods that lack our labels
// too. With no set, any pod of the namespace might be in the way of one.
func (s *snapshot) readPods(ctx context.Context, r client.Reader) error {
	opts := []client.ListOption{client.InNamespace(s.resource.Namespace)}
	if s.native != nil {
		selector, err := metav1.LabelSelectorAsSelector(s.native.Spec.Selector)
		if err != nil {
			return fmt.Errorf("cannot read the selector of StatefulSet %q: %w", s.name(), err)
		}
		opts = append(opts, client.MatchingLabelsSelector{Selector: selector})
	}
	pods := &corev1.PodList{}
	if err := r.List(ctx, pods, opts...); err != nil {
		return fmt.Errorf("cannot list pods: %w", err)
	}
	s.addPods(pods.Items)
	return nil
}

// readPull reads only the cache if r is a nearby, because that pod is nearly never there.
func (s *snapshot) readPull(ctx context.Context, r client.Reader) (err error) {
	if n, ok := r.(nearby); ok {
		r = n.cache
	}
	if s.native != nil {
		s.pull, err = kube.Find[corev1.Pod](ctx, r, client.ObjectKey{Namespace: s.resource.Namespace, Name: preflight.PullPodName(s.name())})
	}
	return err
}

func (s *snapshot) addPods(pods []corev1.Pod) {
	for i := range pods {
		pod := &pods[i]
		ordinal, ok := ordinalAfter(s.name(), pod.Name)
		if !ok {
			continue
		}
		ref := metav1.GetControllerOf(pod)
		otherController := ref != nil && !s.isSet(*ref)
		if s.native != nil && !otherController {
			s.pods = append(s.pods, member{pod, ordinal})
		} else if f := s.checkPod(pod); f != nil {
			s.strangers = append(s.strangers, stranger{ordinal, *f})
		} else {
			s.pods = append(s.pods, member{pod, ordinal})
		}
	}
	slices.SortFunc(s.pods, func(a, b member) int { return cmp.Compare(a.ordinal, b.ordinal) })
}

func (s *snapshot) addClaims(claims []corev1.PersistentVolumeClaim) {
	for i := range claims {
		c := &claims[i]
		cut := strings.LastIndex(c.Name, "-"+s.name()+"-")
		if cut < 0 {
			continue
		}
		template := c.Name[:cut]
		ordinal, ok := ordinalAfter(template+"-"+s.name(), c.Name)
		labelled := c.Labels[wellknown.LabelStatefulSet] == s.name()
		named := templateNamed(s.running(), template) != nil || s.wantsTemplate(template)
		ofThisSet := labelled || named
		if !ok || !ofThisSet {
			continue
		}
		// A set that changed hands brings its claims along.
		inherited := labelled && s.native != nil && s.owner().Owns(s.native)
		if f := s.checkOwner("Claim", c); f == nil || inherited {
			// A copy, or each pass would hold on to every claim of the namespace.
			s.claims = append(s.claims, claim{new(*c), template, ordinal})
		} else if named {
			s.strangers = append(s.strangers, stranger{ordinal, *f})
		}
	}
	slices.SortFunc(s.claims, func(a, b claim) int {
		return cmp.Or(cmp.Compare(a.ordinal, b.ordinal), cmp.Compare(a.template, b.template))
	})
}

// checkPod adopts no pod for its name alone: it would be relabelled, and then
// replaced or removed.
func (s *snapshot) checkPod(pod *corev1.Pod) *condition.Finding {
	if f := s.checkOwner("Pod", pod); f != nil || s.native != nil || s.owner().Owns(pod) {
		return f
	}
	// An adopted set may have made a pod just before a recreate took it away.
	if s.record != nil && pod.Labels[appsv1.StatefulSetPodNameLabel] == pod.Name {
		return nil
	}
	if selector, err := metav1.LabelSelectorAsSelector(&s.spec().Selector); err == nil && selector.Matches(labels.Set(pod.Labels)) {
		return nil
	}
	return &condition.Finding{Reason: kube.ReasonNotOwned, Message: fmt.Sprintf(
		"Pod %q does not match the selector, so it is not adopted. Label it to match, delete it, or choose another name.", pod.Name)}
}

// checkOwner refuses a pod or a claim that is neither ours nor to be adopted.
// A resource that only observes may look at any.
func (s *snapshot) checkOwner(kind string, o metav1.Object) *condition.Finding {
	if !kube.Allows(s.resource, xpv2.ManagementActionUpdate) && s.native != nil {
		return nil
	}
	// The set and its pods being the controller is no obstacle.
	m := &metav1.ObjectMeta{Name: o.GetName(), Annotations: o.GetAnnotations(), OwnerReferences: s.foreignOwners(o)}
	f := s.owner().CheckAdoptable(m, s.spec().Adopt)
	if f != nil {
		f.Message = kind + strings.TrimPrefix(f.Message, v1alpha1.StatefulSetKind)
	}
	return f
}

func (s *snapshot) isSet(ref metav1.OwnerReference) bool {
	return ref.APIVersion == "apps/v1" && ref.Kind == "StatefulSet" && ref.Name == s.name()
}

// foreignOwners returns o's owners without the set and its pods.
func (s *snapshot) foreignOwners(o metav1.Object) []metav1.OwnerReference {
	return slices.DeleteFunc(slices.Clone(o.GetOwnerReferences()), func(ref metav1.OwnerReference) bool {
		_, isMember := ordinalAfter(s.name(), ref.Name)
		isOwnPod := ref.Kind == "Pod" && isMember
		return s.isSet(ref) || isOwnPod
	})
}

// readRevisions always asks the API server: revisions from before an adoption
// are not in the cache, and a set whose pods are all new needs none.
func (s *snapshot) readRevisions(ctx context.Context, r client.Reader) error {
	if s.native == nil {
		return s.readOrphanRevisions(ctx, r)
	}
	s.templates = map[string]*corev1.PodTemplateSpec{}
	for _, m := range s.pods {
		name := m.Labels[appsv1.StatefulSetRevisionLabel]
		if _, seen := s.templates[name]; seen || name == "" || s.runsNewest(m) {
			continue
		}
		revision, err := kube.Find[appsv1.ControllerRevision](ctx, r, client.ObjectKey{Namespace: m.Namespace, Name: name})
		if err != nil {
			return err
		}
		s.templates[name] = nil
		var patch appsv1.StatefulSet
		if revision != nil && json.Unmarshal(revision.Data.Raw, &patch) == nil {
			s.templates[name] = &patch.Spec.Template
		}
	}
	return nil
}

func (s *snapshot) readOrphanRevisions(ctx context.Context, r client.Reader) error {
	// Revisions are orphaned together with pods. Those that still name their set go with it.
	isOrphan := func(m member) bool { return metav1.GetControllerOf(m) == nil }
	if s.record == nil && !slices.ContainsFunc(s.pods, isOrphan) {
		return nil
	}
	list := &appsv1.ControllerRevisionList{}
	if err := r.List(ctx, list, client.InNamespace(s.resource.Namespace)); err != nil {
		return fmt.Errorf("cannot list controller revisions: %w", err)
	}
	for i, rev := range list.Items {
		if rev.Name == s.name()+"-"+rev.Labels[labelRevisionHash] && len(rev.OwnerReferences) == 0 {
			s.revisions = append(s.revisions, &list.Items[i])
		}
	}
	return nil
}
