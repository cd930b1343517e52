package service

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service/check"
)

// annotationStartedWith is a hash of what a companion reads only as it starts.
const annotationStartedWith = "holdfast.dev/started-with"

// A Companion is a stateless client of the members that comes with the service,
// such as a user interface. The service is Ready without it.
type Companion struct {
	// Part names its objects and its container.
	Part     string
	Replicas int32
	// Pod has its image and its one port in Container.
	Pod       Pod
	Resources corev1.ResourceRequirements
	// Scheduling gives the nodeSelector and the tolerations.
	Scheduling v1alpha1.Scheduling
	// Scraped says that its port is for the platform's scrapers, not for clients.
	Scraped bool
	// Routes lead to it from outside the cluster.
	Routes *Routes
	// CertificateSecrets name the certificates that it reads only at startup.
	CertificateSecrets []string
}

// companionSelector differs from the members' in the name, which keeps a
// companion out of their Services and budgets.
func (c *Cluster) companionSelector(part string) map[string]string {
	return merge(c.selector(), map[string]string{wellknown.LabelName: c.Engine + "-" + part})
}

// CompanionResources accepts or refuses a companion's resources, and fills in the defaults.
func (c *Cluster) CompanionResources(path *field.Path, want, defaults v1alpha1.Resources) corev1.ResourceRequirements {
	return withDefaults(admit(c, path, want, c.checkResources), defaults)
}

// addCompanion adds a Deployment and its Service. The Deployment restarts for the
// restart token, for new passwords, and when the CA or one of its certificates changes.
func (c *Cluster) addCompanion(d Companion) {
	if c.spec.Stopped {
		d.Replicas = 0
	}
	if d.Pod.Files != nil {
		d.Pod.Volumes = withConfigMap(d.Pod.Volumes, c.addFiles(d.Part, d.Pod.Files))
	}
	selector, port := c.companionSelector(d.Part), d.Pod.Container.Ports[0]
	d.Pod.Container.Name = d.Part
	pod := c.restrictedPod(d.Pod, d.Resources)
	pod.NodeSelector, pod.Tolerations = d.Scheduling.NodeSelector, d.Scheduling.Tolerations
	startedWith := c.hash([]any{
		d.Pod.Restarts, c.token(wellknown.ActionRestart).Value,
		LastNonZero(c, "passwords", c.handled()[wellknown.ActionRotatePasswords]),
		LastNonZero(c, "certificates/"+d.Part, c.certificateState(d.CertificateSecrets)),
	})

	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Labels:      merge(c.Labels(), selector),
			Annotations: merge(c.Annotations(), map[string]string{annotationStartedWith: startedWith}),
		},
		Spec: pod,
	}
	var observed appsv1.Deployment
	c.read(c.ownObject(appsv1.SchemeGroupVersion.WithKind("Deployment"), c.ObjectName(d.Part)), &observed)
	// Earlier releases gave companions no ServiceAccount and no annotation for the
	// autoscaler. Adding them would restart the pod, so wait until it restarts anyway.
	was := observed.Spec.Template
	isCurrent := was.Spec.ServiceAccountName != "" || was.Annotations[annotationScratch] != ""
	if isCurrent || was.Annotations[annotationStartedWith] != startedWith {
		c.podIdentityFor(d.Pod).setServiceAccount(&template.Spec)
		allowScaleDown(&template)
	} else {
		template.Spec.SecurityContext = was.Spec.SecurityContext
	}
	c.patchPod(&template, c.Catalog.PodPatch)
	c.add(d.Part, &appsv1.Deployment{Spec: appsv1.DeploymentSpec{
		Replicas: &d.Replicas,
		Selector: &metav1.LabelSelector{MatchLabels: selector},
		// Two versions must not run together, and an old pod's files may be gone.
		Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
		Template: template,
	}}, nil)
	if s := observed.Status; s.ObservedGeneration != observed.Generation || min(s.UpdatedReplicas, s.AvailableReplicas) < d.Replicas {
		c.pending.add(reasonCompanionStarting, fmt.Sprintf("Waiting for the pods of Deployment %s. If this lasts, see their events and logs.", c.ObjectName(d.Part)))
	}

	service := clusterIP(selector, port.ContainerPort, port)
	service.Labels = map[string]string{labelCompanion: d.Part}
	c.add(d.Part, service, nil)
	if d.Routes != nil {
		c.addRoutes(*d.Routes)
	}
}

// certificateState changes with the trusted CAs and with the certificates in some
// Secrets. It is empty while the CertificateSet has no status.
func (c *Cluster) certificateState(secrets []string) string {
	p, at := c.certificates.Spec.ForProvider, c.certificates.Status.AtProvider
	if len(at.Certificates) == 0 {
		return ""
	}
	// A supplied certificate brings its own CA.
	secrets = slices.Clone(secrets)
	for _, cert := range p.Certificates {
		if cert.FromSecretRef != nil {
			secrets = append(secrets, cert.SecretName)
		}
	}
	state := []any{at.CAStage, at.CANotAfter}
	for _, cert := range at.Certificates {
		if slices.Contains(secrets, cert.SecretName) {
			state = append(state, cert.NotAfter.UTC().Format(time.RFC3339))
		}
	}
	return c.hash(state)
}

func (c *Cluster) checkResources(path *field.Path, want, running v1alpha1.Resources) field.ErrorList {
	limits := c.Catalog.Limits.Resources.List()
	return slices.Concat(
		check.Resources(path, want),
		check.Within(path.Child("requests"), want.Requests.List(), running.Requests.List(), limits),
		check.Within(path.Child("limits"), want.Limits.List(), running.Limits.List(), limits),
	)
}
