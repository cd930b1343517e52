package archive

import (
	"context"
	"net/http"
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/backup/retention"
)

// Take takes a snapshot of everything, or sees the one of that name to its end.
type Take struct {
	Repository
	Snapshot string
	// Anew is for after a failure: the server gives a repository up once it has
	// found it changed, until it is registered again.
	Anew bool
}

func (t Take) run(ctx context.Context, n Node) (Result, error) {
	if t.Anew {
		// The server refuses while this very snapshot runs.
		if _, err := (Unregister{Name: t.Name}).run(ctx, n); err != nil && !isFinal(err) {
			return Result{}, err
		}
	}
	if err := t.register(ctx, n); err != nil {
		return Result{}, err
	}
	s, err := t.find(ctx, n, t.Snapshot)
	if err == nil && s == nil {
		err = t.create(ctx, n)
	}
	if err != nil {
		return Result{}, err
	}
	return Result{}, poll(ctx, func() (bool, error) {
		switch s, err := t.find(ctx, n, t.Snapshot); {
		case err != nil:
			return false, err
		case s == nil:
			return false, fail("the cluster gave it up (see the log of the elected cluster manager)")
		case s.State == stateRunning:
			return false, nil
		default:
			return true, s.incomplete()
		}
	})
}

func (t Take) create(ctx context.Context, n Node) error {
	// Without this, nodes that see different directories would each report success.
	if err := n.Do(ctx, http.MethodPost, t.path("_verify"), nil, nil); err != nil {
		return err
	}
	// Only a request that waits hears why the last step failed. What a partial
	// snapshot has can still be restored by hand.
	return n.Do(ctx, http.MethodPut, t.path(t.Snapshot)+"?wait_for_completion=true", struct {
		Wildcards string   `json:"expand_wildcards"`
		Partial   bool     `json:"partial"`
		Global    bool     `json:"include_global_state"`
		Metadata  metadata `json:"metadata"`
	}{"all", true, true, metadata{Format: format}}, nil)
}

// Tidy deletes the snapshots that have expired, and lists the rest.
type Tidy struct {
	Repository
	Keep time.Duration
	// After is the last attempt, so that each is followed by another job.
	After string
}

func (t Tidy) run(ctx context.Context, n Node) (Result, error) {
	if err := t.register(ctx, n); err != nil {
		return Result{}, err
	}
	all, err := t.contents(ctx, n)
	if err != nil {
		return Result{}, err
	}
	readable, err := t.list(ctx, n, "_all", "?ignore_unavailable=true")
	if err != nil {
		return Result{}, err
	}
	r, toDelete := splitExpired(all, readable, t.Keep, time.Now())
	for _, name := range toDelete {
		if err := n.Do(ctx, http.MethodDelete, t.path(name), nil, nil); err != nil {
			return Result{}, err
		}
	}
	return r, nil
}

// splitExpired says what stays and what goes. Only a snapshot that can be read lets an
// older one expire. Of those that failed, the last stays until there is a later one.
func splitExpired(all, readable []Snapshot, keep time.Duration, now time.Time) (r Result, toDelete []string) {
	var completed []time.Time
	for i, s := range all {
		at := slices.IndexFunc(readable, func(o Snapshot) bool { return o.Name == s.Name })
		switch {
		case s.State == stateRunning:
		case s.State != stateSuccess && i < len(all)-1:
			toDelete = append(toDelete, s.Name)
		case s.State != stateSuccess:
		case at < 0:
			r.Damaged = append(r.Damaged, s.Name)
		default:
			s = readable[at]
			s.Indices = nil
			r.Snapshots, completed = append(r.Snapshots, s), append(completed, s.Ended())
		}
	}
	expired := retention.Expired(completed, keep, now)
	for _, s := range r.Snapshots[:expired] {
		toDelete = append(toDelete, s.Name)
	}
	r.Snapshots = r.Snapshots[expired:]
	// A damaged snapshot expires when it would have if it were whole.
	windowIsCovered := len(r.Snapshots) > 0 && r.Snapshots[0].Ended().Before(now.Add(-keep))
	for windowIsCovered && len(r.Damaged) > 0 && r.Damaged[0] < r.Snapshots[0].Name {
		toDelete, r.Damaged = append(toDelete, r.Damaged[0]), r.Damaged[1:]
	}
	return r, toDelete
}
