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
	return s.View == nil && serving && (!s.Heard || s.Now.Sub(s.Lost) < electionPatience)
}

// silence says why there is no view, as a clause.
func (s Snapshot) silence() string {
	running := s.where(func(m member) bool { return m.Started && s.Silences[m.UID].Cause != "" })
	if slices.ContainsFunc(running, func(m member) bool { return !s.Silences[m.UID].NoManager.IsZero() }) {
		return "no cluster manager is elected"
	}
	if i := slices.IndexFunc(running, func(m member) bool { return m.Ready || s.failing(m) }); i >= 0 {
		return fmt.Sprintf("the cluster cannot be read, for at %s %s", running[i].Name, s.Silences[running[i].UID].Cause)
	}
	return "no node answers"
}

// trouble says why a member is not up.
func (s Snapshot) trouble(m member) string {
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
	no := func(format string, args ...any) *condition.Finding { return finding("Unavailable", format, args...) }
	switch {
	case s.unfilled() != nil:
		return no("%s", s.unfilled().Message)
	case s.View == nil && s.Memory.UUID == "":
		return no("The cluster has not formed.")
	case s.View == nil:
		return no("The cluster does not serve: %s.", s.silence())
	case !s.View.hasUsers():
		return no("The security index has not started, so nobody can log in.")
	case !s.some(func(m member) bool { return m.holdsShards() && m.Joined && m.Ready && !m.Terminating }):
		return no("No data node is ready.")
	case wasReady:
		return nil
	case s.Memory.Opening != nil:
		return no("The cluster is starting.")
	}
	_, red := s.View.red()
	starting := s.some(func(m member) bool {
		return !m.Leaving && !m.up() && !s.failing(m) && m.UID != "" && s.Now.Sub(m.Since) < startPatience
	})
	if starting || red && s.View.recovering() {
		return no("The cluster is starting.")
	}
	return nil
}

// waits are what the cluster waits for, beside what Decide does.
func (s Snapshot) waits() condition.Findings {
	var fs condition.Findings
	if s.Refusal != "" {
		fs.Add(finding("CommandFailed", "A change to the cluster failed, and is tried again: %s.", s.Refusal))
	}
	fs.Add(s.unfilled())
	absent := s.where(func(m member) bool { return !m.Leaving && !m.up() })
	switch {
	case s.View == nil && s.Memory.UUID == "":
		fs.Add(finding("Forming", "Waiting for the members to form the cluster."))
	case s.View == nil:
		fs.Add(finding("Recovering", "Waiting for the cluster: %s.", s.silence()))
	case len(absent) > 0 && s.Record.Operation == nil:
		fs.Add(finding("Starting", "Waiting for members to join the cluster and turn ready."))
	case s.awaitsVersion(), s.upgrading():
		fs.Add(finding("Upgrading", "The cluster is being upgraded."))
	case s.leftOver() != "" && s.Record.Operation == nil, len(s.View.draining()) > 0 && !s.some(s.mustDrain):
		fs.Add(finding("CleaningUp", "The settings of the last operation are being removed."))
	}
	return fs
}

// risks say which promise is at risk.
func (s Snapshot) risks() condition.Findings {
	var fs condition.Findings
	if s.foreign() {
		fs.Add(finding("ClusterChanged", "The members are the cluster %s, and the recorded one is %s. Bring its volumes back, or delete ConfigMap %s to accept the new one.",
			s.View.ClusterUUID, s.Memory.UUID, s.recordName()))
		return fs
	}
	s = s.believed()
	fs.Add(s.lostState())
	unfilled := s.unfilled()
	if unfilled != nil && (unfilled.Reason == reasonRestoreFailed || unfilled.Reason == "DestinationUnusable") {
		fs.Add(unfilled)
	}
	for _, m := range s.where(func(m member) bool {
		if unfilled != nil && m.Orders == nil && m.Report != nil && m.Failure == "" {
			return false // It is held back.
		}
		return !m.Leaving && (!m.Terminating || !s.going(m)) && s.failing(m) && (s.View != nil || !m.Ready)
	}) {
		fs.Add(finding("MemberDown", "%s", s.trouble(m)))
	}
	if s.View == nil {
		return fs
	}
	if len(s.View.Full) > 0 {
		fs.Add(finding("DiskFull", "A disk is nearly full, so index %q takes no writes. Raise the storage size, or delete indices.", s.View.Full[0]))
	}
	for _, name := range slices.Sorted(maps.Keys(s.View.Settings.Persistent)) {
		if strings.HasPrefix(name, archived) {
			fs.Add(finding("SettingArchived", "The cluster setting %s keeps settings from changing, and so nodes from being drained or restarted. Set it to null.", name))
			break
		}
	}
	awaited := s.some(func(m member) bool { return m.holdsShards() && m.UID != "" && !m.Joined && !s.failing(m) })
	if sh, red := s.View.red(); red && !s.View.recovering() && !awaited && unfilled == nil {
		fs.Add(finding("ShardsUnavailable", "Some documents cannot be read: %s", s.missingCopy(sh.Index)))
	}
	whole := s.Record.Operation == nil && !s.upgrading() && !s.some(func(m member) bool { return !m.Joined })
	_, held := s.View.hold()
	if sh, lone := s.View.find(func(sh rest.Shard) bool { return wantedCopies(sh) > 1 && count(sh, rest.Copy.Active) == 1 }); lone &&
		whole && !held && !s.View.recovering() && len(s.where(member.holdsShards)) > 1 {
		fs.Add(finding("ShardsUnreplicated", "Some documents have one copy: %s", s.missingCopy(sh.Index)))
	}
	return fs
}

// lostState reports a cluster that cannot come back by itself.
func (s Snapshot) lostState() *condition.Finding {
	afresh := fmt.Sprintf("To start afresh, delete ConfigMap %s, then the members' volumes and pods.", s.recordName())
	if loss := s.loss(); loss != "" && s.onlyEphemeral() {
		return finding("DataLost", "The cluster cannot recover: %s. Set rebuildIfLost to have it start again, empty.", loss)
	} else if loss != "" {
		return finding("DataLost", "The cluster cannot recover: %s. %s", loss, afresh)
	}
	mayHaveState := s.some(func(m member) bool {
		since := s.Silences[m.UID].NoManager
		return m.manages() && (m.Report == nil || m.Report.HasData || since.IsZero() || s.Now.Sub(since) < startPatience)
	})
	if s.View == nil && s.Memory.UUID != "" && !mayHaveState && !s.onlyEphemeral() {
		return finding("DataLost", "No manager's volume held the cluster %s when its pod began, and no other is formed in its place. Bring the volumes back. %s", s.Memory.UUID, afresh)
	}
	return nil
}

func (s Snapshot) missingCopy(index string) string {
	if e, ok := s.View.whyUnassigned(index); ok {
		return fmt.Sprintf("a copy of index %q is on no node, for %s.", index, obstacle(e))
	}
	return fmt.Sprintf("a copy of index %q is on no node.", index)
}

func (s Snapshot) observation() v1alpha1.OpenSearchTopologyObservation {
	o := v1alpha1.OpenSearchTopologyObservation{Health: "unknown", ClusterUUID: s.Memory.UUID, ClearedVersion: s.Memory.Cleared}
	o.Restoring = s.Memory.Opening != nil
	var versions []string
	for _, m := range s.members {
		o.AddMember(v1alpha1.Member{Name: m.Name, Role: strings.Join(s.Roles[m.Set], ","), Ready: m.Joined && m.Ready && !m.Terminating})
		if m.Joined {
			versions = append(versions, m.Version)
		}
	}
	if versions = slices.Compact(versions); len(versions) == 1 {
		o.Version = versions[0]
	}
	if s.View != nil {
		o.Health, o.ClusterManager = s.View.health(), s.View.Nodes[s.View.Manager].Name
	}
	return o
}
