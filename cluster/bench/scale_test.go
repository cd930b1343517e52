//go:build bench

package bench

import (
	"context"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/prometheus/common/model"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
)

const (
	sets      = 1000
	unrelated = 10000
	kwokNodes = 30
	// quiet is longer than the provider's poll, so that it has looked at every resource again.
	quiet = 70 * time.Second
)

const restricted = `securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}, automountServiceAccountToken: false, ` + OnKwok + `,
	containers: [{name: main, image: "registry.k8s.io/pause:3.10", securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]`

// setSpec has one pod and one volume. It serves both kinds.
const setSpec = `{replicas: 1, serviceName: s%[1]d, selector: {matchLabels: {app: s%[1]d}}, template: {metadata: {labels: {app: s%[1]d}}, spec: {` + restricted + `}},
	volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: shared, resources: {requests: {storage: 1Gi}}}}]}`

const (
	plainSet   = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: s%[1]d}, spec: ` + setSpec + `}`
	managedSet = `{apiVersion: holdfast.m.crossplane.io/v1alpha1, kind: StatefulSet, metadata: {name: s%[1]d}, spec: {forProvider: ` + setSpec + `}}`
)

// All share one namespace, which is the harder case: the API server reads a
// whole namespace to answer a list.
func TestAThousandStatefulSets(t *testing.T) {
	StartKwok(t, kwokNodes)
	t.Run("plain", func(t *testing.T) { convergePlain(t, For(t)) })
	t.Run("managed", func(t *testing.T) { convergeManaged(t, For(t)) })
	t.Run("crowded", func(t *testing.T) {
		crowd := For(t)
		t.Cleanup(func() { sweep(t, crowd, &corev1.Pod{}, &corev1.Secret{}) })
		createAll(t, crowd, unrelated, `{apiVersion: v1, kind: Secret, metadata: {name: other-%[1]d}, stringData: {key: "%01024[1]d"}}`)
		createAll(t, crowd, unrelated, `{apiVersion: v1, kind: Pod, metadata: {name: other-%[1]d}, spec: {nodeName: kwok-0, `+restricted+`}}`)
		awaitAll(t, crowd, unrelated, &corev1.PodList{}, func(p *corev1.Pod) bool { return p.Status.Phase == corev1.PodRunning })()
		t.Run("plain", func(t *testing.T) { convergePlain(t, For(t)) })
		t.Run("managed", func(t *testing.T) { convergeManaged(t, For(t)) })
	})
}

func TestTenThousandStatefulSetsWithNoPods(t *testing.T) {
	empty := func(format string) string { return strings.Replace(format, "replicas: 1", "replicas: 0", 1) }
	t.Run("plain", func(t *testing.T) {
		b := For(t)
		t.Cleanup(func() { sweep(t, b, &appsv1.StatefulSet{}, &appsv1.ControllerRevision{}) })
		await := awaitAll(t, b, *emptySets, &appsv1.StatefulSetList{}, func(s *appsv1.StatefulSet) bool { return s.Status.ObservedGeneration > 0 })
		began := time.Now()
		createAll(t, b, *emptySets, empty(plainSet))
		await()
		fmt.Printf("FIGURE %s: %d in %.1f s\n", t.Name(), *emptySets, time.Since(began).Seconds())
	})
	t.Run("managed", func(t *testing.T) {
		b, neighbour := For(t), For(t)
		provider := newProvider(t, b)
		t.Cleanup(func() { deleteManaged(t, b, *emptySets) })
		await := awaitAll(t, b, *emptySets, &managed.StatefulSetList{}, isSettled)
		began := time.Now()
		createAll(t, b, *emptySets, empty(managedSet))

		awaitOne, asked := awaitAll(t, neighbour, 1, &managed.StatefulSetList{}, isSettled), time.Now()
		createAll(t, neighbour, 1, empty(managedSet))
		awaitOne()
		fmt.Printf("FIGURE %s: one in another namespace meanwhile in %.1f s\n", t.Name(), time.Since(asked).Seconds())
		await()
		took := time.Since(began)
		own := Got(b.ScrapePod(t.Context(), provider, 8080))(t)
		Pause(t.Context(), heldBack)
		fmt.Printf("FIGURE %s: %d in %.1f s, after %.1f s of the provider's CPU and %.0f requests; its peak memory is %d MiB\n", t.Name(), *emptySets, took.Seconds(),
			own.Sum("process_cpu_seconds_total", nil), own.Sum("rest_client_requests_total", nil), peakMemory(t, provider, "provider"))
	})
}

var emptySets = flag.Int("empty-sets", 10000, "how many StatefulSets with no pods are measured")

func isSettled(s *managed.StatefulSet) bool {
	return s.GetCondition(xpv2.TypeReady).Status == corev1.ConditionTrue && s.GetCondition(wellknown.ConditionProgressing).Status == corev1.ConditionFalse
}

func convergePlain(t *testing.T, b *Bed) {
	t.Helper()
	t.Cleanup(func() { sweep(t, b, &appsv1.StatefulSet{}, &corev1.Pod{}, &corev1.PersistentVolumeClaim{}) })
	await := awaitAll(t, b, sets, &appsv1.StatefulSetList{}, func(s *appsv1.StatefulSet) bool { return s.Status.ReadyReplicas == 1 })
	began := time.Now()
	createAll(t, b, sets, plainSet)
	await()
	fmt.Printf("FIGURE %s: ready in %.1f s\n", t.Name(), time.Since(began).Seconds())
}

func convergeManaged(t *testing.T, b *Bed) {
	t.Helper()
	ctx, provider := t.Context(), newProvider(t, b)
	t.Cleanup(func() {
		began := time.Now()
		deleteManaged(t, b, sets)
		fmt.Printf("FIGURE %s: deleted in %.0f s, with a peak of %d MiB\n", t.Name(), time.Since(began).Seconds(), peakMemory(t, provider, "provider"))
		sweep(t, b, &corev1.PersistentVolumeClaim{})
	})
	await := awaitAll(t, b, sets, &managed.StatefulSetList{}, isSettled)
	began := time.Now()
	createAll(t, b, sets, managedSet)
	await()
	took := time.Since(began)

	Pause(ctx, heldBack) // For the events that are still queued.
	before := writes(t, b)
	Pause(ctx, quiet)
	if n := writes(t, b) - before; n != 0 {
		t.Errorf("%v writes after all had settled", n)
	}
	own := Got(b.ScrapePod(ctx, provider, 8080))(t)
	fmt.Printf("FIGURE %s: ready in %.1f s; the provider's peak memory is %d MiB, after %.1f s of CPU and %.0f requests\n", t.Name(), took.Seconds(),
		peakMemory(t, provider, "provider"), own.Sum("process_cpu_seconds_total", nil), own.Sum("rest_client_requests_total", nil))
}

// newProvider restarts the provider, so that its peak memory is that of one run.
func newProvider(t *testing.T, b *Bed) (leader *corev1.Pod) {
	t.Helper()
	ctx, began := t.Context(), time.Now().Truncate(time.Second)
	Got(b.Kubectl(ctx, "", "--namespace", "crossplane-system", "delete", "pods", "--selector", "app.kubernetes.io/name=provider-holdfast"))(t)
	Must(t, b.AwaitPlatform(ctx))
	Must(t, Eventually(ctx, func() (err error) {
		if leader, err = b.Leader(ctx); err == nil && leader.CreationTimestamp.Time.Before(began) {
			err = fmt.Errorf("%s still leads", leader.Name)
		}
		return err
	}))
	Pause(ctx, 2*time.Second)
	return leader
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// peakMemory is the most that a program has had resident, in MiB.
func peakMemory(t *testing.T, pod *corev1.Pod, program string) int {
	t.Helper()
	status := Got(os.ReadFile(fmt.Sprintf("/proc/%d/status", Got(Process(pod, program))(t))))(t)
	return Got(strconv.Atoi(string(highWaterMark.FindSubmatch(status)[1])))(t) >> 10
}

// writes counts those of anyone, by the API server, but for the heartbeats.
func writes(t *testing.T, b *Bed) float64 {
	t.Helper()
	n := Got(b.Scrape(t.Context(), "/metrics"))(t).Sum("apiserver_request_total", func(m model.Metric) bool {
		return slices.Contains([]model.LabelValue{"POST", "PUT", "PATCH", "APPLY", "DELETE"}, m["verb"]) &&
			slices.Contains([]model.LabelValue{"statefulsets", "pods", "persistentvolumeclaims", "controllerrevisions", "events", "environmentconfigs"}, m["resource"])
	})
	if n == 0 {
		t.Fatal("the API server has counted no write at all")
	}
	return n
}

// createAll creates n objects, 16 at a time, from a format that takes the number.
func createAll(t *testing.T, b *Bed, n int, format string) {
	t.Helper()
	g, ctx := errgroup.WithContext(t.Context())
	g.SetLimit(16)
	for i := range n {
		g.Go(func() error {
			u := &unstructured.Unstructured{}
			if err := yaml.Unmarshal(fmt.Appendf(nil, format, i), u); err != nil {
				return err
			}
			u.SetNamespace(b.Namespace)
			return b.Create(ctx, u)
		})
	}
	Must(t, g.Wait())
}

// deleteManaged deletes resources as createAll has made them, and waits until all have gone.
func deleteManaged(t *testing.T, b *Bed, n int) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context())
	var g errgroup.Group
	g.SetLimit(16)
	for i := range n {
		g.Go(func() error {
			return client.IgnoreNotFound(b.Delete(ctx, &managed.StatefulSet{ObjectMeta: metav1.ObjectMeta{Namespace: b.Namespace, Name: fmt.Sprint("s", i)}}))
		})
	}
	Must(t, g.Wait())
	Must(t, Within(ctx, 15*time.Minute, func() error {
		left := &managed.StatefulSetList{}
		if err := b.List(ctx, left, client.InNamespace(b.Namespace), client.Limit(1)); err != nil || len(left.Items) == 0 {
			return err
		}
		Pause(ctx, time.Second)
		return fmt.Errorf("%s is left", left.Items[0].Name)
	}))
}

// awaitAll starts to watch, and returns what waits until n objects are done at once.
func awaitAll[T client.Object](t *testing.T, b *Bed, n int, list client.ObjectList, done func(T) bool) (wait func()) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 12*time.Minute)
	var g errgroup.Group
	g.Go(func() error {
		defer cancel()
		finished := map[string]bool{}
		// A watch ends with the client's timeout, and the next starts with all that exists.
		for ctx.Err() == nil {
			w, err := b.Watch(ctx, list, &client.ListOptions{Namespace: b.Namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}})
			if err != nil {
				return err
			}
			for e := range w.ResultChan() {
				if o, ok := e.Object.(T); ok && done(o) {
					finished[o.GetName()] = true
				} else if ok {
					delete(finished, o.GetName())
				}
				if len(finished) == n {
					w.Stop()
					return nil
				}
			}
		}
		return fmt.Errorf("only %d of %d are done", len(finished), n)
	})
	return func() { Must(t, g.Wait()) }
}

// sweep deletes many objects kind by kind, which takes a namespace's deletion too long.
func sweep(t *testing.T, b *Bed, kinds ...client.Object) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context())
	for _, kind := range kinds {
		gvk := Got(b.GroupVersionKindFor(kind))(t)
		Must(t, Within(ctx, 15*time.Minute, func() error {
			left := &unstructured.UnstructuredList{}
			left.SetGroupVersionKind(gvk)
			err := b.DeleteAllOf(ctx, kind, client.InNamespace(b.Namespace), client.GracePeriodSeconds(0))
			if err == nil {
				err = b.List(ctx, left, client.InNamespace(b.Namespace), client.Limit(1))
			}
			if err == nil && len(left.Items) > 0 {
				Pause(ctx, 5*time.Second)
				err = fmt.Errorf("a %s is left", gvk.Kind)
			}
			return err
		}))
	}
}
