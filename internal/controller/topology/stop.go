package topology

import (
	"context"
	"slices"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/record"
)

const (
	// preparePatience is how long an engine may take to get ready for a stop. Every engine also survives one without.
	preparePatience = time.Minute
	// resumePatience is how long members that start together wait for each other. Their nodes may have to be made first.
	resumePatience = 5 * time.Minute
)

// isHeld reports whether the pods have been told to go, and not yet let back. The engine is not asked meanwhile.
func (s State) isHeld() bool {
	stop := s.Record.Stop
	return stop != nil && !stop.Held.IsZero() && stop.Resumed.IsZero()
}

// Preparing reports whether the engine should get ready for a stop.
func (s State) Preparing() bool { return s.Record.Stop != nil && s.Record.Stop.Held.IsZero() }

// StartingFor returns how much longer the members of a cluster that was stopped should wait for each other.
func (s State) StartingFor() time.Duration {
	if stop := s.Record.Stop; stop != nil && !stop.Resumed.IsZero() {
		return max(stop.Resumed.Add(resumePatience).Sub(s.Now), 0)
	}
	return 0
}

// lingering returns a member whose pod has yet to go. One on a lost node never does.
func (s State) lingering() (Member, bool) {
	if i := slices.IndexFunc(s.Members, func(m Member) bool { return m.UID != "" && m.Lost == nil }); i >= 0 {
		return s.Members[i], true
	}
	return Member{}, false
}

func (s State) stopPhase() v1alpha1.StopPhase {
	_, lingers := s.lingering()
	switch stop := s.Record.Stop; {
	case stop == nil:
		return ""
	case !stop.Resumed.IsZero():
		return v1alpha1.Starting
	case s.Preparing() || lingers:
		return v1alpha1.Stopping
	}
	return v1alpha1.Stopped
}

func (c *Cluster) saveStop(name, event string, stop *record.Stop) *Step {
	return &Step{Name: name, Event: event, Announce: true, Do: func(ctx context.Context) error {
		r := c.Record
		r.Stop = stop
		if stopsNow := stop != nil && !stop.Held.IsZero(); stopsNow && r.Backup != nil {
			// A backup that the stop cuts short has not failed. It is taken again after the start.
			b := *r.Backup
			b.Running, r.Backup = nil, &b
		}
		return c.Save(ctx, r)
	}}
}

// followStop returns the next step towards a stop, or the one that ends a start.
func (c *Cluster) followStop(v *Verdict, allReady bool) *Step {
	stop, now := c.Record.Stop, c.Now.UTC().Truncate(time.Second)
	switch {
	case c.Spec.Stopped && !c.Preparing():
		return c.saveStop("PrepareStop", "", &record.Stop{Asked: now})
	case c.Spec.Stopped:
		if why := v.stopObstacle(); why != "" && !c.Spec.Paused && c.Now.Sub(stop.Asked) < preparePatience {
			v.Waits = slices.Concat(condition.Findings{{Reason: string(v1alpha1.Stopping), Message: "Waiting to stop: " + why}}, v.Waits)
			v.Recheck = sooner(v.Recheck, time.Second)
			return nil
		}
		return c.saveStop("Stop", "Stopping the members.", &record.Stop{Asked: stop.Asked, Held: now})
	case c.holdSets(false) != nil, stop == nil:
		return c.holdSets(false)
	case c.StartingFor() == 0, allReady && v.Unready == nil && !v.Unsure:
		return c.saveStop("EndStop", "", nil)
	}
	v.Recheck = sooner(v.Recheck, c.StartingFor())
	return nil
}

func (v *Verdict) stopObstacle() string {
	if v.Unsure {
		return "the members have yet to answer."
	}
	return v.BeforeStop
}

// holdSets returns the step that stops one more set, or that starts one again.
func (c *Cluster) holdSets(hold bool) *Step {
	for _, set := range c.Spec.StatefulSets {
		switch was, exists := c.holds[set.Name]; {
		case hold && exists && was == "":
			return &Step{Name: "HoldSet", Do: func(ctx context.Context) error {
				c.holds[set.Name] = wellknown.HoldServiceStopped
				return disruption.HoldStopped(ctx, c.Client, c.key(set.Name), wellknown.HoldServiceStopped)
			}}
		case !hold && was == wellknown.HoldServiceStopped:
			return &Step{Name: "ResumeSet", Do: func(ctx context.Context) error {
				c.holds[set.Name] = ""
				return disruption.Resume(ctx, c.Client, c.key(set.Name))
			}}
		}
	}
	return nil
}

func (e *external[T]) assessHeld(ctx context.Context, mg T) error {
	c := e.cluster
	e.next = c.whileHeld()
	c.showHeld(mg)
	caretaker, ok := e.engine.(Caretaker[T])
	if !ok {
		e.engine.Forget(c.Key)
		return nil
	}
	// A start or a stop is not held up by the caretaker's trouble.
	if e.next != nil {
		return nil
	}
	v, err := caretaker.WhileStopped(ctx, mg, c)
	if e.next = v.Step; v.Recheck > 0 {
		e.waker.Wake(c.Key, v.Recheck)
	}
	return err
}

// whileHeld returns the next step for a cluster that is held. A stop is finished before a
// start, so that no engine sees its members go and takes that for a failure.
func (c *Cluster) whileHeld() *Step {
	if _, lingers := c.lingering(); c.Spec.Stopped || lingers {
		return c.holdSets(true)
	}
	stop := *c.Record.Stop
	stop.Resumed = c.Now.UTC().Truncate(time.Second)
	return c.saveStop("Start", "Starting the members.", &stop)
}

func (c *Cluster) showHeld(mg Resource) {
	_, status := mg.Topology()
	status.Members, status.ReadyMembers, status.StopPhase, status.Recorded = nil, 0, c.stopPhase(), c.recorded()
	progressing := condition.New(wellknown.ConditionProgressing, corev1.ConditionFalse, wellknown.ReasonStopped, "")
	if m, lingers := c.lingering(); lingers {
		progressing = condition.Progressing(string(v1alpha1.Stopping), "Waiting for "+m.Name+" to stop.")
	}
	condition.Set(mg, xpv2.Unavailable().WithMessage("The service is stopped."), condition.Accepted(), progressing,
		condition.New(wellknown.ConditionDegraded, corev1.ConditionFalse, wellknown.ReasonStopped, ""))
}
