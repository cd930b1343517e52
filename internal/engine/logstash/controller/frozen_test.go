package controller

import (
	"encoding/json"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/agent/volumestats"
	"holdfast.dev/holdfast/internal/controller/topology"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

// clusterOf returns a cluster whose namespace has one object.
func clusterOf(o client.Object) *topology.Cluster {
	c := &topology.Cluster{Key: client.ObjectKey{Namespace: "shop", Name: "ls"}}
	c.Spec.StatefulSets = []v1alpha1.MemberSet{{Name: "ls"}}
	c.Client = fake.NewClientBuilder().WithObjects(o).Build()
	c.Live = c.Client
	return c
}

func TestFrozenBundle(t *testing.T) {
	// Its source is gone, so the pipeline stays as it is stored.
	mg := &v1alpha1.LogstashTopology{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "ls"}}
	mg.Spec.ForProvider.PipelinesSecretName = "ls-pipelines"
	mg.Spec.ForProvider.Pipelines = []v1alpha1.LogstashPipeline{{
		LogstashPipelineSource: v1alpha1.LogstashPipelineSource{ID: "main", SecretKeyRef: &v1alpha1.LogstashTextRef{Name: "gone", Key: "main"}},
		QueueBytes:             1 << 30, DeadLetterBytes: 1 << 20,
	}}
	frozen.Format[logstashpod.Bundle]{
		Name: "bundle",
		Read: func(text []byte) (logstashpod.Bundle, error) {
			b, err := readBundle(t.Context(), mg, clusterOf(&corev1.Secret{
				ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "ls-pipelines", Annotations: map[string]string{"holdfast.dev/owner": "LogstashTopology/ls"}},
				Data:       map[string][]byte{"pipelines.json": text},
			}))
			if err != nil {
				return logstashpod.Bundle{}, err
			}
			return b.wanted, nil
		},
	}.Check(t, logstashpod.Bundle{Pipelines: []logstashpod.Pipeline{{
		ID: "main", Revision: "0123456789", Text: []byte("input { beats {} }"), Confidential: true, QueueBytes: 1 << 30, DeadLetterBytes: 1 << 20,
		Settings: logstashpod.Settings{Workers: 2, BatchSize: 125, BatchDelay: 50, ECSCompatibility: "v8"},
	}}})
}

func TestFrozenProof(t *testing.T) {
	frozen.Format[*Proof]{
		Name: "proof",
		Read: func(b []byte) (*Proof, error) {
			s, _, err := engine{&standInAgents{}}.snapshot(t.Context(), &v1alpha1.LogstashTopology{}, clusterOf(&corev1.PersistentVolumeClaim{
				ObjectMeta: metav1.ObjectMeta{
					Namespace: "shop", Name: "data-ls-1",
					Labels: map[string]string{"holdfast.dev/statefulset": "ls"}, Annotations: map[string]string{"holdfast.dev/drained": string(b)},
				},
				Spec: corev1.PersistentVolumeClaimSpec{VolumeName: "bound"},
			}))
			return s.Volumes["ls-1"].Drained, err
		},
	}.Check(t, &Proof{Order: "order", DeadLetterBytes: 4096})
}

func TestFrozenStatus(t *testing.T) {
	frozen.Format[*logstashpod.Status]{
		Name: "status",
		Read: func(b []byte) (s *logstashpod.Status, _ error) {
			err := json.Unmarshal(b, &s)
			return s, err
		},
	}.Check(t, &logstashpod.Status{
		Version: "9.5.2", Serving: true, Installing: true, Drain: "order", Drained: true, OldVariables: true,
		Pipelines: []logstashpod.PipelineStatus{{ID: "main", State: logstashpod.Draining, Revision: "old", Faulty: "new", Error: "it does not parse", Waiting: 7, DeadLetterBytes: 4096}},
	}, &logstashpod.Status{
		Pipelines: []logstashpod.PipelineStatus{{ID: "main", State: logstashpod.Running, DeadLettersFilling: true, DeadLettersDropped: true}},
	}, &logstashpod.Status{DeadLettersUnflushed: true}, &logstashpod.Status{Disk: volumestats.Usage{Used: 1, Free: 2, Rate: 3}},
		&logstashpod.Status{Pipelines: []logstashpod.PipelineStatus{{ID: "main", State: logstashpod.Running, BacklogBytes: 1 << 27}}})
}

func TestFrozenWords(t *testing.T) {
	source := source{text: []byte("input { beats {} }"), salt: "secret-uid"}
	frozen.Words(t, map[string]any{
		// With another, a new Holdfast would reload every pipeline.
		"7b939244bd": revise(v1alpha1.LogstashPipeline{LogstashPipelineSource: v1alpha1.LogstashPipelineSource{Workers: 2}}, source).Revision,

		"Starting": logstashpod.Starting, "Running": logstashpod.Running, "Reloading": logstashpod.Reloading, "Finished": logstashpod.Finished, "Failed": logstashpod.Failed,
		"Stranded": logstashpod.Stranded, "Removed": logstashpod.Removed, "/v1/status": logstashpod.StatusPath, "9603": logstashpod.AgentPort,
		"holdfast.dev/drain": logstashpod.DrainAnnotation, "Logstash cannot run: ": logstashpod.ExitPrefix, //nolint:gocritic // The space is part of the prefix.
	})
}
