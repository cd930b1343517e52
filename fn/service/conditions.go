package service

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// The function's own reasons. The managed resources' are passed on as they are.
const (
	reasonAccepted          = "Accepted"
	reasonSpecRefused       = "SpecRefused"
	reasonVersionRefused    = "VersionRefused"
	reasonNameTaken         = "NameTaken"
	reasonPredecessor       = "WaitingForPredecessor"
	reasonNoClaim           = "NoClaim"
	reasonCatalogInvalid    = "CatalogInvalid"
	reasonRecordUnreadable  = "RecordUnreadable"
	reasonCannotRender      = "CannotRender"
	reasonBlocked           = "Blocked"
	reasonResuming          = "Resuming"
	reasonPreflight         = "UpgradePreflight"
	reasonPoolDeparting     = "PoolDeparting"
	reasonPoolUnknown       = "PoolUnknown"
	reasonCompanionStarting = "CompanionStarting"
	reasonCreating          = "Creating"
	reasonApplying          = "Applying"
	reasonUnavailable       = "Unavailable"
	reasonHealthy           = "Healthy"
	reasonNoPod             = "NoPod"
)

// A finding is one reason for a condition, with a sentence or two for the owner.
type finding struct {
	reason, message string
	// remark follows the message of a refusal, and says what applies meanwhile.
	remark string
}

func (f finding) text() string { return strings.TrimSpace(f.message + " " + f.remark) }

// findings are in order of importance.
type findings []finding

func (fs *findings) add(reason, message string) { fs.insert(finding{reason: reason, message: message}) }

func (fs *findings) insert(f finding) {
	if !slices.Contains(*fs, f) {
		*fs = append(*fs, f)
	}
}

// messages leaves out the remarks.
func (fs findings) messages() (messages []string) {
	for _, f := range fs {
		if f.message != "" {
			messages = append(messages, f.message)
		}
	}
	return messages
}

// or returns the findings, or else just a reason.
func (fs findings) or(reason string) findings {
	if len(fs) == 0 {
		return findings{{reason: reason}}
	}
	return fs
}

// message joins the findings, up to a size that suits a condition.
func (fs findings) message() string {
	const room = 16 << 10
	var b strings.Builder
	for i, f := range fs {
		if i > 0 && b.Len()+len(f.text()) > room {
			fmt.Fprintf(&b, "There are %d more.", len(fs)-i)
			break
		}
		b.WriteString(f.text() + " ")
	}
	return strings.TrimSpace(b.String())
}

// sentence words an error for a condition. A field's path keeps its case.
func sentence(err error) string {
	s := strings.TrimSuffix(err.Error(), ".") + "."
	if strings.HasPrefix(s, "spec.") {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

func setCondition(rsp *fnv1.RunFunctionResponse, name string, status bool, fs findings) {
	set := response.ConditionFalse
	if status {
		set = response.ConditionTrue
	}
	condition := set(rsp, name, fs[0].reason).TargetCompositeAndClaim()
	if message := fs.message(); message != "" {
		condition.WithMessage(message)
	}
}

// An observation is what any composed resource says about itself.
type observation struct {
	Meta struct {
		Generation        int64             `json:"generation"`
		DeletionTimestamp *metav1.Time      `json:"deletionTimestamp"`
		Finalizers        []string          `json:"finalizers"`
		Annotations       map[string]string `json:"annotations"`
	} `json:"metadata"`
	Status xpv2.ConditionedStatus `json:"status"`
}

func (o *observation) isTrue(t xpv2.ConditionType) bool {
	return o.Status.GetCondition(t).Status == corev1.ConditionTrue
}

func (o *observation) isFalse(t xpv2.ConditionType) bool {
	return o.Status.GetCondition(t).Status == corev1.ConditionFalse
}

func (o *observation) ready() bool {
	return o.isTrue(xpv2.TypeReady) && o.Meta.DeletionTimestamp == nil
}

// current reports whether a managed resource's status speaks of its present spec.
func (o *observation) current() bool {
	return o.isTrue(xpv2.TypeSynced) && o.Status.GetCondition(xpv2.TypeSynced).ObservedGeneration == o.Meta.Generation
}

// A summary sums up the function's findings and those of the composed resources.
type summary struct {
	refused, notes, progressing, degraded findings
}

// underWay returns what is progressing, without a pause: only an edit ends that.
func (s summary) underWay() findings {
	return slices.DeleteFunc(slices.Clone(s.progressing), func(f finding) bool { return f.reason == wellknown.ReasonPaused })
}

// echoes are reasons that add nothing to the topology's own. They are left out beside it,
// since each change of a message counts four times against Crossplane's circuit breaker.
var echoes = []xpv2.ConditionReason{wellknown.ReasonWaitingForCluster, "WaitingForGate", "WaitingForPods", "StartingPods", "Updating"}

// summarize collects the findings. It compares the objects' hashes, so respond encodes them first.
func (c *Cluster) summarize() summary {
	s := summary{refused: slices.Clone(c.refusals), notes: c.notes}
	if slices.ContainsFunc(s.refused, func(f finding) bool { return f.reason == reasonSpecRefused }) {
		s.refused.insert(finding{reason: reasonSpecRefused, remark: "Until then, what is refused stays as it was."})
	}
	for _, m := range c.sets {
		if m.resuming {
			s.progressing.add(reasonResuming, fmt.Sprintf("Starting all %d members that %s had, since any may hold the only copy of some data. It scales down once it is ready.", m.replicas, m.name))
		}
	}

	// The topology knows most, so its reasons come first.
	objects := slices.Clone(c.objects)
	if i := slices.IndexFunc(objects, func(o *object) bool { return o.kind.Kind == c.engine.Topology.Kind }); i >= 0 {
		objects = slices.Concat(objects[i:i+1], objects[:i], objects[i+1:])
	}
	for _, o := range objects {
		// A Deployment has a condition Progressing too, with another meaning.
		if o.kind.Group != managed.GroupVersion.Group {
			continue
		}
		o.copyCondition(&s.refused, wellknown.ConditionAccepted, corev1.ConditionFalse)
		if accepted := o.observed.Status.GetCondition(wellknown.ConditionAccepted); accepted.Status == corev1.ConditionTrue && accepted.Message != "" {
			s.notes.add(reasonAccepted, accepted.Message)
		}
		reason := o.observed.Status.GetCondition(wellknown.ConditionProgressing).Reason
		if len(s.progressing) == 0 || !slices.Contains(echoes, reason) {
			o.copyCondition(&s.progressing, wellknown.ConditionProgressing, corev1.ConditionTrue)
		}
		o.copyCondition(&s.degraded, wellknown.ConditionDegraded, corev1.ConditionTrue)
		o.copyCondition(&s.degraded, xpv2.TypeSynced, corev1.ConditionFalse)
	}
	s.degraded = append(s.degraded, c.risks...)
	if c.isStopped() && !slices.ContainsFunc(objects, (*object).isPending) {
		// Whatever waits for the members goes on when they start.
		s.progressing = nil
		return s
	}
	if len(s.progressing) == 0 {
		s.progressing = c.waiting(objects)
	}
	s.progressing = append(s.progressing, c.pending...)
	return s
}

// notDegradedReason is the reason of Degraded while that is false.
func (c *Cluster) notDegradedReason() string {
	if c.isStopped() {
		return wellknown.ReasonStopped
	}
	if slices.ContainsFunc(c.sets, func(m *Members) bool { return m.observed.Status.AtProvider.Replicas > 0 }) {
		return reasonHealthy
	}
	return reasonNoPod
}

// copyCondition adds one of o's conditions to the findings, if it has that status.
func (o *object) copyCondition(to *findings, t xpv2.ConditionType, status corev1.ConditionStatus) {
	if cond := o.observed.Status.GetCondition(t); cond.Status == status {
		message := cmp.Or(strings.TrimSuffix(cond.Message, "."), string(cond.Reason))
		// Several resources can wait for one thing, and say so in the same words.
		repeats := func(f finding) bool {
			return f.reason == string(cond.Reason) && strings.HasSuffix(f.message, ": "+message+".")
		}
		// The topology may already have quoted why this pod cannot start.
		samePod := cond.Reason == wellknown.ReasonPodCannotStart && strings.Contains(to.message(), message)
		if !samePod && !slices.ContainsFunc(*to, repeats) {
			to.add(string(cond.Reason), fmt.Sprintf("%s: %s.", o, message))
		}
	}
}

// isPending reports whether Crossplane has not yet applied the object, or the provider
// has not yet reconciled it.
func (o *object) isPending() bool {
	unseen := o.kind.Group == managed.GroupVersion.Group && !o.observed.current() && !o.observed.isFalse(xpv2.TypeSynced)
	return unseen || o.observed.Meta.Annotations[AnnotationRendered] != o.hash
}

// waiting says what is unfinished when no resource says so itself. It does not name
// pending objects, so that the status changes seldom.
func (c *Cluster) waiting(objects []*object) findings {
	switch pending := slices.ContainsFunc(objects, (*object).isPending); {
	case pending && c.xr.Status.Version == "":
		return findings{{reason: reasonCreating, message: "Waiting for Crossplane and the provider to create the resources."}}
	case pending:
		return findings{{reason: reasonApplying, message: "Waiting for Crossplane and the provider to apply a change. If this lasts, see the events of " + c.xr.Kind + " " + c.xr.Name + "."}}
	}
	var fs findings
	for _, o := range objects {
		if o.essential && !o.observed.ready() {
			message := o.observed.Status.GetCondition(xpv2.TypeReady).Message
			fs.add(reasonUnavailable, strings.TrimSpace(fmt.Sprintf("Waiting for %s. %s", o, message)))
		}
	}
	return fs
}
