package install

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/version"

	"holdfast.dev/holdfast/cluster/packages"
)

// oldestKubernetes has the IP functions that the schemas' rules use.
const oldestKubernetes = "1.31"

// A Survey is what is known of a cluster before anything is built for it.
type Survey struct {
	// Archs are those of its Linux nodes.
	Archs         []string
	HasCrossplane bool
	// Warning is for what lets Holdfast in, and would stop a claim.
	Warning string
}

// Survey fails with all that would stop the installation, and changes nothing.
func (c *Cluster) Survey(ctx context.Context, o packages.Options) (Survey, error) {
	var s Survey
	server, err := c.discovery.ServerVersion()
	if err != nil {
		return s, fmt.Errorf("cannot reach the cluster of the current kubeconfig: %w", err)
	}
	var errs []error
	if v, err := version.ParseGeneric(server.GitVersion); err == nil && v.LessThan(version.MustParseGeneric(oldestKubernetes)) {
		errs = append(errs, fmt.Errorf("the cluster runs Kubernetes %s, and Holdfast needs %s or later", server.GitVersion, oldestKubernetes))
	}

	nodes, classes, installed := &corev1.NodeList{}, &storagev1.StorageClassList{}, &pkgv1.ConfigurationList{}
	err = c.kube.List(ctx, installed)
	if s.HasCrossplane = !meta.IsNoMatchError(err); !s.HasCrossplane {
		err = nil
	}
	if err := errors.Join(err, c.kube.List(ctx, nodes), c.kube.List(ctx, classes)); err != nil {
		return s, fmt.Errorf("cannot look at the cluster, as its administrator can: %w", err)
	}
	for _, n := range nodes.Items {
		if arch := n.Status.NodeInfo.Architecture; n.Status.NodeInfo.OperatingSystem == "linux" && !slices.Contains(s.Archs, arch) {
			s.Archs = append(s.Archs, arch)
		}
	}
	if !slices.ContainsFunc(classes.Items, isDefault) {
		s.Warning = "The cluster has no default storage class, so a claim that names none gets no volume. " +
			"Make a class the default, or set storageClassName in the catalog."
	}
	for _, p := range installed.Items {
		// A second copy would fight the first over the same kinds.
		if strings.Contains(p.Spec.Package, "/"+packages.Configuration+":") && p.Name != o.ObjectName(packages.Configuration) {
			errs = append(errs, fmt.Errorf("the cluster has Holdfast from %s: upgrade it from a registry with the same path", p.Spec.Package))
		}
	}
	if _, err := exec.LookPath("kubectl"); err != nil {
		errs = append(errs, errors.New("kubectl is not on PATH"))
	}
	if _, err := exec.LookPath("helm"); err != nil && !s.HasCrossplane {
		errs = append(errs, errors.New("the cluster has no Crossplane, and helm is not on PATH to install it"))
	}
	return s, errors.Join(errs...)
}

func isDefault(class storagev1.StorageClass) bool {
	return class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
		class.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
}
