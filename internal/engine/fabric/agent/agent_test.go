package agent

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

func TestSettingsGoOverTheImagesFile(t *testing.T) {
	stock := "peer: {networkId: dev, maxRecvMsgSize: 104857600, gossip: {externalEndpoint: }}\nvm: {endpoint: x}\nledger: {state: {couchDBConfig: {password: , cacheSize: 64}}}"
	text, err := coreYAML([]byte(stock), map[string]any{"PEER.networkid": "a: b\n# c", "peer.gossip.externalEndpoint": "h:1"})
	var got struct {
		Peer struct {
			NetworkID string            `json:"networkId"`
			Gossip    map[string]string `json:"gossip"`
		} `json:"peer"`
	}
	if err := errors.Join(err, yaml.Unmarshal([]byte(text), &got)); err != nil {
		t.Fatal(err)
	}
	if got.Peer.NetworkID != "a: b\n# c" || got.Peer.Gossip["externalEndpoint"] != "h:1" {
		t.Errorf("the settings are not in:\n%s", text)
	}
	for part, want := range map[string]bool{"maxRecvMsgSize: 104857600": true, "cacheSize: 64": true, "networkid": false, "vm:": false, "password": false} {
		if strings.Contains(text, part) != want {
			t.Errorf("%q: want %t in:\n%s", part, want, text)
		}
	}
}

func TestNoOlderPeerOpensTheLedger(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(root+fabricpod.LedgerDir, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		version string
		starts  bool
	}{{"2.5.9", true}, {"2.5.16", true}, {"2.5.16", true}, {"2.5.9", false}, {"3.1.5", true}, {"2.5.16", false}, {"3.1.5", true}} {
		if err := (Pod{Root: root, Version: step.version}).claimLedger(); (err == nil) != step.starts {
			t.Errorf("%+v: got %v", step, err)
		}
	}
}

func TestDiagnose(t *testing.T) {
	const stamp = "\x1b[31m2026-01-02 03:04:05.006 UTC 0001 "
	for log, want := range map[string]fabricpod.Status{
		`panic: Error in instantiating ledger provider: unexpected format. data format = [], expected format = [2.0]` + "\n\ngoroutine 1": {
			Cause: fabricpod.CauseOldFormat, Why: "Error in instantiating ledger provider: unexpected format. data format = [], expected format = [2.0]",
		},
		"panic: data format = [9.0], expected format = [2.0]": {Why: "data format = [9.0], expected format = [2.0]"},
		stamp + "ERRO\x1b[0m [main] InitCmd -> Cannot run peer because error when setting up MSP of type bccsp": {
			Cause: fabricpod.CauseIdentity, Why: "Cannot run peer because error when setting up MSP of type bccsp",
		},
		stamp + "FATA\x1b[0m [nodeCmd] serve -> Failed to create peer server (in use)": {Why: "Failed to create peer server (in use)"},
		"Error: no upgrade is required.\nUsage:\n  peer node upgrade-dbs":              {Why: "no upgrade is required"},
		stamp + "ERRO\x1b[0m [gossip] dial -> Error: passing trouble":                  {Why: "signal: killed"},
	} {
		var got fabricpod.Status
		end := &tail{}
		for _, text := range []string{strings.Repeat("noise\n", tailBytes), log, "\n"} {
			_, _ = end.Write([]byte(text))
		}
		got.Cause, got.Why = end.diagnose(errors.New("signal: killed"))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q:\n%s", log, diff)
		}
	}
}

func TestGRPCWebPutsTrailersInTheBody(t *testing.T) {
	peer := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor == 2 && r.Header.Get("Content-Type") == "application/grpc" {
			_, _ = io.Copy(w, r.Body)
			w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
		}
	}))
	peer.EnableHTTP2 = true
	peer.StartTLS()
	defer peer.Close()
	web := grpcWeb(peer.Listener.Addr().String(), peer.Client().Transport)

	const message = "\x00\x00\x00\x00\x02hi"
	for kind, want := range map[string]string{
		"application/grpc-web+proto": message + "\x80\x00\x00\x00\x10grpc-status: 0\r\n",
		"application/grpc-web-text":  "POST application/grpc-web+proto. The text form and WebSockets are not served.\n",
	} {
		req, rsp := httptest.NewRequest(http.MethodPost, "/protos.Deliver/Deliver", bytes.NewBufferString(message)), httptest.NewRecorder()
		req.Header.Set("Content-Type", kind)
		if web.ServeHTTP(rsp, req); rsp.Body.String() != want || rsp.Header().Get("Content-Length") != "" {
			t.Errorf("%s: got %q and %v, want %q", kind, rsp.Body, rsp.Header(), want)
		}
	}
}
