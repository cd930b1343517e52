package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/internal/engine"
)

// Parts are what a service is made of.
type Parts struct {
	// Managed are all of its managed resources. The next three are among them.
	Managed      []*unstructured.Unstructured
	Topology     Topology
	Sets         []managed.StatefulSet
	Certificates managed.CertificateSetObservation
	// Pods are the members' and all others, in the order of their numbers.
	Pods    []corev1.Pod
	Volumes []corev1.PersistentVolumeClaim
}

// A Topology is any engine's. Its Object is nil until it exists.
type Topology struct {
	Object *unstructured.Unstructured `json:"-"`
	// Observation is what the descriptor reads from the engine-specific fields.
	Observation engine.Observation `json:"-"`

	Spec struct {
		ForProvider managed.TopologyParameters `json:"forProvider"`
	} `json:"spec"`
	Status struct {
		xpv2.ConditionedStatus `json:",inline"`

		AtProvider managed.TopologyObservation `json:"atProvider"`
	} `json:"status"`
}

// ReadTopology decodes the service's topology.
func (s *Service) ReadTopology(u *unstructured.Unstructured) (Topology, error) {
	var t Topology
	sharedErr := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &t)
	observation, err := s.Descriptor.Topology.Decode(u)
	t.Object, t.Observation = u, observation
	return t, cmp.Or(sharedErr, err)
}

// commonKinds are the managed kinds that any service may have: all but the topologies.
var commonKinds = sync.OnceValue(func() []string {
	kinds := managed.Lists()
	for _, e := range fn.Engines() {
		delete(kinds, e.Topology.Kind)
	}
	return slices.Sorted(maps.Keys(kinds))
})

// Selector finds a service's objects.
func (s *Service) Selector() []client.ListOption {
	return []client.ListOption{client.InNamespace(s.Namespace), client.MatchingLabels{
		wellknown.LabelName: s.Engine, wellknown.LabelInstance: s.Name, wellknown.LabelManagedBy: wellknown.ManagedBy,
	}}
}

// Parts reads a service's parts. With an error, it returns those that it could read.
func (c *Cluster) Parts(ctx context.Context, s *Service) (*Parts, error) {
	kinds := append([]string{s.Descriptor.Topology.Kind}, commonKinds()...)
	lists := make([][]unstructured.Unstructured, len(kinds))
	var pods corev1.PodList
	var volumes corev1.PersistentVolumeClaimList
	var g errgroup.Group
	for i, kind := range kinds {
		g.Go(func() (err error) {
			lists[i], err = c.ListKind(ctx, managed.GroupVersion.WithKind(kind), s.Selector()...)
			return err
		})
	}
	g.Go(func() error { return c.List(ctx, &pods, s.Selector()...) })
	g.Go(func() error { return c.List(ctx, &volumes, s.Selector()...) })
	err := g.Wait()
	if topologies := lists[0]; len(topologies) > 0 && s.BelongsToOtherKind(&topologies[0]) {
		return &Parts{}, err
	}

	p := &Parts{Pods: pods.Items, Volumes: volumes.Items}
	slices.SortFunc(p.Pods, func(a, b corev1.Pod) int { return CompareNames(a.Name, b.Name) })
	slices.SortFunc(p.Volumes, func(a, b corev1.PersistentVolumeClaim) int { return CompareNames(a.Name, b.Name) })
	for _, u := range slices.Concat(lists...) {
		err = errors.Join(err, p.add(&u, s))
	}
	return p, err
}

func (p *Parts) add(u *unstructured.Unstructured, s *Service) (err error) {
	p.Managed = append(p.Managed, u)
	read := runtime.DefaultUnstructuredConverter.FromUnstructured
	switch u.GetKind() {
	case s.Descriptor.Topology.Kind:
		p.Topology, err = s.ReadTopology(u)
	case managed.StatefulSetKind:
		p.Sets = append(p.Sets, managed.StatefulSet{})
		err = read(u.Object, &p.Sets[len(p.Sets)-1])
	case managed.CertificateSetKind:
		var set managed.CertificateSet
		err = read(u.Object, &set)
		p.Certificates = set.Status.AtProvider
	}
	if err != nil {
		return fmt.Errorf("cannot read %s %s: %w", u.GetKind(), u.GetName(), err)
	}
	return nil
}

// Pod returns the pod of a name, or nil.
func (p *Parts) Pod(name string) *corev1.Pod {
	if i := slices.IndexFunc(p.Pods, func(pod corev1.Pod) bool { return pod.Name == name }); i >= 0 {
		return &p.Pods[i]
	}
	return nil
}

// PodReady reports whether a pod takes traffic.
func PodReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// Ordinal splits a member's name into its StatefulSet's and its number.
func Ordinal(name string) (set string, n int) {
	i := strings.LastIndex(name, "-")
	n, err := strconv.Atoi(name[i+1:])
	if i < 0 || err != nil {
		return name, -1
	}
	return name[:i], n
}

// CompareNames puts x-9 before x-10.
func CompareNames(a, b string) int {
	setA, i := Ordinal(a)
	setB, j := Ordinal(b)
	return cmp.Or(cmp.Compare(setA, setB), cmp.Compare(i, j))
}
