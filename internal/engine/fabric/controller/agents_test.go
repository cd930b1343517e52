package controller

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/topology"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

// answerWith is a transport that plays every agent, and opens no connection. The host is a pod's name.
type answerWith func(ctx context.Context, pod string) *fabricpod.Status

func (answer answerWith) RoundTrip(r *http.Request) (*http.Response, error) {
	s := answer(r.Context(), r.URL.Hostname())
	if s == nil {
		return nil, errors.New("no answer")
	}
	body, err := json.Marshal(s)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}, err
}

// listen is the real listener over this transport. With no timeout, a hung agent hangs for good.
func (answer answerWith) listen(timeout time.Duration) topology.Listen[*listener] {
	p := protocol
	p.Dial = func(pod string, _ func() (*tls.Config, error)) poller {
		agent := newPoller(pod)
		agent.HTTP.Transport, agent.HTTP.Timeout = answer, timeout
		return agent
	}
	return func(life context.Context, wake func(time.Duration)) *listener {
		l := listen(p)(life, wake)
		l.own, l.others = namesAsAddresses{l.own}, namesAsAddresses{l.others}
		return l
	}
}

// namesAsAddresses makes up for stand-in pods, which have no address.
type namesAsAddresses struct{ streams }

func (s namesAsAddresses) Contacts(members []topology.Member, certificate map[string][]byte) map[string]contact {
	for i := range members {
		members[i].IP = members[i].Name
	}
	return s.streams.Contacts(members, certificate)
}

func TestWhichAnswersThePollerTakes(t *testing.T) {
	const serving = `{"serving":true}`
	for reason, tc := range map[string]struct {
		agent http.HandlerFunc
		taken bool
	}{
		"A status is taken.": {func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, serving) }, true},
		"An error is not.":   {func(w http.ResponseWriter, _ *http.Request) { http.Error(w, serving, http.StatusServiceUnavailable) }, false},
		"An answer that is too long is not.": {func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, strings.Repeat(" ", maxAnswerBytes)+serving)
		}, false},
		"A redirect is not followed.": {func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == fabricpod.StatusPath {
				http.Redirect(w, r, "/elsewhere", http.StatusFound)
				return
			}
			_, _ = io.WriteString(w, serving)
		}, false},
	} {
		server := httptest.NewServer(tc.agent)
		s, err := newPoller(server.Listener.Addr().String()).ask(t.Context())
		server.Close()
		equal(t, reason, []bool{tc.taken, tc.taken}, []bool{err == nil, s.Serving})
	}
}

func TestWhatAListenerKnowsAndWhenItWakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var status atomic.Pointer[fabricpod.Status]
		var wakes atomic.Int32
		agent := answerWith(func(ctx context.Context, _ string) *fabricpod.Status {
			if status.Load() == nil {
				<-ctx.Done()
			}
			return status.Load()
		})
		l := agent.listen(answerTimeout)(t.Context(), func(time.Duration) { wakes.Add(1) })
		defer l.Close()
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "peer", UID: "a"}}
		peer := func() Peer { return hear(l.own, pod)[pod.Name] }
		// after lets time pass, and returns whether the peer is unheard, whether it serves, and the wakes meanwhile.
		after := func(d time.Duration) []any {
			wakes.Store(0)
			time.Sleep(d)
			synctest.Wait()
			return []any{peer().Unheard, peer().serving(), int(wakes.Load())}
		}
		serve := func(channels ...string) { status.Store(&fabricpod.Status{Serving: true, Channels: channels}) }

		peer()
		equal(t, "A first attempt that hangs tells nothing.", []any{true, false, 0}, after(answerTimeout-time.Millisecond))
		equal(t, "Its timeout does, once.", []any{false, false, 1}, after(time.Minute))
		serve()
		equal(t, "So does the first answer.", []any{false, true, 1}, after(time.Minute))
		equal(t, "A settled peer wakes no pass.", []any{false, true, 0}, after(time.Hour))
		serve("trade")
		equal(t, "A new channel does.", []any{false, true, 1}, after(longestPoll))

		status.Store(nil)
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{RestartCount: 1}}
		equal(t, "The last container's report does not count for the next.", true, peer().Unheard)
		serve()
		after(time.Minute)
		status.Store(nil)
		l.askAgain("Step", pod)
		equal(t, "Nor does a report from before the agents were asked again.", true, peer().Unheard)
	})
}

func TestAHungAgentBlocksNoPassAndLetsNoPeerStop(t *testing.T) {
	const second = "peer1-fabric"
	w := newWorld(t)
	r := w.newRun(t)
	var hung sync.Map
	hang := func(name string) (answerAgain func()) {
		over := make(chan struct{})
		hung.Store(name+"-0", over)
		return func() { close(over) }
	}
	agents := answerWith(func(ctx context.Context, name string) *fabricpod.Status {
		if over, ok := hung.Load(name); ok {
			select {
			case <-over.(chan struct{}):
			case <-ctx.Done():
			}
		}
		if pod, _ := kube.Find[corev1.Pod](ctx, w.plane.Client, r.Key(name)); pod != nil {
			return w.ask(ctx, pod)
		}
		return nil
	})
	w.plane.Run(t, r.Namespace, func(mgr ctrl.Manager, o adapter.Options) error {
		hub, err := topology.NewHub(mgr, agents.listen(0))
		if err != nil {
			return err
		}
		e := w.engine()
		e.agents = hub
		return adapter.Setup(mgr, o, e.controller(mgr.GetCache(), &hub.Waker))
	})
	until := func(check func(*run) error) {
		t.Helper()
		controlplane.Eventually(t, func() error { return check(r) })
	}
	w.register(r, password, 0)
	for _, name := range []string{first, second} {
		w.create(r, name)
		until(func(r *run) error { return says(r, name, "Settled") })
	}
	witness := r.Witness()

	t.Log("While the other peer's agent hangs, the restart waits and a renewal goes on")
	secondAnswers := hang(second)
	revise(r, first, "r2", "peer", func() {})
	until(saying("Waiting to hear from the other peers"))
	old := vaultOf(r).Current.ID()
	setToken(r, fabricpod.ActionReenroll, "1", nil)
	until(func(r *run) error {
		if vaultOf(r).Current.ID() == old {
			return errors.New("the identity is not renewed")
		}
		return nil
	})

	t.Log("The peer's own last report is not enough to stop it")
	firstAnswers := hang(first)
	secondAnswers()
	until(saying("checked once more"))
	time.Sleep(2 * shortestPoll)
	equal(t, "It has not been stopped.", 0, witness.History().PodsDeleted[first+"-0"])

	firstAnswers()
	until(crashsweep.All(w.runsCurrent, settled, turnIsFree))
	equal(t, "Once both answer, it restarts once.", 1, witness.History().PodsDeleted[first+"-0"])
}
