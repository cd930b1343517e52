// Package archive holds the jobs that take, expire and restore OpenSearch's
// snapshots. Each may take hours, and may be run again after dying at any
// request. It knows the REST API, and neither Kubernetes nor when one is due.
package archive

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// A Node is one that jobs are run through.
type Node interface {
	Do(ctx context.Context, method, path string, body, out any) error
}

// A Job is plain data, and two that are equal are the same piece of work.
type Job interface {
	run(ctx context.Context, n Node) (Result, error)
}

// These have no result but their failure.
var _ = []Job{Take{}, Restore{}, Admit{}, Wipe{}, Unregister{}}

// A Result is how a job ended. Each fills in its own fields.
type Result struct {
	// Failure is why the cluster could not do it, as a clause.
	Failure string
	// InUse says that the cluster has users, and so that nothing was restored or deleted.
	InUse bool

	// Snapshots are complete, and oldest first. Damaged names those that cannot be read.
	Snapshots []Snapshot
	Damaged   []string
	// Indices names some of the cluster's.
	Indices []string
	// Begun says that a restore has been under way.
	Begun bool
}

// A failure is a job's own verdict.
type failure string

func (f failure) Error() string { return string(f) }

func fail(format string, args ...any) error { return failure(fmt.Sprintf(format, args...)) }

var errInUse = errors.New("the cluster has users")

// Run returns an error only if the node could not say how the job went. It is
// then to be run again, perhaps through another node.
func Run(ctx context.Context, n Node, e Job) (Result, error) {
	r, err := e.run(ctx, n)
	switch {
	case errors.Is(err, errInUse):
		return Result{InUse: true}, finishAdmission(ctx, n)
	case isFinal(err):
		return Result{Failure: explain(err)}, nil
	}
	return r, err
}

func isFinal(err error) bool {
	if e, ok := errors.AsType[*rest.Error](err); ok {
		// A 503 is also the answer to some requests about a repository that is in use.
		return e.Status != http.StatusServiceUnavailable && e.Status != http.StatusTooManyRequests && !rest.IsNoManager(err)
	}
	_, own := errors.AsType[failure](err)
	return own
}

// explain adds advice to those of the server's errors that do not say what to do.
func explain(err error) string {
	text := err.Error()
	if e, ok := errors.AsType[*rest.Error](err); ok {
		text = e.Reason
		if !strings.Contains(text, e.Root) {
			text += ": " + e.Root
		}
	}
	text = strings.TrimSuffix(text, ".")
	switch {
	case strings.Contains(text, "repository type [s3] does not exist"):
		return "the nodes' image has no plugin " + opensearchpod.S3Plugin + ". Use a volume, or ask the platform team to correct the catalog"
	case strings.Contains(text, "Unknown s3 client name"), strings.Contains(text, "Status Code: 403"):
		return text + ". Nodes read the bucket's Secret as they start: after changing it, set the annotation holdfast.dev/restart"
	case strings.Contains(text, "is wrong; expecting"):
		return text + ". Pods ask for a bucket's region as they start: give region, or set the annotation holdfast.dev/restart"
	}
	return text
}

// pollEvery is how often work that the cluster does by itself is asked about.
const pollEvery = 500 * time.Millisecond

// poll asks less often the longer it has taken.
func poll(ctx context.Context, done func() (bool, error)) error {
	for began := time.Now(); ; {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(pollEvery+time.Since(began)/20, 10*time.Second)):
		}
	}
}
