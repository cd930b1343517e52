//go:build bench

package bench

import (
	"errors"
	"fmt"
	"syscall"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "holdfast.dev/holdfast/cluster/testbed"
)

func TestVolumeGrowth(t *testing.T) {
	var plain, killed []time.Duration
	for i := range *trials {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			ctx, set := t.Context(), StartStatefulSet(t)
			plain = append(plain, Got(set.Grow(ctx, "2Gi", nil))(t))

			// The provider dies at the worst moment: the native StatefulSet is
			// being deleted, and has not been created again.
			leader := Got(set.Leader(ctx))(t)
			pid := Got(Process(leader, "provider"))(t)
			w := Got(set.Watch(ctx, &appsv1.StatefulSetList{}, &client.ListOptions{Namespace: set.Namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}}))(t)
			defer w.Stop()
			dead := make(chan error, 1)
			go func() {
				for e := range w.ResultChan() {
					if o, ok := e.Object.(client.Object); ok && (e.Type == watch.Deleted || o.GetDeletionTimestamp() != nil) {
						dead <- syscall.Kill(pid, syscall.SIGKILL)
						return
					}
				}
				dead <- errors.New("the StatefulSet was never deleted")
			}()
			killed = append(killed, Got(set.Grow(ctx, "3Gi", func() error { return <-dead }))(t))
			Must(t, set.AwaitPlatform(ctx))
		})
	}
	report("volume growth", plain)
	report("volume growth, with the provider killed", killed)
}
