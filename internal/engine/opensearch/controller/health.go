package controller

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// electionPatience is how long the cluster may give no view before status says so.
const electionPatience = 10 * time.Second

// unsure reports whether it is too early to take back that the cluster is ready.
func (s Snapshot) unsure() bool {
	serving := s.some(func(m member) bool { return m.manages() && m.Ready && !m.Terminating })
	tooEarly := !s.Heard || s.Now.Sub(s.Lost) < electionPatience
	return s.View == nil && serving && tooEarly
}

// whyNoView says why there is no view, as a clause.
func (s Snapshot) whyNoView() string {
	running := s.where(func(m member) bool { return m.Started && s.Silences[m.UID].Cause != "" })
	if slices.ContainsFunc(running, func(m member) bool { return !s.Silences[m.UID].NoManager.IsZero() }) {
		return "no cluster manager is elected"
	}
	if i := slices.IndexFunc(running, func(m member) bool { return m.Ready || s.failing(m) }); i >= 0 {
		return fmt.Sprintf("the cluster cannot be read through %s, because %s", running[i].Name, s.Silences[running[i].UID].Cause)
	}
	return "no node answers"
}

// whyNotUp says why a member is not up.
func (s Snapshot) whyNotUp(m member) string {
	switch {
	case m.Terminating:
		return m.Name + " is stopping."
	case m.Failure != "" && !m.Joined:
		return fmt.Sprintf("%s does not stay up: %s.", m.Name, strings.TrimSuffix(m.Failure, "."))
	case m.Obstacle != "":
		return fmt.Sprintf("%s has not started: %s.", m.Name, m.Obstacle)
	case m.Joined && s.Now.Sub(m.Since) > startPatience:
		return m.Name + " is not ready."
	case m.ID != "" && !m.Joined && s.failing(m):
		return m.Name + " does not answer."
	case s.failing(m) && m.Started:
		return m.Name + " has not joined the cluster (see its log)."
	}
	return m.Name + " is starting."
}

// unready says why a client cannot do its job. A cluster turns ready only once
// it has started all that it can, and stays so while members come and go.
func (s Snapshot) unready(wasReady bool) *condition.Finding {
	no := func(format string, args ...any) *condition.Finding {
		return condition.Findingf("Unavailable", format, args...)
	}
	switch {
	case s.awaitingData() != nil:
		return no("%s", s.awaitingData().Message)
	case s.View == nil && s.Recorded.UUID == "":
		return no("The cluster has not formed.")
	case s.View == nil:
		return no("The cluster does not serve: %s.", s.whyNoView())
	case !s.View.hasUsers():
		return no("The security index has not started, so nobody can log in.")
	case !s.some(func(m member) bool { return m.holdsShards() && m.serves() }):
		return no("No data node is ready.")
	case wasReady:
		return nil
	case s.Recorded.Restore != nil, s.pendingDefinition() != nil:
		// An index that is created before its template keeps the wrong mappings.
		return no("The cluster is starting.")
	}
	starting := s.some(func(m member) bool {
		young := m.UID != "" && s.Now.Sub(m.Since) < startPatience
		expected := !m.Leaving && !s.failing(m)
		return young && expected && !m.up()
	})
	if starting || s.View.redButRecovering() {
		return no("The cluster is starting.")
	}
	return nil
}

// waits are what the cluster waits for, beside what Decide does.
func (s Snapshot) waits() condition.Findings {
	var fs condition.Findings
	if s.Refusal != "" {
		fs.Addf("CommandFailed", "A change to the cluster failed, and is tried again: %s.", s.Refusal)
	}
	fs.Add(s.awaitingData())
	absent := s.where(func(m member) bool { return !m.Leaving && !m.up() })
	switch {
	case s.View == nil && s.Recorded.UUID == "":
		fs.Addf("Forming", "Waiting for the members to form the cluster.")
	case s.View == nil:
		fs.Addf("Recovering", "Waiting for the cluster: %s.", s.whyNoView())
	case len(absent) > 0 && s.Record.Operation == nil:
		fs.Addf("Starting", "Waiting for members to join the cluster and turn ready.")
	case s.awaitsVersion(), s.upgrading():
		fs.Addf("Upgrading", "The cluster is being upgraded.")
	case s.leftOver() != "" && s.Record.Operation == nil, s.drainIsOver():
		fs.Addf("CleaningUp", "The settings of the last operation are being removed.")
	}
	fs.Add(s.pendingDefinition())
	return fs
}

// risks say which promise is at risk.
func (s Snapshot) risks() condition.Findings {
	var fs condition.Findings
	if s.foreign() {
		fs.Addf("ClusterChanged", "The members are the cluster %s, and the recorded one is %s. Bring its volumes back, or delete ConfigMap %s to accept the new one.",
			s.View.ClusterUUID, s.Recorded.UUID, s.recordName())
		return fs
	}
	s = s.resolved()
	fs.Add(s.lostState())
	awaitingData := s.awaitingData()
	if awaitingData != nil && slices.Contains([]string{reasonRestoreFailed, "DestinationUnusable"}, awaitingData.Reason) {
		fs.Add(awaitingData)
	}
	for _, m := range s.where(s.downUnexpectedly) {
		if awaitingData != nil && m.awaitsOrders() {
			continue // It is held back on purpose.
		}
		fs.Addf("MemberDown", "%s", s.whyNotUp(m))
	}
	if s.View == nil {
		return fs
	}
	if len(s.View.Full) > 0 {
		fs.Addf("DiskFull", "A disk is nearly full, so index %q takes no writes. Raise the storage size, or delete indices.", s.View.Full[0])
	}
	for _, name := range slices.Sorted(maps.Keys(s.View.Settings.Persistent)) {
		if strings.HasPrefix(name, archived) {
			fs.Addf("SettingArchived", "The cluster setting %s keeps all settings from changing, so no node can be drained or restarted. Set it to null.", name)
			break
		}
	}
	if s.View.recovering() {
		return fs
	}
	if sh, red := s.View.red(); red && !s.some(s.bringsShards) && awaitingData == nil {
		fs.Addf("ShardsUnavailable", "Some documents cannot be read: %s", s.missingCopy(sh.Index))
	}
	fs.Add(s.unreplicated())
	return fs
}

// downUnexpectedly reports whether a member that should be running is failing.
func (s Snapshot) downUnexpectedly(m member) bool {
	takenDown := m.Terminating && s.beingTakenDown(m)
	if m.Leaving || takenDown || !s.failing(m) {
		return false
	}
	// With no view, no member counts as joined, so only the kubelet can tell.
	return s.View != nil || !m.Ready
}

// unreplicated reports a shard that lacks its replicas when no operation explains that.
func (s Snapshot) unreplicated() *condition.Finding {
	whole := s.Record.Operation == nil && !s.upgrading() && !s.some(func(m member) bool { return !m.Joined })
	_, held := s.View.hold()
	if !whole || held || len(s.where(member.holdsShards)) <= 1 {
		return nil
	}
	sh, lone := s.View.find(func(sh rest.Shard) bool { return wantedCopies(sh) > 1 && count(sh, rest.Copy.Active) == 1 })
	if !lone {
		return nil
	}
	return condition.Findingf("ShardsUnreplicated", "Some documents have one copy: %s", s.missingCopy(sh.Index))
}

// lostState reports a cluster that cannot come back by itself.
func (s Snapshot) lostState() *condition.Finding {
	afresh := fmt.Sprintf("To start afresh, delete ConfigMap %s, then the members' volumes and pods.", s.recordName())
	if loss := s.loss(); loss != "" && s.onlyEphemeral() {
		return condition.Findingf("DataLost", "The cluster cannot recover: %s. Set rebuildIfLost to have it start again, empty.", loss)
	} else if loss != "" {
		return condition.Findingf("DataLost", "The cluster cannot recover: %s. %s", loss, afresh)
	}
	mayHaveState := s.some(func(m member) bool {
		reportsEmpty := m.Report != nil && !m.Report.HasData
		provenEmpty := reportsEmpty && s.knowsNoManagerFor(m, startPatience)
		return m.manages() && !provenEmpty
	})
	clusterIsAway := s.View == nil && s.Recorded.UUID != ""
	if clusterIsAway && !mayHaveState && !s.onlyEphemeral() {
		return condition.Findingf("DataLost", "No manager's volume held the cluster %s when its pod began. No new cluster is formed in its place. Bring the volumes back. %s", s.Recorded.UUID, afresh)
	}
	return nil
}

func (s Snapshot) missingCopy(index string) string {
	if e, ok := s.View.whyUnassigned(index); ok {
		return fmt.Sprintf("a copy of index %q is on no node, because %s.", index, obstacle(e))
	}
	return fmt.Sprintf("a copy of index %q is on no node.", index)
}

func (s Snapshot) observation() v1alpha1.OpenSearchTopologyObservation {
	o := v1alpha1.OpenSearchTopologyObservation{Health: "unknown", ClusterUUID: s.Recorded.UUID, ClearedVersion: s.Recorded.Cleared}
	o.Restoring = s.Recorded.Restore != nil
	var versions []string
	for _, m := range s.members {
		o.AddMember(v1alpha1.Member{Name: m.Name, Role: strings.Join(s.Roles[m.Set], ","), Ready: m.serves()})
		if m.Joined {
			versions = append(versions, m.Version)
		}
	}
	versions = slices.Compact(versions)
	if len(versions) == 1 {
		o.Version = versions[0]
	}
	if s.View != nil {
		o.Health, o.ClusterManager = s.View.health(), s.View.Nodes[s.View.Manager].Name
	}
	return o
}
