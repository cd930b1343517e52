// Package live reads services and their parts from a cluster, with a namespace
// user's rights. It never reads a claim's composite resource.
package live

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "holdfast.dev/holdfast/apis/fleet/v1alpha1"
	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// FieldOwner is the manager of the fields that the plugin writes.
const FieldOwner = "kubectl-holdfast"

// Flags are kubectl's, which say where a cluster is.
type Flags struct {
	*genericclioptions.ConfigFlags
}

// A Cluster is a connection to an API server.
type Cluster struct {
	client.Client

	// Namespace comes from the flag or the kubeconfig. NamespaceGiven says that it was the flag.
	Namespace      string
	NamespaceGiven bool
	// ConnectionFlags are the flags that chose the cluster. Suggested commands end with them.
	ConnectionFlags string
	Core            corev1client.CoreV1Interface

	config *rest.Config
}

// Connect returns the cluster that the flags name.
func (f *Flags) Connect() (*Cluster, error) {
	c := &Cluster{ConnectionFlags: f.connectionFlags()}
	var err error
	c.Namespace, c.NamespaceGiven, err = f.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return nil, err
	}
	c.config, err = f.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	c.config.QPS, c.config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(appsv1.AddToScheme, corev1.AddToScheme, storagev1.AddToScheme, authenticationv1.AddToScheme, managed.AddToScheme, fleet.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return nil, err
	}
	var typed error
	c.Core, typed = corev1client.NewForConfig(c.config)
	c.Client, err = client.New(c.config, client.Options{Scheme: scheme, FieldOwner: FieldOwner})
	return c, errors.Join(err, typed)
}

var plainWord = regexp.MustCompile(`^[-\w.:/@]+$`)

func (f *Flags) connectionFlags() (words string) {
	for _, flag := range [][2]string{{"kubeconfig", *f.KubeConfig}, {"context", *f.Context}, {"cluster", *f.ClusterName}, {"server", *f.APIServer}} {
		name, value := flag[0], flag[1]
		if value == "" {
			continue
		}
		if !plainWord.MatchString(value) {
			value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
		words += " --" + name + " " + value
	}
	return words
}

// Suggest returns the command that runs a verb on a service of this cluster.
func (c *Cluster) Suggest(verb string, s *Service) string {
	return fmt.Sprintf("kubectl holdfast %s %s -n %s%s", verb, s, s.Namespace, c.ConnectionFlags)
}

// GetKind returns one object of any kind.
func (c *Cluster) GetKind(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error) {
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(kind)
	if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, u); err != nil {
		return nil, err
	}
	return u, nil
}

// ListKind returns objects of any kind.
func (c *Cluster) ListKind(ctx context.Context, kind schema.GroupVersionKind, opts ...client.ListOption) ([]unstructured.Unstructured, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind)
	err := c.List(ctx, list, opts...)
	return list.Items, err
}
