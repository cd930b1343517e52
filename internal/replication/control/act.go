package control

import (
	"context"
	"errors"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/topology"
)

// A Sender starts giving the snapshot's orders to members, and returns what waits a moment
// for their answers.
type Sender func(names []string) (wait func())

func (s Snapshot) act(ctx context.Context, c *topology.Cluster, send Sender, a Action) error {
	switch {
	case a.Plan != nil:
		return c.Remember(ctx, topology.WithHandled(c.Record, a.Handled), a.Plan)
	case a.Record != nil:
		return c.Save(ctx, *a.Record)
	case a.Task == MakeOwnKey:
		return s.makeOwnKey(ctx, c)
	case a.Task == LaunchDrill:
		return s.launchDrill(ctx, c)
	case a.Task == DeleteDrillPod:
		return s.deleteDrillPod(ctx, c)
	}

	// The Services move while the agents work.
	awaitAnswers := send(a.Deliver)
	defer awaitAnswers()
	var errs []error
	if a.Routes != nil {
		for _, r := range s.services(*a.Routes) {
			if !c.Routed(r) {
				errs = append(errs, c.Route(ctx, r))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.Roles)) {
		errs = append(errs, c.SetRole(ctx, name, a.Roles[name], s.Plan.TermEpoch()))
	}
	return errors.Join(errs...)
}

// services returns the two Services for the given routes, the primary's first.
func (s Snapshot) services(r Routes) []topology.Route {
	set := s.Spec.StatefulSets[0].Name
	primary := topology.Route{
		RoleService: s.Want.PrimaryService, PortName: s.Want.PortName, TargetPort: s.Want.Port, IgnoreReadiness: true,
		// With no primary this selects nothing, since no pod has an empty name.
		Selector: map[string]string{wellknown.LabelStatefulSet: set, appsv1.StatefulSetPodNameLabel: r.Primary},
	}
	primary.Epoch = r.Epoch
	read := primary
	read.RoleService = s.Want.ReadService
	if !r.ReadPrimary {
		read.IgnoreReadiness, read.Epoch = false, 0
		read.Selector = map[string]string{wellknown.LabelStatefulSet: set, wellknown.LabelRole: roleReplica}
	}
	return []topology.Route{primary, read}
}
