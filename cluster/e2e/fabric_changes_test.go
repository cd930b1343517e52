//go:build e2e

package e2e

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	service "holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
	"holdfast.dev/holdfast/internal/engine/fabric/msp"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

// longFabricOrg is for the tests that -short leaves out.
func longFabricOrg(t *testing.T, life string) *FabricOrg {
	t.Helper()
	if testing.Short() {
		t.Skip("this takes minutes")
	}
	t.Parallel()
	org := StartFabricOrg(t, life)
	org.SetPassword("peer0", PeerPassword)
	org.SetPassword("peer1", PeerPassword)
	return org
}

func wantStarts(t *testing.T, got PeerHistory, starts ...int) {
	t.Helper()
	want := PeerHistory{Starts: map[string]int{}, MostDown: 1}
	for i, n := range starts {
		want.Starts[[]string{"peer0-fabric-0", "peer1-fabric-0"}[i]] = n
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want, +got:\n%s", diff)
	}
}

func awaitOtherCertificate(t *testing.T, p *FabricPeer, old *x509.Certificate) *x509.Certificate {
	t.Helper()
	p.Await(2*Patience, "showing another certificate", func(service.FabricPeerStatus) bool { return !p.Certificate("peer0.org1.example.com").Equal(old) })
	return p.Certificate("peer0.org1.example.com")
}

func TestAFabricCertificateRenewsWithOneRestart(t *testing.T) {
	org := longFabricOrg(t, "2m")
	p := org.Peer("peer0", `{"enrollment": {"tls": {"profile": "brief"}}, "tls": {"dnsNames": ["other.example.org"], "ipAddresses": ["192.0.2.7"]}}`)
	p.AwaitLive()
	history, first := org.WatchPeers(), p.Certificate("peer0.org1.example.com")

	second := awaitOtherCertificate(t, p, first)
	t.Logf("The first expires at %s, and the second, shown at %s, at %s", first.NotAfter, time.Now().UTC(), second.NotAfter)
	for _, name := range []string{
		"peer0-fabric", "peer0-fabric." + p.Namespace, "peer0-fabric." + p.Namespace + ".svc", "peer0-fabric." + p.Namespace + ".svc.cluster.local",
		"peer0.org1.example.com", "peer0-operations.org1.example.com", "peer0-grpcweb.org1.example.com", "localhost", "127.0.0.1", "other.example.org", "192.0.2.7",
	} {
		p.Certificate(name)
	}
	p.Await(Patience, "reporting the new dates", func(s service.FabricPeerStatus) bool {
		return s.Certificates.TLSNotAfter.Time.Equal(second.NotAfter) && s.Certificates.SigningNotAfter.After(first.NotAfter)
	})
	// A second restart for the second certificate would have come by now.
	Pause(t.Context(), 8*time.Second)
	wantStarts(t, history(), 2)
	if !second.NotAfter.After(first.NotAfter) || !bytes.Equal(first.RawSubjectPublicKeyInfo, second.RawSubjectPublicKeyInfo) {
		t.Error("want a later date, and the same key")
	}
}

func dryRunEviction() *policyv1.Eviction {
	return &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}}
}

func TestFabricPeersOfOneOrganisationTakeTurns(t *testing.T) {
	ctx, org := t.Context(), longFabricOrg(t, "24h")
	a, b := org.Peer("peer0", ""), org.Peer("peer1", `{"networkPolicy": {"allowFrom": [{"podSelector": {"matchLabels": {"app": "shop"}}}]}}`)
	both := func(do func(*FabricPeer)) { do(a); do(b) }
	both((*FabricPeer).AwaitLive)
	both(func(p *FabricPeer) { p.Join("trade") })
	history, before := org.WatchPeers(), a.Certificate("peer0.org1.example.com")

	t.Log("A setting, a host name, new keys and a restart, on both at once, restart each once")
	Got(org.Kubectl(ctx, "", "patch", a.Ref(), b.Ref(), "--type", "merge", "-p", `{
		"metadata": {"annotations": {"holdfast.dev/restart": "1", "holdfast.dev/reenroll": "1", "holdfast.dev/reenroll-key": "new"}},
		"spec": {"requiredChannels": ["trade"], "tls": {"dnsNames": ["org1.example.org"]}, "config": {"peer.gateway.endorsementTimeout": "45s"}}}`))(t)
	both((*FabricPeer).AwaitLive)
	wantStarts(t, history(), 2, 2)
	if after := a.Certificate("org1.example.org"); bytes.Equal(before.RawSubjectPublicKeyInfo, after.RawSubjectPublicKeyInfo) {
		t.Error("the key is the same")
	}

	t.Logf("On %s and %s, they find each other by gossip, with no bootstrap list and no anchor peer", a.Pod().Spec.NodeName, b.Pod().Spec.NodeName)
	both(func(p *FabricPeer) { p.AwaitMetric(`gossip_membership_total_peers_known{channel="trade"} 1`) })

	t.Log("Of two evictions at the same moment, one is refused")
	for range 3 {
		pods, evicted := []*corev1.Pod{a.Pod(), b.Pod()}, make(chan error)
		Must(t, Eventually(ctx, func() error { return org.SubResource("eviction").Create(ctx, pods[0], dryRunEviction()) }))
		for _, pod := range pods {
			go func() { evicted <- org.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{}) }()
		}
		if one, other := <-evicted, <-evicted; (one == nil) == (other == nil) {
			t.Fatalf("the evictions give %v and %v", one, other)
		}
		Must(t, Eventually(ctx, func() error {
			if a.Pod().UID == pods[0].UID && b.Pod().UID == pods[1].UID {
				return errors.New("no pod has been replaced")
			}
			return nil
		}))
		both(func(p *FabricPeer) { p.AwaitMetric(`gossip_membership_total_peers_known{channel="trade"} 1`) })
	}
	both((*FabricPeer).AwaitLive)
	starts, otherStarts := history().Starts["peer0-fabric-0"], history().Starts["peer1-fabric-0"]

	t.Log("While one is down, the other is neither evicted nor restarted, and the edit that repairs the first goes through")
	Must(t, b.Edit(ctx, `{"config": {"peer.handlers.endorsers.escc.name": "NoSuchHandler"}}`))
	// The edit is rolled back after 30 s. A claim's condition may take much of that to show.
	Must(t, Eventually(ctx, func() error {
		if history().Starts["peer1-fabric-0"] == otherStarts {
			return errors.New("peer1 has yet to restart")
		}
		return nil
	}))
	evict := func() error { return org.SubResource("eviction").Create(ctx, a.Pod(), dryRunEviction()) }
	if err := evict(); !kerrors.IsTooManyRequests(err) {
		t.Errorf("an eviction gives %v, want the budget's refusal", err)
	}
	Must(t, a.Annotate(ctx, "holdfast.dev/enroll=1"))
	Must(t, Eventually(ctx, func() error {
		waits := Got(a.Object(ctx))(t).GetCondition(wellknown.ConditionProgressing).Message
		rolledBack := Got(b.Object(ctx))(t).GetCondition(wellknown.ConditionAccepted).Reason == "RolledBack"
		if !strings.Contains(waits, "peer1-fabric is down") && !rolledBack {
			return fmt.Errorf("peer0 says %q", waits)
		}
		return nil
	}))
	Must(t, b.Edit(ctx, `{"config": {"peer.handlers.endorsers.escc.name": null}}`))
	a.Await(Patience, "enrolled again", func(s service.FabricPeerStatus) bool { return s.Handled[fabricpod.ActionEnroll] == "1" })
	both((*FabricPeer).AwaitLive)
	if h := history(); h.MostDown != 1 || h.Starts["peer0-fabric-0"] != starts+1 {
		t.Errorf("got %+v, want one down at a time, and one more start of peer0", h)
	}
	Must(t, Eventually(ctx, evict))
}

func TestAFabricPeerFollowsASuppliedMSP(t *testing.T) {
	ctx, org := t.Context(), longFabricOrg(t, "24h")
	supply := func(id msp.Identity) {
		data := map[string]string{
			msp.KeySignCert: id.Sign.Cert, msp.KeySignKey: id.Sign.Key, msp.KeyCA: id.Sign.CAs, msp.KeyTLSCert: id.TLS.Cert, msp.KeyTLSKey: id.TLS.Key,
			msp.KeyAdmins: id.Admins,
		}
		if id.Admins == "" {
			delete(data, msp.KeyAdmins)
		}
		org.SetSecret("peer0-msp", data)
	}
	first, second := org.Enroll("peer0", PeerPassword, "peer0.org1.example.com"), org.Enroll("peer0", PeerPassword, "peer0.org1.example.com")
	supply(first)
	p := org.Peer("peer0", `{"enrollment": null, "msp": {"secretRef": {"name": "peer0-msp"}}, "storage": {"reclaimPolicy": "Delete"}}`)
	p.AwaitLive()
	p.Join("trade")
	history := org.WatchPeers()

	t.Log("Half of a new identity is refused, and the whole costs one restart")
	half := second
	half.Sign.Key = first.Sign.Key
	supply(half)
	t.Log(Got(p.AwaitCondition(ctx, wellknown.ConditionAccepted, corev1.ConditionFalse, "is not that of its key"))(t))
	supply(second)
	awaitOtherCertificate(t, p, first.TLS.Leaf())
	p.AwaitLive()
	wantStarts(t, history(), 2)

	t.Log("One that passes the checks, and that the peer refuses, gives way to the one before")
	first.Admins = first.Sign.Cert
	supply(first)
	t.Log(Got(p.AwaitCondition(ctx, wellknown.ConditionDegraded, corev1.ConditionTrue, "has the one before"))(t))
	if !p.Certificate("peer0.org1.example.com").Equal(second.TLS.Leaf()) {
		t.Error("the peer does not show the certificate before")
	}

	t.Log("With reclaimPolicy Delete, nothing of Holdfast's stays")
	Got(p.Kubectl(ctx, "", "delete", p.Ref()))(t)
	Must(t, Eventually(ctx, func() error {
		left, err := p.Kubectl(ctx, "", "get", "secrets,configmaps,pvc,pods,services", "-l", "app.kubernetes.io/name=fabric", "-o", "name")
		if left != "" {
			return errors.New(left)
		}
		return err
	}))
}

func TestAStoppedFabricPeerKeepsItsLedgerAndHoldsUpNoOther(t *testing.T) {
	ctx, org := t.Context(), longFabricOrg(t, "24h")
	a, b := org.Peer("peer0", ""), org.Peer("peer1", "")
	a.AwaitLive()
	b.AwaitLive()
	a.Join("trade")
	Must(t, a.Edit(ctx, `{"stopped": true}`))
	Got(org.Kubectl(ctx, "", "wait", "--for=delete", "pod/"+a.Base()+"-0", "--timeout", Patience.String()))(t)
	b.Ask("restart", "1")
	Must(t, a.Edit(ctx, `{"stopped": false}`))
	a.AwaitLive()
	a.AwaitMetric(`ledger_blockchain_height{channel="trade"} 1`)
}

func TestAStoppedFabricPeerOutlivesItsCertificates(t *testing.T) {
	ctx, p := t.Context(), longFabricOrg(t, "2m").Peer("peer0", "")
	p.AwaitLive()
	Must(t, p.Edit(ctx, `{"stopped": true}`))
	Got(p.Kubectl(ctx, "", "wait", "--for=delete", "pod/"+p.Base()+"-0", "--timeout", Patience.String()))(t)
	first := p.Status().Certificates.SigningNotAfter
	p.Await(2*Patience, "renewed", func(s service.FabricPeerStatus) bool { return s.Certificates.SigningNotAfter.After(first.Time) })
	Pause(ctx, time.Until(first.Time))
	Must(t, p.Edit(ctx, `{"stopped": false}`))
	p.AwaitLive()
	p.Join("trade")
}

func TestAFabricPeersVolumeGrowsBeforeItFills(t *testing.T) {
	ctx := t.Context()
	p := longFabricOrg(t, "24h").Peer("peer0", `{"storage": {"size": "256Mi", "storageClassName": "capped", "autoGrow": {"maxSize": "1Gi"}}}`)
	p.AwaitLive()
	pid := Got(Process(p.Pod(), "peer"))(t)
	// A file stands in for a long ledger.
	ballast := Got(os.Create(fmt.Sprintf("/proc/%d/root%s/ballast", pid, fabricpod.LedgerDir)))(t)
	defer ballast.Close()
	for n := range 300 {
		Got(ballast.WriteString(Noise(byte(n), 1<<20)))(t)
		Must(t, ballast.Sync())
		Pause(ctx, 200*time.Millisecond)
	}
	t.Log("The volumes are", p.Volumes(t))
	if now := Got(Process(p.Pod(), "peer"))(t); now != pid {
		t.Error("the peer has restarted")
	}
}
