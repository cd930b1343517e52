package controller

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/opensearch/archive"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/pod/podspec"
	"holdfast.dev/holdfast/internal/record"
)

func onVolume(dir string) v1alpha1.Destination {
	return v1alpha1.Destination{Path: "ns/db/opensearch", Volume: &v1alpha1.MountedVolume{ClaimName: "share", MountPath: dir}}
}

func backupPolicy() *v1alpha1.BackupPolicy {
	return &v1alpha1.BackupPolicy{Destination: onVolume("/backup"), Schedule: "@daily", Retention: "14d"}
}

func restoreSource() *v1alpha1.RestoreSource {
	return &v1alpha1.RestoreSource{Destination: onVolume("/restore")}
}

func withBackups(s *Snapshot) { s.Backup, s.Record.StoredIn = backupPolicy(), "stored" }

// started has the pods started with the places in the spec.
func started(s *Snapshot) {
	each("", func(_ *topology.Member, p *Pod) { p.Places = podspec.Places(s.BackupParameters) })(s)
}

// launchedAs gives the orders one launch, and the nodes another.
func launchedAs(ordered, running string) edit {
	return func(s *Snapshot) {
		each("", func(m *topology.Member, p *Pod) {
			p.Orders.Launch, s.View.Nodes[m.Name].Attributes[opensearchpod.AttributeLaunch] = ordered, running
		})(s)
	}
}

func launched(s *Snapshot) { launchedAs("0", "0")(s) }

func reported(l opensearchpod.Listing) edit {
	return each("", func(_ *topology.Member, p *Pod) { p.Report.Backup, p.Report.Restore = &l, &l })
}

func found(histories ...opensearchpod.History) edit {
	return reported(opensearchpod.Listing{Histories: histories})
}

func later(d time.Duration) edit {
	return func(s *Snapshot) {
		if s.Now = s.Now.Add(d); s.View != nil {
			s.View.At = s.Now
		}
	}
}

func ended(s *Snapshot, e archive.Job, r archive.Result) {
	s.Jobs.Done = map[reflect.Type]Outcome{reflect.TypeOf(e): {Job: e, Result: r, At: s.Now}}
}

func TestANewClusterLooksBeforeItForms(t *testing.T) {
	const first, second = "20260101-000000-aa", "20260301-000000-bb"
	fresh := all(virgin, withBackups, started)
	restoring := func(backup string) edit {
		return all(virgin, withBackups, func(s *Snapshot) { s.RestoreFrom = restoreSource(); s.RestoreFrom.Backup = backup }, started)
	}
	both := func(last string) edit {
		return found(opensearchpod.History{Name: first, Last: last}, opensearchpod.History{Name: second, Last: "20260401-000000"})
	}
	consent := func(to string) edit {
		return func(s *Snapshot) {
			s.Spec.Tokens = map[wellknown.Action]v1alpha1.Token{wellknown.ActionStartEmpty: {Value: to}}
		}
	}
	away := reported(opensearchpod.Listing{Error: "it does not answer"})
	moved := func(s *Snapshot) { s.Backup.Path = "elsewhere" }
	table{
		"An empty destination holds nothing up.":  {all(fresh, found()), "Bootstrap"},
		"A predecessor does, for good.":           {all(fresh, both(""), later(time.Hour)), "PredecessorFound…" + second},
		"Consent names the newest.":               {all(fresh, both(""), consent(second)), "Bootstrap"},
		"An older one's is void.":                 {all(fresh, both(""), consent(first)), "PredecessorFound"},
		"No answer is not an empty destination.":  {all(fresh, away), "DestinationUnusable…it does not answer"},
		"It is asked again.":                      {all(fresh, away, later(time.Minute)), "LookAgain d-0"},
		"Another place's report says nothing.":    {all(fresh, found(), moved), "CheckingDestination"},
		"Nor does a pod that did not look.":       {fresh, "CheckingDestination"},
		"A rebuild is the owner's consent.":       {all(fresh, both(""), func(s *Snapshot) { s.Recorded.ReplacedUUID = "lost" }), "Bootstrap"},
		"A restore is recorded with the forming.": {all(restoring(""), both("20260201-000000")), "Bootstrap…opening:"},
		"An older history needs consent too.":     {all(restoring("20260115-000000"), both("20260201-000000")), "PredecessorFound…restore is of history " + first},
		"With it, that one is restored.":          {all(restoring("20260115-000000"), both("20260201-000000"), consent(second)), "Bootstrap…opening:"},
		"It needs something to restore.":          {all(restoring(""), found()), "RestoreFailed…no complete backup"},
		"Histories side by side need a choice.":   {all(restoring(""), both("20260302-000000")), "RestoreFailed…one of " + first + ", " + second},
		"So does one that cannot be read.":        {all(restoring(""), both("")), "RestoreFailed…restoreFrom.history"},
	}.check(t, decision)

	for backup, want := range map[string]string{"": second, "20260115-000000": first, "20260301-000000": second, "by-hand": second, "20260215-000000": ""} {
		if got, _ := healthy(restoring(backup), both("20260201-000000")).resolved().history(); got != want {
			t.Errorf("the backup %q is looked for in %q, want %q", backup, got, want)
		}
	}
	if risks := healthy(fresh, both(""), later(time.Hour)).risks(); len(risks) > 0 {
		t.Errorf("members that are held back are a risk: %v", risks)
	}
}

func TestARestoreThatIsGivenUpDoesNotStartEmptyUnasked(t *testing.T) {
	givenUp := all(withBackups, started, func(s *Snapshot) { s.Recorded.Restore = &PendingRestore{Source: "null"} }, launched)
	table{
		"Nothing is at the destination.": {all(givenUp, found()), "RelaunchNodes"},
		"A predecessor is.":              {all(givenUp, found(opensearchpod.History{Name: "h"})), "PredecessorFound"},
		"It could not be read.":          {all(givenUp, reported(opensearchpod.Listing{Error: "denied"})), "DestinationUnusable…holdfast.dev/restart"},
		"No pod has looked.":             {givenUp, "CheckingDestination"},
	}.check(t, decision)
}

func TestARestoreEndsWithARestartOfEveryNode(t *testing.T) {
	ending := all(func(s *Snapshot) {
		s.RestoreFrom = restoreSource()
		s.Recorded.Restore = &PendingRestore{Source: sourceOf(s.RestoreFrom), Chosen: &record.Restored{}, Ending: true, Launch: 1}
	}, started)
	lagging := func(s *Snapshot) { s.View.Nodes["m-1"].Attributes[opensearchpod.AttributeLaunch] = "0" }
	table{
		"The first orders name a launch.":               {all(virgin, func(s *Snapshot) { s.Recorded = ClusterRecord{Bootstrap: []string{"m-0"}, Restore: &PendingRestore{}} }), "GiveOrders {d-0:{launch:0}"},
		"The next launch is ordered.":                   {all(ending, launched), "GiveOrders {d-0:{launch:1}"},
		"One node that has not restarted holds it.":     {all(ending, launchedAs("1", "1"), lagging), "nothing"},
		"Then clients are let in.":                      {all(ending, launchedAs("1", "1")), "Admit"},
		"Unless a shard was lost meanwhile.":            {all(ending, launchedAs("1", "1"), index("logs", ""), stuck("")), "RestoreFailed…did not outlast"},
		"An earlier agent is not waited for.":           {all(ending, launchedAs("1", "")), "Admit"},
		"Afterwards no node can be made to restart.":    {launchedAs("1", "1"), "GiveOrders {d-0:{}"},
		"Nor while it is not known whether it is used.": {all(ending, launchedAs("1", "1"), func(s *Snapshot) { s.Recorded.Restore = &PendingRestore{Doubtful: true} }), "Inspect"},
	}.check(t, decision)
}

func TestABucketsRegion(t *testing.T) {
	const bucket = "https://objects.example.com/backups"
	at := func(endpoint, region string) edit {
		return all(withBackups, func(s *Snapshot) {
			s.Backup.Destination = v1alpha1.Destination{S3: &v1alpha1.S3Bucket{Endpoint: endpoint, Bucket: "backups", Region: region}}
		})
	}
	own := at("https://objects.example.com", "")
	told := func(pod, bucket, region string, age time.Duration) edit {
		return each(pod, func(_ *topology.Member, p *Pod) {
			p.Report.Regions, p.Since = map[string]string{bucket: region}, p.Since.Add(-age)
		})
	}
	remembered := func(s *Snapshot) { s.Recorded.Regions = map[string]string{bucket: "north"} }
	table{
		"The one that is given counts.":        {all(at("https://objects.example.com", "south"), remembered), "south."},
		"Amazon's endpoint names it.":          {at("https://s3.eu-west-1.amazonaws.com", ""), "eu-west-1."},
		"Else the server's answer does.":       {all(own, told("d-0", bucket, "north", 0)), "north."},
		"The newest.":                          {all(own, remembered, told("d-0", bucket, "west", 0), told("m-0", bucket, "north", time.Hour)), "west."},
		"It outlasts the pods that were told.": {all(own, remembered), "north."},
		"Another bucket's says nothing.":       {all(own, told("d-0", bucket+"-old", "north", 0)), "."},
	}.check(t, func(s Snapshot) string {
		if st := s.resolved().learnRegions(); st.Acts() {
			s.Recorded = *st.Action.Recorded
		}
		return s.repository(&record.Backup{}).Place.Region + "."
	})
}

func TestSnapshots(t *testing.T) {
	opened := all(withBackups, started, func(s *Snapshot) { s.Record = s.backups().Open().Record })
	taking := all(opened, func(s *Snapshot) { s.Record = s.backups().Begin("", "").Record })
	take := func(s *Snapshot) archive.Take {
		return archive.Take{Repository: s.repository(s.Record.Backup), Snapshot: s.Record.Backup.Running.Name}
	}
	through := func(pod string) edit {
		return func(s *Snapshot) { s.Jobs.Running, s.Jobs.Through = take(s), pod }
	}
	listed := func(r archive.Result) edit {
		return all(taking, func(s *Snapshot) {
			s.Record = s.backups().Succeed().Record
			ended(s, s.tidying(s.Record.Backup), r)
		})
	}
	whole := archive.Result{Snapshots: []archive.Snapshot{{Name: "20010909-014640"}}}
	table{
		"A history comes first.":                {all(withBackups, started), "OpenedBackupHistory"},
		"The first snapshot is due at once.":    {opened, "BeganBackup"},
		"But not before every node can write.":  {all(opened, each("d-1", func(_ *topology.Member, p *Pod) { p.Places = opensearchpod.Places{} })), "nothing"},
		"Nor while a primary is recovering.":    {all(opened, index("logs", "d-1~")), "CloseBudget"},
		"What is recorded is taken.":            {taking, "Take"},
		"Once.":                                 {all(taking, through("pod d-0")), "nothing"},
		"Unless its node has gone.":             {all(taking, through("an earlier pod")), "Take"},
		"A failure is recorded.":                {all(taking, func(s *Snapshot) { ended(s, take(s), archive.Result{Failure: "it is partial"}) }), "BackupFailed"},
		"A restart waits for it.":               {all(taking, through("pod d-0"), outdated("d-1")), "NoSnapshotIsUnderWay"},
		"Though not for ever.":                  {all(taking, through("pod d-0"), outdated("d-1"), later(2*time.Hour)), "BeginDisruption d-1"},
		"A pause stops no backup.":              {all(opened, func(s *Snapshot) { s.Spec.Paused = true }), "BeganBackup"},
		"Then it is quiet.":                     {listed(whole), "nothing"},
		"A snapshot that has gone is reported.": {listed(archive.Result{}), "BackupMissing"},
		"And made up for.":                      {all(listed(archive.Result{}), later(time.Minute)), "BeganBackup"},
		"So is a listing that fails.":           {listed(archive.Result{Failure: "denied"}), "DestinationUnusable"},
		"Without backups the repository goes.":  {all(listed(whole), func(s *Snapshot) { s.Backup = nil }), "Unregister"},
	}.check(t, decision)

	if st := healthy(listed(whole)).resolved().abandonCluster("Rebuild"); st.Action.Record == nil || st.Action.Record.Backup != nil {
		t.Error("a rebuilt cluster would write in the history of the lost one")
	}
}

func TestRestoreFromIsRefusedOverData(t *testing.T) {
	s := healthy(func(s *Snapshot) { s.RestoreFrom = restoreSource() }, started, found(opensearchpod.History{Name: "h"}))
	if got := fmt.Sprint(decision(s), " ", s.refusals()[0].Reason, " ", s.resolved().unready(true)); got != "nothing RestoreRefused <nil>" {
		t.Errorf("got %s", got)
	}
}
