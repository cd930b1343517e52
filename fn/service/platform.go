package service

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/fn/service/catalog"
)

var (
	namespaceKind      = corev1.SchemeGroupVersion.WithKind("Namespace")
	serviceAccountKind = corev1.SchemeGroupVersion.WithKind("ServiceAccount")
)

// OpenShift gives each namespace ids of its own, and admits no pod with others.
const (
	annotationUserRange  = "openshift.io/sa.scc.uid-range"
	annotationGroupRange = "openshift.io/sa.scc.supplemental-groups"
)

// A podIdentity is the ServiceAccount and the IDs that the service's pods run with.
type podIdentity struct {
	// account is empty if the service cannot have its own.
	account string
	// pullSecrets are those of the namespace's default account.
	pullSecrets []corev1.LocalObjectReference
	// user and volumeGroup are zero unless the namespace assigns them.
	user, volumeGroup int64
}

func (c *Cluster) resolvePodIdentity() {
	var namespace corev1.Namespace
	c.read(c.world.get(namespaceKind, "", c.Namespace), &namespace)
	t := podIdentity{user: firstID(namespace.Annotations[annotationUserRange]), volumeGroup: firstID(namespace.Annotations[annotationGroupRange])}
	if t.volumeGroup == 0 {
		t.volumeGroup = t.user
	}

	// Copy the default ServiceAccount's pull secrets, which is where people put a
	// namespace's. OpenShift needs no copy, since it gives each account its own.
	var stock corev1.ServiceAccount
	c.read(c.world.get(serviceAccountKind, c.Namespace, "default"), &stock)
	if t.user == 0 {
		t.pullSecrets = stock.ImagePullSecrets
	}
	if c.nameIsFree(serviceAccountKind, "") {
		c.add("", &corev1.ServiceAccount{AutomountServiceAccountToken: new(false)}, nil)
		t.account = c.ObjectName()
	}
	c.podIdentity = t
}

// firstID reads the start of "1000680000/10000" or "1000680000-1000689999".
func firstID(ranges string) int64 {
	digits, _, _ := strings.Cut(strings.NewReplacer("-", "/", ",", "/").Replace(ranges), "/")
	id, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		return 0
	}
	return int64(id)
}

// podIdentityFor ignores the namespace's IDs for an image that needs a fixed user.
// Such a pod keeps the default ServiceAccount, which an administrator may have granted an exception.
func (c *Cluster) podIdentityFor(pod Pod) podIdentity {
	if c.podIdentity.user == 0 || !pod.FixedUser {
		return c.podIdentity
	}
	c.Note(fmt.Sprintf("The official image runs only as the user %d, and not as the user that the namespace assigns. "+
		"Ask the platform team for an image that takes any user: see \"Users and groups\" in the manual.", pod.UserID))
	return podIdentity{}
}

// runAs gives a pod the namespace's ids, or else the image's.
func (t podIdentity) runAs(s *corev1.PodSecurityContext, image int64) {
	s.RunAsUser, s.RunAsGroup, s.FSGroup = new(image), new(image), new(image)
	if t.user != 0 {
		s.RunAsUser, s.RunAsGroup, s.FSGroup = new(t.user), new(int64(0)), new(t.volumeGroup)
	}
}

func (t podIdentity) setServiceAccount(pod *corev1.PodSpec) {
	pod.ServiceAccountName = t.account
	if t.account != "" && len(pod.ImagePullSecrets) == 0 {
		pod.ImagePullSecrets = t.pullSecrets
	}
}

func (c *Cluster) patchPod(template *corev1.PodTemplateSpec, patches ...catalog.PodPatch) {
	for _, patch := range patches {
		if err := patch.ApplyTo(template); err != nil {
			c.block(reasonCatalogInvalid, fmt.Errorf("the platform team must correct a patch in the catalog: %w", err))
		}
	}
}
