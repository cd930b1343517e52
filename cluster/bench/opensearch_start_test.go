//go:build bench

package bench

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "holdfast.dev/holdfast/cluster/testbed"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

var openSearchTrials = flag.Int("opensearch-trials", 3, "how often each OpenSearch figure is measured")

func TestOpenSearchClaimToGreen(t *testing.T) {
	var green, ready, bare []time.Duration
	for i := range *openSearchTrials {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			o := NewOpenSearch(t, Got(Example("opensearch-claim.yaml"))(t))
			began := time.Now()
			o.Create(t)
			claimGreen := awaitGreen(t, o).Sub(began)
			Must(t, Eventually(t.Context(), o.Has(t.Context(), xpv2.TypeReady, corev1.ConditionTrue)))
			claimReady := time.Since(began)

			parts := takeApart(t, o)
			began = time.Now()
			for _, part := range parts {
				Must(t, o.Bed.Create(t.Context(), part))
			}
			bareGreen := awaitGreen(t, o).Sub(began)
			t.Logf("green in %v and Ready in %v; bare, green in %v", claimGreen, claimReady, bareGreen)
			green, ready, bare = append(green, claimGreen), append(ready, claimReady), append(bare, bareGreen)
		})
	}
	report("OpenSearch: claim to green", green)
	report("OpenSearch: claim to Ready, with its users", ready)
	report("OpenSearch: bare StatefulSet to green", bare)
	if len(bare) > 0 {
		ours, _ := Median(green)
		theirs, _ := Median(bare)
		fmt.Printf("FIGURE OpenSearch: claim to green takes %.2f times as long as the bare StatefulSet\n", ours.Seconds()/theirs.Seconds())
	}
}

// awaitGreen returns the time at which three nodes had loaded the security index
// and were green. It asks the pods with the admin certificate, which takes
// nothing that only Holdfast would provide.
func awaitGreen(t *testing.T, o *OpenSearch) time.Time {
	t.Helper()
	ctx := t.Context()
	var admin *REST
	check := func() error {
		pods, err := o.Pods(ctx)
		if err != nil || len(pods) != 3 {
			return errors.Join(err, fmt.Errorf("there are %d pods", len(pods)))
		}
		for _, p := range pods {
			// Until it listens, asking would only take CPU from it.
			if s := p.Status.ContainerStatuses; len(s) == 0 || s[0].Started == nil || !*s[0].Started {
				return fmt.Errorf("%s has not started", p.Name)
			}
		}
		if admin == nil {
			secret := Got(o.Login(ctx, "-admin-tls"))(t)
			secret["host"] = o.Base() + "." + o.Namespace + ".svc"
			admin = new(NewREST(secret, Got(tls.X509KeyPair([]byte(secret["tls.crt"]), []byte(secret["tls.key"])))(t)))
		}
		for _, p := range pods {
			if err := admin.At(&p).Do(ctx, http.MethodGet, opensearchpod.ReadyPath, "", nil); err != nil {
				return err
			}
		}
		var h ClusterHealth
		if err := admin.At(&pods[0]).Do(ctx, http.MethodGet, "/_cluster/health", "", &h); err != nil || !h.Green(len(pods)) {
			return errors.Join(err, fmt.Errorf("the cluster says %+v", h))
		}
		return nil
	}
	Must(t, Within(ctx, 3*Patience, func() error {
		err := check()
		if err != nil {
			Pause(ctx, 150*time.Millisecond)
		}
		return err
	}))
	return time.Now()
}

// takeApart deletes the claim and its volumes, and returns the plain objects that
// start the same pods with no Holdfast. The certificates stay, and the start
// orders are in the template, so those pods wait for nothing.
func takeApart(t *testing.T, o *OpenSearch) (parts []client.Object) {
	t.Helper()
	ctx, set, discovery := t.Context(), &appsv1.StatefulSet{}, &corev1.Service{}
	Must(t, errors.Join(o.Get(ctx, o.Key(o.Base()+"-nodes"), set), o.Get(ctx, o.Key(o.Base()+"-members"), discovery)))
	bareMeta := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: o.Namespace, Name: name} }

	gone := []string{"statefulset.apps/" + set.Name, "service/" + discovery.Name}
	for _, v := range set.Spec.Template.Spec.Volumes {
		if v.ConfigMap != nil {
			cm := &corev1.ConfigMap{}
			Must(t, o.Get(ctx, o.Key(v.ConfigMap.Name), cm))
			parts, gone = append(parts, &corev1.ConfigMap{ObjectMeta: bareMeta(cm.Name), Data: cm.Data}), append(gone, "configmap/"+cm.Name)
		}
	}
	orders := opensearchpod.Orders{Bootstrap: o.Lives(t).Names()}
	metav1.SetMetaDataAnnotation(&set.Spec.Template.ObjectMeta, opensearchpod.OrdersAnnotation, string(Got(json.Marshal(orders))(t)))
	parts = append(parts,
		&corev1.Service{ObjectMeta: bareMeta(discovery.Name), Spec: discovery.Spec},
		&appsv1.StatefulSet{ObjectMeta: bareMeta(set.Name), Spec: set.Spec})

	Got(o.Kubectl(ctx, "", "delete", o.Ref(), "--timeout", Patience.String()))(t)
	o.Await(t, "the claim's objects to be gone", func() error {
		managed, err1 := o.Kubectl(ctx, "", "get", "pods,managed", "-o", "name")
		plain, err2 := o.Kubectl(ctx, "", append([]string{"get", "--ignore-not-found", "-o", "name"}, gone...)...)
		if managed+plain != "" {
			return fmt.Errorf("there is still %s %s", managed, plain)
		}
		return errors.Join(err1, err2)
	})
	Got(o.Kubectl(ctx, "", "delete", "pvc", "--all", "--timeout", Patience.String()))(t)
	return parts
}
