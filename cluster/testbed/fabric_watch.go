package testbed

import (
	"context"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

// A PeerHistory is what has happened to an organisation's pods, change by change.
type PeerHistory struct {
	// Starts counts the peer processes of each pod name, with the one that ran at first.
	Starts map[string]int
	// MostDown is the most that were down at once.
	MostDown int
}

// WatchPeers follows the peers' pods from now, when all must be up, to the test's end.
func (o *FabricOrg) WatchPeers() func() PeerHistory {
	o.t.Helper()
	ctx, cancel := context.WithCancel(o.t.Context())
	o.t.Cleanup(cancel)
	var mu sync.Mutex
	var mostDown int
	up, starts := map[string]bool{}, map[string]map[types.UID]int{}
	see := func(pod *corev1.Pod, gone bool) {
		mu.Lock()
		defer mu.Unlock()
		if starts[pod.Name] == nil {
			starts[pod.Name] = map[types.UID]int{}
		}
		up[pod.Name], starts[pod.Name][pod.UID] = !gone && podReady(*pod), 1
		for _, c := range pod.Status.ContainerStatuses {
			starts[pod.Name][pod.UID] += int(c.RestartCount)
		}
		down := 0
		for _, is := range up {
			if !is {
				down++
			}
		}
		mostDown = max(mostDown, down)
	}

	pods, in := &corev1.PodList{}, []client.ListOption{client.InNamespace(o.Namespace), client.MatchingLabels{wellknown.LabelName: fabricpod.Engine}}
	Must(o.t, o.List(ctx, pods, in...))
	for i := range pods.Items {
		see(&pods.Items[i], false)
	}
	go func() {
		// The client ends each watch after a while, and the next goes on from there.
		for from := pods.ResourceVersion; ctx.Err() == nil; {
			options := (&client.ListOptions{}).ApplyOptions(in)
			options.Raw = options.AsListOptions()
			options.Raw.ResourceVersion = from
			w, err := o.Watch(ctx, &corev1.PodList{}, options)
			if err != nil {
				Pause(ctx, Patience/1000)
				continue
			}
			for e := range w.ResultChan() {
				if pod, ok := e.Object.(*corev1.Pod); ok {
					from = pod.ResourceVersion
					see(pod, e.Type == watch.Deleted)
				}
			}
		}
	}()
	return func() PeerHistory {
		mu.Lock()
		defer mu.Unlock()
		h := PeerHistory{Starts: map[string]int{}, MostDown: mostDown}
		for name, byPod := range starts {
			for _, n := range byPod {
				h.Starts[name] += n
			}
		}
		return h
	}
}
