package statefulset

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

// seed makes the property test short and repeatable, unless flags say otherwise.
func seed(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "8", "rapid.nofailfile": "true"} {
		if !slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-"+name) }) {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// drawEdit returns an edit that is accepted, given the spec so far.
func drawEdit(t *rapid.T, p *params) change {
	switch rapid.SampledFrom([]string{"replicas", "image", "size", "selector", "service", "template", "labels"}).Draw(t, "edit") {
	case "replicas":
		return replicas(rapid.Int32Range(0, 3).Draw(t, "replicas"))
	case "image":
		return image(fmt.Sprint("db:", rapid.IntRange(1, 3).Draw(t, "tag")))
	case "size":
		return size(fmt.Sprint(p.VolumeClaimTemplates[0].Spec.Resources.Requests.Storage().Value()>>30+1, "Gi"))
	case "selector":
		return selector(rapid.SampledFrom([]string{"db", "store"}).Draw(t, "app"))
	case "service":
		return service(rapid.SampledFrom([]string{"db", "peers", ""}).Draw(t, "service"))
	case "template":
		if len(p.VolumeClaimTemplates) > 1 {
			return dropLastTemplate
		}
		return addTemplate("logs")
	default:
		team := rapid.SampledFrom([]string{"a", "b"}).Draw(t, "team")
		return func(p *params) { p.Labels = map[string]string{team: "true"} }
	}
}

// inUse is a state without the claims that no member has.
func inUse(r *run) state {
	s, volumes := stateOf(r), resourceOf(r).Status.AtProvider.Volumes
	s.Claims = slices.DeleteFunc(s.Claims, func(line string) bool {
		return slices.ContainsFunc(volumes, func(v v1alpha1.MemberVolume) bool { return v.Retained && strings.HasPrefix(line, v.Name+" ") })
	})
	for _, pod := range podsOf(r) {
		s.Pods = append(s.Pods, fmt.Sprint(pod.Name, pod.Spec.Subdomain, pod.Labels["app"], len(pod.Spec.Volumes)))
	}
	return s
}

func TestAnyChainOfEditsEndsAsAFreshSetWould(t *testing.T) {
	p := controlplane.Get(t)
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		changes := []change{staleVolumes(v1alpha1.StaleVolumeReuse), replicas(rapid.Int32Range(1, 3).Draw(t, "replicas"))}
		if rapid.Bool().Draw(t, "gated") {
			changes = append(changes, gated)
		}
		done := crashsweep.All(releaseOne, settled, refusedFor("Accepted"))
		r, stop := crashsweep.NewRun(t, p, controller(decide, 0))
		defer stop()
		start(r, changes...)
		w := r.Witness()

		for range rapid.IntRange(3, 8).Draw(t, "edits") {
			edit := drawEdit(t, &newResource(changes...).Spec.ForProvider)
			changes = append(changes, edit)
			update(r, edit)
			// The next edit comes at once, half way, or when this one is done.
			passes := rapid.IntRange(0, 4).Draw(t, "passes")
			for range passes {
				r.Must(r.Pass())
				_ = releaseOne(r) // A gate that loses a race tries again.
			}
			if passes == 4 {
				r.Settle(done)
			}
		}
		r.Settle(done)
		r.Quiet()

		h := w.History()
		expect(r, "claims deleted", nil, h.ClaimsDeleted)
		expect(r, "more than one pod was down", false, h.MostDown > 1)

		fresh, stopFresh := crashsweep.NewRun(t, p, controller(decide, 0))
		defer stopFresh()
		start(fresh, changes...)
		expect(r, "the state, against a fresh set's", inUse(fresh), inUse(r))
		expect(r, "the labels", nativeOf(fresh).Labels, nativeOf(r).Labels)
	})
}
