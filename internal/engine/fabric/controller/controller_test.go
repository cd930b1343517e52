package controller

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/fabric/ca/catest"
	"holdfast.dev/holdfast/internal/engine/fabric/msp"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

func equal(t *testing.T, reason string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s\n-want, +got:\n%s", reason, diff)
	}
}

func saying(words string) func(*run) error {
	return func(r *run) error { return says(r, first, words) }
}

func TestAPasswordIsUsedOnce(t *testing.T) {
	w := newWorld(t)
	r := w.newRun(t)
	w.register(r, "wrong", 1)
	w.create(r, first)
	r.Settle(saying(`"Authentication failure" (code 20)`))
	edit(r, first, func(p *parameters) { p.Hosts = append(p.Hosts, "other") })
	setKey(r, "password", "\ufeffwrong\r\n")
	r.Settle(saying("not sent again"))
	equal(t, "Neither an edit nor the same password saved otherwise is a reason to send it.", 1, w.user(r).WrongPasswords)

	setKey(r, "password", password+"\n")
	r.Settle(settled)
	r.Quiet()
	equal(t, "One enrolment gives both certificates.", 1, w.user(r).Enrollments)

	before := vaultOf(r).Current
	setToken(r, fabricpod.ActionEnroll, "1", nil)
	r.Settle(crashsweep.All(handled(fabricpod.ActionEnroll, "1"), saying("EnrollmentRefused")))
	setToken(r, fabricpod.ActionReenroll, "1", nil)
	r.Settle(crashsweep.All(handled(fabricpod.ActionReenroll, "1"), w.runsCurrent))
	after := vaultOf(r)
	equal(t, "A refused enrolment holds up no renewal, which keeps the keys and the identity before.",
		[]any{false, before.Sign.Key, before.ID()}, []any{after.Current.ID() == before.ID(), after.Current.Sign.Key, after.Previous.ID()})
	if text, _ := json.Marshal(crashsweep.Get[peerTopology](r, first)); strings.Contains(string(text), password) {
		t.Error("the password shows on the resource")
	}
}

func TestTheCAChanges(t *testing.T) {
	w := newWorld(t)
	r := w.newRun(t)
	w.started(r)
	witness := r.Witness()

	t.Log("A revoked certificate is not replaced unasked")
	w.ca.With(func(s *catest.State) { s.Users[r.Namespace].Revoked = true })
	edit(r, first, func(p *parameters) { p.Hosts = append(p.Hosts, "other") })
	r.Settle(saying("may have been revoked"))
	equal(t, "The password is not sent.", 1, w.user(r).Enrollments)

	t.Log("A ca.crt that does not fit shows, and the right one leads to the CA's new root")
	next := catest.NewAuthority(catest.NewAuthority(nil))
	w.ca.With(func(s *catest.State) { s.Authority = next })
	setKey(r, "ca.crt", next.Chain)
	r.Settle(saying("unknown authority"))
	setKey(r, "ca.crt", next.Chain+msp.Encode(w.ca.Certificate()))
	r.Settle(crashsweep.All(settled, w.runsCurrent))
	equal(t, "Clients get the new chain.", next.Chain, string(crashsweep.Get[corev1.Secret](r, first).Data[wellknown.KeyCA]))
	equal(t, "All of that was one restart.", 1, witness.History().PodsDeleted[first+"-0"])
}

func TestACertificateThatIsNoPeersIsNotUsed(t *testing.T) {
	w := newWorld(t)
	r := w.newRun(t)
	// The password is good once, so what it bought must outlast the failure.
	w.register(r, password, 1)
	w.ca.With(func(s *catest.State) { s.Users[r.Namespace].Type = "client" })
	w.create(r, first)
	r.Settle(saying("register the identity with the type peer"))
	equal(t, "It is neither used nor asked for again.", []any{true, 1}, []any{vaultOf(r).Current == nil, w.user(r).Enrollments})

	w.ca.With(func(s *catest.State) { s.Users[r.Namespace].Type = "peer" })
	setToken(r, fabricpod.ActionReenroll, "1", nil)
	r.Settle(crashsweep.All(settled, w.runsCurrent))
	equal(t, "No spare key stays.", 0, len(vaultOf(r).Enrollments))
}

func TestThePauseAfterAFailedCallBeginsAtItsEnd(t *testing.T) {
	w := newWorld(t)
	var ended time.Time
	w.hang = func() error {
		ended = time.Now()
		return errors.New("the CA hangs")
	}
	r := w.newRun(t)
	w.register(r, password, 0)
	w.create(r, first)
	r.Until(saying("the CA hangs"))
	if v := vaultOf(r); v.Backoff.Retry.Before(ended.Add(firstPause)) || len(v.Attempts) > 0 {
		t.Errorf("the call ended at %s, and left %+v and %+v: want a whole pause, and no attempt", ended, v.Backoff, v.Attempts)
	}
}

func TestAnEditThatArrivesInPartsIsOneRestart(t *testing.T) {
	w := newWorld(t)
	r := w.newRun(t)
	w.started(r)
	witness := r.Witness()
	revise(r, first, "r2", "peer", func() {
		r.Settle(saying("until all of the edit has arrived"))
		edit(r, first, func(p *parameters) { p.Hosts = append(p.Hosts, "other") })
		r.Settle(saying("until all of the edit has arrived"))
	})
	r.Settle(crashsweep.All(settled, w.runsCurrent))
	equal(t, "The pod is replaced once.", 1, witness.History().PodsDeleted[first+"-0"])
}

func TestAFailedMigrationIsNotRepeated(t *testing.T) {
	w := newWorld(t)
	r := w.newRun(t)
	w.started(r)
	setToken(r, fabricpod.ActionUpgradeDBs, "1", nil)
	r.Settle(func(r *run) error {
		endJobs(r, batchv1.JobFailureTarget, batchv1.JobFailed)
		return errors.Join(handled(fabricpod.ActionUpgradeDBs, "1")(r), settled(r), says(r, first, "failed: it went so"))
	})
	r.Quiet()
	equal(t, "The Job stays, for its log.", 1, endJobs(r))
}

func TestAPeerWhoseJobIsForbiddenStartsAgain(t *testing.T) {
	w := newWorld(t)
	r := w.newRun(t)
	w.started(r)
	none := corev1.ResourceList{"count/jobs.batch": resource.MustParse("0")}
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: "no-jobs"}, Spec: corev1.ResourceQuotaSpec{Hard: none}}
	r.Must(w.plane.Client.Create(r.Context(), quota))
	before := quota.DeepCopy()
	quota.Status = corev1.ResourceQuotaStatus{Hard: none, Used: none}
	r.Must(w.plane.Client.Status().Patch(r.Context(), quota, client.MergeFrom(before)))
	setToken(r, fabricpod.ActionUpgradeDBs, "1", nil)
	r.Settle(crashsweep.All(handled(fabricpod.ActionUpgradeDBs, "1"), settled, turnIsFree, saying("exceeded quota: no-jobs")))
}

func TestSecretsFollowTheReclaimPolicy(t *testing.T) {
	w := newWorld(t)
	r := w.newRun(t)
	w.started(r)
	id := vaultOf(r).Current.ID()
	var p profile
	r.Must(json.Unmarshal(crashsweep.Get[corev1.Secret](r, first).Data["external-profile.json"], &p))
	peer := p.Peers[p.Organizations[p.Client.Organization].Peers[0]]
	equal(t, "An SDK finds the peer through its organisation.", []string{"grpcs://peer.example.org:443", vaultOf(r).Current.TLS.CAs}, []string{peer.URL, peer.TLSCACerts.PEM})
	remove := func() {
		r.Must(w.plane.Client.Delete(r.Context(), crashsweep.Get[peerTopology](r, first)))
		r.Until(crashsweep.Gone(&peerTopology{}))
	}

	remove()
	w.create(r, first)
	edit(r, first, func(p *parameters) { p.ReclaimPolicy = v1alpha1.ReclaimDelete })
	r.Settle(settled)
	equal(t, "The same name resumes with its identity.", id, vaultOf(r).Current.ID())
	remove()
	equal(t, "Only the owner's Secret stays.", []bool{true, true, false}, []bool{
		vaultOf(r).Current == nil, crashsweep.Get[corev1.Secret](r, first) == nil, crashsweep.Get[corev1.Secret](r, "login") == nil,
	})
}

func TestADeletedIdentityComesBack(t *testing.T) {
	w := newWorld(t)
	r := w.newRun(t)
	w.started(r)
	id := vaultOf(r).Current.ID()
	for _, name := range []string{first, fabricpod.IdentitySecret(first)} {
		r.Must(w.plane.Client.Delete(r.Context(), crashsweep.Get[corev1.Secret](r, name)))
	}
	r.Settle(crashsweep.All(settled, func(r *crashsweep.Run) error {
		return w.plane.Client.Get(r.Context(), client.ObjectKey{Namespace: r.Namespace, Name: first}, &corev1.Secret{})
	}))
	equal(t, "The peer keeps its keys.", id, vaultOf(r).Current.ID())
}

func TestPeersOfAnOrganisationTakeTurns(t *testing.T) {
	w := newWorld(t)
	r := w.newRun(t)
	w.plane.Run(t, r.Namespace, func(mgr ctrl.Manager, o adapter.Options) error {
		o.ProgressInterval = 250 * time.Millisecond
		return adapter.Setup(mgr, o, w.engine().controller(mgr.GetCache(), &topology.Waker{}))
	})
	names := []string{first, "peer1-fabric", "peer2-fabric"}
	runs := func(revision string, names ...string) {
		t.Helper()
		for _, name := range names {
			controlplane.Eventually(t, func() error {
				if pod := crashsweep.Get[corev1.Pod](r, name+"-0"); pod == nil || pod.Annotations[wellknown.AnnotationRevision] != revision {
					return errors.Join(errors.New(name+" is outdated"), says(r, name, "?"))
				}
				return says(r, name, "Settled")
			})
		}
	}
	w.register(r, password, 0)
	for _, name := range names {
		w.create(r, name)
	}
	runs("r1", names...)

	witness := r.Witness()
	for _, revision := range []string{"r2", "r3"} {
		for _, name := range names {
			revise(r, name, revision, "peer", func() {})
		}
		runs(revision, names...)
	}
	equal(t, "One is down at a time.", 1, witness.History().MostDown)

	t.Log("A peer that does not come back holds the others up, until its claim is deleted")
	revise(r, names[1], "bad", controlplane.BrokenImage, func() {})
	controlplane.Eventually(t, func() error { return says(r, names[1], "to come back") })
	revise(r, first, "r4", "peer", func() {})
	controlplane.Eventually(t, func() error { return says(r, first, "Waiting to restart") })
	equal(t, "The first is still up.", "r3", crashsweep.Get[corev1.Pod](r, first+"-0").Annotations[wellknown.AnnotationRevision])
	r.Must(w.plane.Client.Delete(r.Context(), crashsweep.Get[peerTopology](r, names[1])))
	runs("r4", first)
	controlplane.Eventually(t, func() error { return knowEachOther(r, names[2]) })

	t.Log("Two that are down both take the edit that repairs them")
	for _, name := range []string{first, names[2]} {
		crashsweep.Edit(r, name+"-0", func(p *corev1.Pod) { p.Annotations[controlplane.AnnotationUnready] = "true" })
	}
	for _, name := range []string{first, names[2]} {
		revise(r, name, "r5", "peer", func() {})
	}
	runs("r5", first, names[2])
}

func TestAStoppedPeersCertificatesAreRenewed(t *testing.T) {
	w := newWorld(t)
	r := w.newRun(t)
	w.register(r, password, 1)
	w.create(r, first)
	r.Settle(settled)
	isStopped := func(r *run) error {
		if phase := crashsweep.Get[peerTopology](r, first).Status.AtProvider.StopPhase; phase != v1alpha1.Stopped {
			return fmt.Errorf("the phase is %q", phase)
		}
		return nil
	}
	edit(r, first, func(p *parameters) { p.Stopped = true })
	r.Settle(isStopped)
	before := vaultOf(r).Current

	setToken(r, fabricpod.ActionReenroll, "1", nil)
	r.Settle(isStopped)
	equal(t, "A token waits for the start.", before.ID(), vaultOf(r).Current.ID())

	w.ca.With(func(s *catest.State) { s.Lifetime *= 2 })
	crashsweep.Edit(r, fabricpod.IdentitySecret(first), func(s *corev1.Secret) {
		aged := *before
		aged.Issued = aged.Issued.Add(-24 * time.Hour)
		text, err := json.Marshal(aged)
		r.Must(err)
		s.Data[fabricpod.IdentityFile] = text
	})
	r.Settle(func(r *run) error {
		if shown := crashsweep.Get[peerTopology](r, first).Status.AtProvider.Certificates; !shown.SigningNotAfter.After(before.NotAfter()) {
			return fmt.Errorf("the certificate ends at %s", shown.SigningNotAfter)
		}
		return nil
	})
	equal(t, "It has no pod.", true, crashsweep.Get[corev1.Pod](r, first+"-0") == nil)

	edit(r, first, func(p *parameters) { p.Stopped = false })
	r.Settle(crashsweep.All(settled, w.runsCurrent, handled(fabricpod.ActionReenroll, "1")))
	equal(t, "The password was not needed.", 1, w.user(r).Enrollments)
}
