package catalog

import (
	"encoding/json"
	"slices"
	"testing"

	"golang.org/x/mod/semver"
)

func FuzzVersion(f *testing.F) {
	f.Add("10.11.9", "10.11.19")
	f.Add("1", "10.0.0")
	f.Add("1.9", "1.9.0")
	f.Fuzz(func(t *testing.T, a, b string) {
		v, w := Version(a), Version(b)
		if v.Compare(w) != -w.Compare(v) {
			t.Fatalf("%q and %q have no order", v, w)
		}
		// The provider orders versions as semver does.
		if v.exact() && w.exact() && v.Compare(w) != semver.Compare("v"+a, "v"+b) {
			t.Fatalf("%q and %q are in another order than semver's", v, w)
		}
		if versionPattern.MatchString(a) && w.exact() && v.Covers(w) != slices.Equal(v.numbers(), w.numbers()[:len(v.numbers())]) {
			t.Fatalf("%q covers %q: %t", v, w, v.Covers(w))
		}
	})
}

// Whatever the platform offers and the owner writes, no older engine is started.
func FuzzCatalog(f *testing.F) {
	f.Add(`{"registry":"r.example.com:5000/a","engines":{"e":{"defaultVersion":"2","versions":[{"version":"2.1.0"},{"version":"1.0.0","image":"a/b:1"}]}}}`, "1", "1.0.0")
	f.Add(`{"scrapers":[{"ipBlock":{"cidr":"10.0.0.0/8"}}],"engines":{"e":{"storageSize":"1Gi","limits":{"replicas":3}}}}`, "", "2.0.0")
	f.Add(`null`, "1.1.", "")
	builtins, floor := map[string]Builtin{"e": builtin}, Release{Version: "1.9.0", Image: "old"}
	f.Fuzz(func(t *testing.T, data, constraint, exact string) {
		o, err := Parse([]byte(data), builtins)
		if err != nil {
			return
		}
		c := o.Over("e", builtin, "agent")
		if r, _ := c.Resolve(Version(constraint), Version(exact), History{Current: floor, Minimum: floor}); r.Version.Compare(floor.Version) < 0 || r.Image == "" {
			t.Fatalf("%+v follows %s", r, floor.Version)
		}
		// Each service keeps a copy, for when the catalog is broken.
		var kept Overrides
		if b, err := json.Marshal(o.Only("e")); err != nil || json.Unmarshal(b, &kept) != nil || !slices.Equal(kept.Over("e", builtin, "agent").Versions, c.Versions) {
			t.Fatalf("the copy %s differs: %v", b, err)
		}
	})
}
