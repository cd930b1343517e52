package controller

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// describe is a step in one line.
func describe(st Decision) string {
	var detail any
	switch {
	case st.Move != nil:
		return strings.TrimSpace(st.Name + " " + st.Move.Operation.Pod)
	case st.Action.Command != nil && st.Action.Command.Settings != nil:
		detail = st.Action.Command.Settings
	case st.Action.Command != nil && st.Action.Command.Index != "":
		detail = map[string]rest.Values{st.Action.Command.Index: st.Action.Command.IndexSettings}
	case st.Action.Command != nil:
		detail = st.Action.Command.ExcludeVoters
	case st.Action.Recorded != nil:
		detail = st.Action.Recorded
	case st.Action.Orders != nil:
		detail = st.Action.Orders
	case st.Acts():
		return st.Name + " " + st.Action.ClearStale + st.Action.Reload + st.Action.Delete
	case st.Wait != nil:
		return st.Wait.Reason + ": " + st.Wait.Message
	default:
		return "nothing"
	}
	text, _ := json.Marshal(detail)
	return st.Name + " " + strings.NewReplacer(`"`, "", `\`, "", "cluster.routing.allocation.", "").Replace(string(text))
}

// A table gives, for each reason, a change to a healthy cluster and how the
// description of the outcome starts. "…" stands for anything.
type table map[string]struct {
	edit edit
	want string
}

func (tb table) check(t *testing.T, outcome func(Snapshot) string) {
	t.Helper()
	t.Parallel()
	for reason, tc := range tb {
		got := outcome(healthy(tc.edit))
		start, later, _ := strings.Cut(tc.want, "…")
		if !strings.HasPrefix(got, start) || !strings.Contains(got, later) {
			t.Errorf("%s\n got: %s\nwant: %s", reason, got, tc.want)
		}
	}
}

func decision(s Snapshot) string { return describe(Decide(s)) }

func TestForming(t *testing.T) {
	forming := all(virgin, func(s *Snapshot) { s.Recorded.Bootstrap = []string{"m-0", "m-1", "m-2"} })
	ordered := each("", func(_ *topology.Member, p *Pod) { p.Orders = &opensearchpod.Orders{} })
	unordered := func(name string) edit {
		return each(name, func(_ *topology.Member, p *Pod) { p.Orders, p.Zone = nil, "east" })
	}
	hasData := each("d-1", func(_ *topology.Member, p *Pod) { p.Report = &opensearchpod.Report{HasData: true} })
	unscheduled := func(unbound bool) edit {
		return each("m-2", func(m *topology.Member, p *Pod) { m.Started, m.Obstacle, *p = false, "no node", Pod{Unbound: unbound} })
	}
	table{
		"A healthy cluster is left alone.":                                {all(), "nothing"},
		"The founders are recorded first.":                                {virgin, "Bootstrap {bootstrap:[m-0,m-1,m-2]}"},
		"Not before every member has reported.":                           {all(virgin, each("d-0", func(_ *topology.Member, p *Pod) { p.Report = nil })), "nothing"},
		"One that never had a volume is not waited for.":                  {all(virgin, unscheduled(true)), "Bootstrap {bootstrap:[m-0,m-1]}"},
		"One that has a volume is.":                                       {all(virgin, unscheduled(false)), "Forming"},
		"With data anywhere, only its node starts.":                       {all(virgin, hasData), "GiveOrders {d-1:{}}"},
		"A node that has had orders may have data.":                       {all(virgin, ordered), "Recovering"},
		"Only managers get the list.":                                     {all(forming, ordered, unordered("m-0"), unordered("d-0")), "GiveOrders {d-0:{zone:east},m-0:{zone:east,bootstrap:[m-0,m-1,m-2]}}"},
		"Not once a member has data.":                                     {all(forming, ordered, unordered("m-0"), hasData), "GiveOrders {m-0:{zone:east}}"},
		"Nor from a provider that has not yet looked.":                    {all(forming, ordered, unordered("m-0"), func(s *Snapshot) { s.Heard = false }), "nothing"},
		"The UUID replaces the list.":                                     {func(s *Snapshot) { s.Recorded = ClusterRecord{Bootstrap: []string{"m-0"}} }, "RecordCluster {uuid:uuid}"},
		"Then the list is taken back.":                                    {each("m-0", func(_ *topology.Member, p *Pod) { p.Orders.Bootstrap = []string{"m-0"} }), "GiveOrders {m-0:{}}"},
		"A recorded cluster is never formed again.":                       {all(virgin, unordered("m-0"), func(s *Snapshot) { s.Recorded.UUID = "uuid" }), "GiveOrders…m-0:{zone:east},m-1:{}"},
		"Founders that were renamed are given up.":                        {all(virgin, ordered, func(s *Snapshot) { s.Recorded.Bootstrap = []string{"old-0"} }), "AbandonBootstrap {doomed:[pod d-0"},
		"Another UUID stops everything.":                                  {all(outdated("d"), unordered("m-0"), func(s *Snapshot) { s.View.ClusterUUID = "other" }), "ClusterChanged"},
		"A node that has just begun to listen may have missed a renewal.": {all(silent, each("d-1", func(_ *topology.Member, p *Pod) { p.Reload = "now" })), "ReloadCertificates d-1"},
		"A returning volume is trusted once it joins.":                    {each("d-2", func(m *topology.Member, _ *Pod) { m.Stale = true }), "VouchForVolume d-2"},
	}.check(t, decision)
}

func TestRestarting(t *testing.T) {
	d2 := all(outdated("d-2"), begun("d-2"))
	away := func(d time.Duration) edit {
		return all(d2, replaced("d-2"), absent("d-2"), index("logs", "d-1", ""), func(s *Snapshot) { s.Shifted = s.Now.Add(-d) })
	}
	back := all(d2, held, replaced("d-2"), index("logs", "d-1", ""))
	table{
		"Data nodes go first, from the highest.":                        {outdated(""), "BeginDisruption d-2"},
		"The elected manager goes last.":                                {outdated("m"), "BeginDisruption m-1"},
		"No restart begins on an error.":                                {all(outdated("d"), silent, budgetClosed), "TheClusterAnswers"},
		"Nor while another member is down.":                             {all(outdated("d"), crashing("m-0"), budgetClosed), "EveryOtherMemberIsUp: Waiting to restart d-2: m-0 does not stay up: unknown setting [x]."},
		"Or does not answer the roll call.":                             {all(outdated("d-2"), budgetClosed, func(s *Snapshot) { delete(s.View.Info, "d-0") }), "EveryOtherMemberIsUp…d-0 does not answer"},
		"Or while a copy recovers.":                                     {all(outdated("d"), index("logs", "d-1", "d-2", "d-0~"), budgetClosed), "ShardsHaveRecovered"},
		"Or is about to.":                                               {all(outdated("d"), index("logs", "d-1", "d-2", ""), budgetClosed), "ShardsHaveRecovered"},
		"Yellow that cannot mend is no obstacle.":                       {all(outdated("d"), index("logs", "d-0", "d-1", "d-2", ""), stuck("same_shard")), "BeginDisruption d-2"},
		"Nor is red.":                                                   {all(outdated("d"), index("lost", ""), stuck("")), "BeginDisruption d-2"},
		"The last copy of a replicated shard is.":                       {all(outdated("d"), index("logs", "d-2", ""), stuck("filter"), budgetClosed), `EachShardHasAnotherCopy…"logs" has no other started copy, because an allocation filter`},
		"So is the owner's limit on allocation.":                        {all(outdated("d"), persistent(settingEnable, "none")), "AllocationIsEnabled"},
		"A quick restart changes no setting.":                           {away(time.Second), "Restarting"},
		"For a slow one replicas are held back, in transient only.":     {all(away(holdAfter), persistent(settingEnable, "all")), "HoldAllocation {transient:{cluster.metadata.holdfast_allocation:{until:2001-09-09T01:56:40Z},enable:primaries}}"},
		"The owner's transient value is noted.":                         {all(away(holdAfter), transient(settingEnable, "all")), "HoldAllocation…was:all"},
		"A release needs a fresh view.":                                 {d2, "Confirm"},
		"That no command has overtaken.":                                {all(d2, confirmed, func(s *Snapshot) { s.Busy = true }), "Restarting"},
		"Then it is released.":                                          {all(d2, confirmed), "ReleaseMember d-2"},
		"A shard with no replica is moved first.":                       {all(d2, index("audit", "d-2")), "Drain {persistent:{exclude.holdfast_member:d-2}"},
		"And waited for.":                                               {all(d2, index("audit", "d-2"), persistent(settingDrain, "d-2"), confirmed), `Restarting: Waiting to restart d-2: index "audit" has no other started copy. Raise its replicas, or wait for the drain (at most 10 shards left).`},
		"The hold lasts while the node starts.":                         {all(back, absent("d-2")), "Restarting: Waiting for d-2 to come back."},
		"It ends when the node joins, before green.":                    {all(back, index("logs", "d-1", "")), "ResumeAllocation {transient:{cluster.metadata.holdfast_allocation:null,enable:null}}"},
		"Or fails to start.":                                            {all(back, crashing("d-2")), "ResumeAllocation"},
		"Or when its time is up.":                                       {all(back, absent("d-2"), transient(settingHold, `{"until":"2001-09-09T01:00:00Z","was":"all"}`)), "ResumeAllocation…enable:all"},
		"Or with no record of it, even when paused.":                    {all(held, paused), "ResumeAllocation"},
		"A value that the owner has set since is kept.":                 {all(held, transient(settingEnable, "none")), "ResumeAllocation {transient:{cluster.metadata.holdfast_allocation:null}}"},
		"The owner's own primaries is not Holdfast's.":                  {transient(settingEnable, onlyPrimaries), "nothing"},
		"A node that does not start halts the roll.":                    {all(outdated("d"), begun("d-2"), replaced("d-2"), crashing("d-2")), "Restarting: Waiting for d-2 to come back."},
		"So does one that joins and does not turn ready.":               {all(d2, replaced("d-2"), unready("d-2")), "Restarting"},
		"One that is to leave is not waited for.":                       {all(d2, replaced("d-2"), crashing("d-2"), leaving("d-2"), persistent(settingDrain, "d-2"), index("logs", "d-1", "")), "FinishDisruption"},
		"One that is not ready is, until an edit marks it again.":       {all(d2, replaced("d-2"), unready("d-2"), outdated("d-2")), "FinishDisruption"},
		"Two that are not ready do not block each other.":               {all(outdated("d"), unready("d")), "BeginDisruption d-2"},
		"A node that has yet to find a new manager is not down.":        {all(outdated("d"), budgetClosed, func(s *Snapshot) { delete(s.View.Nodes, "d-0"); s.Shifted = s.Now }), "ItsStateIsKnown"},
		"Nor are unready nodes of a cluster that has just gone silent.": {all(outdated("d"), unready("d"), silent, budgetClosed, func(s *Snapshot) { s.Lost = s.Now }), "TheClusterAnswers"},
		"After minutes they are.":                                       {all(outdated("d"), unready("d"), silent), "BeginDisruption d-2"},
		"Its repair waits for nothing.":                                 {all(outdated("d-2"), crashing("d-2"), begun("d-2"), silent), "ReleaseMember d-2"},
		"A pause restarts nothing.":                                     {all(outdated(""), paused), "Paused"},
		"A vote that the quorum needs is moved first.":                  {all(voters("m-0"), outdated("m-0"), begun("m-0")), "RecordVoter {uuid:uuid,unvoted:m-0}"},
	}.check(t, decision)
}

func TestRemoving(t *testing.T) {
	draining := all(leaving("d-2"), persistent(settingDrain, "d-2"), begun("d-2"), confirmed)
	drained := all(draining, index("logs", "d-1", "d-0"))
	m2 := all(leaving("m-2"), begun("m-2"), confirmed)
	gone := func(s *Snapshot) { absent("m-2")(s); s.Members, s.Record.Operation = s.Members[:5], nil }
	ownersVoter := func(s *Snapshot) {
		s.View.Voting.Exclusions = append(s.View.Voting.Exclusions, rest.Exclusion{Name: "theirs"})
	}
	table{
		"The drain leaves the owner's exclusions alone.": {all(leaving("d-2"), transient("cluster.routing.allocation.exclude._name", "x")), "Drain {persistent:{exclude.holdfast_member:d-2},transient:{exclude.holdfast_member:null}}"},
		"All that leave drain together.":                 {all(leaving("d-1"), leaving("d-2"), index("logs", "d-2")), "Drain {persistent:{exclude.holdfast_member:d-1,d-2}"},
		"Too few nodes for the copies hold it.":          {all(leaving("d-2"), index("logs", "d-0", "d-1", "d-2")), `TheRestCanTakeItsShards: Waiting to remove d-2: index "logs" keeps 3 copies of each shard, and the data nodes that stay can hold 2.`},
		"Replicas that follow the nodes do not.":         {all(leaving("d-2"), index(securityIndex, "d-0", "d-1", "d-2")), "Drain"},
		"Disks that are too small do.": {all(leaving("d-2"), func(s *Snapshot) {
			s.View.Disks = map[string]rest.Disk{"d-0": {Free: 4}, "d-1": {Free: 5}, "d-2": {Shards: 10, Free: 99}}
		}), "TheRestCanTakeItsShards…no room"},
		"So does the server's refusal, in its terms.":     {all(leaving("d-2"), persistent(settingDrain, "d-2"), stuck("awareness")), "TheRestCanTakeItsShards…spread over the zones or nodes. Keep a data node in its zone"},
		"A node with shards stays.":                       {draining, "Removing: Waiting to remove d-2: its shards are moving"},
		"A drained one goes.":                             {drained, "ReleaseMember d-2"},
		"Not on an error.":                                {all(drained, silent), "FinishDisruption"},
		"Nor while a lost primary may be on it.":          {all(drained, idle, func(s *Snapshot) { s.BudgetHeld, s.BudgetClosed = false, false }, index("audit", ""), stuck("")), "NoLostShardMayBeOnIt"},
		"A node that was killed is not drained.":          {all(leaving("d-2"), persistent(settingDrain, "d-2"), budgetClosed, absent("d-2"), index("logs", "")), "ItsStateIsKnown: Waiting to remove d-2: d-2 is starting."},
		"One that stays down waits for its replicas.":     {all(draining, crashing("d-2"), index("logs", "d-1", "")), "Removing…recovering"},
		"Nor is one whose replica has no place.":          {all(draining, idle, index("logs", "d-1", ""), stuck("disk_threshold")), "ShardsHaveRecovered…watermark"},
		"A removal that is held gives up its turn.":       {all(draining, index("logs", "d-1", ""), stuck("disk_threshold")), "FinishDisruption"},
		"And holds no restart up.":                        {all(outdated("m"), leaving("d-2"), index("logs", "d-0", "d-1", "d-2")), "BeginDisruption m-1"},
		"A pause calls it off.":                           {all(draining, paused), "FinishDisruption"},
		"With its drain.":                                 {all(draining, idle, paused), "EndDrain"},
		"And its voting exclusion.":                       {all(m2, unvoted("m-2"), idle, paused), "ClearVoters"},
		"The drain outlasts its pod.":                     {all(drained, each("d-2", func(m *topology.Member, _ *Pod) { m.Mark.State, m.Leaving = disruption.Taken, false })), "Removing: Waiting for d-2 to stop."},
		"A scale-down that is taken back is undone.":      {persistent(settingDrain, "d-2"), "EndDrain {persistent:{exclude.holdfast_member:null}"},
		"A member that never ran goes in any state.":      {all(leaving("d-2"), begun("d-2"), silent, each("d-2", func(m *topology.Member, p *Pod) { m.Obstacle, *p = "no node", Pod{Unbound: true} })), "ReleaseMember d-2"},
		"One that fails on an old template gets the new.": {all(outdated("d-2"), leaving("d-2"), crashing("d-2"), persistent(settingDrain, "d-2"), each("d-2", func(_ *topology.Member, p *Pod) { p.Since = time.Time{} })), "DeletePod d-2"},

		"A voting exclusion is recorded first.":        {m2, "RecordVoter {uuid:uuid,unvoted:m-2}"},
		"Then made.":                                   {all(m2, func(s *Snapshot) { s.Recorded.ExcludedVoter = "m-2" }), "ExcludeVoter [m-2]"},
		"The manager stays until it has had effect.":   {all(m2, unvoted("m-2")), "Removing…its vote is moving"},
		"Then it goes.":                                {all(m2, unvoted("m-2"), voters("m-0")), "ReleaseMember m-2"},
		"The last manager never does.":                 {all(each("m", func(m *topology.Member, _ *Pod) { m.Leaving = true }), leaving("m-2")), "AnotherManagerCanTakeOver"},
		"A killed manager is waited for.":              {all(leaving("m-2"), absent("m-2"), func(s *Snapshot) { s.View.Manager = "m-0" }), "ItsStateIsKnown"},
		"The exclusion is cleared afterwards.":         {all(unvoted("m-2"), voters("m-0"), gone), "ClearVoters"},
		"The owner's are recorded before that.":        {all(unvoted("m-2"), voters("m-0"), gone, ownersVoter), "RecordVoter…spared:[theirs]"},
		"And made again after it.":                     {all(gone, func(s *Snapshot) { s.Recorded.ExcludedVoter, s.Recorded.OwnersExclusions = "m-2", []string{"theirs"} }), "RestoreVoters [theirs]"},
		"One that a lost record left behind is taken.": {all(unvoted("db-old-1"), func(s *Snapshot) { s.Recorded.ExcludedVoter = "" }), "RecordVoter…unvoted:db-old-1"},
		"The owner's is not.":                          {ownersVoter, "nothing"},
	}.check(t, decision)
}

func TestUpgrading(t *testing.T) {
	asked := func(s *Snapshot) { s.UpgradeTo = "3.5.0" }
	indexWith := func(name, value string) edit {
		return func(s *Snapshot) { s.View.Indices["logs"].Settings[name] = value }
	}
	half := all(func(s *Snapshot) { s.Spec.Version = "3.5.0" }, runs("3.5.0", "d-2"), outdated("d-0"), outdated("d-1"), outdated("m"))
	table{
		"A sound cluster is cleared.":                   {asked, "ClearUpgrade {uuid:uuid,cleared:3.5.0}"},
		"So is one that has not formed.":                {all(virgin, each("m", func(m *topology.Member, p *Pod) { m.Obstacle, *p = "no image", Pod{Unbound: true} }), asked), "ClearUpgrade"},
		"Not one with a member down.":                   {all(asked, crashing("d-0"), budgetClosed), "TheClusterIsWhole"},
		"Unless the major version stays.":               {all(crashing("d-0"), func(s *Snapshot) { s.UpgradeTo = "2.19.2" }), "ClearUpgrade"},
		"An index of 1.x holds it.":                     {all(asked, indexWith("index.version.created", "135249527")), `EveryIndexCanBeUpgraded: Waiting to upgrade to 3.5.0: index "logs" was created before version 2`},
		"So does one of Elasticsearch.":                 {all(asked, indexWith("index.version.created", "7100299")), "EveryIndexCanBeUpgraded"},
		"And a removed setting of an index.":            {all(asked, indexWith("index.knn.space_type", "l2")), "EveryIndexCanBeUpgraded…index.knn.space_type"},
		"Or of the cluster.":                            {all(asked, transient("knn.plugin.enabled", "true")), "NoRemovedSettingIsInUse…knn.plugin.enabled"},
		"What a plugin left behind is dropped.":         {all(asked, persistent(obsoleteSettings[0], "1")), "DropObsoleteSettings"},
		"Before all else, once it blocks every change.": {all(held, persistent(archived+obsoleteSettings[0], "1")), "DropObsoleteSettings"},
		"A change of volume is not put off.":            {all(half, outdated("d-2"), newVolume("d-2")), "BeginDisruption d-2"},
		"A request that is taken back is forgotten.":    {func(s *Snapshot) { s.Recorded.Cleared = "3.5.0" }, "ForgetUpgrade"},
		"No restart begins just before the upgrade.":    {all(asked, outdated(""), func(s *Snapshot) { s.Recorded.Cleared = "3.5.0" }), "Upgrading"},
		"An upgraded node is not restarted again.":      {all(half, outdated("d-2")), "BeginDisruption d-1"},
		"A removal neither starts nor holds it up.":     {all(half, leaving("d-2")), "BeginDisruption d-1"},
		"A replica that needs a newer node does not.":   {all(half, index("new", "d-2", ""), stuck("node_version")), "BeginDisruption d-1"},
		"A second upgrade waits for the first.":         {all(half, func(s *Snapshot) { s.UpgradeTo = "3.6.0" }, begun("d-1"), replaced("d-1"), absent("d-1")), "NoOtherUpgradeIsUnderWay"},
		"A node that is down in an outage is upgraded.": {all(half, crashing("m-0"), silent), "BeginDisruption m-0"},
	}.check(t, decision)
}

func TestEmptyDir(t *testing.T) {
	optIn := func(s *Snapshot) { s.MayRebuild = true }
	d2 := all(ephemeral, outdated("d-2"), begun("d-2"), confirmed)
	lost := all(ephemeral, budgetClosed, replaced("m-0"), replaced("m-1"))
	table{
		"The pods that hold the votes and the data are recorded.":        {all(ephemeral, func(s *Snapshot) { s.Recorded.Voters = nil }), "TrackPods {uuid:uuid,voters:{m-0:pod m-0,m-1:pod m-1,m-2:pod m-2},holders:[pod d-0,pod d-1,pod d-2]}"},
		"A node is drained before a restart.":                            {d2, "Drain"},
		"So is one that changes its volume.":                             {all(outdated("d-2"), begun("d-2"), newVolume("d-2")), "Drain"},
		"It waits for what can move.":                                    {all(d2, persistent(settingDrain, "d-2")), "Restarting…moving"},
		"Not for copies that every node has.":                            {all(d2, persistent(settingDrain, "d-2"), index("logs", "d-0", "d-1", "d-2"), stuck("same_shard")), "ReleaseMember d-2"},
		"An only copy that cannot move holds it.":                        {all(d2, persistent(settingDrain, "d-2"), index("logs", "d-2"), stuck("filter")), "Restarting…no other node takes one"},
		"A manager gives up its vote.":                                   {all(ephemeral, outdated("m-0"), begun("m-0")), "RecordVoter"},
		"A crashing node may have the last copy.":                        {all(ephemeral, budgetClosed, outdated("d-2"), crashing("d-2"), index("logs", ""), stuck("")), "ItsStateIsKnown"},
		"It is replaced if the cluster does without.":                    {all(ephemeral, outdated("d-2"), crashing("d-2"), index("logs", "d-1", "")), "BeginDisruption d-2"},
		"Failing probes wipe nothing.":                                   {all(ephemeral, optIn, budgetClosed, unready(""), outdated(""), leaderless(time.Hour)), "TheClusterAnswers"},
		"Nor does the loss of a minority.":                               {all(ephemeral, optIn, budgetClosed, replaced("m-0"), leaderless(time.Hour)), "nothing"},
		"A majority's loss needs consent.":                               {all(lost, leaderless(time.Hour)), "nothing"},
		"And time.":                                                      {all(lost, optIn, leaderless(time.Second)), "nothing"},
		"And every node's word.":                                         {all(lost, optIn, leaderless(time.Hour), func(s *Snapshot) { delete(s.Silences, "pod m-2") }), "nothing"},
		"And no volume.":                                                 {all(lost, optIn, leaderless(time.Hour), each("d-0", func(_ *topology.Member, p *Pod) { p.Ephemeral = false })), "nothing"},
		"Then every pod is condemned.":                                   {all(lost, optIn, leaderless(time.Hour)), "Rebuild {doomed:[pod d-0,pod d-1,pod d-2,new m-0,new m-1,pod m-2],former:uuid}"},
		"As when all data nodes are lost.":                               {all(ephemeral, optIn, replaced("d"), index(securityIndex, "", "")), "Rebuild"},
		"Not while one survives, without the users or not.":              {all(ephemeral, optIn, replaced("d-0"), replaced("d-1"), index(securityIndex, ""), stuck("")), "nothing"},
		"A pod that cannot be made yet does not hold a move to volumes.": {all(outdated("d-0"), newVolume("d-0"), absent("d-2"), each("d-2", func(m *topology.Member, _ *Pod) { m.UID = "" }), index("logs", "d-0", "d-1")), "BeginDisruption d-0"},
		"Only those are deleted.": {func(s *Snapshot) {
			s.Recorded = ClusterRecord{ReplacedUUID: "uuid", PodsToDelete: []string{"gone", "pod m-1"}}
		}, "DeletePod m-1"},
		"The old cluster is not recorded again.": {func(s *Snapshot) { s.Recorded = ClusterRecord{ReplacedUUID: "uuid"} }, "Recovering"},
	}.check(t, decision)
}

func TestBudget(t *testing.T) {
	table{
		"It closes while a copy recovers.":             {index("logs", "d-1", "d-2~"), "CloseBudget"},
		"Or a shard is down to one copy.":              {all(index("logs", "d-1", ""), stuck("filter")), "CloseBudget"},
		"Or the cluster does not answer.":              {silent, "CloseBudget"},
		"Not before a new provider has asked.":         {all(silent, func(s *Snapshot) { s.Heard = false }), "nothing"},
		"Nor for a shard that is safe on a volume.":    {index("audit", "d-1"), "nothing"},
		"On emptyDir it is not.":                       {all(ephemeral, index("audit", "d-1")), "CloseBudget"},
		"It opens when the cluster is whole.":          {budgetClosed, "OpenBudget"},
		"Budgets of pools do not follow health.":       {all(silent, budgetClosed, func(s *Snapshot) { s.Spec.Budget, s.Spec.Budgets = "", []string{"d", "m"} }), "OpenBudget"},
		"A single node may be evicted in any state.":   {all(silent, func(s *Snapshot) { s.Members = s.Members[:1] }), "nothing"},
		"It is closed before a member is made to shed": {all(outdated("d-2"), begun("d-2"), func(s *Snapshot) { s.BudgetHeld, s.BudgetClosed = false, false }), "CloseBudget"},
	}.check(t, decision)
}

func TestStatus(t *testing.T) {
	table{
		"All is well.":                              {all(), "green 6 2.19.1 <nil> <nil> []"},
		"A member that starts is no risk.":          {absent("d-0"), "green 5 2.19.1 <nil> &{Unavailable The cluster is starting.} []"},
		"One that fails is, with its error.":        {crashing("d-0"), "green 5 2.19.1 <nil> <nil> [{MemberDown d-0 does not stay up: unknown setting [x].}]"},
		"One that is stopped on purpose is not.":    {all(outdated("d-0"), begun("d-0"), each("d-0", func(m *topology.Member, _ *Pod) { m.Terminating = true }), func(s *Snapshot) { delete(s.View.Nodes, "d-0") }), "green 5…<nil> []"},
		"Mixed versions are no version.":            {runs("3.5.0", "d-0"), "green 6  <nil>"},
		"A lost shard is named.":                    {all(index("audit", ""), stuck("max_retry")), `red 6 2.19.1 <nil> <nil> [{ShardsUnavailable…"audit"`},
		"Not while a node that may have it starts.": {all(index("audit", ""), stuck(""), absent("d-0")), "red 5…starting.} []"},
		"So is one that has a single copy.":         {all(index("logs", "d-1", ""), stuck("awareness")), "yellow 6 2.19.1 <nil> <nil> [{ShardsUnreplicated…zones"},
		"And a full disk.":                          {func(s *Snapshot) { s.View.Full = []string{"logs"} }, "green 6 2.19.1 <nil> <nil> [{DiskFull"},
		"Without users nobody is served.":           {index(securityIndex, "d-0~"), "red 6 2.19.1 &{Unavailable The security index"},
		"Nor without a manager.":                    {leaderless(time.Minute), "unknown 0  &{Unavailable The cluster does not serve: no cluster manager is elected.}"},
		"Another cluster is not this one.":          {func(s *Snapshot) { s.View.ClusterUUID = "other" }, "unknown 0  &{Unavailable…[{ClusterChanged"},
		"Lost data says what a person can do":       {all(ephemeral, replaced("m"), leaderless(time.Hour)), "unknown…Set rebuildIfLost"},
	}.check(t, func(s Snapshot) string {
		own := s.resolved()
		o := own.observation()
		return fmt.Sprintf("%s %d %s %v %v %v", o.Health, o.ReadyMembers, o.Version, own.unready(true), own.unready(false), s.risks())
	})
}

func TestASilentClusterIsRecheckedLessAndLess(t *testing.T) {
	for silent, want := range map[time.Duration]time.Duration{time.Second: 2 * time.Second, 100 * time.Second: 10 * time.Second, time.Hour: time.Minute} {
		s := healthy()
		s.View, s.Lost = nil, s.Now.Add(-silent)
		if got := s.recheck(); got != want {
			t.Errorf("silent for %s: rechecked after %s, want %s", silent, got, want)
		}
	}
}

func TestAPluginsIndexHoldsNoShrinkUp(t *testing.T) {
	const ism = ".opendistro-ism-config"
	toOne := all(leaving("d-2"), each("d-1", func(m *topology.Member, _ *Pod) { m.Leaving = true }), index(ism, "d-1", "d-2"))
	unreplicated := index("logs", "d-1")
	follows := func(replicas string) edit {
		return func(s *Snapshot) {
			s.View.Indices[ism] = rest.Index{Settings: rest.Values{settingAutoExpand: replicas}}
		}
	}
	table{
		"The owner's indices come first, and nothing is changed.": {toOne, `TheRestCanTakeItsShards…index "logs" keeps 2 copies`},
		"Then its replicas follow the nodes.":                     {all(toOne, unreplicated), "FitPluginIndex {" + ism + ":{index.auto_expand_replicas:0-1}}"},
		"Up to as many as before.":                                {all(toOne, unreplicated, follows("1-all")), "FitPluginIndex…0-all"},
		"And the drain begins.":                                   {all(toOne, unreplicated, follows("0-1")), "Drain"},
		"Not during a pause.":                                     {all(toOne, unreplicated, paused), "Paused"},
	}.check(t, decision)
}
