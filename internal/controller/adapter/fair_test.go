package adapter

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestACrowdedNamespaceGoesBehindTheOthers(t *testing.T) {
	t.Parallel()
	const workers, crowd = 2, 1000
	q := newFairQueue(workers)("", workqueue.DefaultTypedControllerRateLimiter[ctrl.Request]()).(*fairQueue)
	defer q.ShutDown()
	add := func(namespace string, n int) {
		for i := range n {
			q.Add(ctrl.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: fmt.Sprint(i)}})
		}
	}
	take := func(n int) (namespaces string) {
		for range n {
			r, priority, _ := q.GetWithPriority()
			if q.Done(r); priority != 0 {
				t.Fatalf("a retry of %s would have the priority %d", r, priority)
			}
			namespaces += r.Namespace
		}
		return namespaces
	}
	add("L", crowd)
	add("s", 1)
	if got := take(crowd + 1); !strings.HasPrefix(got, "LLsL") {
		t.Errorf("the order begins %.10s", got)
	}
	add("L", 1)
	add("s", 1)
	if got := take(2); got != "Ls" {
		t.Errorf("once the crowd has gone, the order is %s", got)
	}
}
