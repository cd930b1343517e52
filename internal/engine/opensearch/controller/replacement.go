package controller

import (
	"fmt"
	"slices"
	"strings"

	"holdfast.dev/holdfast/internal/controller/topology"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// settingShun names pods that must get no shard. One on a node that was only cut
// off rejoins when the node does, and is killed a moment later with all that it has.
const settingShun = "cluster.routing.allocation.exclude." + opensearchpod.AttributePod

// mostShunned bounds the setting, for nothing says when such a pod has ended.
const mostShunned = 16

func (v *View) shunned() []string {
	return strings.FieldsFunc(v.Settings.Persistent[settingShun], func(r rune) bool { return r == ',' })
}

// toBeReplaced also holds for a pod that a person may have given up.
func (s Snapshot) toBeReplaced(m topology.Member) bool {
	return s.Overdue(m) || m.Lost != nil && m.Terminating
}

// shunLostPods names each pod that is about to be replaced, and none that has come back.
func (s Snapshot) shunLostPods() Step {
	if s.View == nil {
		return Step{}
	}
	want := slices.DeleteFunc(s.View.shunned(), func(uid string) bool {
		return s.some(func(m member) bool { return m.UID == uid && m.Lost == nil })
	})
	for _, m := range s.members {
		if s.toBeReplaced(m.Member) && m.ID == "" && !slices.Contains(want, m.UID) {
			want = append(want, m.UID)
		}
	}
	want = want[max(len(want)-mostShunned, 0):]
	if slices.Equal(want, s.View.shunned()) {
		return Step{}
	}
	return s.send("ShunLostPods", Command{Settings: &rest.Settings{Persistent: rest.Values{settingShun: strings.Join(want, ",")}}})
}

// neededMember says why a member on a lost node must keep its volume. A view shows
// that the managers have a quorum without it.
func (s Snapshot) neededMember(pod topology.Member) string {
	if s.View == nil {
		return "the cluster does not answer, and may need its vote"
	}
	if s.member(pod.Name).ID != "" {
		return "it is still in the cluster"
	}
	if sh, red := s.View.red(); red {
		return fmt.Sprintf("it may have the only copy of a shard of index %q", sh.Index)
	}
	if !slices.Contains(s.View.shunned(), pod.UID) && s.toBeReplaced(pod) {
		return "the cluster has yet to rule its pod out"
	}
	return ""
}
