package fleet

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/addons/healthtest"
	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

// readAs checks what kstatus and Argo CD make of an object.
func (w *world) readAs(what, kind, name, health string) {
	w.Helper()
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	must(w, w.admin.Client.Get(w.ctx, client.ObjectKey{Name: name}, u))
	want(w, what, healthtest.Read(w, u), health)
}

func TestGitOpsToolsReadAnUpdateRightly(t *testing.T) {
	w := newWorld(t)
	is := func(what, health string) { t.Helper(); w.readAs(what, "FleetUpdate", w.name, health) }
	w.claims("dev1")
	w.begin(upgrade, "state: Plan", "stages: [{name: all, approval: true}]")
	is("new", "InProgress Progressing")
	w.expect(v1alpha1.PhasePlanned, "Planned", "")
	is("planned", "InProgress Suspended")

	early := w.give(w.approval("all", v1alpha1.Before))
	w.readAs("an approval that is not judged", "FleetApproval", early.Name, "InProgress Progressing")
	w.edit("{state: Run}")
	is("edited", "InProgress Progressing")
	w.running("AwaitingApproval", "")
	is("at a gate", "InProgress Progressing")
	w.readAs("one that does not count", "FleetApproval", early.Name, "Failed Degraded")
	right := w.give(w.approval("all", v1alpha1.Before))
	w.running("Updating", "dev1")
	w.readAs("one that counts", "FleetApproval", right.Name, "Current Healthy")

	w.now = w.now.Add(2 * defaultTimeout)
	w.expect(v1alpha1.PhaseHalted, "TargetFailed", "")
	is("halted", "Failed Degraded")
	w.resume()
	w.running("Updating", "dev1")
	is("resumed", "InProgress Progressing")
	w.finish("1 updated", "dev1")
	is("succeeded", "Current Healthy")

	w.another("change: {restart: true}", oneStage, "state: Pause")
	w.expect(v1alpha1.PhasePaused, "Paused", "")
	is("paused", "InProgress Suspended")
	w.edit("{state: Abort}")
	w.expect(v1alpha1.PhaseAborted, "Aborted", "")
	is("aborted", "Failed Degraded")
}
