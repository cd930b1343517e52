package cli_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"holdfast.dev/holdfast/internal/cli"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

type outcome struct {
	code     exit.Code
	out, err string
}

func run(t testing.TB, stdin string, args ...string) outcome {
	t.Helper()
	var out, complaint bytes.Buffer
	code := cli.Run(t.Context(), genericiooptions.IOStreams{In: strings.NewReader(stdin), Out: &out, ErrOut: &complaint}, args)
	return outcome{code, out.String(), complaint.String()}
}

// want checks the exit code, and words of either stream wherever lines break.
func (o outcome) want(t testing.TB, code exit.Code, words ...string) outcome {
	t.Helper()
	all := strings.Join(strings.Fields(o.out+" "+o.err), " ")
	if o.code != code {
		t.Fatalf("got the exit code %d, want %d:\n%s%s", o.code, code, o.out, o.err)
	}
	for _, w := range words {
		if !strings.Contains(all, w) {
			t.Errorf("want %q in:\n%s%s", w, o.out, o.err)
		}
	}
	return o
}

func decode[T any](t testing.TB, o outcome) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(o.out), &v); err != nil {
		t.Fatalf("%v in:\n%s%s", err, o.out, o.err)
	}
	return v
}

func equal(t testing.TB, reason string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s\n-want, +got:\n%s", reason, diff)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBadUsageHasItsOwnCode(t *testing.T) {
	for line, words := range map[string]string{
		"stats":                  "Did you mean this? status",
		"fleet approv x":         `unknown command "approv"`,
		"render":                 "requires at least 1 arg",
		"render -o wide -":       "write one of json, yaml",
		"restart a b":            "accepts 1 arg",
		"status -A orders":       "takes no name",
		"images --release x:v1":  "write the package that you install",
		"restart a --timeout=10": "missing unit",
	} {
		t.Run(line, func(t *testing.T) { run(t, "", strings.Fields(line)...).want(t, exit.Usage, words) })
	}
}

func TestHelpFitsEightyColumns(t *testing.T) {
	for _, verb := range []string{"", "options", "render", "plan", "status", "connect", "switchover", "backup", "images", "report", "fleet", "fleet approve"} {
		fits(t, run(t, "", append(strings.Fields(verb), "--help")...).want(t, exit.OK, "Usage:").out)
	}
}

func fits(t *testing.T, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		if len(strings.TrimSuffix(line, "\n")) > 80 {
			t.Errorf("this is over 80 columns: %s", line)
		}
	}
}
