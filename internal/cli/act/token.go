// Package act asks a service for an action, and waits until that is done.
package act

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/screen"
)

// A Result is what an action came to.
type Result struct {
	Service string `json:"service"`
	Action  string `json:"action"`
	Token   string `json:"token,omitempty"`
	// Done is false if it was only asked for.
	Done    bool   `json:"done"`
	Message string `json:"message"`
}

// An actor has what every verb needs.
type actor struct {
	*live.Cluster
	live.WaitOptions

	screen  *screen.Screen
	service *live.Service
}

// A request is an action, and a judge of the service once its token is handled:
// a token comes back whether or not the action worked.
type request struct {
	action    wellknown.Action
	arguments map[string]string
	verify    func(now *live.Service) (string, error)
	// stillRunning, if set, says that the action goes on though its token is handled.
	stillRunning func(now *live.Service) bool
	// failureCondition, if set, is the condition that says why it is not done, when false.
	failureCondition xpv2.ConditionType
}

// checkSupported says why the service would not act on a token now.
func (a actor) checkSupported(action wellknown.Action) error {
	s := a.service
	switch _, known := s.Traits().Actions[action]; {
	case !known:
		return exit.Refused.Errorf("a %s has no %s", s.Object.GetKind(), action)
	case s.Spec.Paused:
		return exit.Refused.Errorf("%s is paused: first run %s", s, a.Suggest("resume", s))
	case s.Status.Version == "":
		return exit.Refused.Errorf("%s has yet to start: see %s", s, a.Suggest("status", s))
	}
	return nil
}

func (a actor) perform(ctx context.Context, r request) (Result, error) {
	key, token := wellknown.TokenPrefix+string(r.action), time.Now().UTC().Format("20060102T150405Z-")+rand.String(4)
	result := Result{Service: a.service.String(), Action: string(r.action), Token: token, Message: fmt.Sprintf("Asked %s for a %s.", a.service, r.action)}
	annotations := map[string]*string{key: &token}
	for _, name := range a.service.Traits().Actions[r.action] {
		// An earlier token's argument must not steer this one.
		if annotations[key+"-"+name] = nil; r.arguments[name] != "" {
			annotations[key+"-"+name] = new(r.arguments[name])
		}
	}
	var patch struct {
		Metadata struct {
			Annotations map[string]*string `json:"annotations"`
		} `json:"metadata"`
	}
	patch.Metadata.Annotations = annotations
	data, err := json.Marshal(patch)
	if err == nil {
		err = a.patch(ctx, data)
	}
	if err != nil || !a.Wait {
		return result, err
	}

	a.screen.Step(0, result.Message)
	var now *live.Service
	err = a.Await(ctx, a.screen, func(ctx context.Context) (_ live.Progress, err error) {
		if now, err = a.Reload(ctx, a.service); err != nil {
			return live.Progress{}, err
		}
		handled := now.Status.Handled[r.action] == token
		if other := now.Object.GetAnnotations()[key]; !handled && other != token {
			return live.Progress{}, exit.Refused.Errorf("someone, or Git, has set %s to %q since", key, other)
		}
		// Crossplane copies the conditions after the rest of the status, so those that
		// go with the token are the topology's.
		if handled && r.action != wellknown.ActionRestart {
			t, err := a.topology(ctx)
			if err != nil {
				return live.Progress{}, err
			}
			now.Status.ConditionedStatus, now.Status.Primary = t.Status.ConditionedStatus, t.Status.AtProvider.Primary
		}
		return live.Progress{Done: handled && (r.stillRunning == nil || !r.stillRunning(now)), Message: cmp.Or(
			now.Message(r.failureCondition, corev1.ConditionFalse),
			now.Message(wellknown.ConditionProgressing, corev1.ConditionTrue), now.Message(wellknown.ConditionDegraded, corev1.ConditionTrue),
		)}, nil
	})
	if err != nil {
		return result, err
	}
	result.Message, err = r.verify(now)
	result.Done = true
	return result, err
}

func (a actor) topology(ctx context.Context) (live.Topology, error) {
	u, err := a.GetKind(ctx, managed.GroupVersion.WithKind(a.service.Traits().TopologyKind), a.service.Namespace, a.service.ObjectName())
	switch {
	case err != nil:
		return live.Topology{}, err
	case a.service.BelongsToOtherKind(u):
		return live.Topology{}, exit.Refused.Errorf("%s does not run, for another service has its name", a.service.Ref())
	}
	return live.NewTopology(u)
}

func (a actor) patch(ctx context.Context, data []byte) error {
	return a.Patch(ctx, a.service.Object.DeepCopy(), client.RawPatch(types.MergePatchType, data))
}
