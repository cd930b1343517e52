package service

import (
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// AddBudget adds one disruption budget for all members. Call it after them.
func (c *Cluster) AddBudget() {
	if b := c.spec.DisruptionBudget; ptr.Deref(b.Enabled, true) {
		c.addBudget("", c.selector(), c.memberCount(), ptr.Deref(b.MaxUnavailable, 1))
		c.budget = c.ObjectName()
	}
}

// AddPoolBudget adds a disruption budget for m alone, unless it has no member.
// A pod under two budgets cannot be evicted, so it is in place of AddBudget.
func (c *Cluster) AddPoolBudget(m *Members, unavailable int32) {
	if size := max(m.replicas, m.observed.Status.AtProvider.Replicas); size > 0 {
		c.addBudget(m.part, c.selectorOf(m), size, unavailable)
		c.poolBudgets = append(c.poolBudgets, m.name)
	}
}

func (c *Cluster) addBudget(part string, selector map[string]string, members, unavailable int32) {
	p := managed.PodDisruptionBudgetParameters{
		Selector:       metav1.LabelSelector{MatchLabels: selector},
		MaxUnavailable: new(intstr.FromInt32(unavailable)),
		Labels:         c.Labels(),
		Annotations:    c.Annotations(),
	}
	// A budget that needs no healthy pod never lets an unhealthy one be evicted.
	if members <= unavailable {
		p.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
	}
	c.add(part, &managed.PodDisruptionBudget{Spec: managed.PodDisruptionBudgetSpec{ForProvider: p}}, nil)
}

func (c *Cluster) memberCount() int32 {
	var n int32
	for _, m := range c.sets {
		n += m.replicas
	}
	return n
}
