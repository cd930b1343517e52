// Package condition builds the conditions that every managed resource shows, and the
// findings that they are made from. It knows no kind.
package condition

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/wellknown"
)

// Accepted says that the whole spec is in force or on its way.
func Accepted() xpv2.Condition {
	return New(wellknown.ConditionAccepted, corev1.ConditionTrue, "Accepted", "")
}

// AcceptedWith is Accepted, with a word on a part of the spec that has no effect yet.
func AcceptedWith(note string) func() xpv2.Condition {
	return func() xpv2.Condition { return Accepted().WithMessage(note) }
}

// Refused says which part of the spec is refused and what to write instead.
func Refused(reason, message string) xpv2.Condition {
	return New(wellknown.ConditionAccepted, corev1.ConditionFalse, reason, message)
}

// Progressing says what is under way or waited for. It shortens the poll.
func Progressing(reason, message string) xpv2.Condition {
	return New(wellknown.ConditionProgressing, corev1.ConditionTrue, reason, message)
}

// Settled says that nothing is under way.
func Settled() xpv2.Condition {
	return New(wellknown.ConditionProgressing, corev1.ConditionFalse, "Settled", "")
}

// Degraded says which promise is at risk.
func Degraded(reason, message string) xpv2.Condition {
	return New(wellknown.ConditionDegraded, corev1.ConditionTrue, reason, message)
}

// Healthy says that no promise is at risk.
func Healthy() xpv2.Condition {
	return New(wellknown.ConditionDegraded, corev1.ConditionFalse, "Healthy", "")
}

// New returns a condition that has changed just now.
func New(t xpv2.ConditionType, s corev1.ConditionStatus, reason, message string) xpv2.Condition {
	return xpv2.Condition{Type: t, Status: s, Reason: xpv2.ConditionReason(reason), Message: message, LastTransitionTime: metav1.Now()}
}

// Set sets conditions on mg, stamped with its generation so that a
// reader can tell which spec they speak of.
func Set(mg resource.Managed, cs ...xpv2.Condition) {
	for _, c := range cs {
		mg.SetConditions(c.WithObservedGeneration(mg.GetGeneration()))
	}
}

// A Finding is one reason for a condition, with a sentence or two for the user.
type Finding struct {
	Reason  string
	Message string
}

// Findingf returns a finding with a formatted message.
func Findingf(reason, format string, args ...any) *Finding {
	return &Finding{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Findings are in order of importance.
type Findings []Finding

// Add appends the findings that are not nil.
func (fs *Findings) Add(more ...*Finding) {
	for _, f := range more {
		if f != nil {
			*fs = append(*fs, *f)
		}
	}
}

// Addf appends a finding with a formatted message.
func (fs *Findings) Addf(reason, format string, args ...any) {
	fs.Add(Findingf(reason, format, args...))
}

// Condition returns none when there are no findings, and otherwise some with
// the first reason and the first few messages.
func (fs Findings) Condition(some func(reason, message string) xpv2.Condition, none func() xpv2.Condition) xpv2.Condition {
	if len(fs) == 0 {
		return none()
	}
	const shown = 5
	var messages []string
	for _, f := range fs {
		if !slices.Contains(messages, f.Message) {
			messages = append(messages, f.Message)
		}
	}
	// An owner wants every refusal at once. Of other findings the first matter most.
	if isRefusal := some("", "").Type == wellknown.ConditionAccepted; len(messages) > shown && !isRefusal {
		messages = append(messages[:shown], "There is more.")
	}
	return some(fs[0].Reason, strings.Join(messages, " "))
}

// IsRefused reports whether a part of mg's spec is refused.
func IsRefused(mg resource.Managed) bool {
	return mg.GetCondition(wellknown.ConditionAccepted).Status == corev1.ConditionFalse
}
