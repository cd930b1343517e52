// Package user keeps the internal user of an OpenSearchUser resource, through
// the security plugin's REST API. It writes that user and one role of its own,
// and never a role mapping, which users share. It knows nothing of how the
// cluster is run.
package user

import (
	"net"
	"strconv"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/workload/secret"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// controller is what the passes share.
type controller struct {
	turns   *turns
	address func(*corev1.Pod) string
	// deletionPatience is how long a deletion waits for a cluster that is down,
	// before it leaves the user to the sweeper.
	deletionPatience time.Duration
}

// Setup adds the OpenSearchUser controller to mgr.
func Setup(mgr ctrl.Manager, o adapter.Options) error {
	c := &controller{turns: newTurns(), deletionPatience: time.Minute, address: func(p *corev1.Pod) string {
		return net.JoinHostPort(p.Status.PodIP, strconv.Itoa(opensearchpod.HTTPPort))
	}}
	return c.setup(mgr, o)
}

func (c *controller) setup(mgr ctrl.Manager, o adapter.Options) error {
	passwords, err := secret.Watch(mgr, &v1alpha1.OpenSearchUserList{}, func(mg *v1alpha1.OpenSearchUser) []string {
		return []string{mg.Spec.ForProvider.PasswordSecretRef.Name}
	})
	if err != nil {
		return err
	}
	if err := c.setupSweeper(mgr, o); err != nil {
		return err
	}
	return adapter.Setup(mgr, o, adapter.Kind[*v1alpha1.OpenSearchUser]{
		Object: &v1alpha1.OpenSearchUser{},
		List:   &v1alpha1.OpenSearchUserList{},
		External: func(clients adapter.Clients) managed.TypedExternalClient[*v1alpha1.OpenSearchUser] {
			return &external{Clients: clients, controller: c}
		},
		Finalize: keepIfRetained,
		Watches:  watches(mgr.GetCache()),
		Sources:  []source.Source{passwords, c.turns},
		Options:  []managed.ReconcilerOption{managed.WithPollIntervalHook(pollInterval)},
	})
}

// pollInterval covers what no event tells: that a ready node has begun to answer.
// The longer it has not, the less often it is asked.
func pollInterval(mg resource.Managed, settled time.Duration) time.Duration {
	c := mg.GetCondition(wellknown.ConditionProgressing)
	if c.Reason != wellknown.ReasonWaitingForCluster {
		return settled
	}
	return min(settled, max(250*time.Millisecond, time.Since(c.LastTransitionTime.Time)/4))
}
