package controller

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/topology"
)

// A source is where a pipeline's text is, and what is there.
type source struct {
	name  string
	found bool
	text  []byte
	// salt keeps a reader of the status from testing guesses at a Secret against
	// the revision.
	salt string
}

func inNamespace(c *topology.Cluster, name string) client.ObjectKey {
	return client.ObjectKey{Namespace: c.Key.Namespace, Name: name}
}

// readSource asks the API server, since users' objects are not in the cache.
func readSource(ctx context.Context, c *topology.Cluster, p v1alpha1.LogstashPipelineSource) (source, error) {
	if ref := p.SecretKeyRef; ref != nil {
		src := source{name: fmt.Sprintf("key %s of Secret %s", ref.Key, ref.Name)}
		secret, err := kube.Find[corev1.Secret](ctx, c.Live, inNamespace(c, ref.Name))
		if secret != nil {
			src.text, src.found = secret.Data[ref.Key]
			src.salt = string(secret.UID)
		}
		return src, err
	}
	if ref := p.ConfigMapKeyRef; ref != nil {
		src := source{name: fmt.Sprintf("key %s of ConfigMap %s", ref.Key, ref.Name)}
		cm, err := kube.Find[corev1.ConfigMap](ctx, c.Live, inNamespace(c, ref.Name))
		if cm == nil {
			return src, err
		}
		// kubectl puts a file that is not UTF-8 in binaryData.
		src.text, src.found = cm.BinaryData[ref.Key]
		if text, ok := cm.Data[ref.Key]; ok {
			src.text, src.found = []byte(text), true
		}
		return src, nil
	}
	return source{name: "config", found: true, text: []byte(p.Config)}, nil
}
