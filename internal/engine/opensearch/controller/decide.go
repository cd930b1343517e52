package controller

import (
	"cmp"
	"time"

	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/opensearch/archive"
	"holdfast.dev/holdfast/internal/engine/opensearch/definition"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
	"holdfast.dev/holdfast/internal/record"
)

// Decide returns the one thing to do next for the cluster in s.
func Decide(s Snapshot) Decision {
	if s.foreign() {
		return wait("ClusterChanged", "Nothing is done while the members are of another cluster than the recorded one.")
	}
	s = s.resolved()
	switch {
	case s.Spec.Paused:
		// These steps only keep the pause itself from doing harm. With no operation under
		// way, those about settings and votes can only undo earlier changes.
		paused := wait("Paused", "The cluster is paused: no node is drained, restarted or upgraded. Remove spec.paused to go on.")
		return topology.First(
			func() Decision { return paused }, s.windDown, s.giveOrders, s.reloadCertificates, s.trackPods,
			s.resumeAllocation, s.holdForStop, s.reconcileVotes, s.keepCopiesApart, s.reconcileDrains, s.reconcileBudget, s.learnRegions, s.backUp,
		)
	case len(s.Recorded.PodsToDelete) > 0:
		return s.finishRebuild()
	}
	return topology.First(
		s.identify, s.bootstrap, s.giveOrders, s.reloadCertificates, s.rebuild, s.trackPods, s.clearStaleMark,
		s.dropObsoleteSettings, s.resumeAllocation, s.holdAllocation, s.holdForStop, s.reconcileVotes, s.keepCopiesApart, s.reconcileDrains, s.excludeLostPods, s.preflight,
		s.restartStuckLeaver, s.disrupt, s.reconcileBudget, s.fitPluginIndices, s.learnRegions, s.restore, s.define, s.backUp,
	)
}

// A Decision is the next step for a cluster, or what it waits for.
type Decision = topology.Decision[Action]

// An Action is what a step does.
type Action struct {
	// NeedsLiveRead says that the step is taken only if the API server agrees with the
	// cache about the pods.
	NeedsLiveRead bool

	// Recorded and Record are stored, in one write.
	Recorded *ClusterRecord
	Record   *record.Record
	// Job or Round is started at the member named by Through.
	Job     archive.Job
	Round   *definition.Round
	Through string
	// Orders are to be given, by member.
	Orders map[string]opensearchpod.Orders
	// Command is for the watcher to send.
	Command *Command
	// ClearStale names a member whose volume has caught up.
	ClearStale string
	// Reload names a member that is to read its certificates again.
	Reload string
	// Delete names a member whose pod is to be deleted.
	Delete string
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

func wait(reason, format string, args ...any) Decision {
	return topology.Wait[Action](reason, format, args...)
}

func save(name string, m ClusterRecord) Decision {
	return Decision{Name: name, Action: Action{Recorded: &m}}
}

// send holds a command back while the view may not show the last one.
func (s Snapshot) send(name string, c Command) Decision {
	if s.Busy {
		return Decision{}
	}
	return Decision{Name: name, Action: Action{Command: &c}}
}

// eager reports whether something waits for the next change in the cluster.
func (s Snapshot) eager() bool {
	if s.View == nil || s.View.recovering() || !s.View.hasUsers() {
		return true
	}
	memberInFlux := s.some(func(m member) bool { return !m.up() || m.Leaving || m.Mark.Action != "" })
	return s.Record.Operation != nil || s.upgradeAsked() || memberInFlux
}

// recheck is when time alone could change a decision.
func (s Snapshot) recheck() time.Duration {
	const soon = 2 * time.Second
	switch {
	case s.View == nil:
		// The watcher wakes a pass as soon as a node answers again.
		return adapter.SlowDown(s.Now.Sub(s.Lost), soon, time.Minute)
	case s.eager() || s.Recorded.Restore != nil:
		return soon
	}
	if len(s.Recorded.Definitions) == 0 || s.Spec.Paused {
		return s.nextBackupStep()
	}
	return min(cmp.Or(s.nextBackupStep(), driftInterval), max(s.untilNextRound(), soon))
}
