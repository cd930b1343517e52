package modeltest

import (
	"fmt"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

func (w *world) fault() {
	n := w.nodes[w.rand.IntN(max(w.size, 1))]
	if w.plan != nil && w.rand.IntN(2) == 0 {
		n = w.node(w.plan.Primary.Name)
	}
	faults := []struct {
		name   string
		weight int
		do     func()
	}{
		{"crash", 6, func() { w.crash(n) }},
		{"delete pod", 3, func() { w.crash(n); n.uid = "" }},
		{"lose volume", 1, func() { w.crash(n); n.uid, n.disk = "", w.newDisk() }},
		{"isolate", 3, func() { n.isolated, n.hidden = true, true }},
		{"cut from its peers", 1, func() { n.isolated = true }},
		{"cut from the providers", 1, func() { n.hidden = true }},
		{"slow applier", 2, func() { n.slow = true }},
		{"a provider pauses", 2, func() { w.leaders[w.rand.IntN(len(w.leaders))].paused = true }},
		{"late proxies", 1, func() { w.lateProxies = true }},
		{"heal", 8, w.heal},
		{"switchover", 3, func() { w.tokens[wellknown.ActionSwitchover] = v1alpha1.Token{Value: fmt.Sprint(w.next())} }},
		{"roll", 2, func() {
			for _, n := range w.nodes {
				n.outdated = true
			}
		}},
		{"scale", 2, func() { w.wanted = w.pickSize(1, 2, 3, 3, 5) }},
		{"power cut", 1, func() {
			for _, n := range w.nodes {
				w.crash(n)
				n.uid = ""
			}
		}},
	}
	total := 0
	for _, f := range faults {
		total += f.weight
	}
	x := w.rand.IntN(total)
	for _, f := range faults {
		x -= f.weight
		if x < 0 {
			w.log("FAULT %s %s (wanted %d)", f.name, n.name, w.wanted)
			f.do()
			return
		}
	}
}

func (w *world) heal() {
	w.lateProxies = false
	for i := range w.leaders {
		w.leaders[i].paused = false
	}
	for _, n := range w.nodes {
		n.isolated, n.hidden, n.slow = false, false, false
	}
}
