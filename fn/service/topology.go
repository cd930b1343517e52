package service

import (
	"cmp"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// A topology is the part of an engine's managed resource that all engines have.
type topology struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ForProvider struct {
			managed.TopologyParameters `json:",inline"`

			// Only an engine with CheckUpgrade has this and ClearedVersion.
			UpgradeTo string `json:"upgradeTo"`
			// Only an engine with backups has this.
			RestoreFrom *managed.RestoreSource `json:"restoreFrom"`
		} `json:"forProvider"`
	} `json:"spec"`
	Status struct {
		xpv2.ConditionedStatus `json:",inline"`

		AtProvider struct {
			managed.TopologyObservation `json:",inline"`

			ClearedVersion string `json:"clearedVersion"`
		} `json:"atProvider"`
	} `json:"status"`
}

func (t *topology) exists() bool { return t.Name != "" }

func (t *topology) ready() bool {
	return t.Status.GetCondition(xpv2.TypeReady).Status == corev1.ConditionTrue
}

func (c *Cluster) readTopology() {
	c.read(c.ownObject(managed.GroupVersion.WithKind(c.engine.TopologyKind), c.ObjectName()), &c.topology)
	c.inForce.load(c.topology.Annotations[AnnotationInForce])
	c.persisted.load(c.topology.Spec.ForProvider.Annotations[AnnotationWithData])
}

// ReadTopology reads the engine's topology, if it exists.
func (c *Cluster) ReadTopology(into Object) {
	c.read(c.ownObject(managed.GroupVersion.WithKind(c.engine.TopologyKind), c.ObjectName()), into)
}

// Topology returns the shared parameters of the engine's topology. Call it once
// all members and budgets have been added.
func (c *Cluster) Topology() managed.TopologyParameters {
	withData, err := c.persisted.encode()
	c.Fail(err)
	p := managed.TopologyParameters{
		Version:       string(c.Release.Version),
		Image:         c.Release.Image,
		Budget:        c.budget,
		Budgets:       c.poolBudgets,
		Paused:        c.spec.Paused,
		Tokens:        map[wellknown.Action]managed.Token{},
		ReclaimPolicy: c.ReclaimPolicy,
		Labels:        c.Labels(),
		Annotations:   merge(c.Annotations(), map[string]string{AnnotationWithData: withData}),
	}
	for _, m := range c.sets {
		p.StatefulSets = append(p.StatefulSets, managed.MemberSet{Name: m.name, Replicas: m.replicas, Revision: m.revision})
	}
	for action := range c.engine.Actions {
		if t := c.token(action); t.Value != "" {
			p.Tokens[action] = t
		}
	}
	return p
}

// ReplicatedTopology is Topology for an engine that can rebuild a member from the others.
func (c *Cluster) ReplicatedTopology(spec v1alpha1.ReplacementSpec) managed.TopologyParameters {
	// A node's reboot must fit in it.
	const byDefault = "10m"
	p := c.Topology()
	if wait, err := time.ParseDuration(cmp.Or(spec.ReplaceMemberAfter, byDefault)); err == nil {
		p.ReplaceAfter = &metav1.Duration{Duration: wait}
	}
	return p
}
