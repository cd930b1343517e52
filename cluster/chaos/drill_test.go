//go:build chaos

package chaos

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
)

// drillNow fails the test unless a drill fails with the given words, or with none succeeds.
func drillNow(t *testing.T, m *Database, failure string) {
	t.Helper()
	ctx, token := t.Context(), fmt.Sprint("t", time.Now().UnixNano())
	Must(t, m.Annotate(ctx, "holdfast.dev/drill="+token))
	var topology *Topology
	Must(t, Eventually(ctx, func() error {
		if topology = Got(m.Topology(ctx))(t); topology.Status.AtProvider.Handled[wellknown.ActionDrill] != token {
			return fmt.Errorf("the drill has not ended: %+v", topology.Status)
		}
		return nil
	}))
	c := topology.GetCondition(wellknown.ConditionBackupCurrent)
	if failed := c.Reason == "DrillFailed"; failed != (failure != "") || !strings.Contains(c.Message, failure) {
		t.Fatalf("the condition is %+v, want the failure %q", c, failure)
	}
	t.Logf("%+v %s", topology.Status.AtProvider.Backup.LastDrill, c.Message)
}

func TestADrillFindsAFlippedByteAndTouchesNothing(t *testing.T) {
	eachDatabase(t, func(t *testing.T, apply func(*Bed, string, string) *Database) {
		ctx, b := t.Context(), For(t)
		bucket := NewBucket(t, b)
		m := apply(b, "orders", "{storage: {size: 1Gi}, backup: {archiveInterval: 5s, drill: {}, s3: "+bucket.Destination()+"}}")
		Must(t, m.AwaitApplied(ctx))
		t.Log("The first drill needs no token")
		Must(t, Eventually(ctx, func() error {
			if last := Got(b.Kubectl(ctx, "", "get", m.Ref(), "-o", "jsonpath={.status.backup.lastDrill.seconds}"))(t); last == "" {
				return fmt.Errorf("there has been none: %+v", Got(m.Topology(ctx))(t).Status)
			}
			return nil
		}))
		m.Fill(t, "bulk", 20)
		backup := Got(m.BackUp(ctx))(t)
		m.Fill(t, "later", 5)
		keys := func() ([]string, error) { return bucket.Keys(ctx, "") }
		Must(t, AwaitArchived(ctx, keys))
		stored := func() map[string]string {
			files := map[string]string{}
			for _, key := range Got(keys())(t) {
				if !strings.HasSuffix(key, ".quiet") {
					files[key] = string(Got(bucket.Read(ctx, key))(t))
				}
			}
			return files
		}
		before, process := stored(), Got(m.Plan(ctx))(t).Primary
		var part, log string
		for _, key := range slices.Sorted(maps.Keys(before)) {
			if strings.HasSuffix(key, path.Join(backup, "part-0000001")) {
				part = key
			} else if path.Ext(key) == ".zst" && !strings.Contains(key, "/backups/") && len(before[key]) > 500<<10 {
				log = key
			}
		}

		for key, failure := range map[string]string{part: "does not have the checksum", log: "it is damaged", path.Join(path.Dir(part), "manifest.json.zst"): "manifest is damaged"} {
			Must(t, bucket.FlipByte(ctx, key))
			drillNow(t, m, failure)
			Got(m.AwaitCondition(ctx, wellknown.ConditionBackupCurrent, corev1.ConditionFalse, failure))(t)
			Must(t, bucket.FlipByte(ctx, key))
		}
		drillNow(t, m, "")

		after := stored()
		for key, content := range before {
			if after[key] != content {
				t.Errorf("%s has changed", key)
			}
		}
		if Got(m.Plan(ctx))(t).Primary != process {
			t.Error("the primary has changed")
		}

		t.Log("An older backup does not stand in for a lost one")
		Must(t, bucket.Remove(ctx, path.Join(path.Dir(part), "manifest.json.zst")))
		drillNow(t, m, backup+" is missing")
		Must(t, Eventually(ctx, func() error {
			if left := Got(b.Kubectl(ctx, "", "get", "pods,pvc,secrets", "-o", "name"))(t); strings.Contains(left, "drill") {
				return fmt.Errorf("a drill has left something:\n%s", left)
			}
			return nil
		}))
	})
}

func TestEncryptedBackupsHoldNoPlainTextAndRestore(t *testing.T) {
	eachDatabase(t, func(t *testing.T, apply func(*Bed, string, string) *Database) {
		ctx, b := t.Context(), For(t)
		first, second := b.NewAgeKey(t, "first"), b.NewAgeKey(t, "second")
		m := apply(b, "orders", "{"+lone+", backup: {archiveInterval: 5s, encryption: {recipients: ["+first.Recipient+"]}, volume: {size: 1Gi, storageClassName: shared}}}")
		Must(t, m.AwaitApplied(ctx))
		m.Fill(t, "confidential_rows", 10)
		old := Got(m.BackUp(ctx))(t)
		load := StartLoad(t, m)

		t.Log("Another key takes a new backup")
		Must(t, m.Change(ctx, `{"backup": {"encryption": {"recipients": ["`+second.Recipient+`"]}}}`))
		var history, rotated string
		Must(t, Eventually(ctx, func() error {
			status := Got(m.AwaitBackups(ctx))(t)
			if history, rotated = status.History, status.LastSuccess.Name; rotated == old {
				return fmt.Errorf("the last backup is still %s", old)
			}
			return nil
		}))
		Pause(ctx, 2*time.Second)
		at := Got(load.NoteTime(ctx))(t)
		load.Stop()
		dir := m.HistoryDir(history)
		Must(t, AwaitArchived(ctx, func() ([]string, error) { return strings.Fields(m.InFirstMember(t, "", "ls "+dir+"/*")), nil }))
		drillNow(t, m, "")

		t.Log("Nothing but the manifests unpacks, and the stock tools open the rest")
		unpacked := m.InFirstMember(t, "", `cd `+dir+`; find . -type f | while read -r f; do if zstd -dc <"$f" 2>/dev/null | head -c 1 | grep -aq ''; then echo "${f##*/}"; fi; done | sort -u`)
		if unpacked != "manifest.json.zst" {
			t.Errorf("these unpack with no key:\n%s", unpacked)
		}
		if plain := m.InFirstMember(t, "", "grep -rlaF -e '"+Noise(0, 32)+"' -e confidential_rows "+dir+" || true"); plain != "" {
			t.Errorf("these have plain text:\n%s", plain)
		}
		if plain := m.InFirstMember(t, "", "cd "+dir+"; grep -LaF age-encryption.org/v1 backups/*/part-0000000 */*.zst* || true"); plain != "" {
			t.Errorf("these are no files of age:\n%s", plain)
		}
		m.BringAge(t, AgeKey{File: first.File + "\n" + second.File})
		Must(t, load.Acks().HoldsExactly(m.RestoreByHand(t, history, rotated, at, "SELECT id FROM "+load.Table()), at))

		t.Log("Without the service's own key, as after the cluster's loss, it takes a person's")
		Got(b.Kubectl(ctx, "", "delete", m.Ref(), "--cascade=foreground"))(t)
		Got(b.Kubectl(ctx, "", "delete", "secret", m.Base()+"-backup-key"))(t)
		Pause(ctx, 10*time.Second)
		restore := func(key string) *Database {
			return apply(b, "back", fmt.Sprintf(`{%s, restoreFrom: {name: orders, time: %q, volume: {}, %s}}`, lone, at.Format(time.RFC3339), key))
		}
		wantRestoreToFail(t, restore(""), "no private key was given")
		back := restore("keySecretRef: {name: first, key: key.txt}")
		t.Log(Got(back.AwaitCondition(ctx, "Degraded", corev1.ConditionTrue, "none of the private keys"))(t))
		restore("keySecretRef: {name: second, key: key.txt}")
		Must(t, back.AwaitApplied(ctx))
		Must(t, load.Acks().HoldsExactly(ask(t, back, "SELECT id FROM "+load.Table()), at))
	})
}
