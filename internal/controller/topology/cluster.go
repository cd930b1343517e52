package topology

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/egress"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/podstatus"
)

// A Cluster is a State together with the objects behind it. Its methods write
// to Kubernetes and keep the State current, so that one pass can take many
// steps without waiting for a cache.
type Cluster struct {
	State
	adapter.Clients

	// Key is the topology resource's.
	Key   client.ObjectKey
	owner kube.Owner
	uid   types.UID

	stored   *corev1.ConfigMap
	pods     map[string]*corev1.Pod
	stale    map[string][]*corev1.PersistentVolumeClaim
	services map[string]*corev1.Service
	// claims are each member's own, without the backup volume that all share.
	claims map[string][]*corev1.PersistentVolumeClaim
	// dataClaims are those of the members' data, by member.
	dataClaims map[string]*corev1.PersistentVolumeClaim
	// holds are why each set that exists is held stopped, if it is.
	holds map[string]string
	// sizes are the replicas that the native StatefulSets have now.
	sizes map[string]int32
	// halts are the revisions at which the sets' rolls are halted.
	halts map[string]string
	// rolled says that every pod runs the revision wanted.
	rolled bool
}

func observe(ctx context.Context, c adapter.Clients, kind string, mg Resource) (*Cluster, error) {
	spec, _ := mg.Topology()
	cl := &Cluster{
		State:   State{Now: time.Now(), Spec: *spec},
		Clients: c, Key: client.ObjectKeyFromObject(mg), owner: kube.Owner{Kind: kind, Name: mg.GetName()}, uid: mg.GetUID(),
		pods: map[string]*corev1.Pod{}, stale: map[string][]*corev1.PersistentVolumeClaim{}, claims: map[string][]*corev1.PersistentVolumeClaim{},
		services: map[string]*corev1.Service{}, sizes: map[string]int32{}, halts: map[string]string{}, rolled: true,
		dataClaims: map[string]*corev1.PersistentVolumeClaim{}, holds: map[string]string{},
	}
	for _, set := range spec.StatefulSets {
		if err := cl.observeSet(ctx, set); err != nil {
			return nil, fmt.Errorf("cannot observe StatefulSet %s: %w", set.Name, err)
		}
	}
	return cl, cl.observeBudgets(ctx)
}

func (c *Cluster) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: c.Key.Namespace, Name: name}
}

// cached reads an object from the cache, and leaves o empty if there is none.
func (c *Cluster) cached(ctx context.Context, name string, o client.Object) error {
	return client.IgnoreNotFound(c.Client.Get(ctx, c.key(name), o))
}

// Put creates an object that has no resource version, and otherwise updates it by compare-and-swap.
func (c *Cluster) Put(ctx context.Context, o client.Object) error {
	if o.GetResourceVersion() == "" {
		return c.Client.Create(ctx, o)
	}
	return c.Client.Update(ctx, o)
}

func (c *Cluster) observeSet(ctx context.Context, set v1alpha1.MemberSet) error {
	mr, native := &v1alpha1.StatefulSet{}, &appsv1.StatefulSet{}
	if err := c.cached(ctx, set.Name, mr); err != nil {
		return err
	}
	if err := c.cached(ctx, set.Name, native); err != nil {
		return err
	}
	c.rolled = c.rolled && mr.Status.AtProvider.Revision == set.Revision
	size := ptr.Deref(native.Spec.Replicas, 0)
	if native.Spec.Replicas != nil && !meta.WasDeleted(native) {
		c.sizes[set.Name] = size
	}

	pods := &corev1.PodList{}
	if err := c.Client.List(ctx, pods, client.InNamespace(c.Key.Namespace), client.MatchingLabels{wellknown.LabelStatefulSet: set.Name}); err != nil {
		return err
	}
	var ordinals []int
	for i := range int(max(set.Replicas, size)) {
		ordinals = append(ordinals, i)
	}
	for i := range pods.Items {
		if n, err := strconv.Atoi(strings.TrimPrefix(pods.Items[i].Name, set.Name+"-")); err == nil {
			c.pods[pods.Items[i].Name] = &pods.Items[i]
			ordinals = append(ordinals, n)
		}
	}
	slices.Sort(ordinals)
	first := len(c.Members)
	for _, n := range slices.Compact(ordinals) {
		m := Member{Name: fmt.Sprintf("%s-%d", set.Name, n), Set: set.Name, Leaving: n >= int(set.Replicas)}
		if pod := c.pods[m.Name]; pod != nil {
			if err := c.observePod(ctx, &m, pod); err != nil {
				return err
			}
		} else if m.Leaving && n == int(size)-1 {
			// There is no pod to carry the mark.
			m.Mark = disruption.Mark{State: disruption.Marked, Action: disruption.Remove, Reason: disruption.ScaleDown}
			if slices.Contains(strings.Split(mr.Annotations[wellknown.AnnotationReleasedAbsent], ","), m.Name) {
				m.Mark.State = disruption.Released
			}
		}
		c.Members = append(c.Members, m)
	}
	c.halts[set.Name] = mr.Annotations[wellknown.AnnotationHalted]
	if mr.Name != "" {
		c.holds[set.Name] = mr.Annotations[wellknown.AnnotationHoldStopped]
	}
	members := c.Members[first:]
	if stillMarking(set, mr, members) || slices.ContainsFunc(members, func(m Member) bool { return c.awaitsMoveMark(mr, m) }) {
		c.Marking = set.Name
	}
	return nil
}

func (c *Cluster) observePod(ctx context.Context, m *Member, pod *corev1.Pod) error {
	m.UID, m.IP, m.Terminating = string(pod.UID), egress.PodIP(pod), meta.WasDeleted(pod)
	m.Role, m.Mark = pod.Labels[wellknown.LabelRole], disruption.MarkOf(pod)
	m.Revision, m.Started, m.Obstacle = pod.Annotations[wellknown.AnnotationRevision], podstatus.Started(pod), podstatus.Obstacle(pod)
	m.Node, m.SafetyLevel = pod.Spec.NodeName, safetyLevel(pod)
	for _, v := range pod.Spec.Volumes {
		if v.PersistentVolumeClaim == nil {
			continue
		}
		claim := &corev1.PersistentVolumeClaim{}
		if err := c.cached(ctx, v.PersistentVolumeClaim.ClaimName, claim); err != nil {
			return err
		}
		if v.Name == wellknown.DataVolume && claim.Name != "" {
			c.dataClaims[m.Name] = claim
		}
		if disruption.IsStale(claim) {
			m.Stale, c.stale[m.Name] = true, append(c.stale[m.Name], claim)
		}
		if claim.Labels[wellknown.LabelStatefulSet] == m.Set {
			c.claims[m.Name] = append(c.claims[m.Name], claim)
		}
	}
	return c.observeNode(ctx, m, pod)
}

func (c *Cluster) member(name string) *Member {
	return &c.Members[slices.IndexFunc(c.Members, func(m Member) bool { return m.Name == name })]
}

// Apply makes a move in the handshake.
func (c *Cluster) Apply(ctx context.Context, mv Move) error {
	r := c.Record
	switch mv.Kind {
	case Begin:
		r.Operation = &mv.Operation
		return c.Save(ctx, r)
	case Finish:
		r.Operation = nil
		return c.Save(ctx, r)
	case CloseBudget:
		return c.closeBudgets(ctx, mv.Why)
	case OpenBudget:
		return c.openBudgets(ctx)
	case Release:
		m := c.member(mv.Operation.Pod)
		if m.Moves() {
			if err := c.giveUpVolume(ctx, *m); err != nil {
				return err
			}
		}
		m.Mark.State = disruption.Released
		if pod := c.pods[m.Name]; pod != nil {
			return disruption.Release(ctx, c.Client, pod)
		}
		return disruption.ReleaseAbsent(ctx, c.Client, c.key(m.Set), m.Name)
	}
	return fmt.Errorf("unknown move %q", mv.Kind)
}
