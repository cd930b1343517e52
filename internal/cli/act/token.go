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

// A Result is the outcome of an action.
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

// A request is an action to perform, and how to tell that it worked. The provider
// reports a token as handled whether or not the action succeeded.
type request struct {
	action    wellknown.Action
	arguments map[string]string
	// verify is called once the token is handled. It returns the message to print.
	verify func(now outcome) (string, error)
	// stillRunning, if set, reports whether the action goes on although its token is handled.
	stillRunning func(now *live.Service) bool
	// meanwhile, if set, is called at each look until the token is handled.
	meanwhile func(ctx context.Context, now *live.Service) error
	// failureCondition, if set, explains a delay while it is false.
	failureCondition xpv2.ConditionType
}

// An outcome is a service after it has handled a token.
type outcome struct {
	*live.Service

	// leader is not read after a restart.
	leader string
}

func (r request) noun() string {
	nouns := map[wellknown.Action]string{wellknown.ActionPromote: "promotion", wellknown.ActionDemote: "demotion", wellknown.ActionCompare: "comparison"}
	return "a " + cmp.Or(nouns[r.action], string(r.action))
}

func (r request) isRunning(now *live.Service) bool {
	return r.stillRunning != nil && r.stillRunning(now)
}

// checkSupported returns an error if the service would not act on a token now.
func (a actor) checkSupported(action wellknown.Action) error {
	s := a.service
	switch _, known := s.Descriptor.Actions[action]; {
	case !known:
		return exit.Refused.Errorf("a %s has no %s", s.Object.GetKind(), action)
	case s.Spec.Stopped:
		return exit.Refused.Errorf("%s is stopped: first remove spec.stopped", s)
	case s.Spec.Paused:
		return exit.Refused.Errorf("%s is paused: first run %s", s, a.Suggest("resume", s))
	case s.Status.Version == "":
		return exit.Refused.Errorf("%s has yet to start: see %s", s, a.Suggest("status", s))
	}
	return nil
}

func (a actor) perform(ctx context.Context, r request) (Result, error) {
	key, token := wellknown.TokenPrefix+string(r.action), time.Now().UTC().Format("20060102T150405Z-")+rand.String(4)
	result := Result{Service: a.service.String(), Action: string(r.action), Token: token, Message: fmt.Sprintf("Asked %s for %s.", a.service, r.noun())}
	annotations := map[string]*string{key: &token}
	for _, name := range a.service.Descriptor.Actions[r.action] {
		// Clear the argument of an earlier token, so that it does not apply to this one.
		annotations[key+"-"+name] = nil
		if r.arguments[name] != "" {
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
	var now outcome
	err = a.Await(ctx, a.screen, func(ctx context.Context) (_ live.Progress, err error) {
		now.Service, err = a.Reload(ctx, a.service)
		if err != nil {
			return live.Progress{}, err
		}
		handled := now.Status.Handled[r.action] == token
		if other := now.Object.GetAnnotations()[key]; !handled && other != token {
			return live.Progress{}, exit.Refused.Errorf("the request was overwritten: someone, or a GitOps tool, has set %s to %q", key, other)
		}
		if !handled && r.meanwhile != nil {
			if err := r.meanwhile(ctx, now.Service); err != nil {
				return live.Progress{}, err
			}
		}
		// Crossplane copies the conditions to the claim after the rest of the status. So read
		// the conditions that go with this token from the topology.
		if handled && r.action != wellknown.ActionRestart {
			t, err := a.topology(ctx)
			if err != nil {
				return live.Progress{}, err
			}
			now.Status.ConditionedStatus, now.leader = t.Status.ConditionedStatus, t.Observation.Leader
		}
		return live.Progress{Done: handled && !r.isRunning(now.Service), Message: cmp.Or(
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
	u, err := a.GetKind(ctx, managed.GroupVersion.WithKind(a.service.Descriptor.Topology.Kind), a.service.Namespace, a.service.ObjectName())
	switch {
	case err != nil:
		return live.Topology{}, err
	case a.service.BelongsToOtherKind(u):
		return live.Topology{}, exit.Refused.Errorf("%s is not running, because another service has its name", a.service.Ref())
	}
	return a.service.ReadTopology(u)
}

func (a actor) patch(ctx context.Context, data []byte) error {
	return a.Patch(ctx, a.service.Object.DeepCopy(), client.RawPatch(types.MergePatchType, data))
}
