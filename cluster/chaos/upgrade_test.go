//go:build chaos

package chaos

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/semver"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

// The versions that Debian 12 and 13 have, and make chaos puts in the lab.
const (
	olderPatch = "10.11.18"
	newerPatch = "10.11.19"
	newerMajor = "11.8.10"
)

// everyMemberRuns also asks for the mark that mariadb-upgrade leaves, which it
// changes only for a new series. A clone does not have it.
func everyMemberRuns(t *testing.T, m *Database, version string) {
	t.Helper()
	everyMemberSays(t, m, "SELECT SUBSTRING_INDEX(@@version, '-', 1)", version)
	Got(m.Kubectl(t.Context(), "", "exec", m.Base()+"-0", "--", "sh", "-c", `grep -qF "$0" /var/lib/mysql/data/*upgrade_info`, semver.MajorMinor("v" + version)[1:]))(t)
}

// noLiveSettingIsStatic checks the list against the server's own.
func noLiveSettingIsStatic(t *testing.T, m *Database) {
	t.Helper()
	static := Got(m.AsRoot(t.Context(), m.Base()+"-0",
		"SELECT LOWER(variable_name) FROM information_schema.system_variables WHERE read_only = 'YES' OR variable_scope = 'SESSION ONLY'"))(t)
	if names := strings.Fields(static); len(names) == 0 || slices.ContainsFunc(names, mariadbpod.IsLive) {
		t.Errorf("a live setting is among those that cannot be set: %v", names)
	}
}

func TestVersionUpgrades(t *testing.T) {
	for _, kill := range []bool{false, true} {
		t.Run(fmt.Sprint("kill=", kill), func(t *testing.T) {
			ctx, m := t.Context(), StartMariaDB(t, fmt.Sprintf("{version: %q, storage: {size: 1Gi}}", olderPatch))
			load := StartLoad(t, m)
			for _, version := range []string{newerPatch, newerMajor} {
				once(t, m, load, kill, func(t *testing.T, m *Database, halfWay func()) {
					roll(t, m, fmt.Sprintf(`{"version": %q}`, version), halfWay)
					everyMemberRuns(t, m, version)
					noLiveSettingIsStatic(t, m)
				})
			}

			pods := podUIDs(t, m)
			Must(t, m.Edit(ctx, `{"version": "10.11"}`))
			t.Log(Got(m.AwaitCondition(ctx, wellknown.ConditionAccepted, corev1.ConditionFalse, newerMajor+" stays in force"))(t))
			// The newer series fails over, and is not rolled back meanwhile.
			t.Log("a crash costs", Got(load.Outage(ctx, Kill))(t))
			if podUIDs(t, m) != pods {
				t.Error("a refused downgrade restarted a pod")
			}
			Must(t, load.Verify(ctx))
		})
	}
}

// A backup is prepared only by its own series, so new members have no donor
// until an old one has been upgraded.
func TestMembersJoinDuringAMajorUpgrade(t *testing.T) {
	for _, from := range []int{1, 3} {
		t.Run(fmt.Sprint("from=", from), func(t *testing.T) {
			ctx, m := t.Context(), StartMariaDB(t, fmt.Sprintf("{replicas: %d, storage: {size: 1Gi}}", from))
			load := StartLoad(t, m)
			once(t, m, load, false, func(t *testing.T, m *Database, _ func()) {
				hash := m.SpecHash(ctx)
				if from > 1 {
					// These start on the old series, and are upgraded while they join.
					Must(t, m.Edit(ctx, fmt.Sprintf(`{"replicas": %d}`, from+2)))
					Got(m.Kubectl(ctx, "", "wait", "--for=create", fmt.Sprint("pod/", m.Base(), "-", from+1)))(t)
				}
				Must(t, m.Edit(ctx, fmt.Sprintf(`{"version": %q, "replicas": %d}`, newerMajor, from+2)))
				Must(t, Within(ctx, 2*Patience, func() error { return m.AwaitApplied(ctx, hash) }))
			})
			everyMemberRuns(t, m, newerMajor)
			Must(t, load.Verify(ctx))
		})
	}
}
