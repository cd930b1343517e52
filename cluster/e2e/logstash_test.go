//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	. "holdfast.dev/holdfast/cluster/testbed"
)

// This runs on the lab's stand-in for Logstash, unless LAB_LOGSTASH_IMAGE names a real one.
func TestALogstashClaimDrainsBeforeItShrinks(t *testing.T) {
	t.Setenv(AssignedIDs, "yes")
	ctx, sink := t.Context(), NewSink(t)
	l := For(t).Logstash("LogstashClaim")
	l.Create(t, "replicas: 3, storage: {size: 1Gi}, pipelines: ["+Pipeline("main", HTTPInput, "output { http { url = 1 } }")+"]")

	t.Log("A broken pipeline shows Logstash's error, and a mended one needs nothing more")
	l.AwaitSays(t, "Degraded", "at line 2, column 21")
	Must(t, l.Shows(ctx, xpv2.TypeReady, corev1.ConditionFalse, "")())
	l.Await(t, "every pod to have tried", func() error {
		if ps := l.Status(t).Pipelines; len(ps) == 0 || len(ps[0].Members) != 1 || len(ps[0].Members[0].Pods) != 3 {
			return fmt.Errorf("%+v", ps)
		}
		return nil
	})
	lives := l.Lives(t)
	l.List(t, Pipeline("main", HTTPInput, sink.Output()))
	l.AwaitApplied(t)

	wantAssignedIDs(t, l.Pod(t, 0), "agent")

	t.Log("The API needs its password")
	api := l.API(t)
	Got(l.QueueLimit(ctx, api, "main"))(t)
	answers(t, api, http.MethodGet, "/", 0)
	answers(t, api.As(api.Username, "wrong"), http.MethodGet, "/", http.StatusUnauthorized)

	t.Log("The volumes and the queues grow with no restart")
	Must(t, l.Edit(ctx, `{"storage": {"size": "2Gi"}}`))
	l.AwaitApplied(t)
	if got := Got(l.Kubectl(ctx, "", "get", "pvc", "-o", "jsonpath={.items[*].status.capacity.storage}"))(t); got != "2Gi 2Gi 2Gi" {
		t.Errorf("the volumes have %s", got)
	}
	for n := range 3 {
		api.Address = l.Pod(t, n).Status.PodIP + ":9600"
		l.Await(t, "the queue to grow", func() error {
			if limit, err := l.QueueLimit(ctx, api, "main"); err != nil || limit != 1433<<20 {
				return fmt.Errorf("its limit is %d: %v", limit, fmt.Sprint(err))
			}
			return nil
		})
	}
	l.Ended(t, lives)

	t.Log("With the output down, a scale-down holds and the others serve")
	sink.Down.Store(true)
	events := slices.Concat(l.Send(t, 0, 10), l.Send(t, 1, 20), l.Send(t, 2, 30))
	l.Scale(t, 1)
	l.AwaitSays(t, "Progressing", "Waiting to remove ingest-logstash-2: 30 events wait")
	l.Await(t, "its input to close", l.Refuses(t, 2))
	Pause(ctx, 3*time.Second)
	if s := l.Status(t); len(Got(l.Pods(ctx))(t)) != 3 || s.Replicas != 3 || s.ReadyMembers != 2 {
		t.Fatalf("the status is %+v", s)
	}

	sink.Down.Store(false)
	l.AwaitApplied(t)
	l.Await(t, "every event to arrive", sink.Has(events))
	l.Ended(t, lives, 1, 2)
	Must(t, l.Shows(ctx, "Degraded", corev1.ConditionFalse, "")())

	t.Log("Deleting the claim leaves no pod, and no Secret with its pipelines")
	Got(l.Kubectl(ctx, "", "delete", l.Ref()))(t)
	Got(l.Kubectl(ctx, "", "wait", "--for=delete", "pod/"+l.Member(0), "secret/"+l.Base()+"-pipelines", "--timeout", Patience.String()))(t)
}
