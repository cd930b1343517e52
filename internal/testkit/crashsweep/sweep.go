// Package crashsweep tests that a controller's operation survives a crash at
// every write, stale reads, and a change of mind half way. It runs against the
// test control plane, and knows no controller in particular. Only tests import it.
package crashsweep

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

// parallelRuns is how many runs of one sweep share the control plane at once.
const parallelRuns = 4

// An Operation is what a sweep runs again and again, each time in a new
// namespace. Its functions fail through the Run that they are given.
type Operation struct {
	// Controller is the controller under test.
	Controller Controller
	// Arrange builds the state to start from, calling Settle as it needs.
	Arrange func(*Run)
	// Begin starts the operation, as by editing the spec.
	Begin func(*Run)
	// Done returns nil once the operation is over. It is called between passes,
	// and may play a part, such as a gate's.
	Done func(*Run) error
	// EndState returns what must be the same however the operation went. It
	// holds no namespace, UID or time.
	EndState func(*Run) any
	// ChangeMind, if set, changes the spec again. It is called after each write
	// in turn, and must lead to the same end as when it is called after them all.
	ChangeMind func(*Run)
	// Brief only dies after each write, which leaves much what dying before the
	// next one does, and changes the spec after every third.
	Brief bool
}

type result struct {
	writes  []string
	end     any
	history History
}

// A fault is what goes wrong in one run. The zero fault is a clean run.
type fault struct {
	// These are numbers of writes, from 1.
	dieBefore, dieAfter, changeAfter int
	staleReads                       bool
	changeAtEnd                      bool
}

// Sweep runs op cleanly and counts its writes. Then it runs op with stale reads
// and, for each write, dying before it, dying after it, and changing the spec
// after it. It returns an error for each run that ends in another state, loses
// a volume or restarts a pod that the clean run does not.
func Sweep(p *controlplane.Plane, op Operation) error {
	clean, err := execute(p, op, fault{})
	if err != nil {
		return fmt.Errorf("the clean run: %w", err)
	}
	if len(clean.writes) == 0 {
		return errors.New("the clean run wrote nothing")
	}
	var changed result
	if op.ChangeMind != nil {
		if changed, err = execute(p, op, fault{changeAtEnd: true}); err != nil {
			return fmt.Errorf("changing the spec at the end: %w", err)
		}
	}

	var (
		g    errgroup.Group
		mu   sync.Mutex
		errs []error
	)
	g.SetLimit(parallelRuns)
	try := func(what string, f fault, want result) {
		g.Go(func() error {
			got, err := execute(p, op, f)
			if err == nil {
				err = compare(want, got)
			}
			if err != nil {
				mu.Lock()
				defer mu.Unlock()
				errs = append(errs, fmt.Errorf("%s: %w", what, err))
			}
			return nil
		})
	}
	try("with stale reads", fault{staleReads: true}, clean)
	for i, w := range clean.writes {
		write := fmt.Sprintf("write %d (%s)", i+1, w)
		if !op.Brief {
			try("dying before "+write, fault{dieBefore: i + 1}, clean)
		}
		try("dying after "+write, fault{dieAfter: i + 1}, clean)
		if op.ChangeMind != nil && (!op.Brief || i%3 == 1) {
			try("changing the spec after "+write, fault{changeAfter: i + 1}, changed)
		}
	}
	return errors.Join(append(errs, g.Wait())...)
}

func execute(p *controlplane.Plane, op Operation, f fault) (res result, err error) {
	r := &Run{Plane: p, controller: op.Controller}
	defer func() {
		r.close()
		switch v := recover().(type) {
		case nil:
		case failure:
			err = fmt.Errorf("%s\nwrites: %q", v.message, r.writes)
		default:
			panic(v)
		}
	}()
	r.T = aborter{}
	r.open()
	op.Arrange(r)
	witness := r.Witness()
	r.writes, r.fault = nil, f
	changeMind := sync.OnceFunc(func() { op.ChangeMind(r) })
	r.changeMind = changeMind

	op.Begin(r)
	r.Settle(op.Done)
	// Timing can spare a run a write, and then its turn to change never came.
	if f.changeAtEnd || f.changeAfter > 0 {
		changeMind()
		r.Settle(op.Done)
	}
	return result{writes: r.writes, end: op.EndState(r), history: witness.History()}, nil
}

func compare(want, got result) error {
	var errs []error
	if diff := cmp.Diff(want.end, got.end); diff != "" {
		errs = append(errs, fmt.Errorf("another end state (-clean, +this run):\n%s", diff))
	}
	for _, name := range got.history.ClaimsDeleted {
		if !slices.Contains(want.history.ClaimsDeleted, name) {
			errs = append(errs, fmt.Errorf("claim %s was lost", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(got.history.PodsDeleted)) {
		if n, allowed := got.history.PodsDeleted[name], want.history.PodsDeleted[name]; n > allowed {
			errs = append(errs, fmt.Errorf("pod %s was deleted %d times, not %d", name, n, allowed))
		}
	}
	if n := got.history.MostDown; n > max(want.history.MostDown, 1) {
		errs = append(errs, fmt.Errorf("%d pods were down at once", n))
	}
	if len(errs) > 0 {
		errs = append(errs, fmt.Errorf("writes: %q", got.writes))
	}
	return errors.Join(errs...)
}

// aborter ends a run, and not the test, on a failure.
type aborter struct{}

type failure struct{ message string }

func (aborter) Helper() {}

func (aborter) Fatalf(format string, args ...any) { panic(failure{fmt.Sprintf(format, args...)}) }
