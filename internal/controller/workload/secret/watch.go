package secret

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/metadata"
	toolscache "k8s.io/client-go/tools/cache"
	toolswatch "k8s.io/client-go/tools/watch"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Watch returns a source that wakes a resource when a Secret that it names is
// created, changed or deleted, whoever owns it.
//
// Users' Secrets have no label to select on. An informer would hold them all,
// so this is a bare watch of metadata that stores nothing. Where an informer
// would list again to find what it missed, this wakes every resource.
func Watch[T resource.Managed](mgr ctrl.Manager, empty resource.ManagedList, names func(T) []string) (source.Source, error) {
	return watchAll(mgr, "secrets", empty, names)
}

// WatchConfigMaps is Watch for what a user may keep in a ConfigMap instead.
func WatchConfigMaps[T resource.Managed](mgr ctrl.Manager, empty resource.ManagedList, names func(T) []string) (source.Source, error) {
	return watchAll(mgr, "configmaps", empty, names)
}

func watchAll[T resource.Managed](mgr ctrl.Manager, plural string, empty resource.ManagedList, names func(T) []string) (source.Source, error) {
	c, err := metadata.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, fmt.Errorf("cannot create a client for the metadata of %s: %w", plural, err)
	}
	return source.Func(func(ctx context.Context, q workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		w := watcher[T]{
			secrets:   c.Resource(corev1.SchemeGroupVersion.WithResource(plural)),
			resources: mgr.GetCache(),
			empty:     empty,
			names:     names,
			wake:      q.Add,
		}
		go wait.UntilWithContext(ctx, func(ctx context.Context) {
			if err := w.follow(ctx); err != nil && ctx.Err() == nil {
				mgr.GetLogger().Info("Starting a watch again", "resource", plural, "error", err)
			}
		}, time.Second)
		return nil
	}), nil
}

type watcher[T resource.Managed] struct {
	secrets   metadata.ResourceInterface
	resources client.Reader
	empty     resource.ManagedList
	names     func(T) []string
	wake      func(ctrl.Request)
}

// follow returns when the watch cannot be resumed.
func (w watcher[T]) follow(ctx context.Context) error {
	now, err := w.secrets.List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return fmt.Errorf("cannot list: %w", err)
	}
	if err := w.wakeWhere(ctx, metav1.NamespaceAll, func(T) bool { return true }); err != nil {
		return err
	}
	events, err := toolswatch.NewRetryWatcherWithContext(ctx, now.ResourceVersion, &toolscache.ListWatch{WatchFuncWithContext: w.secrets.Watch})
	if err != nil {
		return fmt.Errorf("cannot watch: %w", err)
	}
	defer events.Stop()

	for e := range events.ResultChan() {
		s, ok := e.Object.(*metav1.PartialObjectMetadata)
		if !ok {
			return kerrors.FromObject(e.Object)
		}
		// A synced cache fails only for a namespace that it does not cover.
		_ = w.wakeWhere(ctx, s.Namespace, func(mg T) bool { return slices.Contains(w.names(mg), s.Name) })
	}
	return nil
}

func (w watcher[T]) wakeWhere(ctx context.Context, namespace string, affected func(T) bool) error {
	list, _ := w.empty.DeepCopyObject().(resource.ManagedList)
	if err := w.resources.List(ctx, list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("cannot list the resources that use them: %w", err)
	}
	for _, item := range list.GetItems() {
		if mg, ok := item.(T); ok && affected(mg) {
			w.wake(ctrl.Request{NamespacedName: client.ObjectKeyFromObject(mg)})
		}
	}
	return nil
}
