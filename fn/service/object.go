package service

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// AnnotationRendered is a hash of what was rendered for an object. It shows that
// Crossplane has applied it, whatever the API server and later steps have added.
const AnnotationRendered = "holdfast.dev/rendered"

var scheme = runtime.NewScheme()

func init() {
	utilruntime.Must(appsv1.AddToScheme(scheme))
	utilruntime.Must(corev1.AddToScheme(scheme))
	utilruntime.Must(networkingv1.AddToScheme(scheme))
	utilruntime.Must(managed.AddToScheme(scheme))
}

// An Object is a typed Kubernetes object or managed resource.
type Object interface {
	metav1.Object
	runtime.Object
}

// An object is one composed resource.
type object struct {
	key     string
	kind    schema.GroupVersionKind
	desired Object
	// hash is the annotation that encode gave it.
	hash     string
	observed observation // Zero until it exists.
	// essential says that the service is not Ready unless this is.
	essential bool
}

func (o *object) String() string { return o.kind.Kind + " " + o.desired.GetName() }

// add makes obj a part of the service, named ObjectName(part). If the object exists
// and observed is not nil, the existing one is decoded into observed.
func (c *Cluster) add(part string, obj, observed Object) *object {
	o := &object{desired: obj}
	kinds, _, err := scheme.ObjectKinds(obj)
	if err != nil {
		c.Fail(err)
		return o
	}
	o.kind = kinds[0]
	// Never change this key: Crossplane would delete the object that has the old one.
	o.key = strings.TrimSuffix(keyPrefix+strings.ToLower(o.kind.Kind)+"-"+part, "-")

	obj.GetObjectKind().SetGroupVersionKind(o.kind)
	obj.SetNamespace(c.Namespace)
	obj.SetName(c.ObjectName(part))
	obj.SetLabels(merge(c.Labels(), obj.GetLabels()))
	obj.SetAnnotations(merge(c.Annotations(), obj.GetAnnotations()))

	u := c.ownObject(o.kind, obj.GetName())
	c.read(u, &o.observed)
	if observed != nil {
		c.read(u, observed)
	}
	c.objects = append(c.objects, o)
	return o
}

func (o *object) encode() (*fnv1.Resource, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(o.desired)
	if err != nil {
		return nil, err
	}
	delete(fields, "status")
	o.hash, err = hash(o.desired)
	if err != nil {
		return nil, err
	}
	u := unstructured.Unstructured{Object: fields}
	u.SetAnnotations(merge(u.GetAnnotations(), map[string]string{AnnotationRendered: o.hash}))
	if o.startsWithFinalizer() {
		u.SetFinalizers([]string{managedFinalizer})
	}

	r := &fnv1.Resource{Ready: fnv1.Ready_READY_TRUE}
	if o.essential && !o.observed.ready() {
		r.Ready = fnv1.Ready_READY_FALSE
	}
	r.Resource, err = structpb.NewStruct(fields)
	return r, err
}

// managedFinalizer is crossplane-runtime's.
const managedFinalizer = "finalizer.managedresource.crossplane.io"

// startsWithFinalizer is true of a managed resource. The provider would add the finalizer in a
// write of its own, which counts against Crossplane's circuit breaker.
func (o *object) startsWithFinalizer() bool {
	finalized := o.observed.Meta.DeletionTimestamp != nil && !slices.Contains(o.observed.Meta.Finalizers, managedFinalizer)
	return o.kind.Group == managed.GroupVersion.Group && !finalized
}

func hash(v any) (string, error) {
	b, err := json.Marshal(v)
	if err != nil {
		return "", fmt.Errorf("cannot hash %T: %w", v, err)
	}
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:5]), nil
}

func (c *Cluster) hash(v any) string {
	h, err := hash(v)
	c.Fail(err)
	return h
}
