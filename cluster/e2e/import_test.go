//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
)

func TestAMariaDBMovesInWhileItTakesWrites(t *testing.T) {
	ctx, b := t.Context(), For(t)
	old := StartOutsideMariaDB(t, b, "--max-allowed-packet=64M")
	during := string(Got(os.ReadFile("testdata/follow/during.sql"))(t))
	old.AsRoot(string(Got(os.ReadFile("testdata/follow/before.sql"))(t)))

	t.Log("The preflight names what is missing")
	m := ApplyMariaDB(t, b, "shop", `{storage: {size: 1Gi}, databases: [{name: shop}, {name: käse}], follow: `+old.Follow+"}")
	if said := Got(m.AwaitCondition(ctx, wellknown.ConditionDegraded, corev1.ConditionTrue, "needs GRANT REPLICATION SLAVE"))(t); strings.Count(said, "SELECT") != 1 {
		t.Errorf("want each privilege asked for once: %s", said)
	}
	old.AsRoot("GRANT REPLICATION SLAVE, SELECT, SHOW VIEW, TRIGGER, EVENT, LOCK TABLES, PROCESS ON *.* TO mover")
	Must(t, m.AwaitApplied(ctx))
	owner, plugin := Got(m.Login(ctx, ""))(t), NewPlugin(t, b, InstallPlugin(t, Root()))
	isRefused(t, owner, "DELETE FROM items", "read-only")
	isRefused(t, owner, "DO twice(1), (SELECT NEXT VALUE FOR tickets)", "read-only")

	t.Log("It keeps its place through a crash and a switchover")
	old.AsRoot("SET binlog_format = STATEMENT;" + during)
	plugin.Says(0, "compare shop", "same data")
	primary, _, err := m.Roles(ctx)
	Must(t, err)
	Must(t, Kill.Do(ctx, m, &primary))
	old.AsRoot("SET binlog_format = MIXED;" + during)
	Must(t, m.AwaitWhole(ctx))
	Got(m.AwaitFollow(ctx, "Following"))(t)
	plugin.Says(0, "switchover shop", "is now")
	old.AsRoot("SET binlog_format = ROW;" + during)

	t.Log("A promotion compares first, and waits for the source to close")
	plugin.Says(0, "compare shop", "same data")
	old.AsRoot("SET sql_log_bin = 0; UPDATE shop.years SET id = 2 WHERE id = 1")
	plugin.Says(3, "promote shop", "table shop.years")
	old.AsRoot("SET sql_log_bin = 0; UPDATE shop.years SET id = 1 WHERE id = 2")
	Must(t, m.Annotate(ctx, "holdfast.dev/promote=1"))
	t.Log(Got(m.AwaitCondition(ctx, wellknown.ConditionProgressing, corev1.ConditionTrue, "still takes writes"))(t))
	plugin.Says(5, "promote shop --timeout 2s", "earlier request for a promotion stands")
	old.AsRoot("INSERT INTO shop.items (name) VALUES ('last'); SET GLOBAL read_only = ON")
	plugin.Says(0, "promote shop", "takes writes")
	Got(m.AwaitFollow(ctx, "Open"))(t)
	givesRows(t, owner, "host", "INSERT INTO items (name) VALUES ('new') RETURNING name", "new")

	t.Log("It never follows again")
	old.AsRoot("SET GLOBAL read_only = OFF; INSERT INTO shop.items (name) VALUES ('late')")
	Must(t, m.Annotate(ctx, "holdfast.dev/promote-"))
	plugin.Says(0, "switchover shop", "is now")
	const check = `SELECT GROUP_CONCAT(name ORDER BY id) FROM items WHERE name IN ('last', 'new', 'late'); SELECT what FROM audit ORDER BY id DESC LIMIT 1;
		SELECT name, note, LENGTH(picture) FROM items WHERE id = 1;
		SELECT DISTINCT engine FROM information_schema.tables WHERE table_schema = 'shop' AND engine IS NOT NULL;
		SELECT event_name, status FROM information_schema.events ORDER BY 1;
		SELECT definer FROM information_schema.events UNION SELECT definer FROM information_schema.triggers UNION SELECT definer FROM information_schema.routines UNION SELECT definer FROM information_schema.views`
	want := []string{"last,new", "new", "café\t🦀\t12000000", "InnoDB", "nightly\tENABLED", "weekly\tDISABLED", "owner@%"}
	if got := Got(owner.Stock(ctx, "host", check, "--default-character-set=utf8mb4"))(t); got != strings.Join(want, "\n") {
		t.Errorf("the claim has\n%s\nwant %q", got, want)
	}
	Must(t, m.SameEverywhere(ctx, "shop.items", "shop.kinds", "shop.selected", "shop.prices"))
}
