//go:build bench

package bench

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	. "holdfast.dev/holdfast/cluster/testbed"
)

var restoreLine = regexp.MustCompile(`time=(\S+) level=INFO msg=Restor(?:ing|ed) `)

func TestRestoreOfEncryptedBackups(t *testing.T) {
	for engine, apply := range map[string]func(*testing.T, *Bed, string, string) *Database{"MariaDB": ApplyMariaDB, "PostgreSQL": ApplyPostgreSQL} {
		t.Run(engine, func(t *testing.T) {
			const lone, mebibytes = "replicas: 1, storage: {size: 4Gi, reclaimPolicy: Delete}", 1024
			ctx, b := t.Context(), For(t)
			key, m := b.NewAgeKey(t, "key"), apply(t, b, "orders", "{"+lone+"}")
			Must(t, m.AwaitApplied(ctx))
			m.Fill(t, "bulk", mebibytes)
			Must(t, m.Change(ctx, `{"backup": {"archiveInterval": "5s", "volume": {"size": "8Gi", "storageClassName": "shared"}}}`))
			status := Got(m.AwaitBackups(ctx))(t)
			Must(t, m.Change(ctx, `{"backup": {"encryption": {"recipients": ["`+key.Recipient+`"]}}}`))
			backups := []string{status.LastSuccess.Name, Got(m.BackUp(ctx))(t)}
			m.BringAge(t, key)
			Pause(ctx, 2*time.Second)
			at := time.Now()
			Pause(ctx, 2*time.Second)
			// PostgreSQL's recipe needs a commit after the time.
			m.Fill(t, "later", 1)
			Pause(ctx, 10*time.Second)

			var ours, byHand [2][]time.Duration
			for trial := range *trials {
				for _, i := range []int{trial % 2, 1 - trial%2} {
					back := apply(t, b, fmt.Sprintf("back%d-%d", trial, i), fmt.Sprintf("{%s, restoreFrom: {name: orders, backup: %s, volume: {}}}", lone, backups[i]))
					Must(t, back.AwaitRestored(ctx))
					lines := restoreLine.FindAllStringSubmatch(Got(b.Kubectl(ctx, "", "logs", back.Base()+"-0"))(t), 2)
					ours[i] = append(ours[i], Got(time.Parse(time.RFC3339, lines[1][1]))(t).Sub(Got(time.Parse(time.RFC3339, lines[0][1]))(t)))
					Got(b.Kubectl(ctx, "", "delete", back.Ref(), "--cascade=foreground"))(t)

					began := time.Now()
					if rows := m.RestoreByHand(t, status.History, backups[i], at, "SELECT count(*) FROM bulk"); rows != fmt.Sprint(mebibytes) {
						t.Fatalf("the table has %s rows", rows)
					}
					byHand[i] = append(byHand[i], time.Since(began))
				}
			}
			for how, times := range map[string][2][]time.Duration{"by Holdfast": ours, "by hand": byHand} {
				plain, _ := Median(times[0])
				encrypted, _ := Median(times[1])
				fmt.Printf("FIGURE %s, %d MiB restored %s: %.1f s encrypted against %.1f s, or %.2f times (%v)\n",
					engine, mebibytes, how, encrypted.Seconds(), plain.Seconds(), encrypted.Seconds()/plain.Seconds(), times)
			}
		})
	}
}
