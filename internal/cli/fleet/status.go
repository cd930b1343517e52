// Package fleet shows FleetUpdates, and approves, pauses and resumes them.
package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/screen"
)

// shownTargets bounds a page. The other formats have them all.
const shownTargets = 20

type row = []screen.Cell

func stuck(u v1alpha1.FleetUpdate) bool {
	return u.Status.Phase == v1alpha1.PhaseHalted || u.Status.Phase == v1alpha1.PhaseRefused
}

func phase(u v1alpha1.FleetUpdate) screen.Cell {
	switch text := cmp.Or(string(u.Status.Phase), "Planning"); {
	case stuck(u):
		return screen.Bad(text)
	case u.Status.Phase == v1alpha1.PhaseSucceeded:
		return screen.Good(text)
	case u.Status.Phase.Final():
		return screen.Plain(text)
	default:
		return screen.Busy(text)
	}
}

// progress returns the update's message on why it is refused, or else on what it is doing.
func progress(u *v1alpha1.FleetUpdate) string {
	if c := meta.FindStatusCondition(u.Status.Conditions, wellknown.ConditionAccepted); c != nil && c.Status == metav1.ConditionFalse {
		return c.Message
	}
	if c := meta.FindStatusCondition(u.Status.Conditions, wellknown.ConditionProgressing); c != nil {
		return c.Message
	}
	return ""
}

func look(ctx context.Context, c *live.Cluster, names []string) (view screen.View, well bool, err error) {
	if len(names) > 0 {
		u, err := get(ctx, c, names[0])
		return screen.View{Value: u, Draw: func(p *screen.Page) { draw(p, u, c.ConnectionFlags, time.Now()) }}, !stuck(*u), err
	}
	list := &v1alpha1.FleetUpdateList{}
	err = c.List(ctx, list)
	return screen.View{Value: list, Draw: func(p *screen.Page) { drawAll(p, list.Items) }}, !slices.ContainsFunc(list.Items, stuck), err
}

func get(ctx context.Context, c *live.Cluster, name string) (*v1alpha1.FleetUpdate, error) {
	u := &v1alpha1.FleetUpdate{}
	err := c.Get(ctx, client.ObjectKey{Name: name}, u)
	u.ManagedFields = nil
	return u, err
}

func drawAll(p *screen.Page, updates []v1alpha1.FleetUpdate) {
	var rows []row
	for _, u := range updates {
		n := u.Status.Counts
		rows = append(rows, row{screen.Plain(u.Name), phase(u), screen.Plain(u.Status.Stage), screen.Plain(fmt.Sprintf("%d/%d", n.Updated, n.Total)), screen.Plain(u.Status.WaitingFor)})
	}
	p.Table([]string{"NAME", "PHASE", "STAGE", "UPDATED", "WAITING FOR"}, rows)
	if len(rows) == 0 {
		p.Text("", screen.Plain("There are no FleetUpdates."))
	}
}

func draw(p *screen.Page, u *v1alpha1.FleetUpdate, where string, now time.Time) {
	st := u.Status
	p.Text("", screen.Bold("FleetUpdate "+u.Name))
	p.Text("Phase:     ", phase(*u))
	p.Text("Plan:      ", screen.Plain(cmp.Or(st.PlanHash, "none yet")))
	if text := progress(u); text != "" {
		p.Text("Now:       ", screen.Plain(text))
	}
	for _, a := range st.Approvals {
		p.Text("Decision:  ", screen.Plain(fmt.Sprintf("%s %s %s, by %s, %s", a.Decision, strings.ToLower(string(a.When)), a.Stage, a.Approver, screen.Relative(a.Time.Time, now))))
	}
	for _, note := range st.Drift.Notes {
		p.Text("Drift:     ", screen.Busy(note))
	}
	drawStages(p, st.Stages, now)
	drawTargets(p, st.Stages)
	switch gate := st.AwaitedApproval; {
	case st.Phase == v1alpha1.PhaseHalted || st.Phase == v1alpha1.PhasePaused || st.Phase == v1alpha1.PhasePlanned:
		p.Heading("To go on:")
		p.Command("kubectl holdfast fleet resume " + u.Name + where)
	case gate != nil:
		p.Heading("To approve:")
		p.Command(fmt.Sprintf("kubectl holdfast fleet approve %s --stage %s --when %s --plan %s%s", u.Name, gate.Stage, strings.ToLower(string(gate.When)), gate.PlanHash, where))
	}
}

func drawStages(p *screen.Page, stages []v1alpha1.StageStatus, now time.Time) {
	some := func(n int32) string { return strings.TrimPrefix(fmt.Sprint(n), "0") }
	var rows []row
	for _, s := range stages {
		state, n := screen.Plain("not started"), s.Counts
		switch {
		case s.EndTime != nil:
			state = screen.Good("done " + screen.Relative(s.EndTime.Time, now))
		case s.StartTime != nil:
			state = screen.Busy("began " + screen.Relative(s.StartTime.Time, now))
		}
		rows = append(rows, row{
			screen.Plain(s.Name), screen.Plain(fmt.Sprintf("%d/%d", n.Updated, n.Total)), screen.Busy(some(n.Updating)),
			screen.Bad(some(n.Failed)), screen.Plain(some(n.Pinned)), screen.Plain(some(n.Skipped + n.Gone)), state,
		})
	}
	p.Table([]string{"STAGE", "UPDATED", "UPDATING", "FAILED", "PINNED", "LEFT OUT", "STATE"}, rows)
}

// drawTargets has those that are worth a look, worst first.
func drawTargets(p *screen.Page, stages []v1alpha1.StageStatus) {
	var targets []v1alpha1.Target
	for _, state := range []v1alpha1.TargetState{v1alpha1.TargetFailed, v1alpha1.TargetUpdating, v1alpha1.TargetPinned} {
		for _, s := range stages {
			targets = append(targets, slices.DeleteFunc(slices.Clone(s.Targets), func(t v1alpha1.Target) bool { return t.State != state })...)
		}
	}
	if len(targets) > 0 {
		p.Gap()
	}
	for _, t := range targets[:min(len(targets), shownTargets)] {
		style := screen.Plain
		if t.State == v1alpha1.TargetFailed {
			style = screen.Bad
		}
		p.Text(fmt.Sprintf("%-11s", t.State+":"), style(strings.TrimSpace(t.Ref()+"\n"+t.Message)))
	}
	if more := len(targets) - shownTargets; more > 0 {
		p.Text("", screen.Plain(fmt.Sprintf("There are %d more, which -o yaml shows.", more)))
	}
}
