package crashsweep_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"

	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

// A flusher is a toy controller. While the ConfigMap "job" is not done, it
// flushes an engine and notes that it has.
type flusher struct {
	// notesFirst loses the flush in a crash. trustsCache repeats it.
	notesFirst, trustsCache bool

	mu      sync.Mutex
	flushes map[string]int
}

func (f *flusher) operation() crashsweep.Operation {
	f.flushes = map[string]int{}
	return crashsweep.Operation{
		Controller: crashsweep.Controller{Name: "job", New: func(r *crashsweep.Run, c adapter.Clients) (crreconcile.Reconciler, error) {
			return crreconcile.Func(func(ctx context.Context, _ crreconcile.Request) (crreconcile.Result, error) {
				return crreconcile.Result{}, f.pass(ctx, r, c)
			}), nil
		}},
		Arrange: func(*crashsweep.Run) {},
		Begin: func(r *crashsweep.Run) {
			job := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: "job"}}
			kube.Owner{Kind: "Toy", Name: "job"}.Stamp(job)
			r.Must(r.Plane.Client.Create(r.Context(), job))
		},
		Done: func(r *crashsweep.Run) error {
			if len(crashsweep.Get[corev1.ConfigMap](r, "job").Data) == 0 {
				return errors.New("the job is not done")
			}
			return nil
		},
		// A crash may repeat a flush once.
		EndState: func(r *crashsweep.Run) any {
			f.mu.Lock()
			defer f.mu.Unlock()
			n := f.flushes[r.Namespace]
			return n == 1 || (n == 2 && !f.trustsCache)
		},
	}
}

func (f *flusher) pass(ctx context.Context, r *crashsweep.Run, c adapter.Clients) error {
	reader := c.Live
	if f.trustsCache {
		reader = c.Client
	}
	job, err := kube.Find[corev1.ConfigMap](ctx, reader, r.Key("job"))
	if job == nil || len(job.Data) > 0 {
		return err
	}
	flush := func() error {
		return r.Write("flush", func() error {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.flushes[r.Namespace]++
			return nil
		})
	}
	note := func() error {
		return c.Client.Patch(ctx, job, client.RawPatch(client.Merge.Type(), []byte(`{"data":{"done":"true"}}`)))
	}
	if f.notesFirst {
		return errors.Join(note(), flush())
	}
	return errors.Join(flush(), note())
}

func TestSweep(t *testing.T) {
	cases := map[string]struct {
		reason  string
		flusher *flusher
		want    string
	}{
		"Sound":        {"A sound controller passes.", &flusher{}, ""},
		"StepsSwapped": {"A crash between two steps in the wrong order is found.", &flusher{notesFirst: true}, "dying before write 2 (flush): another end state"},
		"TrustsCache":  {"An act on a stale read is found.", &flusher{trustsCache: true}, "with stale reads: another end state"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			err := crashsweep.Sweep(controlplane.Get(t), tc.flusher.operation())
			if (err == nil) != (tc.want == "") || (err != nil && !strings.Contains(err.Error(), tc.want)) {
				t.Errorf("%s\ngot %v\nwant %q", tc.reason, err, tc.want)
			}
		})
	}
}
