package topology

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// A Resource is an engine's topology.
type Resource interface {
	resource.Managed
	Topology() (*v1alpha1.TopologyParameters, *v1alpha1.TopologyObservation)
}

// An Engine knows an engine's protocol.
type Engine[T Resource] interface {
	// Assess looks at the members, notes what it sees in mg's status, and
	// decides. It is called again after each step. A member that does not
	// answer is part of the verdict, not an error.
	Assess(ctx context.Context, mg T, c *Cluster) (Verdict, error)
	// Forget drops what is held for a cluster that has gone.
	Forget(key client.ObjectKey)
}

// A Caretaker is an Engine with work that cannot wait until a stopped service starts.
type Caretaker[T Resource] interface {
	// WhileStopped takes the place of Assess. Only the verdict's Step and Recheck count.
	WhileStopped(ctx context.Context, mg T, c *Cluster) (Verdict, error)
}

// A Verdict is an engine's assessment of a cluster: what to do next, and what to report.
type Verdict struct {
	// Step is the next thing to do, if there is one.
	Step *Step
	// Recheck is when time alone could change the verdict.
	Recheck time.Duration
	// Unsure leaves the conditions as they are. It is for a short time, as while the
	// provider waits for a member's first answer.
	Unsure bool

	// Unready says why a client cannot do its job, if it cannot.
	Unready                *condition.Finding
	Waits, Risks, Refusals condition.Findings
	// Note names the parts of the spec that are accepted but have no effect yet.
	Note string
	// Newest is the newest engine version that any member runs.
	Newest string
	// CannotStart names the members whose engine exits as it starts, where their
	// pods do not show it.
	CannotStart []string
	// NodeRisk says what the loss of a node would cost, as in "stop writes", or
	// returns nothing if the service would get over it.
	NodeRisk func(node string) string
	// Needed is nil for an engine whose members hold no copies of each other's data.
	Needed Needed
	// Disks are for growing the volumes, and for judging whether smaller ones would do.
	Disks Disks
	// Proved reports whether a member has all the data that it should, and works. It is nil for
	// an engine that cannot fill a new volume.
	Proved func(Member) bool
	// BeforeStop says what the engine has yet to do while State.Preparing.
	BeforeStop string
	// SafetyFixes are those that reach a member only when it restarts.
	SafetyFixes []SafetyFix
}

// A Step is one act.
type Step struct {
	// Name is counted in metrics, and is the reason of the event.
	Name string
	// Event, if not empty, is recorded when the step is done.
	Event   string
	Warning bool
	// Announce puts the event on the claim too, as a warning always is.
	Announce bool
	Do       func(context.Context) error
}

// maxSteps bounds one pass, so that the status is written now and then.
const maxSteps = 24

type external[T Resource] struct {
	adapter.Clients
	adapter.NoDisconnect

	kind   string
	engine Engine[T]
	waker  *Waker

	cluster *Cluster
	next    *Step
	// chore is a step that an engine's failing one must not hold up.
	chore *Step
}

func (e *external[T]) Observe(ctx context.Context, mg T) (managed.ExternalObservation, error) {
	var err error
	if e.cluster, err = observe(ctx, e.Clients, e.kind, mg); err != nil {
		return managed.ExternalObservation{}, err
	}
	if meta.WasDeleted(mg) {
		objects, err := e.toDelete(ctx)
		return managed.ExternalObservation{ResourceExists: len(objects) > 0}, err
	}
	err = e.cluster.readRecord(ctx)
	if err == nil {
		err = e.assess(ctx, mg)
	}
	// The resource is always reported to exist. The runtime discards the status after
	// Create, and Update can do all that Create would.
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: e.next == nil}, showRefusal(mg, err)
}

func (e *external[T]) Create(context.Context, T) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, nil
}

func (e *external[T]) Update(ctx context.Context, mg T) (managed.ExternalUpdate, error) {
	return managed.ExternalUpdate{}, showRefusal(mg, e.takeSteps(ctx, mg, e.assess))
}

// takeSteps takes the next step, and each that assess finds after it.
func (e *external[T]) takeSteps(ctx context.Context, mg T, assess func(context.Context, T) error) error {
	for n := 0; e.next != nil; n++ {
		step := e.next
		err := step.Do(ctx)
		if kube.Outdated(err) || n == maxSteps {
			e.waker.Wake(e.cluster.Key, 10*time.Millisecond)
			break
		}
		e.Metrics.CountStep(e.kind, step.Name, err)
		if err != nil && e.chore != nil && e.chore != step {
			return errors.Join(err, e.chore.Do(ctx))
		}
		if err != nil {
			return err
		}
		if step.Event != "" {
			ev := event.Normal(event.Reason(step.Name), step.Event)
			if step.Warning {
				ev.Type = event.TypeWarning
			}
			e.Events.Event(mg, ev)
			if step.Announce || step.Warning {
				e.announce(ctx, mg, ev)
			}
		}
		if err := assess(ctx, mg); err != nil {
			return err
		}
	}
	return nil
}

func (e *external[T]) assess(ctx context.Context, mg T) error {
	c := e.cluster
	c.Now, e.next, e.chore = time.Now(), nil, nil
	if c.isHeld() {
		return e.assessHeld(ctx, mg)
	}
	v, err := e.engine.Assess(ctx, mg, c)
	if err != nil {
		return err
	}
	uid := string(mg.GetUID())
	r, due := c.upkeep(uid, v)
	// Tokens that came with a new resource are marked as handled before the engine can act on one.
	isNewResource := c.Record.TokensOf != uid
	recordGoesFirst := v.Step == nil || isNewResource
	e.next = v.Step
	if due && recordGoesFirst {
		e.next = &Step{Name: "KeepRecord", Do: func(ctx context.Context) error { return c.Save(ctx, r) }}
	}
	replace := c.handleLostMembers(ctx, &v)
	grow, err := c.growVolumes(ctx, &v)
	if err != nil {
		return err
	}
	_, status := mg.Topology()
	stop, move := c.followStop(&v, int(status.ReadyMembers) >= c.Wanted()), c.finishMoves(&v)
	if e.chore = cmp.Or(grow, stop); e.next == nil {
		e.next = cmp.Or(e.chore, move, replace, c.updateHalts(v.CannotStart), c.reportFailedStarts(v))
	}
	if v.Recheck > 0 {
		e.waker.Wake(c.Key, v.Recheck)
	}

	status.Recorded, status.StopPhase, status.Moving = c.recorded(), c.stopPhase(), c.Record.OldVolume != nil
	if v.Unsure {
		return nil
	}
	status.FitsIn = c.judgeSmallerSizes(&v)
	if status.StopPhase == v1alpha1.Starting {
		v.Waits.Addf(string(v1alpha1.Starting), "The members are starting after a stop.")
	}
	// A token shows as handled only together with its outcome.
	status.Handled = c.Record.Handled
	if was := mg.GetCondition(wellknown.ConditionProgressing); was.Status == corev1.ConditionTrue && len(v.Waits) == 0 {
		// Between two steps, or two members' restarts, the work is not over.
		if e.next != nil {
			v.Waits.Addf(string(was.Reason), "%s", was.Message)
		} else {
			v.Waits.Add(c.awaitsMarks())
		}
	}
	v.Risks.Add(c.sharedNode(v.NodeRisk), c.lacksSafetyFixes(v.SafetyFixes))
	ready := xpv2.Available()
	if v.Unready != nil {
		ready = xpv2.Unavailable().WithMessage(v.Unready.Message)
	}
	condition.Set(mg, ready,
		v.Refusals.Condition(condition.Refused, condition.AcceptedWith(v.Note)),
		v.Waits.Condition(condition.Progressing, condition.Settled),
		v.Risks.Condition(condition.Degraded, condition.Healthy))
	return nil
}

// showRefusal turns a refusal into conditions, and passes other errors on.
func showRefusal(mg Resource, err error) error {
	r, ok := errors.AsType[RefusalError](err)
	if !ok {
		return err
	}
	_, status := mg.Topology()
	status.Recorded = nil
	condition.Set(mg, xpv2.Unavailable().WithMessage(r.Message), condition.Refused(r.Reason, r.Message))
	return nil
}

// toDelete lists the objects that are deleted with the resource. It needs no member to answer.
func (e *external[T]) toDelete(ctx context.Context) ([]client.Object, error) {
	c := e.cluster
	objects, err := c.ownedServices(ctx)
	if err != nil || c.Spec.ReclaimPolicy != v1alpha1.ReclaimDelete {
		return objects, err
	}
	if err := c.readRecord(ctx); err != nil && !errors.As(err, &RefusalError{}) {
		return nil, err
	}
	if c.stored != nil && !meta.WasDeleted(c.stored) {
		objects = append(objects, c.stored)
	}
	return objects, nil
}

func (e *external[T]) Delete(ctx context.Context, _ T) (managed.ExternalDelete, error) {
	e.cluster.stored = nil
	if e.cluster.Spec.ReclaimPolicy == v1alpha1.ReclaimDelete {
		if err := e.cluster.releaseLeftBehind(ctx); err != nil {
			return managed.ExternalDelete{}, err
		}
	}
	objects, err := e.toDelete(ctx)
	for _, o := range objects {
		if gone := e.Client.Delete(ctx, o, client.Preconditions{UID: new(o.GetUID())}); gone != nil && !kube.Outdated(gone) {
			err = errors.Join(err, fmt.Errorf("cannot delete %s: %w", o.GetName(), gone))
		}
	}
	return managed.ExternalDelete{}, err
}
