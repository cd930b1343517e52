//go:build bench

package bench

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	. "holdfast.dev/holdfast/cluster/testbed"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// TestOpenSearchRollingRestart times what is not a node's own stop, start and
// recovery. Each node has three such parts:
//
//   - from the token, or from the cluster's being green and its pods ready again, to the pod's deletion;
//   - the init container and the launcher, until that has become the JVM;
//   - from the node's joining until its shards may be allocated again.
func TestOpenSearchRollingRestart(t *testing.T) {
	w := StartOpenSearch(t, Got(Example("opensearch-claim.yaml"))(t))
	var added, before, launch, after, whole, gaps []time.Duration
	for i := range *openSearchTrials {
		r := &roll{Witness: w, admin: NewREST(Got(w.Login(t.Context(), "-admin"))(t)), old: Got(w.Pods(t.Context()))(t)}
		began := time.Now()
		Got(w.Kubectl(t.Context(), "", "annotate", "--overwrite", w.Ref(), fmt.Sprint("holdfast.dev/restart=", i)))(t)
		for since := began; len(r.old) > 0; since = time.Now() {
			name, uid := r.awaitDeletion(t)
			b := time.Since(since)
			l := r.awaitLaunch(t, name, uid)
			a := r.awaitGreen(t)
			w.Logf(t, "%s: %v before it went, %v in the launcher, %v after it joined", name, b, l, a)
			before, launch, after = append(before, b), append(launch, l), append(after, a)
			added, whole = append(added, b+l+a), append(whole, time.Since(since))
		}
		w.Verify(t)
		gaps = append(gaps, w.Loads[0].Acks().LongestGap(began))
	}
	report("OpenSearch roll: added to each node", added)
	report("  before its deletion", before)
	report("  in the launcher", launch)
	report("  after it joined", after)
	report("OpenSearch roll: each node in all", whole)
	report("OpenSearch roll: gap", gaps)
}

// A roll is one restart of every node, as seen from outside.
type roll struct {
	*Witness

	admin REST
	// old are the pods that have yet to go, and others those that are not restarting.
	old, others []corev1.Pod
}

// awaitDeletion returns the next pod to go.
func (r *roll) awaitDeletion(t *testing.T) (name string, uid types.UID) {
	t.Helper()
	Must(t, Eventually(t.Context(), func() error {
		now := Got(r.Pods(t.Context()))(t)
		i := r.going(now)
		if i < 0 {
			return fmt.Errorf("no pod is being deleted: %+v", Got(r.Topology(t.Context()))(t).Status.Conditions)
		}
		name, uid = r.old[i].Name, r.old[i].UID
		r.old = slices.Delete(r.old, i, i+1)
		r.others = slices.DeleteFunc(now, func(p corev1.Pod) bool { return p.Name == name })
		return nil
	}))
	return name, uid
}

// going returns the index of an old pod that is gone or on its way, or -1.
func (r *roll) going(now []corev1.Pod) int {
	return slices.IndexFunc(r.old, func(o corev1.Pod) bool {
		return !slices.ContainsFunc(now, func(p corev1.Pod) bool { return p.UID == o.UID && p.DeletionTimestamp == nil })
	})
}

// awaitLaunch returns the time from the init container's copying the agent to the JVM's start.
func (r *roll) awaitLaunch(t *testing.T, name string, old types.UID) time.Duration {
	t.Helper()
	var pid int
	Must(t, Within(t.Context(), 2*Patience, func() (err error) {
		pod := &corev1.Pod{}
		if err := r.Get(t.Context(), r.Key(name), pod); err != nil || pod.UID == old {
			return fmt.Errorf("%s has not been replaced", name)
		}
		pid, err = Process(pod, "java")
		return err
	}))
	return time.Since(Got(os.Stat(fmt.Sprint("/proc/", pid, "/root", opensearchpod.BinDir, "/agent")))(t).ModTime())
}

// awaitGreen returns once the cluster is green and ready or the next pod is going, with the
// time for which the node had joined and allocation was still held back.
func (r *roll) awaitGreen(t *testing.T) (held time.Duration) {
	t.Helper()
	admin := r.admin.At(&r.others[0])
	var joined time.Time
	Must(t, Within(t.Context(), 2*Patience, func() error {
		pods := Got(r.Pods(t.Context()))(t)
		if r.going(pods) >= 0 {
			return nil
		}
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		var h ClusterHealth
		// The server answers as soon as the node has joined, so this is no busy wait.
		if err := admin.Do(ctx, http.MethodGet, "/_cluster/health?wait_for_nodes=3&timeout=1s", "", &h); err != nil {
			return err
		}
		if joined.IsZero() {
			joined = time.Now()
		}
		routing, err := admin.Routing(ctx)
		if err == nil && routing.Effective(AllocationEnable) != "all" {
			held = time.Since(joined)
			return fmt.Errorf("allocation is held back: %+v", routing)
		}
		if err == nil && !h.Green(3) {
			err = fmt.Errorf("the cluster says %+v", h)
		}
		if err == nil && slices.ContainsFunc(pods, func(p corev1.Pod) bool {
			return len(p.Status.ContainerStatuses) == 0 || !p.Status.ContainerStatuses[0].Ready
		}) {
			err = errors.New("a pod is not ready")
		}
		return err
	}))
	return held
}
