package adapter

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/api/equality"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A pass remembers the managed resource as the API server last returned it.
type pass struct {
	stored client.Object
	gone   bool
	// cached says that it has only come from the cache so far.
	cached bool
	// version is the last resource version that the pass has read or written.
	version string
}

type passKey struct{}

// passFor returns the pass under way if o is its managed resource.
func passFor(ctx context.Context, o client.Object) (*pass, bool) {
	_, isManaged := o.(resource.Managed)
	p, ok := ctx.Value(passKey{}).(*pass)
	return p, ok && isManaged
}

func (p *pass) remember(o client.Object, err error) error {
	if p.gone = kerrors.IsNotFound(err); err == nil {
		p.stored, _ = o.DeepCopyObject().(client.Object)
		p.cached, p.version = false, o.GetResourceVersion()
	}
	return err
}

// resourceClient is how the managed reconciler reads and writes the managed
// resource itself.
type resourceClient struct {
	client.Client

	live client.Reader
	// versions is nil unless the kind is ReadFromCache. It has each resource's version at the end of its last pass.
	versions *sync.Map
}

// Get takes no cached copy that may predate the last pass. That would act on an
// old spec, and mistake a needed status write for a needless one.
func (c resourceClient) Get(ctx context.Context, key client.ObjectKey, o client.Object, opts ...client.GetOption) error {
	p, ok := passFor(ctx, o)
	if !ok {
		return c.live.Get(ctx, key, o, opts...)
	}
	if c.versions != nil && c.Client.Get(ctx, key, o, opts...) == nil {
		if last, known := c.versions.Load(key); !known || last == o.GetResourceVersion() {
			err := p.remember(o, nil)
			p.cached = true
			return err
		}
		// Decoding would merge into the cached copy.
		reflect.ValueOf(o).Elem().SetZero()
	}
	return p.remember(o, c.live.Get(ctx, key, o, opts...))
}

// FromCache reports whether the resource of the pass under way may be out of date.
func FromCache(ctx context.Context) bool {
	p, ok := ctx.Value(passKey{}).(*pass)
	return ok && p.cached
}

// Update sends only what changed, which is metadata: no kind late-initialises.
// Sending the whole object would rewrite the
// spec in Go's spelling ("1024Mi" as "1Gi") and take fields from their owner.
func (c resourceClient) Update(ctx context.Context, o client.Object, opts ...client.UpdateOption) error {
	p, ok := passFor(ctx, o)
	if !ok || p.stored == nil {
		return c.Client.Update(ctx, o, opts...)
	}
	// With fixed names these guard nothing, and each write to a composed
	// resource counts against its composite's circuit breaker.
	meta.RemoveAnnotations(o, meta.AnnotationKeyExternalCreatePending, meta.AnnotationKeyExternalCreateSucceeded, meta.AnnotationKeyExternalCreateFailed)
	if maps.Equal(o.GetAnnotations(), p.stored.GetAnnotations()) && slices.Equal(o.GetFinalizers(), p.stored.GetFinalizers()) {
		return nil
	}
	p.stored.SetResourceVersion(o.GetResourceVersion())
	// The answer has the old status. Decoded into o, it would undo what Observe has found.
	answer, _ := o.DeepCopyObject().(client.Object)
	err := p.remember(answer, c.Patch(ctx, answer, client.MergeFromWithOptions(p.stored, client.MergeFromWithOptimisticLock{})))
	o.SetResourceVersion(answer.GetResourceVersion())
	o.SetManagedFields(answer.GetManagedFields())
	return err
}

func (c resourceClient) Status() client.SubResourceWriter {
	return quietStatus{c.Client.Status()}
}

// quietStatus skips a status write that would change nothing.
type quietStatus struct{ client.SubResourceWriter }

func (w quietStatus) Update(ctx context.Context, o client.Object, opts ...client.SubResourceUpdateOption) error {
	p, ok := passFor(ctx, o)
	if !ok {
		return w.SubResourceWriter.Update(ctx, o, opts...)
	}
	// Every way through the managed reconciler ends here.
	setKstatus(o)
	if traceStatus(ctx, o); sameButForTimes.DeepEqual(p.stored, o) {
		return nil
	}
	err := w.SubResourceWriter.Update(ctx, o, opts...)
	if p.version = o.GetResourceVersion(); err != nil {
		// The write may have happened, so no cached copy will do.
		p.version = ""
	}
	return err
}

// sameButForTimes ignores a condition that changed and changed back in one pass.
var sameButForTimes = func() interface{ DeepEqual(a, b any) bool } {
	e := equality.Semantic.Copy()
	if err := e.AddFunc(func(a, b xpv2.Condition) bool {
		return a.Equal(b) && a.ObservedGeneration == b.ObservedGeneration
	}); err != nil {
		panic(err)
	}
	return e
}()
