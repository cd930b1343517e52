//go:build chaos

package chaos

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	service "holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
	"holdfast.dev/holdfast/internal/record"
)

// hasMoved returns a check that the namespace has just n claims, all alike, and no other PersistentVolume.
func hasMoved(t *testing.T, b *Bed, n int, kind string) func() error {
	return func() error {
		claims := b.Volumes(t)
		kept := Got(b.Kubectl(t.Context(), "", "get", "pv", "-o", `jsonpath={.items[?(@.spec.claimRef.namespace=="`+b.Namespace+`")].spec.persistentVolumeReclaimPolicy}`))(t)
		if strings.Count(claims, kind) != n || len(strings.Fields(claims)) != n || strings.Count(kept, "Delete") != n || len(strings.Fields(kept)) != n {
			return fmt.Errorf("the claims are %s, and the volumes' policies are %s", claims, kept)
		}
		return nil
	}
}

func TestADatabaseMovesToOtherVolumesUnderLoad(t *testing.T) {
	eachDatabase(t, func(t *testing.T, apply func(*Bed, string, string) *Database) {
		for _, replicas := range []int{3, 2, 1} {
			t.Run(fmt.Sprint(replicas), func(t *testing.T) {
				ctx := t.Context()
				m := apply(For(t), "orders", fmt.Sprintf("{replicas: %d, durability: Strict, storage: {size: 1Gi, storageClassName: fixed}}", replicas))
				Must(t, m.AwaitApplied(ctx))
				load, epoch := StartLoad(t, m), Got(m.Plan(ctx))(t).Epoch
				began := time.Now()
				Must(t, m.Edit(ctx, `{"storage": {"size": "2Gi", "storageClassName": "capped"}}`))
				Must(t, Within(ctx, 3*Patience, hasMoved(t, m.Bed, replicas, "capped/2Gi")))
				Must(t, m.AwaitApplied(ctx))
				plan := Got(m.Plan(ctx))(t)
				t.Logf("It took %.0f s and %d switchovers. The longest gap in writes was %.2f s", time.Since(began).Seconds(), plan.Epoch-epoch, load.Acks().LongestGap(began).Seconds())
				Must(t, load.Verify(ctx))
				if len(plan.Failovers) > 0 || plan.Epoch-epoch > 2 {
					t.Errorf("the epoch rose by %d, with the failovers %v", plan.Epoch-epoch, plan.Failovers)
				}
			})
		}
	})
}

// moveStep changes with each step of a move.
func moveStep(t *testing.T, m *Database) string {
	t.Helper()
	cm := &corev1.ConfigMap{}
	Must(t, m.Get(t.Context(), m.Key(record.Name(m.Base())), cm))
	r := Got(record.Decode(cm.Data))(t)
	step := fmt.Sprint(r.Operation, r.OldVolume, r.Temporary, Got(m.Plan(t.Context()))(t).Epoch)
	for _, p := range Got(m.Pods(t.Context()))(t) {
		step += fmt.Sprint(" ", p.Name, p.DeletionTimestamp != nil, p.Annotations[wellknown.AnnotationReleased], p.Annotations[wellknown.AnnotationTaken])
	}
	return step
}

func TestAMoveSurvivesTheProvidersDeathAtEachStep(t *testing.T) {
	eachDatabase(t, func(t *testing.T, apply func(*Bed, string, string) *Database) {
		ctx := t.Context()
		m := apply(For(t), "orders", "{replicas: 1, storage: {size: 1Gi, storageClassName: fixed}}")
		Must(t, m.AwaitApplied(ctx))
		load, began := StartLoad(t, m), time.Now()
		last, kills := moveStep(t, m), 0
		Must(t, m.Edit(ctx, `{"storage": {"storageClassName": "capped"}}`))
		for checked := began; ; Pause(ctx, 5*time.Millisecond) {
			if now := moveStep(t, m); now != last {
				t.Log("Killing the provider at ", now)
				Must(t, m.KillProvider(ctx))
				Must(t, m.AwaitPlatform(ctx))
				last, kills = now, kills+1
			} else if time.Since(checked) > 5*time.Second {
				err := hasMoved(t, m.Bed, 1, "capped/1Gi")()
				if checked = time.Now(); err == nil {
					break
				} else if time.Since(began) > 8*Patience {
					t.Fatal(err)
				}
			}
		}
		Must(t, m.AwaitApplied(ctx))
		t.Logf("The provider was killed %d times. The longest gap in %d writes was %.2f s", kills, len(load.Acks()), load.Acks().LongestGap(began).Seconds())
		Must(t, load.Verify(ctx))
	})
}

func TestVolumesShrinkOnlyToWhatTheDataFitsIn(t *testing.T) {
	ctx := t.Context()
	m := StartMariaDB(t, "{storage: {size: 2Gi, storageClassName: capped}}")
	m.Fill(t, "bulk", 100)
	load := StartLoad(t, m)
	Must(t, m.Edit(ctx, `{"storage": {"size": "256Mi"}}`))
	t.Log(Got(m.AwaitCondition(ctx, wellknown.ConditionAccepted, corev1.ConditionFalse, "would not fit"))(t))
	Must(t, m.Edit(ctx, `{"storage": {"size": "2Gi", "storageClassName": "misspelt"}}`))
	t.Log(Got(m.AwaitCondition(ctx, wellknown.ConditionAccepted, corev1.ConditionFalse, "does not exist"))(t))
	Must(t, hasMoved(t, m.Bed, 3, "capped/2Gi")())
	Must(t, m.Edit(ctx, `{"storage": {"size": "1Gi", "storageClassName": "capped"}}`))
	Must(t, Within(ctx, 3*Patience, hasMoved(t, m.Bed, 3, "capped/1Gi")))
	Must(t, m.AwaitApplied(ctx))
	Must(t, load.Verify(ctx))
}

func TestOpenSearchMovesToOtherVolumesUnderLoad(t *testing.T) {
	for _, replicas := range []int{3, 1} {
		t.Run(fmt.Sprint(replicas), func(t *testing.T) {
			w := StartOpenSearch(t, fmt.Sprintf(`{apiVersion: holdfast.dev/v1alpha1, kind: OpenSearchClaim, metadata: {name: logs},
				spec: {version: "2.19", replicas: %d, storage: {size: 1Gi, storageClassName: fixed}}}`, replicas))
			// By default an index wants a replica, which a lone node cannot hold.
			putDocuments(t, w.OpenSearch, "plain", 10, 1<<10)
			w.Admin(t, http.MethodPut, "/plain/_settings", `{"number_of_replicas": 1, "auto_expand_replicas": false}`, nil)
			w.Edit(t, func(s *service.OpenSearchSpec) { s.Storage.StorageClassName = "capped" })
			w.Await(t, "the move", hasMoved(t, w.Bed, replicas, "capped/1Gi"))
			w.Admin(t, http.MethodPut, "/plain/_settings", `{"number_of_replicas": 0}`, nil)
			w.AwaitSettled(t)
			w.Verify(t)
			hasDocuments(t, w.OpenSearch, "plain", 10)
		})
	}
}
