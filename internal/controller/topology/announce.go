package topology

import (
	"context"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	service "holdfast.dev/holdfast/apis/service/v1alpha1"
)

// announce records an event on the claim or instance that a topology is part of.
// It does not wait, for a failover's next step comes right after.
func (e *external[T]) announce(ctx context.Context, mg T, ev event.Event) {
	composite := metav1.GetControllerOf(mg)
	if composite == nil || composite.APIVersion != service.GroupVersion.String() {
		return
	}
	o := &metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: composite.APIVersion, Kind: composite.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: mg.GetNamespace(), Name: composite.Name, UID: composite.UID},
	}
	name, isClaimed := strings.CutPrefix(composite.Kind, "X")
	if !isClaimed {
		e.Events.Event(o, ev)
		return
	}
	o.Kind, o.Name = service.Service(name).ClaimKind(), mg.GetLabels()[xcrd.LabelKeyClaimName]
	go func() {
		ctx, done := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer done()
		// kubectl describe finds events by the UID. The topology has the event in any case.
		if e.Live.Get(ctx, client.ObjectKeyFromObject(o), o) == nil {
			e.Events.Event(o, ev)
		}
	}()
}
