package topology

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestFirst(t *testing.T) {
	type decision = Decision[int]
	acts, a, b := decision{Name: "Act", Action: 7}, Wait[int]("A", "a"), Wait[int]("B", "b")
	for reason, c := range map[string]struct {
		decisions []decision
		want      decision
	}{
		"Nobody has anything to say.":       {[]decision{{}, {}}, decision{}},
		"A wait does not stop a later act.": {[]decision{a, b, acts}, decision{Name: "Act", Action: 7, Wait: a.Wait}},
		"An act stops the later deciders.":  {[]decision{acts, a.After(time.Second)}, acts},
		"The soonest recheck is kept.":      {[]decision{a.After(time.Hour), b.After(time.Second), a.After(time.Minute), {}}, a.After(time.Second)},
	} {
		var deciders []func() decision
		for _, d := range c.decisions {
			deciders = append(deciders, func() decision { return d })
		}
		if diff := cmp.Diff(c.want, First(deciders...)); diff != "" {
			t.Errorf("%s -want +got:\n%s", reason, diff)
		}
	}
}
