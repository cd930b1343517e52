package all

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/internal/controller/kube"
)

var root = os.DirFS("../../..")

// inTree returns the name of every engine's directory.
func inTree(t *testing.T) (names []string) {
	t.Helper()
	entries, err := fs.ReadDir(root, "internal/engine")
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range entries {
		if e.IsDir() && e.Name() != "all" {
			names = append(names, e.Name())
		}
	}
	return names
}

func wantSame(t *testing.T, reason string, want, got []string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Errorf("%s\n-want, +got:\n%s", reason, diff)
	}
}

// The tests of the add-ons, the golden files, the frozen fixtures, tenancy and the
// manual take their engines from these tables, so this test brings an engine under them.
func TestEveryEngineIsRegistered(t *testing.T) {
	var inProvider, inFunction, described, declared []string
	for _, d := range Descriptors() {
		inProvider, described = append(inProvider, d.Name), append(described, string(d.Service))
	}
	for _, e := range fn.Engines() {
		inFunction = append(inFunction, e.Name)
	}
	for _, s := range v1alpha1.Services() {
		declared = append(declared, string(s))
	}
	wantSame(t, "Each directory in internal/engine needs a row in all.go.", inTree(t), inProvider)
	wantSame(t, "Each directory in internal/engine needs an entry in fn/function.go.", inTree(t), inFunction)
	wantSame(t, "Each service must add itself to services, in its file in apis/service.", described, declared)
}

func TestEveryEngineRunsItsOwnController(t *testing.T) {
	for _, e := range engines {
		want := "/internal/engine/" + e.descriptor.Name + "/controller.Setup"
		isOwn := func(s setup) bool {
			return strings.HasSuffix(runtime.FuncForPC(reflect.ValueOf(s).Pointer()).Name(), want)
		}
		if !slices.ContainsFunc(e.controllers, isOwn) {
			t.Errorf("the row of %s in all.go lacks %s", e.descriptor.Name, want)
		}
	}
}

func TestEveryDescriptorIsCompleteAndHasItsFiles(t *testing.T) {
	for _, d := range Descriptors() {
		if d.Port == 0 || d.StatusPort == 0 {
			t.Errorf("the descriptor of %s needs Port and StatusPort", d.Name)
		}
		service := strings.ToLower(string(d.Service))
		for _, pattern := range []string{
			"examples/" + service + "-claim.yaml",
			"package/configuration/apis/" + service + "instances.*",
			"package/provider/crds/*_" + strings.TrimSuffix(strings.ToLower(d.Topology.Kind), "y") + "ies.yaml",
		} {
			if found, _ := fs.Glob(root, pattern); len(found) == 0 {
				t.Errorf("%s lacks %s: write it, or run `make generate`", d.Name, pattern)
			}
		}
	}
}

// The provider finds CommonStatus by a type assertion. Without the method, a kind
// would silently lose the conditions Reconciling and Stalled.
func TestEveryManagedKindIsAReporter(t *testing.T) {
	scheme := kube.NewScheme()
	var withList, topologies, described []string
	for kind, typ := range scheme.KnownTypes(managed.GroupVersion) {
		if !scheme.Recognizes(managed.GroupVersion.WithKind(kind + "List")) {
			continue
		}
		withList = append(withList, kind)
		if _, ok := reflect.New(typ).Interface().(managed.Reporter); !ok {
			t.Errorf("%s lacks the method CommonStatus", kind)
		}
		if strings.HasSuffix(kind, "Topology") {
			topologies = append(topologies, kind)
		}
	}
	for _, d := range Descriptors() {
		described = append(described, d.Topology.Kind)
	}
	wantSame(t, "Lists must have every kind: run `make generate`.", withList, slices.Collect(maps.Keys(managed.Lists())))
	wantSame(t, "Each topology needs builder.Register and a descriptor.", topologies, described)
}

// A file that names three engines is taken to list them, so a new engine would have to edit it.
func TestOnlyTheRegistriesListEngines(t *testing.T) {
	const enough = 3
	names := inTree(t)
	notCode := regexp.MustCompile(`(_test\.go|\.md)$|/testdata/|/zz_generated\.`)
	comment := regexp.MustCompile(`(?m)^\s*//.*$`)
	var lists []string
	for _, dir := range []string{"apis", "cmd", "fn", "internal", "package/install"} {
		err := fs.WalkDir(root, dir, func(file string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if entry.IsDir() || notCode.MatchString(file) {
				return nil
			}
			text, err := fs.ReadFile(root, file)
			text = bytes.ToLower(comment.ReplaceAll(text, nil))
			named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !bytes.Contains(text, []byte(name)) })
			if len(named) >= enough {
				lists = append(lists, file)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	wantSame(t, "Put what differs between engines in their descriptors.", []string{"cmd/agent/main.go", "fn/function.go", "internal/engine/all/all.go"}, lists)
}
