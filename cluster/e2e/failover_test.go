//go:build e2e

package e2e

import (
	"testing"

	. "holdfast.dev/holdfast/cluster/testbed"
)

func TestThePrimaryMovesAndNothingIsLost(t *testing.T) {
	m := StartMariaDB(t, "{replicas: 3, storage: {size: 1Gi}, monitoring: {}}")
	load := StartLoad(t, m)
	for _, f := range []Fault{Switchover, Kill, LoseVolume} {
		t.Logf("%s: the longest gap was %v", f.Name, Got(load.Outage(t.Context(), f))(t))
	}
	Must(t, load.Verify(t.Context()))
	Must(t, Eventually(t.Context(), func() error { return metricsTellOfAFailover(t.Context(), m) }))
}

// Nothing is written between the restart and the clone, so the donor's position
// is one that an earlier run of its server logged.
func TestARestartedLoneMemberIsClonedAtItsPosition(t *testing.T) {
	ctx, m := t.Context(), StartMariaDB(t, `{replicas: 1, storage: {size: 1Gi}, databases: [{name: Shop}], config: {innodb_page_size: 32k, lower_case_table_names: 1}}`)
	owner := Got(m.Login(ctx, ""))(t)
	Got(owner.Stock(ctx, "host", "CREATE TABLE keyless (n INT); INSERT INTO keyless VALUES (1)"))(t)
	primary, _, err := m.Roles(ctx)
	Must(t, err)
	Must(t, Kill.Do(ctx, m, &primary))
	reads(t, owner, "host", "SELECT @@read_only", "0")

	Must(t, m.Change(ctx, `{"replicas": 2, "durability": "Strict"}`))
	reads(t, owner, "read-host", "SELECT COUNT(*), @@hostname FROM keyless", "1\torders-mariadb-1")
	if plan := Got(m.Plan(ctx))(t); plan.LastID != 2 {
		t.Errorf("want one clone and one seat, got the plan %+v", plan)
	}
}
