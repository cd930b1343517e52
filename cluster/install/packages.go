package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/cluster/packages"
	"holdfast.dev/holdfast/internal/controller/podstatus"
)

// An installer has Crossplane install a release.
type installer struct {
	kube    client.Client
	release *packages.Release
}

// Install applies a release that has been pushed, and waits until a claim would be served by it.
func (c *Cluster) Install(ctx context.Context, r *packages.Release) error {
	i := installer{kube: c.kube, release: r}
	runtimes, err1 := r.Packages(packages.Provider, packages.Function)
	configuration, err2 := r.Packages(packages.Configuration)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	// Crossplane upgrades no dependency, so all three are set, the dependencies first.
	if err := apply(ctx, slices.Concat(r.Manifest, runtimes)); err != nil {
		return err
	}
	err := c.await(ctx,
		func(ctx context.Context) error { return i.fetched(ctx, &pkgv1.Provider{}, packages.Provider) },
		func(ctx context.Context) error { return i.fetched(ctx, &pkgv1.Function{}, packages.Function) },
		func(ctx context.Context) error { return i.running(ctx, packages.Provider) },
		func(ctx context.Context) error { return i.running(ctx, packages.Function) })
	if err != nil {
		return err
	}
	if err := apply(ctx, configuration); err != nil {
		return err
	}
	return c.await(ctx,
		func(ctx context.Context) error {
			return i.healthy(ctx, &pkgv1.Provider{}, &pkgv1.ProviderRevision{}, packages.Provider)
		},
		func(ctx context.Context) error {
			return i.healthy(ctx, &pkgv1.Function{}, &pkgv1.FunctionRevision{}, packages.Function)
		},
		func(ctx context.Context) error {
			return i.healthy(ctx, &pkgv1.Configuration{}, &pkgv1.ConfigurationRevision{}, packages.Configuration)
		},
		i.served)
}

const pullAdvice = "The cluster must reach the registry under the same name, and a private one needs PULL_SECRET"

func (i installer) fetched(ctx context.Context, p pkgv1.Package, repository string) error {
	if err := i.kube.Get(ctx, client.ObjectKey{Name: i.release.ObjectName(repository)}, p); err != nil {
		return err
	}
	switch want, why := i.release.Ref(repository), p.GetCondition(pkgv1.TypeInstalled).Message; {
	case p.GetCurrentIdentifier() == want:
		return nil
	case strings.Contains(why, "cannot unpack"):
		return hopelessError{fmt.Errorf("the pod of Crossplane cannot fetch %s: %s. %s", want, why, pullAdvice)}
	default:
		return fmt.Errorf("%s has not fetched %s yet. %s", p.GetName(), want, why)
	}
}

// healthy asks the revision too, since for a moment the package still has the last one's conditions.
func (i installer) healthy(ctx context.Context, p pkgv1.Package, rev pkgv1.PackageRevision, repository string) error {
	if err := i.fetched(ctx, p, repository); err != nil {
		return err
	}
	if err := i.kube.Get(ctx, client.ObjectKey{Name: p.GetCurrentRevision()}, rev); err != nil {
		return err
	}
	return allTrue(p.GetName(), rev.GetCondition(pkgv1.TypeRevisionHealthy), p.GetCondition(pkgv1.TypeInstalled), p.GetCondition(pkgv1.TypeHealthy))
}

// running holds when all of a package's pods are there and ready, and no older one is left to lead.
func (i installer) running(ctx context.Context, repository string) error {
	var deployments appsv1.DeploymentList
	if err := i.kube.List(ctx, &deployments, client.InNamespace(Namespace)); err != nil {
		return err
	}
	var pods corev1.PodList
	if err := i.kube.List(ctx, &pods, client.InNamespace(Namespace), client.MatchingLabels{"app.kubernetes.io/name": repository}); err != nil {
		return err
	}
	want := i.release.Ref(repository)
	for _, pod := range pods.Items {
		if pod.Spec.Containers[0].Image != want {
			return fmt.Errorf("pod %s of an earlier version is still there", pod.Name)
		}
		for _, c := range pod.Status.ContainerStatuses {
			if why := podstatus.PullFailure(c); why != "" {
				return hopelessError{fmt.Errorf("the node %s cannot pull %s: %s. %s", pod.Spec.NodeName, want, why, pullAdvice)}
			}
		}
		if why := podstatus.Obstacle(&pod); why != "" {
			return fmt.Errorf("pod %s does not start: %s", pod.Name, why)
		}
	}
	for _, d := range deployments.Items {
		if d.Spec.Template.Spec.Containers[0].Image != want {
			continue
		}
		if d.Status.ReadyReplicas < *d.Spec.Replicas {
			return fmt.Errorf("%s has %d of %d pods ready", d.Name, d.Status.ReadyReplicas, *d.Spec.Replicas)
		}
		return nil
	}
	// The revision has the reason, such as too old a Crossplane.
	var p pkgv1.Package = &pkgv1.Provider{}
	if repository == packages.Function {
		p = &pkgv1.Function{}
	}
	err := i.kube.Get(ctx, client.ObjectKey{Name: i.release.ObjectName(repository)}, p)
	return errors.Join(err, fmt.Errorf("nothing runs %s yet. %s", want, p.GetCondition(pkgv1.TypeHealthy).Message))
}

// served holds when Crossplane's controllers for every XR and claim have started.
func (i installer) served(ctx context.Context) error {
	var xrds xpextv1.CompositeResourceDefinitionList
	if err := i.kube.List(ctx, &xrds); err != nil {
		return err
	}
	for _, xrd := range xrds.Items {
		if xrd.Spec.Group != v1alpha1.GroupVersion.Group {
			continue
		}
		conditions := []xpv2.Condition{xrd.Status.GetCondition(xpextv1.TypeEstablished)}
		if xrd.OffersClaim() {
			conditions = append(conditions, xrd.Status.GetCondition(xpextv1.TypeOffered))
		}
		if err := allTrue(xrd.Name, conditions...); err != nil {
			return err
		}
	}
	// A pipeline is invalid for a moment after each new revision of its function.
	var revisions xpextv1.CompositionRevisionList
	if err := i.kube.List(ctx, &revisions); err != nil {
		return err
	}
	for _, rev := range revisions.Items {
		if len(rev.Spec.Pipeline) != 1 || rev.Spec.Pipeline[0].FunctionRef.Name != i.release.ObjectName(packages.Function) {
			continue
		}
		if err := allTrue(rev.Name, rev.GetCondition(xpextv1.TypeValidPipeline)); err != nil {
			return err
		}
	}
	return nil
}

func allTrue(name string, conditions ...xpv2.Condition) error {
	for _, c := range conditions {
		if c.Status != corev1.ConditionTrue {
			return errors.New(strings.TrimSpace(fmt.Sprintf("%s is not %s yet. %s", name, c.Type, c.Message)))
		}
	}
	return nil
}
