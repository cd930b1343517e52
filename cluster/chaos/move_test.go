//go:build chaos

package chaos

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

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
func moveStep(t *testing.T, c *Claim) string {
	t.Helper()
	cm, pods := &corev1.ConfigMap{}, &corev1.PodList{}
	Must(t, c.Get(t.Context(), c.Key(record.Name(c.Base())), cm))
	Must(t, c.List(t.Context(), pods, client.InNamespace(c.Namespace), client.HasLabels{wellknown.LabelStatefulSet}))
	r := Got(record.Decode(cm.Data))(t)
	step := fmt.Sprint(r.Operation, r.OldVolume, r.Temporary)
	for _, p := range pods.Items {
		step += fmt.Sprint(" ", p.Name, p.DeletionTimestamp != nil, p.Annotations[wellknown.AnnotationReleased], p.Annotations[wellknown.AnnotationTaken])
	}
	return step
}

// moveWithKills moves a lone member, and kills the provider each time that step changes.
func moveWithKills(t *testing.T, c *Claim, step func() string) {
	t.Helper()
	ctx, began := t.Context(), time.Now()
	last, kills := step(), 0
	Must(t, c.Edit(ctx, `{"storage": {"storageClassName": "capped"}}`))
	for checked := began; ; Pause(ctx, 5*time.Millisecond) {
		if now := step(); now != last {
			t.Log("Killing the provider at ", now)
			Must(t, c.KillProvider(ctx))
			Must(t, c.AwaitPlatform(ctx))
			last, kills = now, kills+1
		} else if time.Since(checked) > 5*time.Second {
			err := hasMoved(t, c.Bed, 1, "capped/1Gi")()
			if checked = time.Now(); err == nil {
				t.Logf("The provider was killed %d times", kills)
				return
			} else if time.Since(began) > 8*Patience {
				t.Fatal(err)
			}
		}
	}
}

func TestAMoveSurvivesTheProvidersDeathAtEachStep(t *testing.T) {
	eachDatabase(t, func(t *testing.T, apply func(*Bed, string, string) *Database) {
		ctx := t.Context()
		m := apply(For(t), "orders", "{replicas: 1, storage: {size: 1Gi, storageClassName: fixed}}")
		Must(t, m.AwaitApplied(ctx))
		load, began := StartLoad(t, m), time.Now()
		moveWithKills(t, m.Claim, func() string { return fmt.Sprint(moveStep(t, m.Claim), " ", Got(m.Plan(ctx))(t).Epoch) })
		Must(t, m.AwaitApplied(ctx))
		t.Logf("The longest gap in %d writes was %.2f s", len(load.Acks()), load.Acks().LongestGap(began).Seconds())
		Must(t, load.Verify(ctx))
	})
	t.Run("OpenSearch", func(t *testing.T) {
		w := StartOpenSearch(t, `{apiVersion: holdfast.dev/v1alpha1, kind: OpenSearchClaim, metadata: {name: logs},
			spec: {version: "2.19", replicas: 1, storage: {size: 1Gi, storageClassName: fixed}}}`)
		c := w.Claim(w.Kind, w.Name, "opensearch")
		moveWithKills(t, c, func() string { return moveStep(t, c) })
		w.AwaitSettled(t)
		w.Verify(t)
	})
}

func TestAMemberThatReturnsToAKeptVolumeMoves(t *testing.T) {
	ctx := t.Context()
	m := StartMariaDB(t, "{replicas: 4, storage: {size: 1Gi, storageClassName: fixed}}")
	load := StartLoad(t, m)
	Must(t, m.Change(ctx, `{"replicas": 3}`))
	Must(t, m.Change(ctx, `{"storage": {"storageClassName": "capped"}}`))
	if volumes := m.Volumes(t); strings.Count(volumes, "capped/") != 3 || strings.Count(volumes, "fixed/") != 1 {
		t.Fatalf("want three moved volumes and a kept one: %s", volumes)
	}
	Must(t, m.Edit(ctx, `{"replicas": 4}`))
	Must(t, Within(ctx, 3*Patience, hasMoved(t, m.Bed, 4, "capped/1Gi")))
	Must(t, m.AwaitApplied(ctx))
	Must(t, load.Verify(ctx))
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
