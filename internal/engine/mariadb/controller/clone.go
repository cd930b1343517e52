package controller

import (
	"cmp"
	"slices"

	"golang.org/x/mod/semver"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// cloneMembers orders, redirects and closes clones. It runs only under a
// primary that leads, so no clone ever replaces the only copy of the data.
func (s Snapshot) cloneMembers() Step {
	plan := s.Plan.Next()
	for i, c := range plan.Clones {
		m, donor := s.member(c.Name), s.member(c.Donor)
		_, isMember := s.Member(c.Name)
		done := m.Answers && m.Cloned == c.ID
		// A clone that is under way goes on, whatever has become of its donor.
		orphaned := m.State == wire.Down && (!s.mayDonate(donor) || donor.IP != c.Address)
		upgraded := m.Version != "" && series(m.Version) != series(c.Version)
		if done || orphaned || upgraded || !isMember || m.Answers && m.Volume != c.Volume {
			plan.Clones = slices.Delete(plan.Clones, i, i+1)
			if done {
				return record("Cloned", plan, "%s has been cloned from %s.", c.Name, c.Donor)
			}
			return Step{Name: "DroppedClone", Plan: plan}
		}
	}
	if !s.obeyed(s.primary()) {
		return Step{}
	}
	for _, m := range s.members() {
		why, keep := s.needsClone(m)
		if why == "" {
			continue
		}
		donor, ok := s.donorFor(m)
		if !ok {
			continue
		}
		plan.LastSeat++
		plan.Clones = append(plan.Clones, wire.Clone{
			ID: plan.LastSeat, Name: m.Name, Volume: m.Volume, Donor: donor.Name, Address: donor.IP, Version: donor.Version, Keep: keep,
		})
		st := record("Cloning", plan, "Cloning %s from %s: %s.", m.Name, donor.Name, why)
		st.Warning = keep
		return st
	}
	return Step{}
}

// needsClone says why a member cannot follow as it is, and whether it holds
// anything that the cluster does not.
func (s Snapshot) needsClone(m member) (why string, keep bool) {
	switch {
	case !m.Answers, s.hasSeat(m), s.cloning(m), s.isPrimary(m), s.foreign(m), m.Leaving, m.stopping(), s.Relieved(m.Member):
		return "", false
	case m.Dataless, m.running() && !m.Seeded:
		return "it is empty", false
	case !m.running():
		return "", false
	case !s.Plan.History.Contains(m.Applied) && (m.Irreplaceable || !s.obeyed(m)):
		return "", false
	case !s.Plan.History.Contains(m.Applied):
		return "it holds transactions that the cluster does not, and its binary logs are kept", true
	case m.Broken != "":
		return m.Broken, false
	case s.dueForItsLineage(m):
		return "after a crash, its tables that are not InnoDB may differ from the primary's", false
	}
	return "", false
}

func (s Snapshot) mayDonate(m member) bool {
	return s.following(m) && s.caughtUp(m) && !m.Behind || s.isPrimary(m) && s.primaryLeads()
}

// donors are of the member's own series, the only one whose backups it can prepare.
func (s Snapshot) donors(m member) []member {
	return s.membersWhere(func(d member) bool {
		readable := series(d.Version) == series(m.Version) && compareVersions(d.Version, m.Version) <= 0
		return s.mayDonate(d) && !s.otherLineage(d) && readable
	})
}

// donorFor prefers a replica, for a backup holds commits for a moment. Each
// donor serves one clone at a time.
func (s Snapshot) donorFor(m member) (member, bool) {
	donors := s.donors(m)
	if len(donors) > 1 {
		donors = slices.DeleteFunc(donors, s.isPrimary)
	}
	donors = slices.DeleteFunc(donors, func(d member) bool {
		return slices.ContainsFunc(s.Plan.Clones, func(c wire.Clone) bool { return c.Donor == d.Name && s.member(c.Name).Answers })
	})
	if len(donors) == 0 {
		return member{}, false
	}
	return slices.MinFunc(donors, func(a, b member) int {
		return cmp.Or(s.likelierToStay(a, b), cmp.Compare(b.Applied.Seq, a.Applied.Seq))
	}), true
}

// awaitsUpgrade reports whether a member can be cloned only once another has
// been restarted into its series. That restart must not wait for it in turn.
func (s Snapshot) awaitsUpgrade(m member) bool {
	return s.lacksDonor(m) && semver.Compare(series(m.Version), series(s.primary().Version)) > 0 &&
		!slices.ContainsFunc(s.members(), func(d member) bool { return s.hasSeat(d) && series(d.Version) == series(m.Version) })
}

func series(version string) string { return semver.MajorMinor("v" + version) }

func compareVersions(a, b string) int { return semver.Compare("v"+a, "v"+b) }
