//go:build chaos

package chaos

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	. "holdfast.dev/holdfast/cluster/testbed"
)

func TestADatabasesVolumeGrowsBeforeItFills(t *testing.T) {
	eachDatabase(t, func(t *testing.T, apply func(*Bed, string, string) *Database) {
		ctx := t.Context()
		m := apply(For(t), "notes", "{replicas: 1, storage: {size: 1Gi, storageClassName: capped, autoGrow: {maxSize: 8Gi}}}")
		Must(t, m.AwaitApplied(ctx))
		process := Got(m.Plan(ctx))(t).Primary.Process
		m.Fill(t, "bulk", 3<<10)
		Must(t, m.AwaitApplied(ctx))
		if now := Got(m.Plan(ctx))(t).Primary.Process; now != process {
			t.Error("the server has restarted")
		}
		if size := Got(m.Kubectl(ctx, "", "get", m.Ref(), "-o", "jsonpath={.spec.storage.size}"))(t); size != "1Gi" {
			t.Errorf("the spec's size has become %s", size)
		}
	})
}

func TestVolumesGrowTogetherAndSayWhenTheyCannot(t *testing.T) {
	ctx := t.Context()
	m := StartMariaDB(t, "{storage: {size: 512Mi, storageClassName: capped, autoGrow: {maxSize: 700Mi}}}")
	m.Fill(t, "bulk", 300)
	t.Log(Got(m.AwaitCondition(ctx, "Degraded", corev1.ConditionTrue, "may grow no further than 700Mi"))(t))
	Must(t, m.Change(ctx, `{"storage": {"size": "256Mi", "autoGrow": {"maxSize": "1Gi"}}}`))
	Must(t, Eventually(ctx, func() error {
		if volumes := m.Volumes(t); strings.Count(volumes, "capped/1Gi") != 3 {
			return fmt.Errorf("the volumes are %s", volumes)
		}
		return nil
	}))
	Must(t, m.Change(ctx, `{"replicas": 4}`))
	if volumes := m.Volumes(t); strings.Count(volumes, "capped/1Gi") != 4 {
		t.Errorf("want the new member to get the grown size: %s", volumes)
	}
}

func TestOpenSearchNeverReachesItsFloodStage(t *testing.T) {
	ctx := t.Context()
	o := NewOpenSearch(t, `{apiVersion: holdfast.dev/v1alpha1, kind: OpenSearchClaim, metadata: {name: logs},
		spec: {version: "2.19", replicas: 1, storage: {size: 1Gi, storageClassName: capped, autoGrow: {maxSize: 8Gi}}}}`)
	o.Create(t)
	o.AwaitSettled(t)
	o.Admin(t, http.MethodPut, "/bulk", `{"settings": {"number_of_replicas": 0}, "mappings": {"enabled": false}}`, nil)
	lives, app, began, fullest := o.Lives(t), o.App(t), time.Now(), 0
	for n := range 3 << 10 {
		Must(t, app.Do(ctx, http.MethodPut, fmt.Sprint("/bulk/_doc/", n), `{"body": "`+Noise(byte(n), 1<<20)+`"}`, nil))
		if n%16 == 0 {
			var disks []struct {
				Percent int `json:"disk.percent,string"`
			}
			o.Admin(t, http.MethodGet, "/_cat/allocation?format=json&h=disk.percent", "", &disks)
			fullest = max(fullest, disks[0].Percent)
		}
	}
	t.Logf("Wrote 3 GiB at %.0f MiB/s. The disk was at most %d%% full. The volumes are %s", (3<<10)/time.Since(began).Seconds(), fullest, o.Volumes(t))
	if fullest >= 95 || fullest == 0 {
		t.Errorf("the disk was %d%% full", fullest)
	}
	o.Ended(t, lives)
}

func TestOneQueueThatFillsGrowsLogstashsVolume(t *testing.T) {
	sink, l := NewSink(t), For(t).Logstash("LogstashClaim")
	idle := func(id string) string {
		return Pipeline(id, `input { pipeline { address => "`+id+`" } }`, sink.Output())
	}
	l.Create(t, "replicas: 1, storage: {size: 256Mi, storageClassName: capped, autoGrow: {maxSize: 4Gi}}, pipelines: ["+
		Pipeline("main", HTTPInput, sink.Output())+", "+idle("second")+", "+idle("third")+"]")
	l.AwaitApplied(t)
	sink.Down.Store(true)
	// The queue's first share is 59 MiB. The real Logstash keeps each of these twice.
	events := l.SendPadded(t, 0, 300, 256<<10)
	t.Log("The volumes are", l.Volumes(t))
	sink.Down.Store(false)
	l.Await(t, "every event to arrive", sink.Has(events))
	if volumes := l.Volumes(t); strings.Contains(volumes, "/256Mi") || strings.Contains(volumes, "/4Gi") {
		t.Errorf("want a growth, and not all that is allowed: %s", volumes)
	}
}
