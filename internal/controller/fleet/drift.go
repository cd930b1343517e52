package fleet

import (
	"fmt"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

const maxNotes = 20

// noteDrift reports how a plan made now would differ. The one that was approved stands.
func (d *decision) noteDrift() {
	var drift v1alpha1.Drift
	planned, unknown := map[types.UID]bool{}, slices.Clone(d.update.Spec.Skip)
	for i, t := range targets(&d.status) {
		planned[t.UID] = true
		unknown = slices.DeleteFunc(unknown, func(ref string) bool { return ref == t.Ref() })
		o := d.objects[t.UID].object
		if o == nil || o.DeletionTimestamp != nil {
			continue
		}
		if !d.isTarget(o, d.namespaces) || d.stageOf(o, d.namespaces) != i {
			drift.Relabelled++
			drift.Notes = append(drift.Notes, fmt.Sprintf("%s was relabelled, and stays in stage %s.", t.Ref(), d.stages[i].Name))
		}
	}
	for uid, o := range d.objects {
		if !planned[uid] && d.isTarget(o.object, d.namespaces) {
			drift.Appeared++
			drift.Notes = append(drift.Notes, path.Join(o.kind, o.Namespace, o.Name)+" appeared after planning, and is left alone.")
		}
	}
	slices.Sort(drift.Notes)
	for _, ref := range unknown {
		drift.Notes = slices.Insert(drift.Notes, 0, fmt.Sprintf("spec.skip names %s, which is no target.", ref))
	}
	drift.Notes = drift.Notes[:min(len(drift.Notes), maxNotes)]
	for _, note := range drift.Notes {
		if !slices.Contains(d.status.Drift.Notes, note) {
			d.note("Drifted", "%s", note)
		}
	}
	d.status.Drift = drift
}
