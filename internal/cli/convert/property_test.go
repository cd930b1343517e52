package convert

import (
	"errors"
	"flag"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"holdfast.dev/holdfast/internal/cli/manifest"
)

// shapes is a StatefulSet in which each <a|b|> is one of its choices. Some are
// what Kubernetes refuses, for the API server is the judge.
const shapes = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: any}
spec:
  <replicas: 0|replicas: 2|replicas: null|>
  <serviceName: peers|serviceName: ""|>
  <podManagementPolicy: Parallel|podManagementPolicy: OrderedReady|podManagementPolicy: ""|>
  <updateStrategy: {type: OnDelete}|updateStrategy: {}|updateStrategy: {type: RollingUpdate, rollingUpdate: {}}|updateStrategy: {type: OnDelete, rollingUpdate: null}|updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 7, maxUnavailable: 50%}}|>
  <persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}|persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}|persistentVolumeClaimRetentionPolicy: {whenDeleted: ""}|persistentVolumeClaimRetentionPolicy: {}|>
  <revisionHistoryLimit: 0|revisionHistoryLimit: -1|>
  <minReadySeconds: 5|>
  <ordinals: {start: 3000000}|ordinals: {}|>
  selector: <{matchLabels: {app: a}}|{matchExpressions: [{key: app, operator: Exists}]}>
  template:
    metadata:
      labels: {app: a<, empty: ""|>}
      <creationTimestamp: null|name: mine|namespace: other|generateName: x-|>
      <annotations: {}|annotations: null|annotations: {checksum/config: "0"}|>
    spec:
      <serviceAccount: default|serviceAccountName: ""|>
      <imagePullSecrets: [{name: a}, {name: a}]|imagePullSecrets: [{name: ""}]|imagePullSecrets: []|>
      <hostAliases: [{ip: 10.0.0.1, hostnames: [a]}, {ip: 10.0.0.1, hostnames: [b]}]|>
      <affinity: {podAffinity: null, nodeAffinity: {}}|securityContext: {}|tolerations: [{operator: Exists}]|>
      <volumes: [{name: scratch, emptyDir: {sizeLimit: 1.5e9}}]|volumes: [{name: plain}]|volumes: [{name: all, projected: {sources: []}}]|volumes: null|>
      <initContainers: [{name: first, image: i, restartPolicy: Always}]|initContainers: []|>
      containers:
      - name: main
        image: i
        <env: [{name: A, value: "1"}, {name: B, value: $(A)}, {name: A, value: "2"}]|env: [{name: A}]|env: [{name: A, value: null}]|env: [{name: M, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 0.001}}}]|>
        <ports: [{name: http, containerPort: 80}, {name: metrics, containerPort: 80}]|ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]|ports: [{containerPort: 80, protocol: ""}]|>
        <resources: {requests: {cpu: 0.5, memory: 1e9}, limits: {cpu: 2}}|resources: {limits: {memory: 5000000000}}|resources: {}|resources: null|>
        <readinessProbe: {httpGet: {port: http}}|livenessProbe: {grpc: {port: 1}}|startupProbe: {tcpSocket: {port: 80}, failureThreshold: 0}|>
  volumeClaimTemplates:
  - <apiVersion: v1|apiVersion: null>
    <kind: PersistentVolumeClaim|>
    <status: {phase: Pending}|status: {}|>
    metadata: {name: data<, creationTimestamp: null|, namespace: other|, labels: {a: b}, annotations: null|, finalizers: [example.com/keep]|>}
    spec:
      accessModes: [<ReadWriteOnce|ReadWriteMany, ReadOnlyMany>]
      resources: {requests: {storage: <1Gi|1073741824|"500m"|1.5Gi>}}
      <storageClassName: ""|storageClassName: null|volumeMode: Block|selector: {}|dataSource: {}|>
`

var choice = regexp.MustCompile(`<[^>]*>`)

func TestAnySpecThatTheAPIServerTakesIsTaken(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "30", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			if err := f.Value.Set(value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		text := choice.ReplaceAllStringFunc(shapes, func(all string) string {
			return rapid.SampledFrom(strings.Split(all[1:len(all)-1], "|")).Draw(t, "choice")
		})
		docs, err := manifest.Read(strings.NewReader(text), "-")
		if err == nil {
			err = b.takes(ctx, t, docs[0].Unstructured)
		}
		if errors.Is(err, errNotKubernetes) {
			t.Skip(err)
		}
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
	})
}
