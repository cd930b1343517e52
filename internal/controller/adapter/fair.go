package adapter

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/handler"
)

// A fairQueue puts a namespace that has more resources waiting than there are workers
// behind the others, so that a thousand changes there delay no one else.
type fairQueue struct {
	priorityqueue.PriorityQueue[ctrl.Request]

	crowd int

	mu sync.Mutex
	// waiting are the names that are due now, by namespace.
	waiting map[string]sets.Set[string]
}

// newFairQueue is for controller.Options.NewQueue.
func newFairQueue(workers int) func(string, workqueue.TypedRateLimiter[ctrl.Request]) workqueue.TypedRateLimitingInterface[ctrl.Request] {
	return func(name string, limiter workqueue.TypedRateLimiter[ctrl.Request]) workqueue.TypedRateLimitingInterface[ctrl.Request] {
		q := priorityqueue.New(name, func(o *priorityqueue.Opts[ctrl.Request]) { o.RateLimiter = limiter })
		return &fairQueue{PriorityQueue: q, crowd: workers, waiting: map[string]sets.Set[string]{}}
	}
}

func (q *fairQueue) AddWithOpts(o priorityqueue.AddOpts, requests ...ctrl.Request) {
	priority := ptr.Deref(o.Priority, 0)
	for _, r := range requests {
		if o.Priority = &priority; q.join(r, o.After <= 0) {
			o.Priority = new(priority - 1)
		}
		q.PriorityQueue.AddWithOpts(o, r)
	}
}

func (q *fairQueue) join(r ctrl.Request, due bool) (crowded bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if due {
		if q.waiting[r.Namespace] == nil {
			q.waiting[r.Namespace] = sets.New[string]()
		}
		q.waiting[r.Namespace].Insert(r.Name)
	}
	return len(q.waiting[r.Namespace]) > q.crowd
}

// GetWithPriority returns the priority that was asked for, since a retry is queued with it.
func (q *fairQueue) GetWithPriority() (ctrl.Request, int, bool) {
	r, priority, shutdown := q.PriorityQueue.GetWithPriority()
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting[r.Namespace].Delete(r.Name).Len() == 0 {
		delete(q.waiting, r.Namespace)
	}
	if priority <= handler.LowPriority {
		return r, handler.LowPriority, shutdown
	}
	return r, 0, shutdown
}

func (q *fairQueue) Add(r ctrl.Request) { q.AddWithOpts(priorityqueue.AddOpts{}, r) }

func (q *fairQueue) AddAfter(r ctrl.Request, after time.Duration) {
	q.AddWithOpts(priorityqueue.AddOpts{After: after}, r)
}
