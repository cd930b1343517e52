package fleet

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	kwait "k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
)

// informers watch each kind for as long as an update needs it. The provider's
// own cache would keep whole objects for ever, and hide a watch that has failed.
type informers struct {
	client dynamic.Interface
	mapper meta.RESTMapper

	mu    sync.Mutex
	life  context.Context
	wake  func(update string)
	kinds map[schema.GroupVersionKind]*informer
}

// shortestLife keeps a watch that always fails from listing its kind in a loop.
const shortestLife = 10 * time.Second

type informer struct {
	cache.SharedIndexInformer

	life    context.Context
	began   time.Time
	stop    context.CancelCauseFunc
	updates sets.Set[string]
}

func (in *informer) dueForRestart() bool {
	return in.life.Err() != nil && time.Since(in.began) >= shortestLife
}

func (w *informers) each(ctx context.Context, update string, gvk schema.GroupVersionKind, visit func(*object)) error {
	in, err := w.join(update, gvk)
	if err != nil {
		return err
	}
	if err := kwait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		return in.HasSynced(), context.Cause(in.life)
	}); err != nil {
		return err
	}
	for _, item := range in.GetStore().List() {
		if o, ok := item.(*object); ok {
			visit(o)
		}
	}
	return nil
}

func (w *informers) join(update string, gvk schema.GroupVersionKind) (*informer, error) {
	m, err := w.mapper.RESTMapping(gvk.GroupKind(), gvk.Version)
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if in := w.kinds[gvk]; in != nil && !in.dueForRestart() {
		in.updates.Insert(update)
		return in, nil
	}

	in := &informer{
		SharedIndexInformer: dynamicinformer.NewFilteredDynamicInformer(w.client, m.Resource, "", 0, nil, nil).Informer(),
		updates:             sets.New(update),
		began:               time.Now(),
	}
	in.life, in.stop = context.WithCancelCause(w.life)
	changed := func(any) {
		w.mu.Lock()
		defer w.mu.Unlock()
		for update := range in.updates {
			w.wake(update)
		}
	}
	_, err = in.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: changed, UpdateFunc: func(_, o any) { changed(o) }, DeleteFunc: changed})
	if err = errors.Join(err, in.SetTransform(shrink), in.SetWatchErrorHandler(func(_ *cache.Reflector, err error) {
		// What it holds is no longer current. The next pass starts another.
		in.stop(err)
		if in.HasSynced() {
			changed(nil)
		}
	})); err != nil {
		in.stop(err)
		return nil, err
	}
	w.kinds[gvk] = in
	go in.RunWithContext(in.life)
	return in, nil
}

func shrink(item any) (any, error) {
	if u, ok := item.(*unstructured.Unstructured); ok {
		return newObject(u), nil
	}
	return item, nil
}

func (w *informers) forget(update string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for gvk, in := range w.kinds {
		if in.updates.Delete(update).Len() == 0 {
			in.stop(nil)
			delete(w.kinds, gvk)
		}
	}
}
