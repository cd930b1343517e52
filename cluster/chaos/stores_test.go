//go:build chaos

package chaos

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
)

// These run on emulators of the stores, behind stand-ins for the clouds' token services.

const lone = "replicas: 1, storage: {size: 1Gi}"

func ask(t *testing.T, m *Database, query string) (rows string) {
	t.Helper()
	login := Got(m.Login(t.Context(), ""))(t)
	Must(t, Eventually(t.Context(), func() (err error) { rows, err = login.Rows(t.Context(), "host", query); return err }))
	return rows
}

func wantRestoreToFail(t *testing.T, m *Database, words string) {
	t.Helper()
	if err := m.AwaitRestored(t.Context()); err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("the restore ends in %v, want %q", err, words)
	} else {
		t.Log(err)
	}
}

func TestBackupsGoToAzureAndGoogle(t *testing.T) {
	for _, c := range []struct {
		cloud, engine string
		start         func(*Clouds, *testing.T) string
		// ways are to write, to go on writing, and to read.
		ways [3]string
	}{
		{"azure", "MariaDB", (*Clouds).StartAzurite, [3]string{"secretRef: {name: azure-key}", "secretRef: {name: azure-sas}", "clientID: " + AzureClient}},
		{"gcs", "PostgreSQL", (*Clouds).StartFakeGCS, [3]string{"secretRef: {name: google-key}", "", ""}},
	} {
		t.Run(c.cloud, func(t *testing.T) {
			ctx, b := t.Context(), For(t)
			place := c.start(StartClouds(t, b), t)
			spec := func(way int) string {
				return fmt.Sprintf("{%s, backup: {archiveInterval: 5s, retention: 1m, drill: {}, %s: {%s, %s}}}", lone, c.cloud, place, c.ways[way])
			}
			m := databases[c.engine](t, b, "orders", spec(0))
			Must(t, m.AwaitApplied(ctx))
			history := Got(m.AwaitBackups(ctx))(t).History
			m.Fill(t, "bulk", 40)
			before := m.SpecHash(ctx)
			databases[c.engine](t, b, "orders", spec(1))
			Must(t, m.AwaitApplied(ctx, before))
			Got(m.BackUp(ctx))(t)
			m.Fill(t, "later", 20)
			drillNow(t, m, "")
			if now := Got(m.AwaitBackups(ctx))(t).History; now != history {
				t.Errorf("other credentials began the history %s after %s", now, history)
			}
			// A stop archives the last writes.
			Must(t, m.Edit(ctx, `{"stopped": true}`))
			Got(b.Kubectl(ctx, "", "wait", "--for=delete", "pod/"+m.Base()+"-0", "--timeout", Patience.String()))(t)

			back := databases[c.engine](t, b, "back", fmt.Sprintf("{%s, restoreFrom: {name: orders, %s: {%s, %s}}}", lone, c.cloud, place, c.ways[2]))
			Must(t, back.AwaitRestored(ctx))
			if got := ask(t, back, "SELECT (SELECT count(*) FROM bulk), (SELECT count(*) FROM later)"); got != "40\t20" {
				t.Errorf("the restored tables have %q rows", got)
			}
			missing := strings.Replace(place, ": backups,", ": absent,", 1)
			wantRestoreToFail(t, databases[c.engine](t, b, "none", fmt.Sprintf("{%s, restoreFrom: {name: orders, %s: {%s, %s}}}", lone, c.cloud, missing, c.ways[0])), "cannot list")
		})
	}
}

func TestTheCatalogBacksUpAShortClaimWithNoKeys(t *testing.T) {
	ctx, shop, other := t.Context(), For(t), For(t)
	earlier := ApplyMariaDB(t, other, "earlier", "{"+lone+"}")
	Must(t, earlier.AwaitApplied(ctx))
	pod := Got(earlier.Pods(ctx))(t)[0].UID

	clouds, key := StartClouds(t, shop), shop.NewAgeKey(t, "platform-key")
	clouds.Trust(t, other)
	place := clouds.KeylessS3(NewBucket(t, shop))
	shop.PatchCatalog(t, fmt.Sprintf(`{backups: {recipients: [%s], default: {drill: {}, s3: {%s, roleARN: "%s{namespace}"}}}}`, key.Recipient, place, CloudRole))
	m := ApplyMariaDB(t, shop, "orders", "{"+lone+"}")
	Must(t, m.AwaitApplied(ctx))
	m.Fill(t, "bulk", 20)
	Got(m.BackUp(ctx))(t)
	drillNow(t, m, "")

	t.Log("Its own namespace restores it by name alone")
	back := ApplyMariaDB(t, shop, "back", "{"+lone+", backup: {enabled: false}, restoreFrom: {name: orders}}")
	Must(t, back.AwaitRestored(ctx))
	if got := ask(t, back, "SELECT count(*) FROM bulk"); got != "20" {
		t.Errorf("the restored table has %s rows", got)
	}

	t.Log("Another namespace cannot, with its own role or with the owner's")
	from := "name: orders, namespace: " + shop.Namespace
	wantRestoreToFail(t, ApplyMariaDB(t, other, "one", "{"+lone+", restoreFrom: {"+from+"}}"), "AccessDenied")
	wantRestoreToFail(t, ApplyMariaDB(t, other, "two", fmt.Sprintf("{%s, restoreFrom: {%s, s3: {%s, roleARN: %q}}}", lone, from, place, CloudRole+shop.Namespace)), "identity is refused")

	t.Log("An earlier service is left alone, until it asks")
	if Got(earlier.Pods(ctx))(t)[0].UID != pod || Got(earlier.Topology(ctx))(t).Spec.ForProvider.Backup != nil {
		t.Error("the catalog has changed a service that was there before")
	}
	Must(t, earlier.Change(ctx, `{"backup": {}}`))
	Got(earlier.AwaitCondition(ctx, wellknown.ConditionBackupCurrent, corev1.ConditionTrue, ""))(t)
}
