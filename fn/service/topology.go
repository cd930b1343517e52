package service

import (
	"cmp"
	"fmt"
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
	c.read(c.ownObject(managed.GroupVersion.WithKind(c.engine.Topology.Kind), c.ObjectName()), &c.topology)
	c.inForce.load(c.topology.Annotations[AnnotationInForce])
	c.persisted.load(c.topology.Spec.ForProvider.Annotations[AnnotationWithData])
}

// ReadTopology reads the engine's topology, if it exists.
func (c *Cluster) ReadTopology(into Object) {
	c.read(c.ownObject(managed.GroupVersion.WithKind(c.engine.Topology.Kind), c.ObjectName()), into)
}

// addTopology adds the engine's topology, with the annotations that the next rendering reads.
func (c *Cluster) addTopology(d Description) {
	shared, _ := d.Topology.Topology()
	*shared = c.topologyParameters(d)
	inForce, err := c.inForce.encode()
	if err != nil {
		c.Fail(fmt.Errorf("cannot encode the values in force: %w", err))
	}
	d.Topology.SetAnnotations(map[string]string{AnnotationInForce: inForce})
	c.add("", d.Topology, nil).essential = true
	c.annotateLegacyDefaults()
}

// topologyParameters returns the parameters that every engine's topology has.
func (c *Cluster) topologyParameters(d Description) managed.TopologyParameters {
	persisted, err := c.persisted.encode()
	c.Fail(err)
	p := managed.TopologyParameters{
		Version:       string(c.Release.Version),
		Image:         c.Release.Image,
		Budget:        c.budget,
		Budgets:       c.poolBudgets,
		ReplaceAfter:  replaceAfter(d.Replacement),
		Paused:        c.spec.Paused,
		Stopped:       c.spec.Stopped,
		Tokens:        map[wellknown.Action]managed.Token{},
		ReclaimPolicy: c.ReclaimPolicy,
		Labels:        c.Labels(),
		Annotations:   merge(c.Annotations(), map[string]string{AnnotationWithData: persisted}),
	}
	for _, m := range c.sets {
		p.StatefulSets = append(p.StatefulSets, managed.MemberSet{
			Name: m.name, Replicas: m.replicas, Revision: m.revision,
			Temporary: m.move.temporary, MaxVolumeSize: m.maxSize, SmallerVolumeSize: m.move.smallerSize,
		})
	}
	for action := range c.engine.Actions {
		if t := c.token(action); t.Value != "" {
			p.Tokens[action] = t
		}
	}
	return p
}

// replaceAfter is nil if members are never to be replaced.
func replaceAfter(spec *v1alpha1.ReplacementSpec) *metav1.Duration {
	// Long enough for a node to reboot.
	const byDefault = "10m"
	if spec == nil {
		return nil
	}
	wait, err := time.ParseDuration(cmp.Or(spec.ReplaceMemberAfter, byDefault))
	if err != nil {
		return nil // The spec says Never.
	}
	return &metav1.Duration{Duration: wait}
}
