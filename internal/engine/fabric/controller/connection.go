package controller

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/workload/secret"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

// A profile is a common connection profile, as Fabric's SDKs read it.
type profile struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Client  struct {
		Organization string `json:"organization"`
	} `json:"client"`
	Organizations map[string]profileOrganization `json:"organizations"`
	Peers         map[string]profilePeer         `json:"peers"`
}

type profileOrganization struct {
	MSPID string   `json:"mspid"`
	Peers []string `json:"peers"`
}

type profilePeer struct {
	URL        string `json:"url"`
	TLSCACerts struct {
		PEM string `json:"pem"`
	} `json:"tlsCACerts"`
	GRPCOptions map[string]string `json:"grpcOptions"`
}

func (s Snapshot) profile(address, serverName, cas string) string {
	// The second option is Java's name for the first.
	peer := profilePeer{URL: "grpcs://" + address, GRPCOptions: map[string]string{"ssl-target-name-override": serverName, "hostnameOverride": serverName}}
	peer.TLSCACerts.PEM = cas
	p := profile{
		Name: s.Name, Version: "1.0.0",
		Organizations: map[string]profileOrganization{s.Params.MSPID: {MSPID: s.Params.MSPID, Peers: []string{serverName}}},
		Peers:         map[string]profilePeer{serverName: peer},
	}
	p.Client.Organization = s.Params.MSPID
	b, _ := json.MarshalIndent(p, "", "  ") // Strings always encode.
	return string(b) + "\n"
}

// connection returns the connection Secret. It has no credentials: each client
// has an identity of its own.
func (s Snapshot) connection() secret.Contents {
	e, cas := s.Params.Endpoints, s.Vault.Current.TLS.CAs
	// Until its turn comes, the peer shows the certificate of the CA before.
	if old := s.Vault.Previous; old != nil && old.ID() == s.Recorded.Served && !strings.Contains(cas, old.TLS.CAs) {
		cas += old.TLS.CAs
	}
	address, serverName := fmt.Sprintf("%s:%d", e.Host, e.Port), s.Params.RequiredHosts[0]
	values := map[string]string{
		wellknown.KeyType: fabricpod.Engine, wellknown.KeyProvider: wellknown.ManagedBy,
		wellknown.KeyHost: e.Host, wellknown.KeyPort: strconv.Itoa(int(e.Port)), wellknown.KeyURI: "grpcs://" + address,
		wellknown.KeyCA: cas, "server-name": serverName, "msp-id": s.Params.MSPID,
		"operations-uri": e.Operations, "grpcweb-uri": e.GRPCWeb,
		"profile.json": s.profile(address, serverName, cas),
	}
	if host, _, ok := strings.Cut(e.External, ":"); ok {
		values["external-uri"], values["external-profile.json"] = "grpcs://"+e.External, s.profile(e.External, host, cas)
	}
	c := secret.Contents{Name: s.Name, Type: wellknown.BindingTypePrefix + fabricpod.Engine, Data: map[string][]byte{}}
	for key, value := range values {
		if value != "" {
			c.Data[key] = []byte(value)
		}
	}
	return c
}
