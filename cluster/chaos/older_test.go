//go:build chaos

package chaos

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
	"holdfast.dev/holdfast/internal/backup/backupspec"
)

func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	const onVolume = "volume: {size: 1Gi, storageClassName: shared}"
	ctx, sink := t.Context(), NewSink(t)
	t.Setenv("HOLDFAST_OLDER", FirstRelease)
	Must(t, Lab(ctx, "load", "--source", OlderBuild(t)))
	bed := For(t)
	m := ApplyMariaDB(t, bed, "orders", "{replicas: 1, storage: {size: 1Gi}, backup: {binlogInterval: 5s, "+onVolume+"}}")
	o := bed.OpenSearch(t, smallSearch("logs", "backup: {"+onVolume+"}"))
	o.Create(t)
	l := bed.Logstash("LogstashClaim")
	l.Create(t, "replicas: 1, storage: {size: 1Gi}, pipelines: ["+Pipeline("main", HTTPInput, sink.Output())+"]")

	Must(t, m.AwaitApplied(ctx))
	Got(m.Query(ctx, "CREATE TABLE early (id INT PRIMARY KEY); INSERT INTO early VALUES (1)"))(t)
	Got(m.AwaitBackups(ctx))(t)
	Got(m.BackUp(ctx))(t)
	Got(m.Query(ctx, "CREATE TABLE late (id INT PRIMARY KEY) ENGINE=MyISAM; INSERT INTO late VALUES (2)"))(t)
	Must(t, AwaitArchived(ctx, func() ([]string, error) {
		files, err := bed.Kubectl(ctx, "", "exec", m.Base()+"-0", "-c", "mariadb", "--", "find", backupspec.BackupDir, "-path", "*/binlog/*")
		return strings.Fields(files), err
	}))
	o.AwaitSettled(t)
	putDocuments(t, o, "orders", 10, 1<<10)
	snapshotNow(t, o)
	l.AwaitApplied(t)
	sink.Down.Store(true)
	queued := l.Send(t, 0, 10)
	nodes, pods, server := o.Lives(t), l.Lives(t), Got(m.Query(ctx, "SELECT @@server_id"))(t)

	Must(t, Lab(ctx, "load", "--source", Root()))
	Got(m.AwaitCondition(ctx, wellknown.ConditionDegraded, corev1.ConditionTrue, "A restart brings a safety fix"))(t)
	l.AwaitSays(t, wellknown.ConditionDegraded, "A restart brings a safety fix")

	back := ApplyMariaDB(t, bed, "back", "{replicas: 1, storage: {size: 1Gi}, restoreFrom: {name: orders, volume: {claimName: "+m.Base()+"-backups}}}")
	second := bed.OpenSearch(t, smallSearch("second", "restoreFrom: {name: logs, volume: {claimName: "+o.Base()+"-backups}}"))
	second.Create(t)
	Must(t, back.AwaitRestored(ctx))
	if got := Got(back.Query(ctx, "SELECT early.id, late.id FROM early, late"))(t); got != "1\t2" {
		t.Errorf("the restored tables have %q", got)
	}
	second.AwaitSettled(t)
	hasDocuments(t, second, "orders", 10)

	o.Ended(t, nodes)
	l.Ended(t, pods)
	if now := Got(m.Query(ctx, "SELECT @@server_id"))(t); now != server {
		t.Error("the upgrade has restarted MariaDB")
	}
	sink.Down.Store(false)
	l.Await(t, "the queued events to arrive", sink.Has(queued))
}
