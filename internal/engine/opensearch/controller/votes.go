package controller

import (
	"slices"
	"strings"
)

// keepVotes takes the vote from the manager that is about to go, and leaves no
// exclusion behind but the owner's.
func (s Snapshot) keepVotes() Step {
	if s.View == nil || s.Busy {
		return Step{}
	}
	excluded, m := s.View.excludedVoters(), s.Memory
	switch {
	case m.Unvoted == "":
		if m.Unvoted = s.nextUnvoted(excluded); m.Unvoted != "" {
			return remember("RecordVoter", m)
		}
	case !s.staysUnvoted(s.member(m.Unvoted)):
		return s.returnVotes(excluded)
	case !slices.Contains(excluded, m.Unvoted):
		return s.send("ExcludeVoter", Command{ExcludeVoters: []string{m.Unvoted}}).saying("Took the vote from %s.", m.Unvoted)
	}
	return Step{}
}

// nextUnvoted also adopts the exclusion of a member that has gone, which a lost
// record would leave for ever.
func (s Snapshot) nextUnvoted(excluded []string) string {
	for _, name := range excluded {
		if _, isMember := s.Member(name); !isMember && strings.HasPrefix(name, s.Name+"-") {
			return name
		}
	}
	for _, m := range s.members {
		if s.preparing(m) && s.mustNotVote(m) && s.unshed(m) == "" && !slices.Contains(excluded, m.Name) {
			return m.Name
		}
	}
	return ""
}

// staysUnvoted is true until the disruption is called off or the node has left.
func (s Snapshot) staysUnvoted(m member) bool {
	return s.going(m) || m.ID != "" && !m.Joined && slices.Contains(s.View.excludedVoters(), m.Name)
}

// returnVotes clears all exclusions, for the server cannot clear one, and makes
// the owner's again.
func (s Snapshot) returnVotes(excluded []string) Step {
	m := s.Memory
	if slices.Contains(excluded, m.Unvoted) {
		theirs := slices.DeleteFunc(excluded, func(name string) bool { return name == m.Unvoted })
		if !slices.Equal(theirs, m.Spared) {
			m.Spared = theirs
			return remember("RecordVoter", m)
		}
		return s.send("ClearVoters", Command{ClearVoters: true})
	}
	if missing := slices.DeleteFunc(slices.Clone(m.Spared), func(name string) bool { return slices.Contains(excluded, name) }); len(missing) > 0 {
		return s.send("RestoreVoters", Command{ExcludeVoters: missing})
	}
	m.Unvoted, m.Spared = "", nil
	return remember("RecordVoter", m)
}

// mustNotVote reports whether a manager has to give up its vote before it goes:
// it will not be back as the same node, or the others have no quorum without it.
func (s Snapshot) mustNotVote(m member) bool {
	return m.Joined && m.manages() && s.hasHeir(m) && (m.forgets() || !s.View.quorumWithout(m.ID))
}

// hasHeir reports whether another manager could take a member's vote.
func (s Snapshot) hasHeir(m member) bool {
	excluded := s.View.excludedVoters()
	return s.some(func(o member) bool {
		return o.Name != m.Name && o.manages() && o.up() && !o.Leaving && !slices.Contains(excluded, o.Name)
	})
}

// stillVotes reports whether the quorum has yet to move away from a member.
func (s Snapshot) stillVotes(m member) bool {
	excluded := slices.Contains(s.View.excludedVoters(), m.Name)
	if !excluded {
		return s.mustNotVote(m)
	}
	return m.Joined && (s.View.Voting.Votes(m.ID) || s.View.Manager == m.ID) && (m.forgets() || s.hasHeir(m))
}
