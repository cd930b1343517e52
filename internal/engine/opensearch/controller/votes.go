package controller

import (
	"slices"
	"strings"
)

// reconcileVotes takes the vote from the manager that is about to go, and leaves no
// exclusion behind but the owner's.
func (s Snapshot) reconcileVotes() Decision {
	if s.View == nil || s.Busy {
		return Decision{}
	}
	excluded, m := s.View.excludedVoters(), s.Recorded
	switch {
	case m.ExcludedVoter == "":
		m.ExcludedVoter = s.nextToExclude(excluded)
		if m.ExcludedVoter != "" {
			return save("RecordVoter", m)
		}
	case !s.staysExcluded(s.member(m.ExcludedVoter)):
		return s.returnVotes(excluded)
	case !slices.Contains(excluded, m.ExcludedVoter):
		return s.send("ExcludeVoter", Command{ExcludeVoters: []string{m.ExcludedVoter}}).WithEvent("Took the vote from %s.", m.ExcludedVoter)
	}
	return Decision{}
}

// nextToExclude also adopts the exclusion of a member that has gone, which a lost
// record would leave for ever.
func (s Snapshot) nextToExclude(excluded []string) string {
	for _, name := range excluded {
		if _, isMember := s.Member(name); !isMember && strings.HasPrefix(name, s.Name+"-") {
			return name
		}
	}
	for _, m := range s.members {
		due := s.preparing(m) && s.mustNotVote(m) && s.shardsToMove(m) == ""
		if due && !slices.Contains(excluded, m.Name) {
			return m.Name
		}
	}
	return ""
}

// staysExcluded is true until the disruption is called off or the node has left.
func (s Snapshot) staysExcluded(m member) bool {
	oldNodeLingers := m.ID != "" && !m.Joined && slices.Contains(s.View.excludedVoters(), m.Name)
	return s.beingTakenDown(m) || oldNodeLingers
}

// returnVotes clears all exclusions, for the server cannot clear one, and makes
// the owner's again.
func (s Snapshot) returnVotes(excluded []string) Decision {
	m := s.Recorded
	if slices.Contains(excluded, m.ExcludedVoter) {
		theirs := slices.DeleteFunc(excluded, func(name string) bool { return name == m.ExcludedVoter })
		if !slices.Equal(theirs, m.OwnersExclusions) {
			m.OwnersExclusions = theirs
			return save("RecordVoter", m)
		}
		return s.send("ClearVoters", Command{ClearVoters: true})
	}
	if missing := slices.DeleteFunc(slices.Clone(m.OwnersExclusions), func(name string) bool { return slices.Contains(excluded, name) }); len(missing) > 0 {
		return s.send("RestoreVoters", Command{ExcludeVoters: missing})
	}
	m.ExcludedVoter, m.OwnersExclusions = "", nil
	return save("RecordVoter", m)
}

// mustNotVote reports whether a manager has to give up its vote before it goes:
// it will not be back as the same node, or the others have no quorum without it.
func (s Snapshot) mustNotVote(m member) bool {
	if !m.Joined || !m.manages() || !s.hasOtherVoter(m) {
		return false
	}
	return m.losesState() || !s.View.quorumWithout(m.ID)
}

// hasOtherVoter reports whether another manager could take a member's vote.
func (s Snapshot) hasOtherVoter(m member) bool {
	excluded := s.View.excludedVoters()
	return s.some(func(o member) bool {
		canVote := o.manages() && o.up() && !slices.Contains(excluded, o.Name)
		return o.Name != m.Name && canVote && !o.Leaving
	})
}

// stillVotes reports whether the quorum has yet to move away from a member.
func (s Snapshot) stillVotes(m member) bool {
	excluded := slices.Contains(s.View.excludedVoters(), m.Name)
	if !excluded {
		return s.mustNotVote(m)
	}
	hasVote := s.View.Voting.Votes(m.ID) || s.View.Manager == m.ID
	worthWaiting := m.losesState() || s.hasOtherVoter(m)
	return m.Joined && hasVote && worthWaiting
}
