package topology

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// A Route is a Service that depends on the members' roles.
type Route struct {
	v1alpha1.RoleService

	PortName   string
	TargetPort int32
	Selector   map[string]string
	// IgnoreReadiness is for a selector that names one pod. The topology knows
	// sooner than a probe, and a stopping pod must serve until it is relieved.
	IgnoreReadiness bool
	// Epoch, unless it is zero, is the one for which such a selector was decided.
	Epoch int64
}

// Service returns a Service of the cluster, or nil if it does not exist.
func (c *Cluster) Service(ctx context.Context, name string) (*corev1.Service, error) {
	if s, ok := c.services[name]; ok {
		return s, nil
	}
	s := &corev1.Service{}
	err := c.Client.Get(ctx, c.key(name), s)
	if kerrors.IsNotFound(err) {
		// The cache holds only the Services that Holdfast wrote.
		err = c.Live.Get(ctx, c.key(name), s)
	}
	if kerrors.IsNotFound(err) {
		s, err = nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read Service %s: %w", name, err)
	}
	if s != nil {
		if err := c.owner.Check(s, false); err != nil {
			return nil, RefusalError{Reason: kube.ReasonNotOwned, Message: fmt.Sprintf("Service %s.", err)}
		}
	}
	c.services[name] = s
	return s, nil
}

// Routed reports whether a route's Service, which has been read, is as it should be.
func (c *Cluster) Routed(r Route) bool {
	return equality.Semantic.DeepEqual(c.services[r.Name], c.render(r))
}

// Route puts a route in force, in one write.
func (c *Cluster) Route(ctx context.Context, r Route) error {
	if before := c.services[r.Name]; before != nil {
		if err := c.mayWriteFor(ctx, before, r.Epoch); err != nil {
			return err
		}
	}
	s := c.render(r)
	if err := c.Put(ctx, s); err != nil {
		return fmt.Errorf("cannot write Service %s: %w", r.Name, err)
	}
	c.services[r.Name] = s
	return nil
}

func (c *Cluster) render(r Route) *corev1.Service {
	s := c.services[r.Name].DeepCopy()
	if s == nil {
		s = &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: c.Key.Namespace, Name: r.Name}}
	}
	c.owner.ApplyMetadata(s, c.Spec.Labels, kube.Merge(c.Spec.Annotations, r.Annotations, epochAnnotation(r.Epoch)))
	port := corev1.ServicePort{Name: r.PortName, Protocol: corev1.ProtocolTCP, Port: r.Port, TargetPort: intstr.FromInt32(r.TargetPort)}
	s.Spec.Type = cmp.Or(r.Type, corev1.ServiceTypeClusterIP)
	if len(s.Spec.Ports) > 0 && s.Spec.Type != corev1.ServiceTypeClusterIP {
		port.NodePort = s.Spec.Ports[0].NodePort
	}
	if r.ExternalTrafficPolicy != "" {
		s.Spec.ExternalTrafficPolicy, s.Spec.LoadBalancerSourceRanges = r.ExternalTrafficPolicy, r.LoadBalancerSourceRanges
	}
	if s.Spec.Type != corev1.ServiceTypeLoadBalancer {
		s.Spec.LoadBalancerSourceRanges = nil
	}
	if s.Spec.Type == corev1.ServiceTypeClusterIP {
		s.Spec.ExternalTrafficPolicy = ""
	}
	s.Spec.Ports, s.Spec.Selector, s.Spec.PublishNotReadyAddresses = []corev1.ServicePort{port}, r.Selector, r.IgnoreReadiness
	return s
}

// ownedServices lists every Service of the cluster, under whatever name.
func (c *Cluster) ownedServices(ctx context.Context) ([]client.Object, error) {
	list := &corev1.ServiceList{}
	if err := c.Live.List(ctx, list, client.InNamespace(c.Key.Namespace), client.HasLabels{wellknown.LabelWatched}); err != nil {
		return nil, fmt.Errorf("cannot list Services: %w", err)
	}
	var owned []client.Object
	for i := range list.Items {
		if s := &list.Items[i]; c.owner.IsOriginal(s) && s.DeletionTimestamp == nil {
			owned = append(owned, s)
		}
	}
	return owned, nil
}
