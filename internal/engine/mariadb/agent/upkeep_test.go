package agent

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"holdfast.dev/holdfast/internal/engine/mariadb/binlog/binlogarchive"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/wire"
)

func sweep(modified uint64, status eventStatus) eventState {
	return eventState{database: "app", name: "sweep", modified: modified, status: status}
}

func TestAnEventsStatusOnPromotion(t *testing.T) {
	t.Parallel()
	for reason, c := range map[string]struct {
		event  event
		record []eventState
		want   eventStatus
	}{
		"An enabled event goes on.":                   {event{eventState: sweep(5, held)}, []eventState{sweep(5, enabled)}, enabled},
		"A disabled one stays so.":                    {event{eventState: sweep(5, held)}, []eventState{sweep(5, disabled)}, disabled},
		"So does one that this server saw disabled.":  {event{eventState: sweep(6, disabled)}, []eventState{sweep(5, enabled)}, disabled},
		"One that has run its course elsewhere ends.": {event{eventState: sweep(5, enabled)}, []eventState{sweep(5, disabled)}, disabled},
		"One that never ran does not start.":          {event{eventState: sweep(5, enabled)}, nil, held},
		"One that was altered since may be disabled.": {event{eventState: sweep(6, held)}, []eventState{sweep(5, enabled)}, held},
		"One that may have run does not run again.":   {event{eventState: sweep(5, held), overdue: true}, []eventState{sweep(5, enabled)}, held},
	} {
		if got := c.event.statusOnPromotion(c.record); got != c.want {
			t.Errorf("%s Got %s.", reason, got)
		}
	}
}

func TestRecordChanges(t *testing.T) {
	t.Parallel()
	was := []eventState{sweep(5, enabled)}
	for reason, c := range map[string]struct {
		events         []event
		last           bool
		stale, missing []eventState
	}{
		"Nothing is written for no change.":                {events: []event{{eventState: sweep(5, enabled)}}},
		"A dropped event goes.":                            {stale: was},
		"A change is recorded once its second has passed.": {events: []event{{eventState: sweep(6, disabled), settled: true}}, stale: was, missing: []eventState{sweep(6, disabled)}},
		"Until then the record says nothing.":              {events: []event{{eventState: sweep(5, disabled)}}, stale: was},
		"A primary that has closed need not wait.":         {events: []event{{eventState: sweep(6, disabled)}}, last: true, stale: was, missing: []eventState{sweep(6, disabled)}},
		"A held event is not recorded.":                    {events: []event{{eventState: sweep(6, held), settled: true}}, stale: was},
	} {
		if stale, missing := recordChanges(was, c.events, c.last); !slices.Equal(stale, c.stale) || !slices.Equal(missing, c.missing) {
			t.Errorf("%s Got stale %v and missing %v.", reason, stale, missing)
		}
	}
}

func TestSettingsFollowTheRole(t *testing.T) {
	t.Parallel()
	const starting = "STRICT_TRANS_TABLES,NO_ENGINE_SUBSTITUTION"
	for reason, c := range map[string]struct {
		member        string
		ordered, want map[string]string
	}{
		"Other engines are replaced.": {"primary", nil, map[string]string{"sql_mode": "STRICT_TRANS_TABLES"}},
		"An empty mode stays empty.":  {"primary", map[string]string{"sql_mode": ""}, map[string]string{"sql_mode": ""}},
		"The owner's mode loses only the refusal.": {"primary", map[string]string{"sql_mode": "no_engine_substitution,ANSI_QUOTES", "innodb_strict_mode": "ON"},
			map[string]string{"sql_mode": "ANSI_QUOTES", "innodb_strict_mode": "ON"}},
		"An applier takes any table.": {"replica", map[string]string{"innodb_strict_mode": "ON"},
			map[string]string{"sql_mode": "STRICT_TRANS_TABLES", "innodb_strict_mode": "OFF"}},
	} {
		o := protocol.Orders{Orders: wire.Orders{Plan: &wire.Plan{Primary: wire.Identity{Name: "primary"}}, Settings: c.ordered}}
		if diff := cmp.Diff(c.want, settingsFor(o, c.member, starting)); diff != "" {
			t.Errorf("%s -want +got:\n%s", reason, diff)
		}
	}
	if got := substituting("TRADITIONAL"); strings.Contains(got, "TRADITIONAL") || !strings.Contains(got, "STRICT_ALL_TABLES") {
		t.Errorf("TRADITIONAL becomes %q", got)
	}
}

func TestOnlyAnAdminGetsReloadAndItIsNeverLogged(t *testing.T) {
	t.Parallel()
	mentions := func(u protocol.User, held ...row) []string {
		return slices.DeleteFunc(grantStatements(u, held, nil), func(s string) bool { return !strings.Contains(s, reload) })
	}
	admin, has := protocol.User{Name: "admin", Admin: true}, row{"name": reload}
	if got := mentions(admin); len(got) != 1 || !strings.HasPrefix(got[0], "SET STATEMENT sql_log_bin = 0 FOR GRANT") {
		t.Errorf("a new admin gets %q", got)
	}
	if got := mentions(admin, has); len(got) != 0 {
		t.Errorf("an admin that has it gets %q", got)
	}
	if got := mentions(protocol.User{Name: "owner"}, has); len(got) != 1 || !strings.HasPrefix(got[0], "REVOKE") {
		t.Errorf("another user that has it gets %q", got)
	}
}

func TestZonesFollowTheirFiles(t *testing.T) {
	t.Parallel()
	digest := func(tokyo string) string {
		d, err := digestZones(fstest.MapFS{"Asia/Tokyo": {Data: []byte(tokyo)}})
		must(t, err)
		return d
	}
	if was, same, other := digest("old"), digest("old"), digest("new"); was != same || was == other {
		t.Errorf("got %s, %s and %s", was, same, other)
	}
	if _, err := digestZones(fstest.MapFS{}); err == nil {
		t.Error("an image with no zones passes")
	}
}

const ownOptions = `[mariadbd]
innodb_buffer_pool_size="176M"
secure_file_priv="/tmp"
default_time_zone="Asia/Tokyo"
innodb_page_size="32k"
loose_innodb_ft_min_token_size="2"
lower_case_table_names="1"
max_session_mem_used="1000"
`

func TestAReplayHasOnlyTheOptionsOfStorage(t *testing.T) {
	t.Parallel()
	const want = "[mariadbd]\ninnodb_buffer_pool_size=\"176M\"\ninnodb_page_size=\"32k\"\nloose_innodb_ft_min_token_size=\"2\"\nlower_case_table_names=\"1\"\n"
	if diff := cmp.Diff(want, replayOptions(ownOptions)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestARestoreNeedsTheBackupsCaseOfNames(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		options, theirs string
		fits            bool
	}{{ownOptions, "1", true}, {ownOptions, "0", false}, {ownOptions, "", true}, {"[mariadbd]\n", "0", true}, {"[mariadbd]\n", "1", false}} {
		err := checkNameCase(c.options, archive.Manifest{Settings: map[string]string{binlogarchive.SettingLowerCaseTableNames: c.theirs}})
		if (err == nil) != c.fits {
			t.Errorf("%q with a backup of %q: got %v", c.options, c.theirs, err)
		}
	}
}
