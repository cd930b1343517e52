package testbed

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	service "holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

const (
	// stalled ends a wait in which neither the claim nor a pod has changed: it
	// is longer than three JVMs need to start side by side on a busy machine.
	stalled = 4 * time.Minute
	// longestWait ends one in which they never stop changing.
	longestWait = 10 * time.Minute
)

// Logf logs with the time since the test began.
func (o *OpenSearch) Logf(t *testing.T, format string, args ...any) {
	t.Helper()
	t.Logf("%5.0fs %s", time.Since(o.began).Seconds(), fmt.Sprintf(format, args...))
}

// narrate logs what has changed in the claim's conditions and the pods.
func (o *OpenSearch) narrate(t *testing.T) (changed bool) {
	t.Helper()
	say := func(subject, now string) {
		t.Helper()
		if o.said[subject] != now {
			o.said[subject], changed = now, true
			o.Logf(t, "  %s: %s", subject, now)
		}
	}
	if raw, typed, err := o.object(t.Context()); err == nil {
		for _, c := range raw.GetConditions() {
			say(string(c.Type), strings.TrimSpace(fmt.Sprint(c.Status, " ", c.Reason, " ", c.Message)))
		}
		say("health", typed.Status.Health)
	}
	if pods, err := o.Pods(t.Context()); err == nil {
		var states []string
		for _, p := range pods {
			states = append(states, strings.TrimPrefix(p.Name, o.Base()+"-")+"="+podState(p))
		}
		say("pods", strings.Join(states, " "))
	}
	return changed
}

func podState(p corev1.Pod) string {
	switch statuses := p.Status.ContainerStatuses; {
	case p.DeletionTimestamp != nil:
		return "stopping"
	case podReady(p):
		return "ready"
	case len(statuses) > 0 && statuses[0].RestartCount > 0:
		return "restarted"
	default:
		return strings.ToLower(string(p.Status.Phase))
	}
}

// Await waits until check returns nil, and logs the claim's conditions as they change.
func (o *OpenSearch) Await(t *testing.T, what string, check func() error) {
	t.Helper()
	o.Logf(t, "waiting for %s", what)
	var last error
	moved := time.Now()
	if wait.PollUntilContextTimeout(t.Context(), 500*time.Millisecond, longestWait, true, func(context.Context) (bool, error) {
		t.Helper()
		if o.narrate(t) {
			moved = time.Now()
		}
		if last = check(); last != nil && time.Since(moved) > stalled {
			return false, last
		}
		return last == nil, nil
	}) != nil {
		t.Fatalf("gave up waiting for %s: %v", what, last)
	}
}

// Throughout fails the test unless check returns nil for all of a time.
func (o *OpenSearch) Throughout(t *testing.T, d time.Duration, what string, check func() error) {
	t.Helper()
	o.Logf(t, "for %v: %s", d, what)
	for end := time.Now().Add(d); time.Now().Before(end); Pause(t.Context(), time.Second) {
		o.narrate(t)
		if err := check(); err != nil {
			t.Fatalf("%s: %v", what, err)
		}
	}
}

// Says returns a check that one of the claim's conditions has the given words.
func (o *OpenSearch) Says(ctx context.Context, words string) func() error {
	return func() error {
		raw, _, err := o.object(ctx)
		for _, c := range raw.GetConditions() {
			if strings.Contains(c.Message, words) {
				return nil
			}
		}
		return errors.Join(err, fmt.Errorf("no condition has %q", words))
	}
}

// Has returns a check of one of the claim's conditions.
func (o *OpenSearch) Has(ctx context.Context, kind xpv2.ConditionType, status corev1.ConditionStatus) func() error {
	return func() error {
		raw, _, err := o.object(ctx)
		if c := raw.GetCondition(kind); err == nil && c.Status != status {
			err = fmt.Errorf("%s is %s: %s", kind, c.Status, c.Message)
		}
		return err
	}
}

// AwaitSettled waits until the present spec is live, nothing is under way, and
// the cluster itself says that it is green with every member.
func (o *OpenSearch) AwaitSettled(t *testing.T) {
	t.Helper()
	o.Await(t, "the spec to be live", func() error { return o.settled(t.Context()) })
}

func (o *OpenSearch) settled(ctx context.Context) error {
	raw, typed, err := o.object(ctx)
	if err != nil {
		return err
	}
	spec, _ := raw.Object["spec"].(map[string]any)
	hash, err := service.SpecHash(spec)
	switch status := typed.Status; {
	case err != nil:
		return err
	case status.Applied == nil || status.Applied.SpecHash != hash:
		return fmt.Errorf("status.applied is %+v, and the spec's hash %s", status.Applied, hash)
	case raw.GetCondition(xpv2.TypeReady).Status != corev1.ConditionTrue || raw.GetCondition(wellknown.ConditionProgressing).Status != corev1.ConditionFalse:
		return errors.New("the claim is not Ready, or is Progressing")
	case status.Health != "green" || status.ReadyMembers != status.Members:
		return fmt.Errorf("the claim is %s with %d of %d members", status.Health, status.ReadyMembers, status.Members)
	}
	if err := o.whole(ctx, int(typed.Status.Members)); err != nil {
		return err
	}
	return o.routed(ctx)
}

// whole does not go by the claim's status, which follows a fault late.
func (o *OpenSearch) whole(ctx context.Context, members int) error {
	pods, err := o.Pods(ctx)
	if err != nil || len(pods) != members {
		return errors.Join(err, fmt.Errorf("there are %d pods, want %d", len(pods), members))
	}
	for _, p := range pods {
		if !podReady(p) {
			return fmt.Errorf("%s is not ready", p.Name)
		}
	}
	topology, err := o.Topology(ctx)
	if c := topology.GetCondition(wellknown.ConditionProgressing); err != nil || c.Status != corev1.ConditionFalse {
		return errors.Join(err, fmt.Errorf("the topology is at work: %s", c.Message))
	}
	var h ClusterHealth
	if err := o.AsAdmin(ctx, http.MethodGet, "/_cluster/health", "", &h); err != nil {
		return err
	}
	if !h.Green(members) {
		return fmt.Errorf("the cluster says %+v", h)
	}
	return nil
}

// dump logs what the cluster and Holdfast know, after a failure.
func (o *OpenSearch) dump(t *testing.T) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context())
	for _, path := range []string{
		"/_cat/nodes?v&h=name,version,node.role,cluster_manager", "/_cat/shards?v&h=index,shard,prirep,state,node,unassigned.reason",
		"/_cluster/settings?flat_settings", "/_cluster/state/metadata?filter_path=metadata.cluster_coordination", "/_cluster/allocation/explain",
	} {
		var text string
		err := o.AsAdmin(ctx, http.MethodGet, path, "", &text)
		t.Logf("GET %s: %v\n%s", path, err, text)
		if err != nil && HTTPStatus(err) == 0 {
			break
		}
	}
	for _, args := range [][]string{
		{"get", o.Ref(), "-o", "jsonpath={.status}"},
		{"get", "opensearchtopologies,opensearchusers,statefulsets.holdfast.m.crossplane.io", "-o", `jsonpath={range .items[*]}{.kind}/{.metadata.name} {.status}{"\n"}{end}`},
		{"get", "configmap", o.Base() + "-record", "-o", "jsonpath={.data}"},
		{"get", "pods", "-o", `jsonpath={range .items[*]}{.metadata.name} {.metadata.annotations} {.status.initContainerStatuses[*].state} {.status.containerStatuses[*].lastState}{"\n"}{end}`},
		{"get", "events", "--sort-by", ".lastTimestamp", "--field-selector", "involvedObject.kind=OpenSearchTopology"},
		{"get", "events", "--sort-by", ".lastTimestamp", "--field-selector", "type=Warning"},
		{"logs", "-l", wellknown.LabelStatefulSet, "-c", opensearchpod.Engine, "--previous", "--ignore-errors", "--tail", "15", "--prefix"},
	} {
		out, err := o.Kubectl(ctx, "", args...)
		t.Logf("kubectl %v: %v\n%s", args[:2], err, out)
	}
}
