package agent

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

func TestWithoutInputs(t *testing.T) {
	// What is between « and » is to be taken out.
	for reason, marked := range map[string]string{
		"Every section counts":           "input { «a {}» «b { c => 1 }» } output { a {} } input{«b{}»}",
		"Codecs and hashes nest":         `input { «a { codec => json { b => { "c" => 1 } } }» } output { a {} }`,
		"A string may hold anything":     `input { «a { b => "} \" input { # " c => '} \' "' }» } filter { a { b => "input { a {} }" } }`,
		"A backslash escapes only that":  `input { «a { b => "\\" } }" }» }`,
		"Comments are skipped":           "# input { a {} } \"\r\ninput # }\r\n{ «a { # } '\r\n }» # b {}\n}",
		"A regexp may hold anything":     `filter { if [a] =~ /}"\/#{/ { a {} } } input { «a {}» }`,
		"So may a field's name":          `filter { if [a"}][#/] { a {} } else if ![it's] and [b] in ["}", "]"] { a {} } } input { «a {}» }`,
		"An array is no field's name":    `filter { a { if => ["]}"] b => if c => ["]}"] } } input { «a {}» }`,
		"A plugin may be named input":    `output { input { a => 1 } }`,
		"A plugin's name may be quoted":  `input { «"a" {}» }`,
		"Other pipelines still reach it": `input { pipeline { id => "x" address => "free" } «pipeline { address => taken }» «a { address => "b" }» }`,
	} {
		want := []byte(marked)
		for strings.Contains(string(want), "«") {
			before, rest, _ := strings.Cut(string(want), "«")
			inside, after, _ := strings.Cut(rest, "»")
			want = []byte(before + strings.Map(func(r rune) rune { return map[bool]rune{true: r, false: ' '}[r == '\n'] }, inside) + after)
		}
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		got := string(withoutInputs([]byte(text), "main", []string{"taken"}))
		if diff := cmp.Diff(string(want)+"\ninput { pipeline { address => \"holdfast-idle-main\" } }\n", got); diff != "" {
			t.Errorf("%s: -want, +got:\n%s", reason, diff)
		}
		// A text that does not parse is read too, before Logstash has refused it.
		for i := range text {
			withoutInputs([]byte(text[:i]), "main", nil)
			withoutInputs([]byte(text[i:]), "main", nil)
		}
	}
}

func agentWith(t *testing.T, files map[string]string, env ...string) *Agent {
	t.Helper()
	a := New(Pod{Root: t.TempDir(), Env: env, Log: slog.Default()})
	for path, content := range files {
		if err := writeFile(a.path(path), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	return a
}

func TestErrorsShowNoSecret(t *testing.T) {
	a := agentWith(t, map[string]string{logstashpod.VariablesDir + "/00/A": "p@ss word\n"}, "B=swordfish", "C=public", logstashpod.SecretNamesEnv+"=B")
	text := []byte(`output { http { url => "https://me:s3cr3t@db.internal" token => bareword1 headers => { "key-9981" => 1 } } } # remark`)
	for _, tc := range []struct {
		confidential  bool
		message, want string
	}{
		{false, "Bad URI p@ss word, swordfish, public", "Bad URI [hidden], [hidden], public"},
		{false, "Expected one of \"{\" at line 1, column 9 (byte 9) after output {\n a", `Expected one of "{" at line 1, column 9 (byte 9)`},
		{true, `Invalid url for http: "https://me:s3cr3t%40db.internal"`, `Invalid url for http: "[hidden]://me:[hidden]%40db.[hidden]"`},
		{true, "Unknown setting 'token': bareword1, key-9981", "Unknown setting 'token': [hidden], [hidden]-[hidden]"},
	} {
		if got := a.redact(explain(tc.message, nil), &logstashpod.Pipeline{Text: text, Confidential: tc.confidential}); got != tc.want {
			t.Errorf("Got %q, want %q", got, tc.want)
		}
	}
}

func TestTheFirstRefusalIsTheLastWord(t *testing.T) {
	const exit = `{"level":"FATAL","thread":"main","logEvent":{"message":"(SystemExit) exit"}}` + "\n"
	for log, want := range map[string]string{
		"Using bundled JDK\nYour settings are invalid. Reason: a\n": "Your settings are invalid. Reason: a",
		"ERROR: Failed to load settings file\nusage:\n":             "Failed to load settings file",
		"Unrecognized VM option 'a'\nError: Could not create it\n":  "Unrecognized VM option 'a'",
		"Invalid maximum heap size: -Xmx1q\n":                       "Invalid maximum heap size: -Xmx1q",
		`    "message" => "[FATAL] an event on its way out"` + "\n": "(SystemExit) exit",
	} {
		l := newLogReader()
		if _, err := l.Write([]byte(log + exit)); err != nil || l.fatalError() != want {
			t.Errorf("%q gives %q, %v: want %q", log, l.fatalError(), err, want)
		}
	}
}

func TestVariables(t *testing.T) {
	a := agentWith(t, map[string]string{
		logstashpod.VariablesDir + "/00/A": "first", logstashpod.VariablesDir + "/00/B": "\ufefftwo\nlines \r\n",
		logstashpod.VariablesDir + "/00/..data/A": "the kubelet's", logstashpod.VariablesDir + "/01/A": "second", logstashpod.VariablesDir + "/01/C": "secret's",
	}, "C=env's", logstashpod.HeapEnv+"=-Xmx1m", logstashpod.JavaOptionsEnv+"=-Xmx2m")
	variables, err := a.variables()
	if diff := cmp.Diff(map[string]string{"A": "second", "B": "two\nlines ", "C": "secret's"}, variables); diff != "" || err != nil {
		t.Errorf("%v: -want, +got:\n%s", err, diff)
	}
	env := a.environment(variables)
	if slices.Index(env, "C=env's") < slices.Index(env, "C=secret's") || !strings.HasSuffix(env[len(env)-2], " -Xmx1m -Xmx2m") {
		t.Errorf("The owner's own values come last: %q", env)
	}
}

func TestTheAPINeedsThePassword(t *testing.T) {
	logstash := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }))
	defer logstash.Close()
	a := agentWith(t, map[string]string{logstashpod.AccountDir + "/username": "u", logstashpod.AccountDir + "/password": "p"})
	at, _ := url.Parse(logstash.URL)
	a.LoopbackPort, _ = strconv.Atoi(at.Port())
	for account, want := range map[[2]string]int{{"u", "p"}: http.StatusTeapot, {"u", "q"}: http.StatusUnauthorized, {"v", "p"}: http.StatusUnauthorized, {}: http.StatusUnauthorized} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/_node", nil)
		r.SetBasicAuth(account[0], account[1])
		if a.api().ServeHTTP(w, r); w.Code != want {
			t.Errorf("%q gets %d, want %d", account, w.Code, want)
		}
	}
}

func TestALeakedLockDoesNotHideAQueuesFirstError(t *testing.T) {
	const first = "Page file size is too small to hold elements"
	a, p := agentWith(t, nil), &pipeline{id: "main"}
	a.Log, a.process = slog.New(slog.DiscardHandler), &process{log: newLogReader()}
	for i, step := range []struct{ said, want string }{
		{said: first, want: first},
		{said: "The queue failed to obtain exclusive access, cause: Lock held by this virtual machine on lock path: /data/queue/main", want: first},
		{said: "Another fault", want: "Another fault"},
	} {
		p.offer, p.seen = &offer{failures: i}, observation{failures: i + 1, lastError: step.said}
		if a.fail(p); !strings.Contains(p.backoff.why, step.want) {
			t.Errorf("after %q, the error is %q", step.said, p.backoff.why)
		}
	}
}

func TestABacklogIsSeveralFullPages(t *testing.T) {
	for want, files := range map[int64]map[string]string{
		0: {"q/page.4": "full", "q/page.5": "head", "q/checkpoint.head": "other"},
		8: {"q/page.8": "full", "q/page.9": "full", "q/page.10": "a larger head, after a growth"},
	} {
		if got := backlogBytes(agentWith(t, files).path("q")); got != want {
			t.Errorf("%v: got %d, want %d", files, got, want)
		}
	}
}
