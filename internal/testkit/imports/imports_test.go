package imports

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

const module = "holdfast.dev/holdfast/"

// A rule forbids the packages that match from to import those that match to. Each is a
// regular expression for the start of a path that ends in a slash.
type rule struct {
	reason string
	from   string
	// exempt packages are not held to the rule.
	exempt string
	to     string
	// allowed imports are, although they match to.
	allowed string
	// testsToo holds test files to the rule.
	testsToo bool
}

const own = `(addons|apis|cluster|cmd|fn|internal|package)/`

// descriptors is the package internal/engine itself, and none below it.
const descriptors = `internal/engine/$`

var rules = []rule{
	{reason: "the API types depend on nothing else in Holdfast", from: `apis/`, to: own, allowed: `apis/`, testsToo: true},
	{
		reason: "the function imports only the API, the formats, the pods' layouts and the descriptors",
		from:   `fn/`, to: own, allowed: `(apis|fn|internal/record|internal/backup/backupspec|internal/engine/\w+/pod)/|` + descriptors, testsToo: true,
	},
	{
		reason: "a descriptor is linked into every program but the agent, and depends only on the API and the pod's layout",
		from:   `internal/engine/\w+/pod/descriptor/|` + descriptors, to: own, allowed: `(apis|internal/engine/\w+/pod)/|` + descriptors,
	},
	{reason: "the provider does not render", from: `internal/`, exempt: `internal/(cli|controller/preview|testkit)/`, to: `fn/`},
	{reason: "the product does not depend on its tests", from: `(apis|cmd|fn|internal)/`, exempt: `internal/testkit/`, to: `(cluster|internal/testkit)/`},
	{
		reason: "shared code knows no engine",
		from:   `(fn/service|internal/(agent|backup|controller|record|replication))/|` + descriptors, to: `(internal/engine/\w+|fn/\w+)/`,
		exempt: `internal/controller/preview/`, allowed: `fn/(service|compose|fntest)/`,
	},
	{
		reason: "the plugin knows engines only by their descriptors",
		from:   `internal/cli/`, to: `(internal/engine|fn)/\w+/`, allowed: `fn/(service|compose)/`,
	},
	{
		reason: "an agent runs in every member, and holds no controller code",
		from:   `(cmd/agent|internal/agent|internal/engine/\w+/(agent|pod)|internal/replication/(shell|archive|wire))/`, exempt: `internal/engine/\w+/pod/(podspec|descriptor)/`,
		to: `(sigs.k8s.io/controller-runtime|github.com/crossplane|k8s.io/client-go|apis/(managed|service)|internal/controller|internal/engine/(all|\w+/controller|\w+/pod/descriptor)|internal/replication/control)/|` + descriptors,
	},
}

func matches(pattern, path string) bool {
	return pattern != "" && regexp.MustCompile("^(?:"+pattern+")").MatchString(path+"/")
}

// engineOf returns the engine whose own code a package is, if any.
func engineOf(path string, engines []string) string {
	for _, name := range engines {
		if matches(`(fn|internal/engine)/`+name+`/`, path) {
			return name
		}
	}
	return ""
}

// violation says why one package must not import another.
func violation(from, to string, inTest bool, engines []string) string {
	// A service can refer to another engine's, and then needs that one's name and ports.
	readsLayout := matches(`fn/`, from) && matches(`internal/engine/\w+/pod/$`, to)
	a, b := engineOf(from, engines), engineOf(to, engines)
	crossesEngines := a != "" && b != "" && a != b
	if crossesEngines && !readsLayout {
		return "no engine imports another"
	}
	for _, r := range rules {
		if inTest && !r.testsToo {
			continue
		}
		applies := matches(r.from, from) && !matches(r.exempt, from)
		if applies && matches(r.to, to) && !matches(r.allowed, to) {
			return r.reason
		}
	}
	return ""
}

func TestImportsRunOneWay(t *testing.T) {
	root := os.DirFS("../../..")
	var engines []string
	dirs, err := fs.Glob(root, "internal/engine/*/pod")
	if err != nil || len(dirs) == 0 {
		t.Fatalf("found no engine: %v", err)
	}
	for _, dir := range dirs {
		engines = append(engines, path.Base(path.Dir(dir)))
	}
	err = fs.WalkDir(root, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".go" {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), path.Join("../../..", file), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			to := strings.TrimPrefix(strings.Trim(spec.Path.Value, `"`), module)
			// A package named like fntest holds stand-ins for tests.
			inTest := strings.HasSuffix(file, "_test.go") || strings.HasSuffix(path.Dir(file), "test")
			if why := violation(path.Dir(file), to, inTest, engines); why != "" {
				t.Errorf("%s imports %s, but %s", file, to, why)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachRuleCanFail(t *testing.T) {
	for from, to := range map[string]string{
		"apis/wellknown":                   "internal/record",
		"fn/a":                             "internal/engine/a/controller",
		"internal/controller/fleet":        "fn/service",
		"cmd/provider":                     "cluster/testbed",
		"internal/replication/control":     "internal/engine/a/pod",
		"internal/engine/a/agent":          "internal/controller/topology",
		"internal/engine/a/controller":     "internal/engine/b/pod",
		"internal/engine":                  "internal/engine/a/pod",
		"internal/engine/a/pod/descriptor": "internal/record",
		"cmd/agent":                        "internal/engine",
		"fn/b":                             "internal/engine/all",
		"internal/cli/status":              "internal/engine/a/pod",
	} {
		if violation(from, to, false, []string{"a", "b"}) == "" {
			t.Errorf("%s may import %s", from, to)
		}
	}
}
