package service

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// skippedChecks returns the checks that the owner wants left out before a restart.
func (c *Cluster) skippedChecks() (skipped []managed.PreflightCheck) {
	known := []managed.PreflightCheck{managed.CheckAdmission, managed.CheckReferences, managed.CheckScheduling, managed.CheckImages}
	for word := range strings.SplitSeq(c.xr.Annotations[wellknown.AnnotationSkipChecks], ",") {
		switch name := managed.PreflightCheck(strings.TrimSpace(word)); {
		case name == "", slices.Contains(skipped, name):
		case slices.Contains(known, name):
			skipped = append(skipped, name)
		default:
			c.Refuse(field.NotSupported(field.NewPath("metadata", "annotations").Key(wellknown.AnnotationSkipChecks), name, known))
		}
	}
	return skipped
}
