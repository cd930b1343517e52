// Package preflight finds out, while a StatefulSet's pods still run, whether the
// pods that would replace them could start. The provider and the plugin both ask
// it. It knows no engine.
//
// An obstacle is something that is known. Where a figure can only be estimated,
// the estimate is the one that lets the pod start.
package preflight

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// A Request asks about replacing pods from a set's template.
type Request struct {
	// Set is the native StatefulSet as it is to be.
	Set *appsv1.StatefulSet
	// Working are the pods that would be stopped. With none, the question is
	// whether one pod could start: that of Name, or else the first.
	Working []*corev1.Pod
	Name    string
	// Down are the pods that are replaced too, and that do no work now.
	Down []*corev1.Pod
	// Now says that the pods would be stopped at once. Otherwise a node that is
	// cordoned or not ready is taken to come back.
	Now bool
	// Crowded nodes have their share of the members already.
	Crowded []string
	// Skip lists the checks to leave out.
	Skip []v1alpha1.PreflightCheck
	// Coming, if set, reports whether an object that is missing will be made
	// along with the pods.
	Coming func(name string) bool
}

// An Obstacle is one reason why a pod would not start.
type Obstacle struct {
	// Check is the one that found it.
	Check v1alpha1.PreflightCheck
	// Cause is a clause.
	Cause string
	// Passing says that it usually ends by itself.
	Passing bool
	// Invalid says that the pod breaks Kubernetes' own validation, so that only
	// another edit can help. Cause is then the API server's message.
	Invalid bool
}

// An Unknown is a check that could not be made.
type Unknown struct {
	Check v1alpha1.PreflightCheck
	Err   error
}

// Forbidden reports whether the caller lacks a right.
func (u Unknown) Forbidden() bool { return kerrors.IsForbidden(u.Err) }

// A Report is the answer to a Request.
type Report struct {
	Obstacles []Obstacle
	Unknown   []Unknown
	// Node is where one of the pods would run, if a ready one is known.
	Node string
}

// Against says, as a clause, why the provider may not stop a pod. It is empty if it may.
func (r Report) Against() string {
	if len(r.Obstacles) > 0 {
		return "a new pod would not start: " + r.Causes()
	}
	return r.Causes()
}

// Causes lists the obstacles as one clause or, with none, names a check that could
// not be made. It is empty if the pod would start.
func (r Report) Causes() string {
	var causes []string
	for _, o := range r.Obstacles {
		causes = append(causes, o.Cause)
	}
	if len(causes) > 0 || len(r.Unknown) == 0 {
		return strings.Join(causes, "; ")
	}
	unknown := r.Unknown[0]
	why := fmt.Sprintf("the check %s cannot be made: %s", unknown.Check, unknown.Err)
	if unknown.Forbidden() {
		why += ". Apply this release's install manifest, which has the provider's rights"
	}
	return why
}

// Held is the message for an edit that is held for the given causes.
func Held(causes []string) string {
	return "The edit is held, because a new pod would not start: " + strings.Join(causes, "; ") + "."
}

// A Checker answers requests.
type Checker struct {
	// Client makes dry runs, and reads Nodes and StorageClasses. It may have a cache.
	Client client.Client
	// Live reads everything else.
	Live client.Reader
}

// An inquiry is a request that is being answered.
type inquiry struct {
	Checker
	Request

	// pod is a new pod, with what admission adds to it as far as that is known.
	pod    *corev1.Pod
	report Report
	// running is the check under way.
	running v1alpha1.PreflightCheck
}

// Check makes every check that needs no write. Images takes a PullPod.
func (c Checker) Check(ctx context.Context, r Request) Report {
	q := &inquiry{Checker: c, Request: r, pod: newPod(r.Set, r.firstName())}
	// Admission comes first, for it may change the pod.
	q.run(ctx, v1alpha1.CheckAdmission, q.checkAdmission)
	q.run(ctx, v1alpha1.CheckReferences, q.checkReferences)
	q.run(ctx, v1alpha1.CheckScheduling, q.checkScheduling)
	if q.report.Node == "" && r.skips(v1alpha1.CheckScheduling) {
		q.run(ctx, v1alpha1.CheckImages, q.notePresentNode)
	}
	return q.report
}

func (r Request) skips(check v1alpha1.PreflightCheck) bool { return slices.Contains(r.Skip, check) }

func (r Request) firstName() string {
	if len(r.Working) > 0 {
		return r.Working[0].Name
	}
	return cmp.Or(r.Name, r.Set.Name+"-0")
}

func (q *inquiry) run(ctx context.Context, check v1alpha1.PreflightCheck, do func(context.Context) error) {
	if q.skips(check) {
		return
	}
	q.running = check
	if err := do(ctx); err != nil {
		q.report.Unknown = append(q.report.Unknown, Unknown{Check: check, Err: err})
	}
}

func (q *inquiry) add(o Obstacle) {
	o.Check = q.running
	if !slices.Contains(q.report.Obstacles, o) {
		q.report.Obstacles = append(q.report.Obstacles, o)
	}
}

func (q *inquiry) found(format string, args ...any) {
	q.add(Obstacle{Cause: fmt.Sprintf(format, args...)})
}

func (q *inquiry) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: q.Set.Namespace, Name: name}
}
