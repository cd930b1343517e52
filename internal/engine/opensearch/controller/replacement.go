package controller

import (
	"fmt"
	"slices"
	"strings"

	"holdfast.dev/holdfast/internal/controller/topology"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// settingExcludePods names pods that must get no shard. One on a node that was only cut
// off rejoins when the node does, and is killed a moment later with all that it has.
const settingExcludePods = "cluster.routing.allocation.exclude." + opensearchpod.AttributePod

// maxExcludedPods bounds the setting, for nothing says when such a pod has ended.
const maxExcludedPods = 16

func (v *View) excludedPods() []string {
	return strings.FieldsFunc(v.Settings.Persistent[settingExcludePods], func(r rune) bool { return r == ',' })
}

// toBeReplaced is also true of a pod on a lost node that a person has deleted.
func (s Snapshot) toBeReplaced(m topology.Member) bool {
	deleted := m.Lost != nil && m.Terminating
	return s.Overdue(m) || deleted
}

// excludeLostPods excludes from shard allocation each pod that is about to be replaced, and none that has come back.
func (s Snapshot) excludeLostPods() Decision {
	if s.View == nil {
		return Decision{}
	}
	want := slices.DeleteFunc(s.View.excludedPods(), func(uid string) bool {
		return s.some(func(m member) bool { return m.UID == uid && m.Lost == nil })
	})
	for _, m := range s.members {
		if s.toBeReplaced(m.Member) && m.ID == "" && !slices.Contains(want, m.UID) {
			want = append(want, m.UID)
		}
	}
	want = want[max(len(want)-maxExcludedPods, 0):]
	if slices.Equal(want, s.View.excludedPods()) {
		return Decision{}
	}
	return s.send("ShunLostPods", Command{Settings: &rest.Settings{Persistent: rest.Values{settingExcludePods: strings.Join(want, ",")}}})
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
	if !slices.Contains(s.View.excludedPods(), pod.UID) && s.toBeReplaced(pod) {
		return "its pod has yet to be excluded from shard allocation"
	}
	return ""
}
