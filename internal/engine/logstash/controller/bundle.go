package controller

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/topology"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// maxTextBytes, in base64, fits in a Secret.
const maxTextBytes = 700 << 10

// A bundle is the one Secret that the pods mount, so that no change of a pipeline
// or of its source changes a pod. A pod starts from it with the provider away.
type bundle struct {
	wanted logstashpod.Bundle
	secret *corev1.Secret // As it should be.
	due    bool
	// absent are the ids of the pipelines that are listed, and of which it has no text.
	absent []string

	waits, refusals condition.Findings
}

func readBundle(ctx context.Context, mg resource, c *topology.Cluster) (*bundle, error) {
	meta := metav1.ObjectMeta{Namespace: mg.Namespace, Name: mg.Spec.ForProvider.PipelinesSecretName}
	owner := kube.Owner{Kind: v1alpha1.LogstashTopologyKind, Name: mg.Name}
	b := &bundle{secret: &corev1.Secret{ObjectMeta: meta}}
	// The cache holds only the Secrets that Holdfast wrote.
	stored, err := kube.Find[corev1.Secret](ctx, c.Live, inNamespace(c, meta.Name))
	if err != nil {
		return nil, err
	}
	var last logstashpod.Bundle
	if stored != nil {
		if err := owner.Check(stored, false); err != nil {
			return nil, topology.RefusalError{Reason: kube.ReasonNotOwned, Message: fmt.Sprintf("Secret %s.", err)}
		}
		// What cannot be read is written anew.
		_ = json.Unmarshal(stored.Data[logstashpod.PipelinesFile], &last)
		b.secret = stored.DeepCopy()
	}
	if err := b.gather(ctx, c, mg.Spec.ForProvider.Pipelines, last); err != nil {
		return nil, err
	}

	text, err := json.Marshal(b.wanted)
	if err != nil {
		return nil, fmt.Errorf("cannot encode the pipelines: %w", err)
	}
	for _, want := range mg.Spec.ForProvider.Pipelines {
		if !slices.ContainsFunc(b.wanted.Pipelines, func(p logstashpod.Pipeline) bool { return p.ID == want.ID }) {
			b.absent = append(b.absent, want.ID)
		}
	}
	b.secret.Data = map[string][]byte{logstashpod.PipelinesFile: text}
	b.secret.OwnerReferences = []metav1.OwnerReference{{APIVersion: v1alpha1.GroupVersion.String(), Kind: owner.Kind, Name: mg.Name, UID: mg.UID}}
	owner.ApplyMetadata(b.secret, c.Spec.Labels, c.Spec.Annotations)
	b.due = !equality.Semantic.DeepEqual(stored, b.secret)
	return b, nil
}

// gather reads every pipeline. One that cannot be read, or that Logstash could not
// load, keeps its last revision and holds up no other.
func (b *bundle) gather(ctx context.Context, c *topology.Cluster, pipelines []v1alpha1.LogstashPipeline, last logstashpod.Bundle) error {
	size := 0
	for _, want := range pipelines {
		src, err := readSource(ctx, c, want.LogstashPipelineSource)
		if err != nil {
			return err
		}
		p := revise(want, src)
		if problem := checkText(src.text); !src.found || problem != nil {
			i := slices.IndexFunc(last.Pipelines, func(l logstashpod.Pipeline) bool { return l.ID == want.ID })
			if !src.found {
				b.waits.Addf("WaitingForPipeline", "Waiting for the %s, which has the pipeline %q.", src.name, want.ID)
			} else {
				b.refusals.Addf("PipelineRefused", "The %s of the pipeline %q %s. Until then, it stays as it was.", src.name, want.ID, problem)
			}
			if i < 0 {
				continue
			}
			p = last.Pipelines[i]
		}
		p.QueueBytes, p.DeadLetterBytes = want.QueueBytes, want.DeadLetterBytes
		b.wanted.Pipelines, size = append(b.wanted.Pipelines, p), size+len(p.Text)
	}
	if size > maxTextBytes {
		b.wanted = last
		b.refusals.Addf("PipelineRefused",
			"The pipelines have %d KiB of text: keep them under %d KiB. Until then, they stay as they were.", size>>10, maxTextBytes>>10)
	}
	return nil
}

// noPlugin matches a text of which Logstash would run nothing, and show no trace.
var noPlugin = regexp.MustCompile(`^(\s|#.*|(input|filter|output)\s*\{(\s|#.*\n)*\})*$`)

// checkText finds the faults for which Logstash gives no clear error. A file that is
// not UTF-8 even keeps it from reloading any other pipeline.
func checkText(text []byte) error {
	switch {
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return errors.New("is not UTF-8 text: save it as that")
	case bytes.HasPrefix(text, []byte("\ufeff")):
		return errors.New("starts with a byte order mark, which Logstash cannot parse: save it as UTF-8 without one")
	case noPlugin.Match(text):
		return errors.New("has no plugin: write the pipeline, or remove it from the list")
	}
	return nil
}

func revise(want v1alpha1.LogstashPipeline, src source) logstashpod.Pipeline {
	p := logstashpod.Pipeline{ID: want.ID, Text: src.text, Confidential: want.SecretKeyRef != nil, Settings: logstashpod.Settings{
		Workers: want.Workers, BatchSize: want.BatchSize, BatchDelay: want.BatchDelayMilliseconds, ECSCompatibility: want.ECSCompatibility,
	}}
	settings, _ := json.Marshal(p.Settings) // Numbers and strings always encode.
	sum := sha256.Sum256(slices.Concat([]byte(src.salt), settings, src.text))
	p.Revision = fmt.Sprintf("%x", sum[:5])
	return p
}

func (b *bundle) write(ctx context.Context, c *topology.Cluster) error {
	if err := c.Put(ctx, b.secret); err != nil {
		return fmt.Errorf("cannot write Secret %s: %w", b.secret.Name, err)
	}
	return nil
}
