package testbed

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	service "holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

// configtx describes a channel of one organisation. Its orderer never runs.
const configtx = `
Organizations:
- &org
  Name: Org1MSP
  ID: Org1MSP
  MSPDir: msp
  OrdererEndpoints: ["127.0.0.1:7050"]
  Policies: &policies
    Readers: &member {Type: Signature, Rule: "OR('Org1MSP.member')"}
    Writers: *member
    Admins: *member
    Endorsement: *member
    BlockValidation: *member
Profiles:
  Channel:
    Capabilities: {V2_0: true}
    Policies: *policies
    Application: {Organizations: [*org], Policies: *policies, Capabilities: {V2_5: true}}
    Orderer:
      OrdererType: etcdraft
      Organizations: [*org]
      Policies: *policies
      Capabilities: {V2_0: true}
      EtcdRaft: {Consenters: [{Host: 127.0.0.1, Port: 7050, ClientTLSCert: tls/server.crt, ServerTLSCert: tls/server.crt}]}
`

// A FabricPeer is a claim of a FabricOrg. Its methods end the test on an error.
type FabricPeer struct {
	*Claim

	org *FabricOrg
	t   *testing.T
}

// Peer applies the example under a name, with JSON merged into its spec first.
func (o *FabricOrg) Peer(name, spec string) *FabricPeer {
	o.t.Helper()
	manifest := strings.ReplaceAll(Got(Example("fabricpeer-claim.yaml"))(o.t), "peer0", name)
	if spec != "" {
		manifest = Got(o.Kubectl(o.t.Context(), manifest, "patch", "--local", "-f", "-", "-o", "yaml", "--type", "merge", "-p", `{"spec":`+spec+`}`))(o.t)
	}
	Must(o.t, o.Apply(o.t.Context(), manifest))
	return &FabricPeer{Claim: o.Claim("FabricPeerClaim", name, fabricpod.Engine), org: o, t: o.t}
}

// Status returns the claim's.
func (p *FabricPeer) Status() service.FabricPeerStatus {
	p.t.Helper()
	var xr service.FabricPeerInstance
	Must(p.t, runtime.DefaultUnstructuredConverter.FromUnstructured(Got(p.Object(p.t.Context()))(p.t).Object, &xr))
	return xr.Status
}

// Await waits until the status is as wanted, within a time.
func (p *FabricPeer) Await(patience time.Duration, what string, holds func(service.FabricPeerStatus) bool) {
	p.t.Helper()
	Must(p.t, Within(p.t.Context(), patience, func() error {
		if s := p.Status(); !holds(s) {
			return fmt.Errorf("not yet %s: %+v\n%+v", what, s, Got(p.Object(p.t.Context()))(p.t).GetConditions())
		}
		return nil
	}))
}

// AwaitLive waits until the claim is Ready with its present spec, and nothing is under way.
func (p *FabricPeer) AwaitLive() {
	p.t.Helper()
	ctx := p.t.Context()
	p.Await(2*Patience, "live", func(s service.FabricPeerStatus) bool {
		o := Got(p.Object(ctx))(p.t)
		spec, _ := o.Object["spec"].(map[string]any)
		return s.Applied != nil && s.Applied.SpecHash == Got(service.SpecHash(spec))(p.t) &&
			o.GetCondition(xpv2.TypeReady).Status == corev1.ConditionTrue && o.GetCondition(wellknown.ConditionProgressing).Status == corev1.ConditionFalse
	})
	Must(p.t, p.AwaitRouted(ctx))
}

// Ask sets a token, with any further annotations, and waits until it is handled.
func (p *FabricPeer) Ask(action wellknown.Action, token string, more ...string) {
	p.t.Helper()
	Must(p.t, p.Annotate(p.t.Context(), append(more, fmt.Sprintf("%s%s=%s", wellknown.TokenPrefix, action, token))...))
	p.Await(Patience, "handled", func(s service.FabricPeerStatus) bool { return s.Handled[action] == token })
}

// Pod returns the peer's.
func (p *FabricPeer) Pod() *corev1.Pod {
	p.t.Helper()
	pod := &corev1.Pod{}
	Must(p.t, Eventually(p.t.Context(), func() error { return p.Get(p.t.Context(), p.Key(p.Base()+"-0"), pod) }))
	return pod
}

// AwaitMetric waits until the peer's metrics have a line.
func (p *FabricPeer) AwaitMetric(line string) {
	p.t.Helper()
	Must(p.t, Eventually(p.t.Context(), func() error {
		url := fmt.Sprintf("http://%s%s", net.JoinHostPort(p.Pod().Status.PodIP, strconv.Itoa(fabricpod.MetricsPort)), fabricpod.MetricsPath)
		rsp, err := http.DefaultClient.Do(Got(http.NewRequestWithContext(p.t.Context(), http.MethodGet, url, nil))(p.t))
		if err != nil {
			return err
		}
		defer rsp.Body.Close()
		text, err := io.ReadAll(rsp.Body)
		if err == nil && !strings.Contains(string(text), line+"\n") {
			err = fmt.Errorf("the metrics lack %s", line)
		}
		return err
	}))
}

// Ledger returns a path to the volume, through the running peer.
func (p *FabricPeer) Ledger(elem ...string) string {
	p.t.Helper()
	return fmt.Sprintf("/proc/%d/root%s/%s", Got(Process(p.Pod(), "peer"))(p.t), fabricpod.LedgerDir, filepath.Join(elem...))
}

// TLS verifies the peer under a name, with the connection Secret's ca.crt.
func (p *FabricPeer) TLS(name string) *tls.Config {
	p.t.Helper()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(Got(p.Login(p.t.Context(), ""))(p.t)[wellknown.KeyCA]))
	return &tls.Config{RootCAs: roots, ServerName: name, NextProtos: []string{"h2", "http/1.1"}, MinVersion: tls.VersionTLS12}
}

// Certificate returns what the peer shows through its Service, once that verifies under a name.
func (p *FabricPeer) Certificate(name string) (cert *x509.Certificate) {
	p.t.Helper()
	ctx := p.t.Context()
	login, dialer := Got(p.Login(ctx, ""))(p.t), tls.Dialer{NetDialer: &net.Dialer{Timeout: 5 * time.Second}, Config: p.TLS(name)}
	Must(p.t, Eventually(ctx, func() error {
		conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(login[wellknown.KeyHost], login[wellknown.KeyPort]))
		if secured, ok := conn.(*tls.Conn); ok {
			cert, err = secured.ConnectionState().PeerCertificates[0], conn.Close()
		}
		return err
	}))
	return cert
}

// CLI runs the stock peer command as the admin, with the connection Secret's values.
func (p *FabricPeer) CLI(args ...string) (out string) {
	p.t.Helper()
	ctx, dir := p.t.Context(), p.t.TempDir()
	login, release := Got(p.Login(ctx, ""))(p.t), filepath.Join(os.Getenv("FABRIC_BIN"), p.Status().Version)
	writeFiles(p.t, dir, map[string]string{"ca.crt": login[wellknown.KeyCA]})
	p.Certificate(login["server-name"])
	// An override would hold for the other peers of a commit too.
	var override string
	if login["server-name"] != login[wellknown.KeyHost] {
		override = login["server-name"]
	}
	return Got(run(ctx, "", []string{
		"FABRIC_CFG_PATH=" + filepath.Join(release, "config"), "CORE_PEER_LOCALMSPID=" + login["msp-id"],
		"CORE_PEER_MSPCONFIGPATH=" + filepath.Join(p.org.admin, "msp"), "CORE_PEER_ADDRESS=" + login[wellknown.KeyHost] + ":" + login[wellknown.KeyPort],
		"CORE_PEER_TLS_ENABLED=true", "CORE_PEER_TLS_ROOTCERT_FILE=" + filepath.Join(dir, "ca.crt"), "CORE_PEER_TLS_SERVERHOSTOVERRIDE=" + override,
		"CORE_PEER_CLIENT_CONNTIMEOUT=30s",
	}, filepath.Join(release, "bin", "peer"), args...))(p.t)
}

// Join makes a channel's first block, unless that exists, and joins the peer to it.
func (p *FabricPeer) Join(channel string) {
	p.t.Helper()
	block := filepath.Join(p.org.admin, channel+".block")
	if _, err := os.Stat(block); err != nil {
		writeFiles(p.t, p.org.admin, map[string]string{"configtx.yaml": configtx})
		Got(run(p.t.Context(), "", nil, filepath.Join(os.Getenv("FABRIC_BIN"), "configtxgen"),
			"-configPath", p.org.admin, "-profile", "Channel", "-channelID", channel, "-outputBlock", block))(p.t)
	}
	p.CLI("channel", "join", "-b", block)
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		Must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	}
}

func dialTo(address string) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, _ string) (net.Conn, error) {
		return (&net.Dialer{}).DialContext(ctx, network, address)
	}
}
