// Package connect opens a tunnel to a service, and runs a stock client in it.
package connect

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/live"
)

// A target is a pod that the Service would send an app to, and the Secret that the app would use.
type target struct {
	secret *corev1.Secret
	// host is the Service's name, which the certificate has.
	host string
	pod  *corev1.Pod
	port int32
}

func (t target) get(key string) string { return string(t.secret.Data[key]) }

func find(ctx context.Context, c *live.Cluster, s *live.Service, account string, replica bool) (target, error) {
	// Until the service has started, the Secret and the pods of this name may belong to another.
	if s.Status.Version == "" {
		return target{}, exit.Unhealthy.Errorf("%s has yet to start: see %s", s.Ref(), c.Suggest("status", s))
	}
	t := target{secret: &corev1.Secret{}}
	secret, err := secretOf(ctx, c, s, account)
	if err != nil {
		return t, err
	}
	if err := c.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: secret}, t.secret); apierrors.IsNotFound(err) {
		return t, exit.Refused.Errorf("%s has no such account yet: %w", s, err)
	} else if err != nil {
		return t, err
	}
	t.host = t.get(wellknown.KeyHost)
	if replica {
		t.host = t.get(wellknown.KeyReadHost)
		if t.host == "" {
			return t, exit.Usage.Errorf("a %s has no replicas to read from: leave out --replica", s.Object.GetKind())
		}
	}
	name, _, _ := strings.Cut(t.host, ".")
	service, pods := &corev1.Service{}, &corev1.PodList{}
	if err := c.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: name}, service); err != nil {
		return t, err
	}
	if err := c.List(ctx, pods, s.Selector()...); err != nil {
		return t, err
	}
	i := slices.IndexFunc(pods.Items, func(pod corev1.Pod) bool { return selects(service, &pod) && live.PodReady(&pod) })
	if i < 0 && s.Spec.Stopped {
		return t, exit.Unhealthy.Errorf("%s is stopped: first remove spec.stopped", s)
	}
	if i < 0 {
		return t, exit.Unhealthy.Errorf("the Service %s has no ready pod: see %s", name, c.Suggest("status", s))
	}
	t.pod = &pods.Items[i]
	for _, p := range service.Spec.Ports {
		if strconv.Itoa(int(p.Port)) == t.get(wellknown.KeyPort) {
			t.port = containerPort(t.pod, p.TargetPort)
		}
	}
	if t.port == 0 {
		return t, fmt.Errorf("the Service %s does not lead from port %s to %s", name, t.get(wellknown.KeyPort), t.pod.Name)
	}
	return t, nil
}

func secretOf(ctx context.Context, c *live.Cluster, s *live.Service, account string) (string, error) {
	if account == "" || account == "admin" {
		return s.ObjectName(account), nil
	}
	all := &managed.CredentialsList{}
	if err := c.List(ctx, all, s.Selector()...); err != nil {
		return "", err
	}
	var names []string
	for _, credentials := range all.Items {
		names = append(names, credentials.Spec.ForProvider.Username)
		if credentials.Spec.ForProvider.Username == account {
			return credentials.Name, nil
		}
	}
	return "", exit.Refused.Errorf("%s has no such account: write one of %q", s, names)
}

func selects(service *corev1.Service, pod *corev1.Pod) bool {
	return len(service.Spec.Selector) > 0 && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels))
}

func containerPort(pod *corev1.Pod, port intstr.IntOrString) int32 {
	for _, c := range pod.Spec.Containers {
		for _, p := range c.Ports {
			if port.Type == intstr.String && p.Name == port.StrVal {
				return p.ContainerPort
			}
		}
	}
	return port.IntVal
}
