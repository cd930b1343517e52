package msp

import (
	"encoding/pem"
	"fmt"
)

// Where Files puts things.
const (
	Dir         = "msp"
	TLSCertFile = "tls/server.crt"
	TLSKeyFile  = "tls/server.key"
	TLSCAFile   = "tls/ca.crt"
)

// nodeOUs are the names that a Fabric CA and cryptogen both use.
const nodeOUs = `NodeOUs:
  Enable: true
  ClientOUIdentifier: {OrganizationalUnitIdentifier: client}
  PeerOUIdentifier: {OrganizationalUnitIdentifier: peer}
  AdminOUIdentifier: {OrganizationalUnitIdentifier: admin}
  OrdererOUIdentifier: {OrganizationalUnitIdentifier: orderer}
`

// Files returns the identity as Fabric reads it, by relative path.
func (id Identity) Files() map[string]string {
	roots, intermediates := id.Sign.authorities()
	tlsRoots, tlsIntermediates := id.TLS.authorities()
	files := map[string]string{
		Dir + "/signcerts/cert.pem": id.Sign.Cert,
		Dir + "/keystore/key_sk":    id.Sign.Key,
		TLSCertFile:                 id.TLS.Cert + Encode(tlsIntermediates...),
		TLSKeyFile:                  id.TLS.Key,
		TLSCAFile:                   id.TLS.CAs,
	}
	if id.Admins == "" || id.isPeer() {
		files[Dir+"/config.yaml"] = nodeOUs
	}
	// Fabric reads only the first block of a file.
	for dir, text := range map[string]string{
		"cacerts": Encode(roots...), "intermediatecerts": Encode(intermediates...),
		"tlscacerts": Encode(tlsRoots...), "tlsintermediatecerts": Encode(tlsIntermediates...),
		"admincerts": id.Admins, "crls": id.CRLs,
	} {
		all, _ := blocks(text) // There may be none.
		for i, block := range all {
			files[fmt.Sprintf("%s/%s/%d.pem", Dir, dir, i)] = string(pem.EncodeToMemory(block))
		}
	}
	return files
}
