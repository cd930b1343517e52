package service

import (
	"cmp"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// addBudgets adds one disruption budget for each pool, or one for all members. It never
// adds both, because a pod under two budgets cannot be evicted.
func (c *Cluster) addBudgets(sets []StatefulSet) {
	if slices.ContainsFunc(sets, func(s StatefulSet) bool { return s.MaxUnavailable > 0 }) {
		for _, s := range sets {
			c.addPoolBudget(s.Members, cmp.Or(s.MaxUnavailable, 1))
		}
		return
	}
	if b := c.spec.DisruptionBudget; ptr.Deref(b.Enabled, true) {
		c.addBudget("", c.selector(), c.memberCount(), ptr.Deref(b.MaxUnavailable, 1))
		c.budget = c.ObjectName()
	}
}

// addPoolBudget adds nothing for a pool that has no member.
func (c *Cluster) addPoolBudget(m *Members, unavailable int32) {
	if size := max(m.replicas, m.Pods()); size > 0 {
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
	// By default, a budget that requires no healthy pod would never let an unhealthy one be evicted.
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
