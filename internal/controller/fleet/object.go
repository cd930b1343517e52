package fleet

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	xpmeta "github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	service "holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

const annotationRestart = wellknown.TokenPrefix + string(wellknown.ActionRestart)

// An object is as much of a claim or a composite resource as a decision needs.
type object struct {
	metav1.ObjectMeta

	// spec is any kind's, so it has no Go type.
	spec     map[string]any
	specHash string
	common   commonSpec
	status   objectStatus
	restart  string
	// problem says why it is not healthy and live with its present spec, if it is not.
	problem string
	// steadySince is when its health last changed, which shows a break that no pass saw.
	steadySince time.Time
}

// commonSpec is the part of a spec that has a meaning here.
type commonSpec struct {
	composition `json:",inline"`

	// Crossplane takes the place of the inline fields, except in a claim.
	Crossplane *composition                       `json:"crossplane"`
	ClaimRef   *struct{ APIVersion, Kind string } `json:"claimRef"`
}

type composition struct {
	Composition  struct{ Name string } `json:"compositionRef"`
	Revision     struct{ Name string } `json:"compositionRevisionRef"`
	UpdatePolicy string                `json:"compositionUpdatePolicy"`
}

type objectStatus struct {
	Conditions []metav1.Condition          `json:"conditions"`
	Applied    *service.Applied            `json:"applied"`
	Handled    map[wellknown.Action]string `json:"handled"`
}

func newObject(u *unstructured.Unstructured) *object {
	o := &object{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: u.GetNamespace(), Name: u.GetName(), UID: u.GetUID(), ResourceVersion: u.GetResourceVersion(),
			Generation: u.GetGeneration(), Labels: u.GetLabels(), DeletionTimestamp: u.GetDeletionTimestamp(),
		},
		restart: u.GetAnnotations()[annotationRestart],
	}
	// Through encoding/json every number becomes a float, as it is where a
	// function computes the hash.
	spec, err := json.Marshal(u.Object["spec"])
	status, _ := u.Object["status"].(map[string]any)
	err = errors.Join(err, json.Unmarshal(spec, &o.spec), json.Unmarshal(spec, &o.common),
		runtime.DefaultUnstructuredConverter.FromUnstructured(status, &o.status))
	var unhashable error
	o.specHash, unhashable = service.SpecHash(o.spec)
	switch err = cmp.Or(err, unhashable); {
	case err != nil:
		o.problem = "it cannot be read: " + err.Error()
	case o.spec["paused"] == true || xpmeta.IsPaused(u):
		o.problem = "it is paused"
	case o.isStopped():
		o.problem = "it is stopped"
	default:
		o.problem = o.diagnose()
	}
	for _, vital := range vitals {
		if c := meta.FindStatusCondition(o.status.Conditions, vital.Type); c != nil && c.LastTransitionTime.After(o.steadySince) {
			o.steadySince = c.LastTransitionTime.Time
		}
	}
	return o
}

func (o *object) isStopped() bool { return o.spec["stopped"] == true }

func (o *object) composition() composition {
	return *cmp.Or(o.common.Crossplane, &o.common.composition)
}

// vitals are the conditions of health, most telling first, each with the status
// that is bad. Only Ready must be there.
var vitals = []metav1.Condition{
	{Type: wellknown.ConditionAccepted, Status: metav1.ConditionFalse},
	{Type: wellknown.ConditionDegraded, Status: metav1.ConditionTrue},
	{Type: wellknown.ConditionProgressing, Status: metav1.ConditionTrue},
	{Type: "Synced", Status: metav1.ConditionFalse},
	{Type: "Ready", Status: metav1.ConditionFalse},
}

// diagnose does not go by Ready alone: Crossplane stamps a claim's old conditions
// with each new generation.
func (o *object) diagnose() string {
	for _, bad := range vitals {
		c := meta.FindStatusCondition(o.status.Conditions, bad.Type)
		if c == nil || isStandingRisk(c) {
			continue
		}
		if c.Status == bad.Status || c.Status == metav1.ConditionUnknown {
			return fmt.Sprintf("%s is %s (%s)", c.Type, c.Status, strings.TrimSuffix(cmp.Or(c.Message, c.Reason), "."))
		}
	}
	switch {
	case !meta.IsStatusConditionTrue(o.status.Conditions, "Ready"):
		return "it is not Ready"
	case o.status.Applied == nil:
		return "it has no status.applied"
	case o.status.Applied.SpecHash != o.specHash:
		return "status.applied is not yet of its present spec"
	}
	return ""
}

// isStandingRisk is true of a risk that no wait would end, and that a restart may.
func isStandingRisk(c *metav1.Condition) bool {
	return c.Type == wellknown.ConditionDegraded && wellknown.IsStanding(c.Reason)
}
