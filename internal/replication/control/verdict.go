package control

import (
	"context"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/backup"
	"holdfast.dev/holdfast/internal/controller/topology"
)

// A Resource is an engine's topology resource, as Assess reads and writes it.
type Resource struct {
	topology.Resource

	Kind string
	// Backups and Replication point into its status.
	Backups     *v1alpha1.BackupObservation
	Replication *v1alpha1.ReplicationObservation
}

// Assess decides, and writes what it sees into the resource's status. An engine adds its own
// findings to the verdict.
func (s Snapshot) Assess(mg Resource, c *topology.Cluster, send Sender) topology.Verdict {
	s.ShownUnreachable = mg.Replication.Unreachable
	c.Metrics.KnowCluster(mg.Kind, c.Key, s.lastFailover())
	d := Decide(s)
	wasReady := mg.GetCondition(xpv2.TypeReady).Status == corev1.ConditionTrue
	newest, alike := s.versions()
	v := topology.Verdict{
		Recheck: d.Recheck, Newest: newest, Unsure: s.unsure(wasReady) || s.hurryLeft() > 0, Unready: s.Unready(wasReady),
		Risks: s.risks(), Refusals: s.refusals(), NodeRisk: s.nodeRisk, Needed: s.whyNeeded,
		CannotStart: names(s.membersWhere(s.cannotStart)), Disks: s.disks(), Proved: s.isProved, BeforeStop: s.beforeStop(),
	}
	if s.needsEarlierSeries(newest) {
		// Once it is recorded, the pods no longer get the earlier programs.
		v.Newest = ""
	}
	if s.needsSource() && (v.Recheck == 0 || v.Recheck > backup.SecretsFor) {
		// No event tells of a change in the source's Secret.
		v.Recheck = backup.SecretsFor
	}
	v.Waits.Add(d.Wait)
	v.Waits = append(v.Waits, s.Waits()...)

	v.Step = s.stepFor(mg.Kind, c, send, d)
	if v.Unsure {
		return v
	}
	_, status := mg.Topology()
	*status = s.shownMembers()
	*mg.Replication = v1alpha1.ReplicationObservation{Unreachable: names(s.membersWhere(s.showsAsUnreachable)), Follow: s.followObservation(mg.Replication.Follow)}
	if s.Plan != nil {
		mg.Replication.Primary, mg.Replication.Epoch = s.Plan.Primary.Name, s.Plan.Epoch
		if alike {
			status.Version = newest
		}
	}
	*mg.Backups = s.backups().Observation(*mg.Backups, s.window())
	s.backups().Show(mg.Kind, mg.Resource, *mg.Backups, s.backupTroubles())
	return v
}

// AssessAsStandby decides for the provider that does not lead. It reports nothing.
func (s Snapshot) AssessAsStandby(kind string, c *topology.Cluster, send Sender) topology.Verdict {
	c.Metrics.KnowCluster(kind, c.Key, s.lastFailover())
	d := DecideAsStandby(s)
	return topology.Verdict{Step: s.stepFor(kind, c, send, d), Recheck: d.Recheck}
}

func (s Snapshot) stepFor(kind string, c *topology.Cluster, send Sender, d Decision) *topology.Step {
	step := d.Step(c, func(ctx context.Context, a Action) error {
		err := s.act(ctx, c, send, a)
		if f, ok := s.failoverEndedBy(d); ok && err == nil {
			c.Metrics.CountFailover(kind, c.Key, f)
		}
		return err
	})
	if step != nil {
		step.Announce = s.returnsToServing(d)
	}
	return step
}

func (s Snapshot) shownMembers() (o v1alpha1.TopologyObservation) {
	for _, m := range s.AllMembers() {
		shown := v1alpha1.Member{Name: m.Name, Ready: s.works(m)}
		if s.IsListed(m) {
			shown.Role = roleReplica
		} else if s.IsPrimary(m) {
			shown.Role = rolePrimary
		}
		o.AddMember(shown)
	}
	return o
}

// versions returns the newest that any member reports, and whether all report that one. A
// member counts though its server does not run, since it may have opened its data.
func (s Snapshot) versions() (newest string, alike bool) {
	var all []string
	for _, m := range s.membersWhere(func(m Member) bool { return m.Version != "" }) {
		all = append(all, m.Version)
	}
	if len(all) == 0 {
		return "", true
	}
	return slices.MaxFunc(all, compareVersions), len(slices.Compact(all)) == 1
}

func names(members []Member) (out []string) {
	for _, m := range members {
		out = append(out, m.Name)
	}
	return out
}
