package controller

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

const (
	// handoverDeadline is how long writes may be held for a switchover.
	handoverDeadline = 5 * time.Second
	// handoverRetry is the pause after one that nobody asked for has failed.
	handoverRetry = 15 * time.Second
)

// switchOver starts a switchover, when a token or the primary's pod calls for one.
func (s Snapshot) switchOver() Step {
	if t, ok := s.Pending(wellknown.ActionSwitchover); ok {
		return s.switchOverAsAsked(t.Value, t.Arguments[wellknown.ArgumentTo])
	}
	targets := s.targets()
	if !s.primaryMustGo() {
		targets = slices.DeleteFunc(targets, func(m member) bool { return !s.betterPlaced(m) })
	}
	switch pause := s.Plan.Retry.Sub(s.Now); {
	case len(targets) == 0:
		return Step{}
	case pause > 0:
		return Step{}.after(pause)
	}
	return s.beginHandover(targets[0], "")
}

func (s Snapshot) primaryMustGo() bool {
	p := s.primary()
	return p.stopping() || s.Relieved(p.Member)
}

func (s Snapshot) switchOverAsAsked(token, to string) Step {
	targets := s.targets()
	if to != "" {
		targets = slices.DeleteFunc(targets, func(m member) bool { return m.Name != to })
	}
	if len(targets) > 0 {
		return s.beginHandover(targets[0], token)
	}
	_, isMember := s.Member(to)
	why := "no replica is attached and close enough behind"
	switch {
	case to == s.Plan.Primary.Name:
		return record("SwitchedOver", s.Plan.Next(), "%s is the primary already.", to).handling(wellknown.ActionSwitchover, token)
	case to != "" && !isMember:
		why = fmt.Sprintf("%.64q is not a member; write a pod's name, such as %s", to, s.Members[0].Name)
	case slices.ContainsFunc(s.members(), func(m member) bool { return m.Answers && !m.Connected && s.seated(m) && !m.Cut }),
		slices.ContainsFunc(s.members(), func(m member) bool { return !m.Answers && m.Contact.Failure == "" }):
		// It is a matter of moments.
		return Step{}.after(catchUpPoll)
	case to != "":
		why = to + " is not an attached replica that is close enough behind"
	}
	// A request that waited for a better moment would take its author by surprise.
	return record("SwitchoverRefused", s.Plan.Next(), "Switchover %.64q was not done: %s.", token, why).
		noticed(s.Now, noticeFor).handling(wellknown.ActionSwitchover, token)
}

// targets returns the replicas that could take over at once, the best first.
func (s Snapshot) targets() []member {
	out := s.membersWhere(func(m member) bool {
		if s.otherLineage(m) && !s.primaryMustGo() {
			return false
		}
		return s.following(m) && s.caughtUp(m) && !m.Lagging && !m.DiskFull && !s.Relieved(m.Member)
	})
	lineage := s.primary().Lineage
	slices.SortStableFunc(out, func(a, b member) int {
		return cmp.Or(order(a.Lineage == lineage, b.Lineage == lineage), s.likelierToStay(a, b), cmp.Compare(b.Applied.Seq, a.Applied.Seq))
	})
	return out
}

func (s Snapshot) beginHandover(to member, token string) Step {
	plan := s.Plan.Next()
	plan.Phase, plan.Began, plan.Handover = wire.HandingOver, stamp(s.Now), &wire.Handover{To: to.Name, Token: token}
	return Step{Name: "HandingOver", Plan: plan}
}

// completeHandover promotes the target once it has the closed primary's last
// transaction. No other replica is waited for.
func completeHandover(s Snapshot) Step {
	h, p := s.Plan.Handover, s.primary()
	to := s.member(h.To)
	if s.obeyed(p) && !p.Writable && s.seated(to) && to.Applied == p.Applied {
		st := s.promote("SwitchedOver", to, false, "%s has taken over from %s as the primary.", to.Name, p.Name)
		if n := st.Plan.Notice; n != nil && (n.Reason == "SwitchoverRefused" || n.Reason == "SwitchoverFailed") {
			st.Plan.Notice = nil
		}
		return st.handling(wellknown.ActionSwitchover, h.Token)
	}

	left := handoverDeadline - s.Now.Sub(s.Plan.Began)
	why := to.Name + " did not catch up in time"
	switch {
	case !s.seated(to) && (to.Answers || to.Contact.Failure != ""):
		why = to.Name + " went away"
	case left > 0:
		return wait("SwitchingOver", "Moving the primary from %s to %s.", p.Name, to.Name).after(left)
	case !s.obeyed(p):
		why = "the primary's running statements did not finish in time"
	}
	plan := s.Plan.Next()
	plan.Phase, plan.Began, plan.Handover, plan.Retry = wire.Serving, stamp(s.Now), nil, stamp(s.Now.Add(handoverRetry))
	return record("SwitchoverFailed", plan, "The switchover was given up, and %s stays the primary: %s.", p.Name, why).
		noticed(s.Now, noticeFor).handling(wellknown.ActionSwitchover, h.Token)
}
