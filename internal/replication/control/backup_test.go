package control

import (
	"errors"
	"strings"
	"testing"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/record"
	"holdfast.dev/holdfast/internal/replication/wire"
)

var somewhere = v1alpha1.Destination{Path: "shop/m/db", Volume: &v1alpha1.MountedVolume{ClaimName: "c", MountPath: "/b"}}

// withBackups returns three members, formed or only started, that have backups.
func withBackups(formed bool) *Snapshot {
	s := started().Snapshot
	if formed {
		s = healthy().Snapshot
	}
	s.Want.ArchiveInterval = time.Minute
	s.Record.StoredIn = "uid"
	s.Want.Backups.Backup = &v1alpha1.BackupPolicy{Destination: somewhere, Schedule: "@yearly", Retention: "1d"}
	s.Places.To = store.Location{Path: somewhere.Path, Dir: "/b"}
	s.Places.From = s.Places.To
	return &s
}

func (s *Snapshot) agent(name string) *wire.Status { return s.Agents[name].Status }

// step decides, and writes the record if that is the step.
func (s *Snapshot) step() Decision {
	s.Orders.Backup = s.backupOrders()
	st := Decide(*s)
	if st.Action.Record != nil {
		s.Record = *st.Action.Record
	}
	return st
}

func said(st Decision) string {
	if st.Wait != nil && st.Name != "Bootstrapped" && st.Name != "Restored" {
		return st.Wait.Reason + ": " + st.Wait.Message
	}
	return st.Name + ": " + st.Event
}

func TestANewClusterFormsOnlyWithTheRightData(t *testing.T) {
	search := func(found, failure string) func(*Snapshot) {
		return func(s *Snapshot) {
			s.agent("m-0").Search, s.agent("m-0").Found = wire.Outcome{ID: s.backupOrders().Search.ID, Error: failure}, found
		}
	}
	consent := func(to string) func(*Snapshot) {
		return func(s *Snapshot) { s.Spec.Tokens[wellknown.ActionStartEmpty] = v1alpha1.Token{Value: to} }
	}
	restoreFrom := func(s *Snapshot) { s.Want.Backups.RestoreFrom = &v1alpha1.RestoreSource{Destination: somewhere} }
	restored := func(s *Snapshot) {
		s.agent("m-0").Restored, s.agent("m-0").Applied = wire.Restored{ID: s.restoreID(), Target: wire.Target{History: "h1"}}, wire.Position{Origin: 9, Seq: 40}
		search("", "")(s)
	}
	databases := func(restored, listed string) func(*Snapshot) {
		return func(s *Snapshot) {
			s.agent("m-0").Databases, s.Want.Databases = restored, []string{listed}
		}
	}
	type changes = []func(*Snapshot)
	cases := map[string]struct {
		changes changes
		want    string
	}{
		"NotSearchedYet":       {nil, "Starting"},
		"NothingFound":         {changes{search("", "")}, "Bootstrapped"},
		"SearchedElsewhere":    {changes{search("", ""), func(s *Snapshot) { s.Want.Backups.Backup.Path = "other" }}, "Starting"},
		"CannotSearch":         {changes{search("", "no answer")}, "DestinationUnreachable"},
		"NoSecret":             {changes{func(s *Snapshot) { s.Places.ToError = errors.New("no Secret") }}, "DestinationUnreachable"},
		"Found":                {changes{search("h2", "")}, "PredecessorFound"},
		"ConsentToAnEarlier":   {changes{search("h2", ""), consent("h1")}, "PredecessorFound"},
		"Consent":              {changes{search("h2", ""), consent("h2")}, "Bootstrapped"},
		"NotRestoredYet":       {changes{search("", ""), restoreFrom}, "Starting"},
		"Restored":             {changes{restoreFrom, restored}, "Restored"},
		"RestoredItsOwnNewest": {changes{restoreFrom, restored, search("h1", "")}, "Restored"},
		"RestoredFromOldGit":   {changes{restoreFrom, restored, search("h2", "")}, "PredecessorFound"},
		"RestoredWithConsent":  {changes{restoreFrom, restored, search("h2", ""), consent("h2")}, "Restored"},
		"RestoredUnsearched":   {changes{restoreFrom, restored, search("", "no answer")}, "DestinationUnreachable"},
		"RestoredAnotherThing": {changes{restoreFrom, restored, func(s *Snapshot) { s.Want.Backups.RestoreFrom.Backup = "b" }}, "Starting"},
		"RestoredOutOfSight":   {changes{restoreFrom, restored, databases("audit\nshop", "m")}, "DatabasesNotListed: The restored tables are in audit, shop,"},
		"RestoredAndListed":    {changes{restoreFrom, restored, databases("audit\nshop", "Shop")}, "Restored"},
		"RestoreFailed": {
			changes{restoreFrom, func(s *Snapshot) { s.agent("m-0").RestoreFailure = wire.Outcome{ID: s.restoreID(), Error: "a gap"} }},
			"RestoreFailed: Cannot restore from shop/m/db: a gap.",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			s := withBackups(false)
			for _, change := range tc.changes {
				change(s)
			}
			st := s.step()
			if !strings.HasPrefix(said(st), tc.want) {
				t.Fatalf("got %q, want %q", said(st), tc.want)
			}
			if st.Name == "Restored" && (len(st.Action.Plan.SyncReplicas) > 0 || !st.Action.Plan.Terms.Contains(s.agent("m-0").Applied)) {
				t.Errorf("want the restored position on the history and no empty member listed, got %+v", st.Action.Plan)
			}
		})
	}
}

func TestNoRestoreIsOrderedWhileAnyMemberMayHaveData(t *testing.T) {
	for reason, tc := range map[string]struct {
		change func(*Snapshot)
		want   bool
	}{
		"all are new":     {func(*Snapshot) {}, true},
		"one is silent":   {func(s *Snapshot) { s.Agents["m-2"] = Contact{Failure: "unreachable"} }, false},
		"one is seeded":   {func(s *Snapshot) { s.agent("m-2").Seeded = true }, false},
		"one has a plan":  {func(s *Snapshot) { s.agent("m-2").Plan = withBackups(true).Plan }, false},
		"there is a plan": {func(s *Snapshot) { s.Plan = withBackups(true).Plan }, false},
	} {
		s := withBackups(false)
		s.Want.Backups.RestoreFrom, s.Orders.Digest = &v1alpha1.RestoreSource{Destination: somewhere}, "new"
		tc.change(s)
		if st := s.step(); (len(st.Action.Deliver) > 0 && s.Orders.Backup.Restore != nil) != tc.want {
			t.Errorf("%s: got %+v with %+v", reason, st, s.Orders.Backup)
		}
	}
}

func TestAClusterThatHasLostEveryVolumeIsToldOfItsBackups(t *testing.T) {
	s := withBackups(true)
	for _, name := range []string{"m-0", "m-1", "m-2"} {
		if strings.Contains(s.howToAcceptLoss(), "restoreFrom") {
			t.Errorf("%s still has its data, and the advice is %q", name, s.howToAcceptLoss())
		}
		s.agent(name).Seeded = false
	}
	if !strings.Contains(s.howToAcceptLoss(), "restoreFrom") {
		t.Errorf("the advice is %q", s.howToAcceptLoss())
	}
}

// archiving has a history open, and the primary's first report.
func archiving() *Snapshot {
	s := withBackups(true)
	s.step()
	s.agent("m-0").Archive = &wire.ArchiveReport{Path: s.backupOrders().Archive.To.Path, Through: s.Now, Archived: 5}
	return s
}

func TestABackupEndsInAReport(t *testing.T) {
	for want, change := range map[string]func(s *Snapshot, a *record.Attempt){
		"is complete": func(s *Snapshot, a *record.Attempt) { s.agent(a.Member).Job = wire.Outcome{ID: a.Name} },
		"no room": func(s *Snapshot, a *record.Attempt) {
			s.agent(a.Member).Job = wire.Outcome{ID: a.Name, Error: "no room"}
		},
		"restarted": func(s *Snapshot, a *record.Attempt) { s.agent(a.Member).Run = "another" },
		"went away": func(s *Snapshot, a *record.Attempt) {
			s.Agents[a.Member] = Contact{Failure: "unreachable", Since: s.Now.Add(-time.Minute)}
		},
	} {
		s := archiving()
		if st := s.step(); st.Name != "BeganBackup" || s.Record.Backup.Running.Member == "m-0" {
			t.Fatalf("want a backup on a replica, got %+v", st)
		}
		// A provider that starts now finds it in the record, and waits.
		a := s.Record.Backup.Running
		if st := s.step(); st.Acts() || s.Orders.Backup.Archive.Job != (wire.Job{Name: a.Name, Run: a.Run}) {
			t.Fatalf("got %+v with %+v", st, s.Orders.Backup.Archive)
		}
		if change(s, a); !strings.Contains(s.backUp().Event, want) {
			t.Errorf("got %q, want %q", said(s.backUp()), want)
		}
	}
}

func TestTroublesOfTheArchive(t *testing.T) {
	cases := map[string]struct {
		change func(s *Snapshot, r *wire.ArchiveReport)
		want   string
		// step is what the provider does, a minute after the last backup.
		step string
	}{
		"None":        {func(*Snapshot, *wire.ArchiveReport) {}, "", ""},
		"Failing":     {func(_ *Snapshot, r *wire.ArchiveReport) { r.Error = "full" }, "ArchiveFailed", "ArchiveFailed"},
		"Hung":        {func(s *Snapshot, _ *wire.ArchiveReport) { s.Now = s.Now.Add(3 * time.Minute) }, "ArchiveLate", "ArchiveLate"},
		"AGap":        {func(_ *Snapshot, r *wire.ArchiveReport) { r.From = time.Time{} }, "BackupMissing", "BeganBackup"},
		"Upgraded":    {func(s *Snapshot, _ *wire.ArchiveReport) { s.agent("m-0").Version = "11.8.9" }, "", "BeganBackup"},
		"Forked":      {func(_ *Snapshot, r *wire.ArchiveReport) { r.Forked = true }, "", "OpenedBackupHistory"},
		"NoSecret":    {func(s *Snapshot, _ *wire.ArchiveReport) { s.Places.ToError = errors.New("gone") }, "SecretMissing", "SecretMissing"},
		"LossAllowed": {func(s *Snapshot, _ *wire.ArchiveReport) { s.Plan.Terms[0].Lossy = true }, "NoBackupYet", "OpenedBackupHistory"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			s := archiving()
			s.step()
			a, r := s.Record.Backup.Running, s.agent("m-0").Archive
			s.agent(a.Member).Job.ID = a.Name
			s.step()
			r.From, r.Ended, r.Backups = s.Now, a.Name, []wire.StoredBackup{{Name: a.Name, Version: "10.11.19"}}
			s.Now = s.Now.Add(time.Minute)

			tc.change(s, r)
			var got string
			if troubles := s.backupTroubles(); len(troubles) > 0 {
				got = troubles[0].Reason
			}
			if step := s.backUp().Name; got != tc.want || step != tc.step {
				t.Errorf("got %q and the step %q, want %q and %q", got, step, tc.want, tc.step)
			}
			o := s.backupOrders().Archive
			if o == nil {
				t.Fatal("the orders do not hold back purging")
			}
			if namesHistory := o.To.Path != "" || o.Archived != 0; namesHistory && name == "LossAllowed" {
				t.Errorf("the orders are %+v, want them to name no old history", o)
			}
		})
	}
}

func TestWithSeveralAcksOnlyThePrimaryBacksUp(t *testing.T) {
	s := archiving()
	s.Driver.Acks = 2
	if m, ok := s.backupMember(); !ok || m.Name != "m-0" {
		t.Errorf("got %q", m.Name)
	}
}
