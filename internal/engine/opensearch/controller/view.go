package controller

import (
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// securityIndex holds the users. No node serves a client before it has read it.
const securityIndex = ".opendistro_security"

// A View is the cluster as its elected manager sees it. It is never changed.
type View struct {
	rest.State

	// At is when the state was last known to be current.
	At       time.Time
	Voting   rest.Voting
	Settings rest.Settings
	// Info is by node ID, and lacks a node that does not answer.
	Info map[string]rest.NodeInfo
	// Indices and Disks are nil unless a member is leaving or an upgrade is asked for.
	Indices map[string]rest.Index
	Disks   map[string]rest.Disk
	// Why explains some of the copies that are not moving and should be.
	Why map[rest.Question]rest.Explanation
}

// find returns the first shard of which something is true.
func (v *View) find(is func(rest.Shard) bool) (rest.Shard, bool) {
	if i := slices.IndexFunc(v.Shards, is); i >= 0 {
		return v.Shards[i], true
	}
	return rest.Shard{}, false
}

func count(sh rest.Shard, is func(rest.Copy) bool) int {
	n := 0
	for _, c := range sh.Copies {
		if is(c) {
			n++
		}
	}
	return n
}

func has(is func(rest.Copy) bool) func(rest.Shard) bool {
	return func(sh rest.Shard) bool { return slices.ContainsFunc(sh.Copies, is) }
}

func inState(state string) func(rest.Copy) bool {
	return func(c rest.Copy) bool { return c.State == state }
}

func on(id string) func(rest.Copy) bool {
	return func(c rest.Copy) bool {
		onOrMovingTo := c.Node == id || c.Target == id
		return id != "" && onOrMovingTo
	}
}

// wantedCopies leaves out the copies that could never become primary.
func wantedCopies(sh rest.Shard) int {
	return count(sh, func(c rest.Copy) bool { return !c.SearchOnly })
}

// onlyOn is true of a shard that would have no active copy without a node.
func onlyOn(id string) func(rest.Shard) bool {
	return func(sh rest.Shard) bool {
		return has(func(c rest.Copy) bool { return on(id)(c) && !c.SearchOnly })(sh) &&
			!has(func(c rest.Copy) bool { return c.Active() && c.Node != id })(sh)
	}
}

// unavailable is true of a primary that holds documents and does not serve them.
func unavailable(c rest.Copy) bool { return c.Primary && !c.Active() && !c.New() }

// red returns a shard that cannot be read.
func (v *View) red() (rest.Shard, bool) { return v.find(has(unavailable)) }

func (v *View) health() string {
	if _, red := v.find(has(rest.Copy.Red)); red {
		return "red"
	}
	if _, yellow := v.find(has(func(c rest.Copy) bool { return c.State == rest.Unassigned || c.State == rest.Initializing })); yellow {
		return "yellow"
	}
	return "green"
}

// hasUsers reports whether the security index serves.
func (v *View) hasUsers() bool {
	_, ok := v.find(func(sh rest.Shard) bool { return sh.Index == securityIndex && has(rest.Copy.Active)(sh) })
	return ok
}

// recovering reports whether a copy is being rebuilt, or soon will be. One that no
// node will take is not: a replica cannot follow its primary onto an older
// version, so an upgrade that waited for it would never end.
func (v *View) recovering() bool {
	if _, ok := v.find(has(inState(rest.Initializing))); ok {
		return true
	}
	return slices.ContainsFunc(v.unassignedQuestions(), func(q rest.Question) bool { return !v.Why[q].Stuck })
}

// redButRecovering reports whether a shard cannot be read, but may be about to come back.
func (v *View) redButRecovering() bool {
	_, red := v.red()
	return red && v.recovering()
}

// stalled reports whether none of a node's copies can leave it, and returns one of them.
func (v *View) stalled(id string) (rest.Question, bool) {
	qs := v.drainQuestions(id)
	if len(qs) == 0 || slices.ContainsFunc(qs, func(q rest.Question) bool { return !v.Why[q].Stuck }) {
		return rest.Question{}, false
	}
	return qs[0], true
}

// maxQuestions bounds what one look asks about, for each purpose.
const maxQuestions = 8

func (v *View) unassignedQuestions() []rest.Question {
	if _, ok := v.find(has(inState(rest.Initializing))); ok {
		return nil
	}
	return v.questions(func(c rest.Copy) bool { return c.State == rest.Unassigned && !c.SearchOnly })
}

// drainQuestions are about the copies on a node, once none of them is moving.
func (v *View) drainQuestions(id string) []rest.Question {
	if _, moving := v.find(has(func(c rest.Copy) bool { return on(id)(c) && c.State != rest.Started })); moving {
		return nil
	}
	return v.questions(on(id))
}

// questions picks one copy of each of the first few indices.
func (v *View) questions(about func(rest.Copy) bool) []rest.Question {
	var qs []rest.Question
	for _, sh := range v.Shards {
		i := slices.IndexFunc(sh.Copies, func(c rest.Copy) bool { return about(c) && c.Primary })
		if i < 0 {
			i = slices.IndexFunc(sh.Copies, about)
		}
		indexAsked := len(qs) > 0 && qs[len(qs)-1].Index == sh.Index
		if i >= 0 && len(qs) < maxQuestions && !indexAsked {
			qs = append(qs, rest.Question{Index: sh.Index, Shard: sh.Number, Primary: sh.Copies[i].Primary, Node: sh.Copies[i].Node})
		}
	}
	return qs
}

// whyUnassigned returns the server's reason for an index's missing copy, if it gave one.
func (v *View) whyUnassigned(index string) (rest.Explanation, bool) {
	for q, e := range v.Why {
		if q.Index == index && q.Node == "" && e.Stuck {
			return e, true
		}
	}
	return rest.Explanation{}, false
}

// quorumWithout reports whether a manager can be elected without a node.
func (v *View) quorumWithout(id string) bool {
	majority := func(voters []string) bool {
		left := slices.DeleteFunc(slices.Clone(voters), func(voter string) bool {
			_, answers := v.Info[voter]
			return voter == id || !answers
		})
		return 2*len(left) > len(voters)
	}
	return majority(v.Voting.Committed) && majority(v.Voting.Accepted)
}

func (v *View) excludedVoters() []string {
	var out []string
	for _, e := range v.Voting.Exclusions {
		out = append(out, e.Name)
	}
	slices.Sort(out)
	return slices.Compact(out)
}
