package topology

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
)

// A SafetyFix is in every pod of its level or a higher one.
type SafetyFix struct {
	Level int
	// Risk is a clause that says what can go wrong without it.
	Risk string
}

func safetyLevel(pod *corev1.Pod) int {
	level, _ := strconv.Atoi(pod.Annotations[wellknown.AnnotationSafetyLevel]) // Absent is 0.
	return level
}

// lacksSafetyFixes says which members need a restart, and why.
func (s State) lacksSafetyFixes(fixes []SafetyFix) *condition.Finding {
	var names, risks []string
	for _, m := range s.Members {
		for _, fix := range fixes {
			if m.UID == "" || m.SafetyLevel >= fix.Level {
				continue
			}
			names = append(names, m.Name)
			if !slices.Contains(risks, fix.Risk) {
				risks = append(risks, fix.Risk)
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	return &condition.Finding{Reason: wellknown.ReasonRestartForSafety, Message: fmt.Sprintf(
		"A restart brings a safety fix to %s. Until then, %s. Set the annotation %s%s to a new value.",
		strings.Join(slices.Compact(names), ", "), strings.Join(risks, "; and "), wellknown.TokenPrefix, wellknown.ActionRestart)}
}
