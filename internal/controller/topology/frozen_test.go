package topology

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/record"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

var recordKey = client.ObjectKey{Namespace: "shop", Name: "db-record"}

// withRecord returns clients of a namespace that has only a record.
func withRecord(text string) adapter.Clients {
	c := fake.NewClientBuilder().WithScheme(kube.NewScheme()).WithObjects(&corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: recordKey.Namespace, Name: recordKey.Name, Annotations: map[string]string{"holdfast.dev/owner": "MariaDBTopology/db"}},
		Data:       map[string]string{"record.json": text},
	}).Build()
	return adapter.Clients{Client: c, Live: c}
}

func storedRecord(t *testing.T, c adapter.Clients) string {
	t.Helper()
	cm := &corev1.ConfigMap{}
	if err := c.Live.Get(t.Context(), recordKey, cm); err != nil {
		t.Fatal(err)
	}
	return cm.Data["record.json"]
}

func TestFrozenRecord(t *testing.T) {
	at := func(minute int) time.Time { return time.Date(2027, 1, 15, 8, minute, 0, 0, time.UTC) }
	c := &Cluster{Key: client.ObjectKey{Namespace: "shop", Name: "db"}, owner: kube.Owner{Kind: v1alpha1.MariaDBTopologyKind, Name: "db"}}
	frozen.Format[record.Record]{
		Name: "record",
		Read: func(b []byte) (record.Record, error) {
			c.Clients = withRecord(string(b))
			err := c.readRecord(t.Context())
			return c.Record, err
		},
		Write: func(r record.Record) ([]byte, error) {
			c.Clients, c.stored = withRecord(`{"format":1}`), nil
			err := c.readRecord(t.Context())
			if err == nil {
				err = c.Save(t.Context(), r)
			}
			return []byte(storedRecord(t, c.Clients)), err
		},
	}.Check(t, record.Record{
		Format: 1, Version: "10.11.19", Image: "mariadb:10.11.19", Replicas: map[string]int32{"db": 3},
		Handled: map[wellknown.Action]string{
			wellknown.ActionRestart: "a", wellknown.ActionSwitchover: "b", wellknown.ActionAcceptDataLoss: "7", wellknown.ActionRotatePasswords: "c",
		},
		TokensOf: "topology-uid", StoredIn: "configmap-uid",
		Operation: &record.Operation{Kind: "restart", Pod: "db-1", UID: "pod-uid"},
		Backup: &record.Backup{
			History: "20270115-080000-5f3a9c1e", Owner: "0123456789abcdef", Since: at(0), Failures: 2, Announced: "BackupFailed",
			Running: &record.Attempt{Name: "20270115-080500", Started: at(5), Token: "now", Member: "db-2", Run: "run-1"},
			Last:    &record.Attempt{Name: "20270115-080100", Started: at(1), Ended: at(2)},
			Failed:  &record.Attempt{Name: "20270115-080300", Started: at(3), Ended: at(4), Error: "the bucket is full"},
		},
		Restored: &record.Restored{History: "20270101-000000-00c0ffee", Backup: "20270114-030000", Time: at(6)},
		Engine:   json.RawMessage(`{"ofAnyEngine":[1]}`),
	}, record.Record{
		Format: 1, TokensOf: "topology-uid", StoredIn: "configmap-uid",
		Stop:      &record.Stop{Asked: at(0), Held: at(1), Resumed: at(2)},
		OldVolume: &record.OldVolume{Name: "pvc-1", Member: "db-0"}, Temporary: []string{"db-1"},
		Backup: &record.Backup{
			History: "20270115-080000-5f3a9c1e", Owner: "0123456789abcdef", Since: at(0),
			Last: &record.Attempt{Name: "20270115-080100", Started: at(1), Ended: at(2), Keys: "digest"},
			Drills: record.Drills{
				Running: &record.Drill{Started: at(7), Token: "now", Launched: true},
				Last:    &record.Drill{Started: at(3), Ended: at(4), Backup: "20270115-080100", Seconds: 50},
				Failed:  &record.Drill{Started: at(5), Ended: at(6), Error: "a part is damaged"},
			},
		},
	})
}

func TestANewerRecordIsRefusedAndLeftAlone(t *testing.T) {
	for _, text := range []string{`{"format":2,"version":"11.4.1"}`, `{"format":2,"version":{"major":11}}`} {
		// With no engine, any step beyond the refusal would panic.
		e := &external[*v1alpha1.MariaDBTopology]{Clients: withRecord(text), kind: v1alpha1.MariaDBTopologyKind}
		mg := &v1alpha1.MariaDBTopology{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "db"}}
		seen, err := e.Observe(t.Context(), mg)
		if err != nil || !seen.ResourceUpToDate || storedRecord(t, e.Clients) != text {
			t.Errorf("%s: got %+v and %v, want nothing done", text, seen, err)
		}
		if got := mg.GetCondition(wellknown.ConditionAccepted); got.Reason != "RecordUnreadable" || !strings.Contains(got.Message, "has format 2") {
			t.Errorf("%s: got %s: %s", text, got.Reason, got.Message)
		}
	}
}
