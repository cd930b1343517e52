package testbed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	service "holdfast.dev/holdfast/apis/service/v1alpha1"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// jvmPatience is enough for a real Logstash too.
const jvmPatience = 3 * Patience

// A Logstash is a claim or an instance named ingest. Its methods end the test on
// any error. Nothing here is particular to the lab's stand-in.
type Logstash struct{ *Claim }

// Logstash returns the service of the given kind.
func (b *Bed) Logstash(kind string) *Logstash {
	return &Logstash{b.Claim(kind, "ingest", logstashpod.Engine)}
}

// Create applies it with a spec in YAML's flow style, and an input port 8080.
func (l *Logstash) Create(t *testing.T, spec string) {
	t.Helper()
	Must(t, l.Apply(t.Context(), fmt.Sprintf("{apiVersion: holdfast.dev/v1alpha1, kind: %s, metadata: {name: %s}, spec: {ports: [{name: http, port: 8080}], %s}}", l.Kind, l.Name, spec)))
}

// Pipeline returns an item of spec.pipelines, as JSON.
func Pipeline(id string, lines ...string) string {
	b, _ := json.Marshal(map[string]string{"id": id, "config": strings.Join(lines, "\n")})
	return string(b)
}

// HTTPInput listens on the port 8080.
const HTTPInput = "input { http { port => 8080 } }"

// List replaces the pipelines.
func (l *Logstash) List(t *testing.T, pipelines ...string) {
	t.Helper()
	Must(t, l.Edit(t.Context(), `{"pipelines": [`+strings.Join(pipelines, ",")+`]}`))
}

// Scale uses the scale subresource.
func (l *Logstash) Scale(t *testing.T, replicas int) {
	t.Helper()
	Got(l.Kubectl(t.Context(), "", "scale", l.Ref(), "--replicas", fmt.Sprint(replicas)))(t)
}

// Status returns the status of the claim or instance.
func (l *Logstash) Status(t *testing.T) service.LogstashStatus {
	t.Helper()
	var typed service.LogstashInstance
	Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(Got(l.Object(t.Context()))(t).Object, &typed))
	return typed.Status
}

// Await waits until check returns nil.
func (l *Logstash) Await(t *testing.T, what string, check func() error) {
	t.Helper()
	began := time.Now()
	if err := Within(t.Context(), jvmPatience, check); err != nil {
		t.Fatalf("%s: %v", what, err)
	}
	t.Logf("%5.1fs for %s", time.Since(began).Seconds(), what)
}

// Shows returns a check that a condition has a status, and words in its message.
func (l *Logstash) Shows(ctx context.Context, kind xpv2.ConditionType, status corev1.ConditionStatus, words string) func() error {
	return func() error {
		o, err := l.Object(ctx)
		if c := o.GetCondition(kind); err == nil && (c.Status != status || !strings.Contains(c.Message, words)) {
			return fmt.Errorf("no %s=%s with %q in %+v", kind, status, words, o.GetConditions())
		}
		return err
	}
}

// AwaitSays waits until a condition is true with some words, and logs its message.
func (l *Logstash) AwaitSays(t *testing.T, kind xpv2.ConditionType, words string) {
	t.Helper()
	l.Await(t, fmt.Sprintf("%s to say %q", kind, words), l.Shows(t.Context(), kind, corev1.ConditionTrue, words))
	t.Log("       " + Got(l.Object(t.Context()))(t).GetCondition(kind).Message)
}

// AwaitApplied waits until the present spec is live, and checks that this is true
// of every pipeline in every pod.
func (l *Logstash) AwaitApplied(t *testing.T) {
	t.Helper()
	l.Await(t, "the spec to be live", func() error {
		o := Got(l.Object(t.Context()))(t)
		spec, _ := o.Object["spec"].(map[string]any)
		if Got(service.SpecHash(spec))(t) != l.SpecHash(t.Context()) {
			return fmt.Errorf("%+v", o.GetConditions())
		}
		return errors.Join(l.Shows(t.Context(), xpv2.TypeReady, corev1.ConditionTrue, "")(), l.Shows(t.Context(), "Progressing", corev1.ConditionFalse, "")())
	})
	Must(t, l.AwaitRouted(t.Context()))
	s := l.Status(t)
	for _, p := range s.Pipelines {
		if p.Revision != "" && (len(p.Members) != 1 || p.Members[0].Revision != p.Revision || len(p.Members[0].Pods) != int(s.Members)) {
			t.Fatalf("the spec is live, and the status has %+v", p)
		}
	}
}

// Lives returns the members as they run now.
func (l *Logstash) Lives(t *testing.T) Lives {
	t.Helper()
	lives := Lives{}
	for _, p := range Got(l.Pods(t.Context()))(t) {
		// The agent can restart Logstash inside its container.
		log, _ := l.Kubectl(t.Context(), "", "logs", p.Name)
		lives[p.Name] = fmt.Sprint(p.UID, p.DeletionTimestamp, strings.Count(log, `"message":"Starting Logstash"`))
		for _, c := range p.Status.ContainerStatuses {
			lives[p.Name] += fmt.Sprint("/", c.RestartCount)
		}
	}
	return lives
}

// Ended fails the test unless just the members of these ordinals were restarted or removed.
func (l *Logstash) Ended(t *testing.T, before Lives, ordinals ...int) {
	t.Helper()
	var want []string
	for _, n := range ordinals {
		want = append(want, l.Member(n))
	}
	if got := before.EndedBy(l.Lives(t)); !slices.Equal(got, want) {
		t.Fatalf("the members that were restarted or removed are %v, want %v", got, want)
	}
}

// Member names a pod.
func (l *Logstash) Member(ordinal int) string { return fmt.Sprint(l.Base(), "-", ordinal) }

// Pod returns a member's pod.
func (l *Logstash) Pod(t *testing.T, ordinal int) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{}
	Must(t, l.Get(t.Context(), l.Key(l.Member(ordinal)), pod))
	return pod
}

// API returns a client of Logstash's API, from the connection Secret.
func (l *Logstash) API(t *testing.T) REST {
	t.Helper()
	return NewREST(Got(l.Login(t.Context(), ""))(t))
}

// QueueLimit returns what Logstash says of a pipeline's queue, in some pod.
func (l *Logstash) QueueLimit(ctx context.Context, api REST, id string) (int64, error) {
	var stats struct {
		Pipelines map[string]struct {
			Queue struct {
				Limit int64 `json:"max_queue_size_in_bytes"`
			}
		}
	}
	err := api.Do(ctx, "GET", "/_node/stats/pipelines", "", &stats)
	return stats.Pipelines[id].Queue.Limit, err
}
