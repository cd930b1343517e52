package user

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func (w *world) waits(name, text string) *v1alpha1.OpenSearchUser {
	w.T.Helper()
	return w.await(name, wellknown.ConditionProgressing, corev1.ConditionTrue, text)
}

// settled waits until a pass has begun and ended since now.
func (w *world) settled() {
	w.T.Helper()
	for range 2 {
		before, _ := w.standIn.counts()
		w.poll()
		controlplane.Eventually(w.T, func() error {
			if now, _ := w.standIn.counts(); now < before+4 {
				return fmt.Errorf("there were %d requests", now-before)
			}
			return nil
		})
	}
}

// rebuild replaces the cluster between two passes. A real node goes down for it,
// so no pass can check the old cluster's UUID and then write to the new one.
func (w *world) rebuild(uuid string) {
	w.T.Helper()
	controlplane.Eventually(w.T, func() error {
		end := w.turns.take(client.ObjectKey{Namespace: w.NS, Name: "logs"}, client.ObjectKey{Namespace: w.NS, Name: "the-test"})
		if end == nil {
			return errNotItsTurn
		}
		defer end()
		w.standIn.rebuild(uuid)
		return nil
	})
}

func TestAUserComesWithItsClusterAndAgainAfterARebuild(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.apply("app", "roles: [readall]")
	w.waits("app", `Waiting for the OpenSearchTopology "logs"`)
	w.standIn, w.admin = w.addStandIn("logs")
	w.ready("app")

	w.rebuild("second")
	w.poll()
	w.waits("app", "it is not in the cluster first")
	w.holds(firstPassword, nil, nil)

	w.setReady("logs-0", corev1.ConditionFalse)
	w.setUUID("logs", "second")
	w.await("app", xpv2.TypeReady, corev1.ConditionFalse, "has not been applied")
	w.setReady("logs-0", corev1.ConditionTrue)
	if got := w.ready("app").Status.AtProvider.ClusterUUID; got != "second" {
		t.Errorf("the status has the UUID %q", got)
	}
	w.holds(firstPassword, accountOf("app", "readall"), roleOf("app"))
}

func TestNothingIsWrittenWhenConvergedOrTakenBack(t *testing.T) {
	w := standInServer(t)
	const spec = "reclaimPolicy: Retain, roles: [readall, all_access], permissions: {cluster: [cluster_monitor]}"
	w.apply("app", spec)
	before := w.ready("app")
	_, writes := w.standIn.counts()
	w.settled()
	if after := w.ready("app"); after.ResourceVersion != before.ResourceVersion {
		t.Errorf("the resource went from %+v to %+v", before, after)
	}

	w.Remove(before)
	w.apply("app", spec)
	w.ready("app")
	if _, now := w.standIn.counts(); now != writes {
		t.Errorf("there were %d more writes to the cluster", now-writes)
	}
}

func TestErrorsAreWaitedOut(t *testing.T) {
	w := standInServer(t)
	w.apply("app", "")
	w.ready("app")
	_, writes := w.standIn.counts()
	for want, status := range map[string]int{"index_not_found_exception": http.StatusNotFound, "cluster_block_exception": http.StatusServiceUnavailable} {
		w.standIn.setFault(func(rw http.ResponseWriter, r *http.Request) bool {
			if !strings.HasPrefix(r.URL.Path, usersPath) || r.Method != http.MethodGet {
				return false
			}
			reply(rw, status, map[string]map[string]string{"error": {"type": want}})
			return true
		})
		w.poll()
		w.waits("app", want)
		w.ready("app")
	}
	if _, now := w.standIn.counts(); now != writes {
		t.Errorf("an error was read as a missing user, and led to %d writes", now-writes)
	}

	w.standIn.setFault(func(rw http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPut {
			body, _ := io.ReadAll(r.Body)
			say(rw, http.StatusInternalServerError, "Error in %s", body)
		}
		return r.Method == http.MethodPut
	})
	w.setPassword(secondPassword)
	if mg := w.waits("app", "it answers 500"); strings.Contains(fmt.Sprint(mg.Status), secondPassword) {
		t.Errorf("the status shows the password: %+v", mg.Status)
	}
	w.standIn.setFault(nil)
	w.holds(secondPassword, accountOf("app"), roleOf("app"))
}

func TestAHungClusterHoldsOneWorker(t *testing.T) {
	w := standInServer(t)
	hung, _ := w.addStandIn("hung")
	var waiting atomic.Int32
	released := make(chan struct{})
	hung.setFault(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/" {
			waiting.Add(1)
			select {
			case <-released:
			case <-r.Context().Done():
			}
			waiting.Add(-1)
		}
		return false
	})
	names := []string{"a", "b", "c", "d"}
	for _, name := range names {
		w.MustApply(manifest(name, "hung", name, ""))
	}
	controlplane.Eventually(t, func() error {
		if waiting.Load() == 0 {
			return io.ErrNoProgress
		}
		return nil
	})
	w.apply("app", "")
	w.ready("app")
	if n := waiting.Load(); n > 1 {
		t.Errorf("%d workers wait for the hung cluster", n)
	}
	close(released)
	for _, name := range names {
		w.ready(name)
	}
}

func TestADeletionThatMustWaitForTheClusterSaysSo(t *testing.T) {
	w := standInServer(t)
	w.apply("app", "")
	w.ready("app")
	w.takeDown()
	w.remove("app")
	controlplane.Eventually(t, func() error {
		events := &corev1.EventList{}
		if err := w.Client.List(t.Context(), events, client.InNamespace(w.NS), client.MatchingFields{"reason": "LeftUser"}); err != nil || len(events.Items) > 0 {
			return err
		}
		return fmt.Errorf("no event says that %s is left", w.username)
	})
}
