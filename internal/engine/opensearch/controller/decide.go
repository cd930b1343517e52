package controller

import (
	"fmt"
	"time"

	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/opensearch/archive"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
	"holdfast.dev/holdfast/internal/record"
)

// Decide returns the one thing to do next for the cluster in s.
func Decide(s Snapshot) Step {
	if s.foreign() {
		return wait("ClusterChanged", "Nothing is done while the members are of another cluster than the recorded one.")
	}
	switch s = s.believed(); {
	case s.Spec.Paused:
		// Only what keeps a pause from doing harm of its own. With no operation, the
		// steps about settings and votes can only undo.
		paused := wait("Paused", "The cluster is paused: no node is drained, restarted or upgraded. Remove spec.paused to go on.")
		return first(
			func() Step { return paused }, s.windDown, s.giveOrders, s.reloadCertificates, s.trackPods,
			s.resumeAllocation, s.keepVotes, s.keepCopiesApart, s.keepDrains, s.keepBudget, s.learnRegions, s.backUp,
		)
	case len(s.Memory.Doomed) > 0:
		return s.finishRebuild()
	}
	return first(
		s.identify, s.bootstrap, s.giveOrders, s.reloadCertificates, s.rebuild, s.trackPods, s.vouch,
		s.dropObsoleteSettings, s.resumeAllocation, s.holdAllocation, s.keepVotes, s.keepCopiesApart, s.keepDrains, s.shunLostPods, s.preflight,
		s.mendLeaver, s.disrupt, s.keepBudget, s.fitPluginIndices, s.learnRegions, s.restore, s.backUp,
	)
}

// A Step is the one thing to do next. With no Name there is nothing, and Wait
// may say what for.
type Step struct {
	Name    string
	Event   string
	Warning bool
	// Grave steps are taken only if the API server agrees with the cache about the pods.
	Grave bool

	// Memory and Record are to be recorded, in one write.
	Memory *Memory
	Record *record.Record
	// Errand is for the clerk to run, at the member Through.
	Errand  archive.Errand
	Through string
	// Orders are to be given, by member.
	Orders map[string]opensearchpod.Orders
	// Command is for the watcher to send.
	Command *Command
	// Move is a step in the disruption handshake.
	Move *topology.Move
	// Vouch names a member whose volume is no longer stale, Reload one that is to
	// look at its certificates, and Delete one whose pod must go.
	Vouch, Reload, Delete string

	Wait *condition.Finding
}

// A Command is a change to make through the REST API. After each, even an empty
// one, the whole view is read anew.
type Command struct {
	Settings      *rest.Settings
	ExcludeVoters []string
	ClearVoters   bool
	// Index is to get IndexSettings.
	Index         string
	IndexSettings rest.Values
}

func (st Step) acts() bool { return st.Name != "" }

// first returns the first step that acts, with the first reason to wait.
func first(deciders ...func() Step) Step {
	var waiting *condition.Finding
	for _, decide := range deciders {
		st := decide()
		if waiting == nil {
			waiting = st.Wait
		}
		if st.acts() {
			st.Wait = waiting
			return st
		}
	}
	return Step{Wait: waiting}
}

func finding(reason, format string, args ...any) *condition.Finding {
	return &condition.Finding{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func wait(reason, format string, args ...any) Step {
	return Step{Wait: finding(reason, format, args...)}
}

func remember(name string, m Memory) Step { return Step{Name: name, Memory: &m} }

// send holds a command back while the view may not show the last one.
func (s Snapshot) send(name string, c Command) Step {
	if s.Busy {
		return Step{}
	}
	return Step{Name: name, Command: &c}
}

func (st Step) saying(format string, args ...any) Step {
	if st.acts() {
		st.Event = fmt.Sprintf(format, args...)
	}
	return st
}

// eager reports whether something waits for the next change in the cluster.
func (s Snapshot) eager() bool {
	return s.View == nil || s.Record.Operation != nil || s.upgradeAsked() || s.View.recovering() || !s.View.hasUsers() ||
		s.some(func(m member) bool { return !m.up() || m.Leaving || m.Mark.Action != "" })
}

// recheck is when time alone could change a decision.
func (s Snapshot) recheck() time.Duration {
	const soon = 2 * time.Second
	switch {
	case s.View == nil:
		// The watcher reports the end of the silence.
		return adapter.SlowDown(s.Now.Sub(s.Lost), soon, time.Minute)
	case s.eager() || s.Memory.Opening != nil:
		return soon
	}
	return s.nextBackupStep()
}
