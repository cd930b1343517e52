package fabric_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/function-sdk-go/logging"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/fabric"
	"holdfast.dev/holdfast/fn/fntest"
	"holdfast.dev/holdfast/fn/service"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

const (
	name     = "peer0-fabric"
	ledgerID = "PersistentVolumeClaim/" + name + "-ledger"
)

var equal, wantCondition = fntest.Equal, fntest.WantCondition

func function(release string) *service.Function {
	return service.NewFunction("registry.example.com:5000/agent:"+release, logging.NewNopLogger(), fabric.Engine)
}

func manifest(spec string) string {
	return "{apiVersion: holdfast.dev/v1alpha1, kind: FabricPeerClaim, metadata: {name: peer0}, spec: {" +
		"mspID: Org1MSP, domain: org1.example.com, enrollment: {url: 'https://ca:7054', secretRef: {name: login}}, " + spec + "}}"
}

func running(t *testing.T, spec string) *fntest.World {
	t.Helper()
	w := fntest.New(t, function("v1.0.0"), manifest(spec))
	w.Converge()
	w.Converge()
	wantCondition(t, w, "The service starts.", "Accepted", "True")
	return w
}

func edit(w *fntest.World, spec string) { w.Edit("spec: {" + spec + "}") }

func set(w *fntest.World) managed.StatefulSetParameters {
	return fntest.Get[managed.StatefulSet](w, name).Spec.ForProvider
}

func topology(w *fntest.World) managed.FabricPeerTopologyParameters {
	return fntest.Get[managed.FabricPeerTopology](w, name).Spec.ForProvider
}

func settings(t *testing.T, w *fntest.World) map[string]any {
	t.Helper()
	volumes := set(w).Template.Spec.Volumes
	v := volumes[slices.IndexFunc(volumes, func(v corev1.Volume) bool { return v.ConfigMap != nil })]
	var c fabricpod.Config
	if err := json.Unmarshal([]byte(fntest.Get[corev1.ConfigMap](w, v.ConfigMap.Name).Data[fabricpod.ConfigFile]), &c); err != nil {
		t.Fatal(err)
	}
	return c.Settings
}

func TestWhatRestartsThePeer(t *testing.T) {
	for spec, want := range map[string]bool{
		"config: {peer.networkId: a}": true, "domain: other.org": true, "mspID: B": true, "logSpec: warn": true, "grpcWeb: true": true,
		"gossip: {bootstrap: [peer1]}": true, "chaincode: {values: {a: b}}": true, "tls: {clientAuthRequired: true}": true, "expose: {ingress: {}}": true,
		// These are the topology's, which restarts the peer if a new identity comes of them.
		"requiredChannels: [a]": false, "tls: {dnsNames: [a.org]}": false, "enrollment: {renewBefore: 1h}": false,
		"storage: {size: 20Gi}": false, "monitoring: {}": false,
	} {
		w := running(t, "")
		before := set(w).Revision
		edit(w, spec)
		equal(t, spec, want, set(w).Revision != before)
	}
}

func TestANewHoldfastShowsAndRestartsNothing(t *testing.T) {
	w := running(t, "")
	revision, hosts := set(w).Revision, topology(w).Hosts
	w.Function = function("v1.1.0")
	w.Reconcile()
	equal(t, "The revision stays.", revision, set(w).Revision)
	equal(t, "So do the hosts.", hosts, topology(w).Hosts)
	equal(t, "Status names the release.", "v1.1.0", fntest.As[v1alpha1.FabricPeerInstance](w, w.XR).Status.HoldfastVersion)
}

func TestRefusedSettingsKeepTheRest(t *testing.T) {
	for config, want := range map[string]string{
		"vm.endpoint: 'unix:///x'":                 "Holdfast's to decide",
		"PEER.TLS.enabled: false":                  "use spec.tls",
		"ledger.state: x":                          "spec.config[ledger.state]",
		"ledger.state.couchdbconfig.password: x":   "Holdfast's to decide",
		"gossip.pullInterval: 1s":                  "under peer, chaincode or ledger",
		"peer: {tls: {enabled: false}}":            "use spec.tls",
		"peer.discovery.x: 1, peer.Discovery.X: 2": "the peer ignores case",
	} {
		w := running(t, "")
		before := settings(t, w)
		edit(w, "config: {peer.networkId: prod, "+config+"}")
		wantCondition(t, w, config, "Accepted", "False", want)
		before["peer.networkId"] = "prod"
		equal(t, config, before, settings(t, w))
	}
}

func TestTheStateDatabaseIsFixedWithTheData(t *testing.T) {
	w := running(t, "ledger: {stateDatabase: CouchDB}")
	revision := set(w).Revision
	edit(w, "ledger: {stateDatabase: goleveldb}")
	wantCondition(t, w, "An edit is refused.", "Accepted", "False", "created with CouchDB")
	equal(t, "The peer stays as it is.", []any{revision, "CouchDB"}, []any{set(w).Revision, settings(t, w)["ledger.state.stateDatabase"]})

	w.Apply(manifest(""))
	w.Collect()
	w.Reconcile()
	wantCondition(t, w, "So is a new claim on the old ledger.", "Accepted", "False", "created with CouchDB")
	fntest.WantNothing(t, w, "It starts nothing.")
}

func TestVersionsOnlyRise(t *testing.T) {
	w := running(t, `version: "2.5"`)
	edit(w, `version: "3.1"`)
	w.Converge()
	edit(w, `version: "2.5"`)
	wantCondition(t, w, "The way back is refused.", "Accepted", "False", "older than 3.1.5")
	equal(t, "The image stays.", "docker.io/hyperledger/fabric-peer:3.1.5", set(w).Template.Spec.Containers[0].Image)
}

func TestNoPodMountsAStrangersVolume(t *testing.T) {
	w := fntest.New(t, function("v1"), manifest(""))
	w.Reconcile()
	equal(t, "Nothing is known of the volume.", int32(0), *set(w).Replicas)
	w.Say(ledgerID, "Synced", "True", "ReconcileSuccess", "")
	w.Say(ledgerID, "Accepted", "False", "NotOwned", "It is someone else's")
	w.Reconcile()
	equal(t, "It is a stranger's.", int32(0), *set(w).Replicas)
	w.Say(ledgerID, "Accepted", "True", "Accepted", "")
	w.Reconcile()
	equal(t, "It is the peer's.", int32(1), *set(w).Replicas)
	w.Say(ledgerID, "Accepted", "False", "CannotShrink", "It cannot shrink")
	w.Reconcile()
	equal(t, "A later refusal stops nothing.", int32(1), *set(w).Replicas)
}

func TestAnOrganisationsPeersAreKeptApart(t *testing.T) {
	for id, want := range map[string]string{"Org1MSP": "Org1MSP", strings.Repeat("a", 62) + ".b": strings.Repeat("a", 62)} {
		w := running(t, "")
		edit(w, "mspID: "+id)
		pod := set(w).Template
		equal(t, "The pod names its organisation.", want, pod.Labels["holdfast.dev/msp-id"])
		equal(t, "It avoids the peers that do so too, whatever their claim.",
			map[string]string{"holdfast.dev/msp-id": want, "app.kubernetes.io/name": "fabric"},
			pod.Spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution[0].PodAffinityTerm.LabelSelector.MatchLabels)
	}
}

func TestAddresses(t *testing.T) {
	const svc = "peer0-fabric.shop.svc"
	for spec, want := range map[string][]any{
		"":             {svc + ":7051", "peer0.org1.example.com:7051", []any{"peer0.org1.example.com:7051"}, []string{svc, "peer0.org1.example.com"}},
		"domain: null": {svc + ":7051", nil, []any{svc + ":7051"}, []string{svc}},
		"expose: {ingress: {}}, gossip: {bootstrap: [peer1, 'a.org:1']}": {
			svc + ":7051", "peer0.org1.example.com:443", []any{"peer1-fabric.shop.svc:7051", "a.org:1"}, []string{svc, "peer0.org1.example.com"},
		},
		"enrollment: null, msp: {secretRef: {name: s}}, gossip: {bootstrap: [peer1]}": {
			"peer0.org1.example.com:7051", "peer0.org1.example.com:7051", []any{"peer1.org1.example.com:7051"}, []string{"peer0.org1.example.com"},
		},
	} {
		w := running(t, "")
		edit(w, spec)
		s := settings(t, w)
		equal(t, spec, want, []any{s["peer.address"], s["peer.gossip.externalEndpoint"], s["peer.gossip.bootstrap"], topology(w).RequiredHosts})
	}
}

func TestTLSRoutes(t *testing.T) {
	w := running(t, "grpcWeb: true, expose: {gateway: {name: edge, namespace: infra, sectionName: tls}, operations: false}")
	wantCondition(t, w, "The kind is missing, and the peer runs.", "Degraded", "True GatewayAPIMissing")

	w.Kinds = []string{"TLSRoute"}
	w.Converge()
	wantCondition(t, w, "Now it is there.", "Degraded", "False")
	equal(t, "Operations stay inside.", true, w.Objects["TLSRoute/"+name+"-operations"] == nil)
	for part, want := range map[string]string{
		"peer":    "hostnames: - peer0.org1.example.com parentRefs: - name: edge namespace: infra sectionName: tls rules: - backendRefs: - name: peer0-fabric port: 7051",
		"grpcweb": "hostnames: - peer0-grpcweb.org1.example.com parentRefs: - name: edge namespace: infra sectionName: tls rules: - backendRefs: - name: peer0-fabric port: 7443",
	} {
		got, _ := yaml.Marshal(w.Objects["TLSRoute/"+name+"-"+part].Object["spec"])
		equal(t, part, want, strings.Join(strings.Fields(string(got)), " "))
	}
}

func TestAnOlderGatewayAPIDoes(t *testing.T) {
	w := running(t, "")
	w.Serves = func(kind schema.GroupVersionKind) bool { return kind.Kind == "TLSRoute" && kind.Version == "v1alpha2" }
	edit(w, "expose: {gateway: {name: edge}}")
	w.Converge()
	equal(t, "It is the only version there.", "gateway.networking.k8s.io/v1alpha2", w.Objects["TLSRoute/"+name+"-peer"].GetAPIVersion())
}

func TestRefusalsKeepWhatRuns(t *testing.T) {
	for spec, want := range map[string]string{
		"enrollment: {secretRef: {name: peer0-fabric-identity}}": "which Holdfast writes",
		"service: {port: 9443}":                                  "choose another",
	} {
		w := running(t, "")
		before := topology(w)
		edit(w, spec)
		wantCondition(t, w, spec, "Accepted", "False", want)
		equal(t, spec, before, topology(w))
	}
}

func TestTheTLSAuthorityDefaultsToTheSigningOne(t *testing.T) {
	w := running(t, "")
	edit(w, "enrollment: {caName: org1}")
	equal(t, "Only the profile differs.", managed.FabricAuthority{URL: "https://ca:7054", CAName: "org1", Profile: "tls", SecretName: "login"}, topology(w).Enrollment.TLS)
	edit(w, "enrollment: {tls: {url: 'https://tlsca'}}")
	equal(t, "Another server has other CAs.", managed.FabricAuthority{URL: "https://tlsca", Profile: "tls", SecretName: "login"}, topology(w).Enrollment.TLS)
}

func TestTakingOutARefusedLedgerSizeEndsTheRefusal(t *testing.T) {
	w := running(t, "storage: {size: 2Gi}")
	w.Edit("spec: {storage: {size: 1Gi}}")
	w.Reconcile()
	w.Patch(ledgerID, "status: {atProvider: {requested: 2Gi}}")
	w.Say(ledgerID, "Accepted", "False", "ImmutableField", "No.")
	w.Edit("spec: {storage: null}")
	w.Reconcile()
	equal(t, "The size is the volume's again.", "2Gi", fntest.Get[managed.PersistentVolumeClaim](w, name+"-ledger").Spec.ForProvider.Resources.Requests.Storage().String())
}
