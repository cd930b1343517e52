package mariadb

import (
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"holdfast.dev/holdfast/fn/service/catalog"
)

// No spelling of a line that would break a promise reaches the server.
func TestProtected(t *testing.T) {
	lines := strings.Fields(`
		log_bin=0 log_bin_trust_function_creators=0 binlog_format=MIXED binlog_do_db=a binlog_ignore_db=a replicate_do_db=a
		replicate_wild_ignore_table=a replicate_same_server_id=1 sync_binlog=0 innodb_flush_log_at_trx_commit=2 innodb_flush_method=nosync
		gtid_strict_mode=0 gtid_domain_id=1 rpl_semi_sync_master_timeout=1 rpl_semi_sync_slave_enabled=0 read_only=1 slave_skip_errors=all
		slave_exec_mode=IDEMPOTENT init_file=a init_slave=a init_rpl_role=SLAVE skip_grant_tables=1 skip_networking=1 skip_name_resolve=0
		ssl=0 ssl_ca=a ssl_cert=a ssl_key=a require_secure_transport=0 port=1 wsrep_on=1 default_storage_engine=MyISAM innodb_force_recovery=1
		innodb=0 innodb_doublewrite=0 log_slave_updates=0 plugin_load_add=handlersocket innodb_page_size=3k`)
	for _, line := range lines {
		name, value, _ := strings.Cut(line, "=")
		if _, err := checkSetting(name, value, true); err == nil {
			t.Errorf("%s is admitted", line)
		}
		for _, prefix := range []string{"", "loose_", "skip_", "enable_", "disable_", "maximum_", "autoset_", "loose_skip_", "loose_loose_maximum_", "plugin_"} {
			// The server takes any start of a name that no other name shares.
			for end := len(name); end > 0; end-- {
				written := prefix + name[:end]
				alsoHarmless := slices.ContainsFunc(harmless, func(full string) bool { return strings.HasPrefix(full, name[:end]) })
				r, err := checkSetting(written, value, true)
				passedOn := err == nil && r.name == written
				if passedOn && checked[written] == nil && !alsoHarmless {
					t.Errorf("%s=%s goes into the option file", written, value)
				}
			}
		}
	}
}

func TestSpellings(t *testing.T) {
	for line, want := range map[string]verdict{
		"loose_innodb_page_s=8K":   {name: "innodb_page_size", value: "8K"},
		"skip_event_scheduler=ON":  {name: "event_scheduler", value: "OFF"},
		"expire_logs_days=0.5":     {name: "binlog_expire_logs_seconds", value: "43200"},
		"skip_skip_networking=1":   {},
		"enable_sync_binlog=true":  {},
		"binlog_form=row":          {},
		"plugin_load=semisync_a":   {},
		"slave_parallel_thr=2":     {name: "slave_parallel_thr", value: "2"},
		"loose_datadir=/elsewhere": {ignoredBecause: ignored[0].reason},
	} {
		name, value, _ := strings.Cut(line, "=")
		if got, err := checkSetting(name, value, true); got != want || err != nil {
			t.Errorf("%s: got %+v, %v; want %+v", line, got, err, want)
		}
	}
}

func TestAdmitted(t *testing.T) {
	for _, name := range append(strings.Fields(`
		max_connections sql_mode long_query_time innodb_buffer_pool_size innodb_log_file_size performance_schema userstat
		character_set_server collation_server tls_version max_binlog_size plugin_maturity symbolic_links sync_master_info
		skip_show_database loose_max_statement_time loose_slow_query_log maximum_tmp_table_size innodb_read_only_compressed`), harmless...) {
		if got, err := checkSetting(name, "1", true); got != (verdict{name: name, value: "1"}) {
			t.Errorf("%s breaks no guarantee, and becomes %+v: %v", name, got, err)
		}
	}
}

func TestText(t *testing.T) {
	cases := map[string]struct{ reason, raw, want, refusal string }{
		"Exact":   {reason: "A float holds it.", raw: "9007199254740991", want: "9007199254740991"},
		"Rounded": {reason: "A float does not.", raw: "18446744073709551615", refusal: "add quotes"},
		"Quoted":  {reason: "A string does.", raw: `"18446744073709551615"`, want: "18446744073709551615"},
		"Empty":   {reason: "An empty list of modes is a value.", raw: `""`},
		"Null":    {reason: "It says nothing.", raw: "", refusal: "write a string"},
		"NUL":     {reason: "The server would end the line there.", raw: `"a\u0000b"`, refusal: "control character"},
		"Long":    {reason: "The escapes count, for the rest would be a line of its own.", raw: `"` + strings.Repeat(`\n`, 2000) + `"`, refusal: "under 4000 bytes"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			got, err := text([]byte(tc.raw), false)
			otherError := err != nil && !strings.Contains(err.Error(), tc.refusal)
			if got != tc.want || (err == nil) != (tc.refusal == "") || otherError {
				t.Errorf("%s\ngot %q, %v; want %q, %q", tc.reason, got, err, tc.want, tc.refusal)
			}
		})
	}
}

// readOptions reads an option file by mariadbd's rules. A directive or a section
// is returned like a setting, so that one that got in shows.
func readOptions(file string) map[string]string {
	const longestLine = 4094
	unescape := strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\b`, "\b", `\s`, " ", `\"`, `"`, `\'`, `'`, `\\`, `\`)
	read := map[string]string{}
	for line := range strings.Lines(file) {
		if len(line) > longestLine {
			read[line[longestLine:]], line = "", line[:longestLine]
		}
		name, value, _ := strings.Cut(withoutComment(line), "=")
		value = strings.TrimSpace(value)
		if n := len(value); n > 1 && value[0] == value[n-1] && strings.ContainsAny(value[:1], `"'`) {
			value = value[1 : n-1]
		}
		read[strings.TrimSpace(name)] = unescape.Replace(value)
	}
	return read
}

func withoutComment(line string) string {
	var open byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case open == 0 && c == '#':
			return line[:i]
		case open == 0 && strings.ContainsAny(string(c), `"'`):
			open = c
		case open != 0 && c == '\\':
			i++
		case open == c:
			open = 0
		}
	}
	return line
}

func TestValuesStayText(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		`"`, `'`, `\`, "#", ";", "=", " ", "\n", "\r", "\t", `\n`, `\s`, "\n!include /etc/passwd\n", "\n[client]\n", "\nread_only=0\n", strings.Repeat(`"`, 1000),
	}))
	rapid.Check(t, func(t *rapid.T) {
		want, o := readOptions(options{}.file(0)), options{Settings: map[string]string{}}
		for _, name := range strings.Fields("a b c d e f g h i j") {
			value := strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(t, name), "")
			raw, err := json.Marshal(value)
			if err != nil {
				t.Fatal(err)
			}
			if s, err := text(raw, false); err == nil {
				o.Settings[name], want[name] = s, value
			}
		}
		if diff := cmp.Diff(want, readOptions(o.file(0))); diff != "" {
			t.Fatalf("The server reads each value as it was written, and nothing else: -want, +got:\n%s", diff)
		}
	})
}

func TestCheckVersion(t *testing.T) {
	cases := map[catalog.Version]bool{"10.6.20": false, "10.11.8": false, "10.11.9": true, "11.2.6": false, "11.4.2": false, "11.4.3": true, "11.10.1": true}
	for _, r := range Engine.Catalog.Versions {
		cases[r.Version] = true
	}
	for v, want := range cases {
		if err := checkVersion(v); (err == nil) != want {
			t.Errorf("%s: got %v, want it admitted: %t", v, err, want)
		}
	}
}
