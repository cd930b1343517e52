package crashsweep

import (
	"context"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
)

// maxLag is how many reads a stale cache is behind, at most.
const maxLag = 4

func (r *Run) clients() adapter.Clients {
	write := func(verb string, o any, dryRun []string, do func() error) error {
		if len(dryRun) > 0 {
			return r.request(do)
		}
		return r.Write(verb+" "+describe(o), do)
	}
	live := interceptor.NewClient(r.Plane.Client, interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, o client.Object, opts ...client.GetOption) error {
			return r.alive(func() error { return c.Get(ctx, key, o, opts...) })
		},
		List: func(ctx context.Context, c client.WithWatch, l client.ObjectList, opts ...client.ListOption) error {
			return r.alive(func() error { return c.List(ctx, l, opts...) })
		},
		Create: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.CreateOption) error {
			return write("create", o, new(client.CreateOptions).ApplyOptions(opts).DryRun, func() error { return c.Create(ctx, o, opts...) })
		},
		Update: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.UpdateOption) error {
			return write("update", o, new(client.UpdateOptions).ApplyOptions(opts).DryRun, func() error { return c.Update(ctx, o, opts...) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, o client.Object, p client.Patch, opts ...client.PatchOption) error {
			return write("patch", o, new(client.PatchOptions).ApplyOptions(opts).DryRun, func() error { return c.Patch(ctx, o, p, opts...) })
		},
		Apply: func(ctx context.Context, c client.WithWatch, o runtime.ApplyConfiguration, opts ...client.ApplyOption) error {
			return write("apply", o, new(client.ApplyOptions).ApplyOptions(opts).DryRun, func() error { return c.Apply(ctx, o, opts...) })
		},
		Delete: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.DeleteOption) error {
			return write("delete", o, new(client.DeleteOptions).ApplyOptions(opts).DryRun, func() error { return c.Delete(ctx, o, opts...) })
		},
		DeleteAllOf: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.DeleteAllOfOption) error {
			return write("delete every", o, nil, func() error { return c.DeleteAllOf(ctx, o, opts...) })
		},
		// Status is no place for intent, and how often it is written is a
		// matter of timing. A crash loses it like everything else.
		SubResourceUpdate: func(ctx context.Context, c client.Client, sub string, o client.Object, opts ...client.SubResourceUpdateOption) error {
			return r.request(func() error { return c.SubResource(sub).Update(ctx, o, opts...) })
		},
		SubResourcePatch: func(ctx context.Context, c client.Client, sub string, o client.Object, p client.Patch, opts ...client.SubResourcePatchOption) error {
			return r.request(func() error { return c.SubResource(sub).Patch(ctx, o, p, opts...) })
		},
	})
	return adapter.Clients{Live: live, Client: interceptor.NewClient(live, interceptor.Funcs{Get: r.cache.get, List: r.cache.list})}
}

func describe(o any) string {
	kind, name := reflect.Indirect(reflect.ValueOf(o)).Type().Name(), ""
	if _, ok := o.(resource.Managed); ok {
		kind = "resource"
	} else if u, ok := o.(interface{ GetKind() string }); ok {
		kind = u.GetKind()
	}
	if n, ok := o.(interface{ GetName() string }); ok {
		name = " " + n.GetName()
	}
	return kind + name
}

// laggingCache plays the provider's cache. It hides what lacks the watched
// label and, in a run with stale reads, gives each query the answer that it had
// some reads ago. Queries lag by different amounts, as informers do.
type laggingCache struct {
	run     *Run
	answers map[string][]answer
}

type answer struct {
	object runtime.Object
	err    error
}

func (c *laggingCache) get(ctx context.Context, live client.WithWatch, key client.ObjectKey, o client.Object, opts ...client.GetOption) error {
	err := live.Get(ctx, key, o, opts...)
	if err == nil && !cached(o) {
		reflect.ValueOf(o).Elem().SetZero()
		err = kerrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	return c.lag(fmt.Sprintf("%T %s", o, key.Name), o, err)
}

func (c *laggingCache) list(ctx context.Context, live client.WithWatch, l client.ObjectList, opts ...client.ListOption) error {
	if err := live.List(ctx, l, opts...); err != nil {
		return err
	}
	items, err := meta.ExtractList(l)
	if err != nil {
		return err
	}
	err = meta.SetList(l, slices.DeleteFunc(items, func(o runtime.Object) bool { return !cached(o) }))
	return c.lag(fmt.Sprintf("%T %v", l, new(client.ListOptions).ApplyOptions(opts).LabelSelector), l, err)
}

func cached(o runtime.Object) bool {
	m, err := meta.Accessor(o)
	_, managed := o.(resource.Managed)
	return err != nil || managed || m.GetNamespace() == "" || m.GetLabels()[wellknown.LabelWatched] == "true"
}

func (c *laggingCache) lag(query string, into runtime.Object, err error) error {
	if c.answers == nil {
		c.answers = map[string][]answer{}
	}
	lag := 1 + int(crc32.ChecksumIEEE([]byte(query))%maxLag)
	past := c.answers[query]
	past = append(past[max(0, len(past)-lag):], answer{into.DeepCopyObject(), err})
	c.answers[query] = past
	if !c.run.fault.staleReads {
		return err
	}
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(past[0].object.DeepCopyObject()).Elem())
	return past[0].err
}
