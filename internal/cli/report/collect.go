package report

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/status"
	"holdfast.dev/holdfast/internal/record"
)

// maxLogBytes bounds each container's log, whatever its lines hold.
const maxLogBytes = 8 << 20

var nativeKinds = []schema.GroupVersionKind{
	{Version: "v1", Kind: "Service"},
	{Group: "apps", Version: "v1", Kind: "StatefulSet"},
	{Group: "apps", Version: "v1", Kind: "Deployment"},
	{Group: "batch", Version: "v1", Kind: "Job"},
	{Group: "policy", Version: "v1", Kind: "PodDisruptionBudget"},
	{Group: "networking.k8s.io", Version: "v1", Kind: "NetworkPolicy"},
}

// A collector fills a bundle with one service.
type collector struct {
	*live.Cluster

	bundle  *bundle
	service *live.Service
	parts   *live.Parts
	scrub   scrubber
	// names are those of the objects so far, whose events are wanted.
	names []string
}

// collect goes on past what it cannot read, which the bundle lists.
func collect(ctx context.Context, cluster *live.Cluster, s *live.Service, b *bundle, lines int64) {
	c := &collector{Cluster: cluster, bundle: b, service: s}
	var err error
	c.parts, err = c.Parts(ctx, s)
	c.miss("parts", err)
	known := c.secrets(ctx)

	c.put("status.yaml", status.Gather(ctx, cluster, s))
	c.object("service", s.Object)
	for _, u := range c.parts.Managed {
		c.object("managed/"+u.GetKind(), u)
	}
	for _, claim := range c.parts.Volumes {
		c.object("native/PersistentVolumeClaim", &claim)
	}
	for _, pod := range c.parts.Pods {
		c.object("native/Pod", &pod)
	}
	for _, kind := range nativeKinds {
		list, err := c.ListKind(ctx, kind, s.Selector()...)
		c.miss(kind.Kind, err)
		for _, u := range list {
			c.object("native/"+kind.Kind, &u)
		}
	}
	stored := &corev1.ConfigMap{}
	if err := c.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: record.Name(s.ObjectName())}, stored); !c.miss("record", err) {
		c.object("record", stored)
	}
	c.events(ctx)
	if !known {
		c.miss("logs", errors.New("they may quote Secrets that could not be read, whose values therefore cannot be removed"))
	} else if lines > 0 {
		c.logs(ctx, lines)
	}
}

func (c *collector) miss(what string, err error) bool {
	if err != nil {
		c.bundle.missing = append(c.bundle.missing, fmt.Sprintf("%s: %s: %s", c.service, what, c.scrub.text(err.Error())))
	}
	return err != nil
}

func (c *collector) put(name string, v any) {
	c.miss(name, c.bundle.putYAML(c.path(name), v, c.scrub.tree))
}

func (c *collector) path(name string) string { return c.service.Ref() + "/" + name }

func (c *collector) object(dir string, o client.Object) {
	c.names = append(c.names, o.GetName())
	c.put(strings.ToLower(dir)+"/"+o.GetName()+".yaml", o)
}

// secrets teaches the scrubber the service's own Secrets and those that it
// names, and lists their keys. It reports whether it could read them.
func (c *collector) secrets(ctx context.Context) bool {
	for _, env := range c.service.Spec.Env {
		c.scrub.ownEnv = append(c.scrub.ownEnv, env.Name)
		if len(env.Value) >= shortSecret {
			c.scrub.learn(env.Value)
		}
	}
	for _, text := range c.service.Details.Confidential {
		c.scrub.learnParts(text)
	}
	own := &corev1.SecretList{}
	known := !c.miss("Secrets", c.List(ctx, own, c.service.Selector()...))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(namedSecrets("", c.service.Object.Object["spec"])))) {
		var secret corev1.Secret
		if err := c.Get(ctx, client.ObjectKey{Namespace: c.service.Namespace, Name: name}, &secret); c.miss("Secret "+name, err) {
			known = known && apierrors.IsNotFound(err)
			continue
		}
		own.Items = append(own.Items, secret)
	}
	keys := map[string][]string{}
	for _, secret := range own.Items {
		c.scrub.learnSecret(&secret)
		keys[secret.Name] = slices.Sorted(maps.Keys(secret.Data))
	}
	c.put("secret-keys.yaml", keys)
	return known
}

// namedSecrets finds the Secrets that a spec names, by the API's naming of such fields.
func namedSecrets(field string, v any) (names []string) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			names = append(names, namedSecrets(field, item)...)
		}
	case map[string]any:
		if name, ok := v["name"].(string); ok && strings.Contains(strings.ToLower(field), "secret") {
			names = append(names, name)
		}
		for key, value := range v {
			names = append(names, namedSecrets(key, value)...)
		}
	case string:
		if strings.HasSuffix(strings.ToLower(field), "secretname") {
			names = append(names, v)
		}
	}
	return names
}

func (c *collector) events(ctx context.Context) {
	list := &corev1.EventList{}
	if c.miss("events", c.List(ctx, list, client.InNamespace(c.service.Namespace))) {
		return
	}
	slices.SortStableFunc(list.Items, func(a, b corev1.Event) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	var text strings.Builder
	for _, e := range list.Items {
		// A member that has gone has left events too.
		if set, _ := live.Ordinal(e.InvolvedObject.Name); slices.Contains(c.names, e.InvolvedObject.Name) || slices.Contains(c.names, set) {
			fmt.Fprintf(&text, "%s %s %s/%s %s (%d): %s\n", e.CreationTimestamp.UTC().Format(time.RFC3339), e.Type, e.InvolvedObject.Kind, e.InvolvedObject.Name, e.Reason, max(e.Count, 1), e.Message)
		}
	}
	c.bundle.put(c.path("events.txt"), c.scrub.text(text.String()))
}

func (c *collector) logs(ctx context.Context, lines int64) {
	for _, pod := range c.parts.Pods {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			for suffix, previous := range map[string]bool{".log": false, ".previous.log": true} {
				if previous && container.RestartCount == 0 {
					continue
				}
				name := "logs/" + pod.Name + "/" + container.Name + suffix
				data, err := c.Core.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{
					Container: container.Name, Previous: previous, Timestamps: true, TailLines: &lines, LimitBytes: new(int64(maxLogBytes)),
				}).DoRaw(ctx)
				if !c.miss(name, err) {
					c.bundle.put(c.path(name), c.scrub.text(string(data)))
				}
			}
		}
	}
}
