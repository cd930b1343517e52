//go:build chaos

package chaos

import (
	"net/http"
	"strings"
	"testing"
	"time"

	. "holdfast.dev/holdfast/cluster/testbed"
)

// databases apply an instance or a claim of each replicated engine.
var databases = map[string]func(t *testing.T, b *Bed, name, spec string) *Database{"MariaDB": ApplyMariaDB, "PostgreSQL": ApplyPostgreSQL}

func eachDatabase(t *testing.T, test func(t *testing.T, apply func(b *Bed, name, spec string) *Database)) {
	t.Helper()
	for _, engine := range []string{"MariaDB", "PostgreSQL"} {
		t.Run(engine, func(t *testing.T) {
			test(t, func(b *Bed, name, spec string) *Database { return databases[engine](t, b, name, spec) })
		})
	}
}

func TestAStoppedDatabaseStartsAsItWas(t *testing.T) {
	eachDatabase(t, func(t *testing.T, apply func(*Bed, string, string) *Database) {
		ctx, b := t.Context(), For(t)
		m := apply(b, "orders", "{storage: {size: 1Gi}, backup: {s3: "+NewBucket(t, b).Destination()+"}}")
		Must(t, m.AwaitApplied(ctx))
		Got(m.AwaitBackups(ctx))(t)
		// The first member tends to be back first, and must not take over for that.
		Must(t, m.MovePrimary(ctx, m.Base()+"-2"))
		Must(t, m.AwaitWhole(ctx))
		load := StartLoad(t, m)
		Pause(ctx, 2*time.Second)
		before := Got(m.Plan(ctx))(t)
		Got(m.Kubectl(ctx, "", "delete", "events", "--all"))(t)

		m.StopAndStart(t)
		began := time.Now()
		Must(t, load.AwaitWrite(ctx))
		t.Logf("It took writes %.1f s after the start", time.Since(began).Seconds())
		Must(t, m.AwaitWhole(ctx))
		Must(t, load.Verify(ctx))
		if after := Got(m.Plan(ctx))(t); after.Primary.Name != before.Primary.Name || len(after.Failovers) > 0 {
			t.Errorf("the primary was %s and is %s, with the failovers %v", before.Primary.Name, after.Primary.Name, after.Failovers)
		}
		if warnings := Got(m.Kubectl(ctx, "", "get", "events", "--field-selector", "type=Warning,reason!=Unhealthy,reason!=FailedScheduling", "--no-headers", "--ignore-not-found"))(t); warnings != "" {
			t.Errorf("there were warnings:\n%s", warnings)
		}
		if events := m.EventReasons(t); strings.Contains(events, "Cloning") || !strings.Contains(events, "Resumed") {
			t.Errorf("want the primary to resume, and no clone:\n%s", events)
		}
		Got(m.BackUp(ctx))(t)
	})
}

func TestAStoppedOpenSearchStartsAsItWas(t *testing.T) {
	w := StartOpenSearch(t, `{apiVersion: holdfast.dev/v1alpha1, kind: OpenSearchClaim, metadata: {name: logs}, spec: {version: "2.19", replicas: 3, storage: {size: 1Gi}}}`)
	placement := func() (shards string) {
		w.Admin(t, http.MethodGet, "/_cat/shards?h=index,shard,node&s=index,shard,node", "", &shards)
		return shards
	}
	w.AwaitSettled(t)
	before := placement()
	w.Claim(w.Kind, w.Name, "opensearch").StopAndStart(t)
	w.AwaitSettled(t)
	w.Verify(t)
	if after := placement(); after != before {
		t.Errorf("the shards were\n%s\nand are\n%s", before, after)
	}
}

func TestAStoppedLogstashKeepsItsQueues(t *testing.T) {
	sink, l := NewSink(t), For(t).Logstash("LogstashClaim")
	l.Create(t, "replicas: 1, pipelines: ["+Pipeline("main", HTTPInput, sink.Output())+"]")
	l.AwaitApplied(t)
	sink.Down.Store(true)
	events := l.Send(t, 0, 20)
	l.StopAndStart(t)
	sink.Down.Store(false)
	l.AwaitApplied(t)
	l.Await(t, "every event to arrive", sink.Has(events))
}
