package preflight

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/kube"
)

// A schedule is the cluster as it would be after the replacements so far.
type schedule struct {
	*inquiry

	nodes []*corev1.Node
	named map[string]*corev1.Node
	// moved has the node of each new pod, by its name.
	moved map[string]string
	// tenants and selected keep what has been listed, by node and by selector.
	tenants, selected map[string][]corev1.Pod
}

// A placement is one new pod that looks for a node.
type placement struct {
	// old is nil for a first pod.
	old     *corev1.Pod
	name    string
	volumes []*corev1.PersistentVolume
}

func (q *inquiry) newSchedule(ctx context.Context) (*schedule, error) {
	list := &corev1.NodeList{}
	if err := q.Client.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("cannot list nodes: %w", err)
	}
	s := &schedule{inquiry: q, named: map[string]*corev1.Node{}, moved: map[string]string{}, tenants: map[string][]corev1.Pod{}, selected: map[string][]corev1.Pod{}}
	for i := range list.Items {
		s.named[list.Items[i].Name] = &list.Items[i]
	}
	for _, name := range slices.Sorted(maps.Keys(s.named)) {
		s.nodes = append(s.nodes, s.named[name])
	}
	return s, nil
}

// checkScheduling finds a node for each new pod in turn. One that finds none
// tries again once others have moved.
func (q *inquiry) checkScheduling(ctx context.Context) error {
	s, err := q.newSchedule(ctx)
	if err != nil {
		return err
	}
	left, err := s.placements(ctx)
	for err == nil && len(left) > 0 {
		var stuck []placement
		var causes []string
		for _, p := range left {
			why, err := s.place(ctx, p)
			if err != nil {
				return err
			}
			if why != "" {
				stuck, causes = append(stuck, p), append(causes, why)
			}
		}
		if len(stuck) == len(left) {
			q.found("no node can take %s (%s)", stuck[0].name, causes[0])
			return nil
		}
		left = stuck
	}
	return err
}

// placements leaves out a pod on a node that the cluster does not list: where
// that runs, the list of nodes does not tell.
func (s *schedule) placements(ctx context.Context) ([]placement, error) {
	var all []placement
	if len(s.Working) == 0 && len(s.nodes) > 0 {
		all = append(all, placement{name: s.pod.Name})
	}
	for _, old := range s.Working {
		if s.named[old.Spec.NodeName] != nil {
			all = append(all, placement{old: old, name: old.Name})
		}
	}
	for i := range all {
		for _, v := range newPod(s.Set, all[i].name).Spec.Volumes {
			volume, err := s.volumeBehind(ctx, v)
			if err != nil {
				return nil, err
			}
			if volume != nil {
				all[i].volumes = append(all[i].volumes, volume)
			}
		}
	}
	return all, nil
}

func (s *schedule) volumeBehind(ctx context.Context, v corev1.Volume) (*corev1.PersistentVolume, error) {
	if v.PersistentVolumeClaim == nil {
		return nil, nil
	}
	claim, err := kube.Find[corev1.PersistentVolumeClaim](ctx, s.Live, s.key(v.PersistentVolumeClaim.ClaimName))
	if claim == nil || claim.Spec.VolumeName == "" {
		return nil, err
	}
	return kube.Find[corev1.PersistentVolume](ctx, s.Live, client.ObjectKey{Name: claim.Spec.VolumeName})
}

// place moves a pod to a node that takes it, or says why none does.
func (s *schedule) place(ctx context.Context, p placement) (string, error) {
	candidates := s.nodes
	if p.old != nil {
		// Its own node is the likeliest, and the cheapest to judge.
		own := s.named[p.old.Spec.NodeName]
		candidates = append([]*corev1.Node{own}, slices.DeleteFunc(slices.Clone(s.nodes), func(n *corev1.Node) bool { return n == own })...)
	}
	refusing := map[string][]string{}
	for _, node := range candidates {
		why, err := s.refuses(ctx, node, p)
		if err != nil {
			return "", err
		}
		if why == "" {
			s.moved[p.name] = node.Name
			s.noteNode(node)
			return "", nil
		}
		refusing[why] = append(refusing[why], node.Name)
	}
	return summary(refusing), nil
}

func (s *schedule) refuses(ctx context.Context, node *corev1.Node, p placement) (string, error) {
	if why := cmp.Or(volumeRefuses(node, p.volumes), s.labelsRefuse(node), s.taintsRefuse(node), s.sizeRefuses(node)); why != "" {
		return why, nil
	}
	if slices.Contains(s.Crowded, node.Name) {
		return "a member is there already", nil
	}
	if why, err := s.neighboursRefuse(ctx, node, p); why != "" || err != nil {
		return why, err
	}
	return s.loadRefuses(ctx, node, p)
}

// summary words the nodes' reasons, the rarest first: those are of the nodes that
// came closest.
func summary(refusing map[string][]string) string {
	const shown = 4
	reasons := slices.SortedFunc(maps.Keys(refusing), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(refusing[a]), len(refusing[b])), cmp.Compare(a, b))
	})
	var parts []string
	for _, why := range reasons[:min(len(reasons), shown)] {
		who := fmt.Sprintf("%d nodes", len(refusing[why]))
		if len(refusing[why]) == 1 {
			who = refusing[why][0]
		}
		parts = append(parts, who+": "+why)
	}
	if len(reasons) > shown {
		parts = append(parts, "and others")
	}
	return strings.Join(parts, "; ")
}

func (q *inquiry) noteNode(node *corev1.Node) {
	if q.report.Node == "" && isReady(node) {
		q.report.Node = node.Name
	}
}

// notePresentNode is for when it is not asked where the new pods would run.
func (q *inquiry) notePresentNode(ctx context.Context) error {
	s, err := q.newSchedule(ctx)
	if err != nil {
		return err
	}
	for _, pod := range q.Working {
		if node := s.named[pod.Spec.NodeName]; node != nil {
			q.noteNode(node)
		}
	}
	return nil
}

func isReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}
