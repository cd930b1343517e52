package catalog

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Keys are keys of labels or annotations, in which * stands for any text.
type Keys []string

var (
	// descriptive keys have a domain, and only say what an object is.
	descriptive = Keys{"app.kubernetes.io/component", "app.kubernetes.io/part-of", "app.kubernetes.io/version", "helm.sh/chart", "kubernetes.io/description"}
	// bare keys have no domain, but controllers act on them: one gives a pod a cloud
	// identity, and the others make Grafana load a Secret.
	bare = Keys{"aadpodidbinding", "grafana_*"}

	keyPattern = regexp.MustCompile(`^[-*./\w]{1,317}$`)
)

// Disallowed returns the sorted keys of m that another controller may act on and that
// k does not allow. No list of controllers can be complete, so this counts every key
// with a domain, whether it has a slash or only dots.
func (k Keys) Disallowed(m map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(key string) bool {
		private := !strings.ContainsAny(key, "./") && !bare.has(key)
		return private || descriptive.has(key) || k.has(key)
	})
}

func (k Keys) has(key string) bool {
	// Replace slashes, because in path.Match a star does not match one.
	flatten := strings.NewReplacer("/", " ").Replace
	return slices.ContainsFunc(k, func(pattern string) bool {
		matches, err := path.Match(flatten(pattern), flatten(key))
		return err == nil && matches
	})
}

func (k Keys) validate(at *field.Path) field.ErrorList {
	var errs field.ErrorList
	for i, key := range k {
		if !keyPattern.MatchString(key) {
			errs = append(errs, field.Invalid(at.Index(i), key, "write a key, with * for any text, such as example.com/*"))
		}
	}
	return errs
}
