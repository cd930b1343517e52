package controller

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/agent/volumestats"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/controller/workload/secret"
	"holdfast.dev/holdfast/internal/engine/fabric/msp"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

// standInCredential has words where PEM would be, which the vault does not parse.
func standInCredential(of string) msp.Credential {
	return msp.Credential{Cert: of + " certificate", Key: of + " key", CAs: of + " CAs"}
}

// passOver returns a pass in a namespace that has only the given objects.
func passOver(objects ...client.Object) *pass {
	p := &pass{Cluster: &topology.Cluster{Key: client.ObjectKey{Namespace: "org1", Name: "peer0"}}, secrets: secret.ByName{}}
	p.mg = &v1alpha1.FabricPeerTopology{ObjectMeta: metav1.ObjectMeta{Namespace: "org1", Name: "peer0"}}
	p.Client = fake.NewClientBuilder().WithObjects(objects...).Build()
	p.Live = p.Client
	return p
}

// A fixture has each key of the Secret, with its JSON.
func TestFrozenVault(t *testing.T) {
	at := func(minute int) time.Time { return time.Date(2027, 1, 15, 8, minute, 0, 0, time.UTC) }
	frozen.Format[Vault]{
		Name: "vault",
		Read: func(b []byte) (Vault, error) {
			var keys map[string]json.RawMessage
			if err := json.Unmarshal(b, &keys); err != nil {
				return Vault{}, err
			}
			s := &corev1.Secret{Data: map[string][]byte{}}
			for key, text := range keys {
				s.Data[key] = text
			}
			return decodeVault(s)
		},
		Write: func(v Vault) ([]byte, error) {
			p, keys := passOver(), map[string]json.RawMessage{}
			if err := p.saveVault(t.Context(), Snapshot{Name: "peer0"}, v); err != nil {
				return nil, err
			}
			for key, text := range p.secrets["peer0-identity"].Data {
				keys[key] = text
			}
			// That is worked out anew, and never read back.
			delete(keys, fabricpod.PeersFile)
			return json.Marshal(keys)
		},
	}.Check(t, Vault{
		Current: &StoredIdentity{
			Identity: msp.Identity{Sign: standInCredential("signing"), TLS: standInCredential("TLS"), Admins: "admins", CRLs: "CRLs"},
			Sources:  Sources{Sign: "sign-source", TLS: "tls-source"}, Hosts: []string{"peer0.example.com"}, Issued: at(1),
		},
		Previous: &StoredIdentity{
			Identity: msp.Identity{Sign: standInCredential("old signing"), TLS: standInCredential("old TLS"), Admins: "old admins", CRLs: "old CRLs"},
			Sources:  Sources{Sign: "old-sign-source", TLS: "old-tls-source"}, Hosts: []string{"old.example.com"}, Issued: at(0),
		},
		Changed: at(2), Rejected: &Rejection{ID: "rejected-id", Why: "it is no peer's"},
		Order: &Order{
			SignKey: "next signing key", TLSKey: "next TLS key", Password: true, Tokens: map[wellknown.Action]string{fabricpod.ActionEnroll: "b"},
			UnknownAt: "unknown-account", Sign: new(standInCredential("ordered")), SignSource: "ordered-source",
		},
		Enrollments: map[string]Enrollment{"account": {Credential: standInCredential("voucher"), Source: "voucher-source"}},
		Answered:    map[wellknown.Action]string{fabricpod.ActionReenroll: "a"},
		Attempts:    []Attempt{{Login: "fingerprint", Answer: "Authentication failure"}},
		Backoff:     &Backoff{Inputs: "inputs", Message: "the CA does not answer", Retry: at(3), Count: 2},
	})
}

func TestANewerVaultIsRefused(t *testing.T) {
	for _, text := range []string{`{"format":2}`, `{"format":2,"previous":[]}`} {
		p := passOver(&corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: "org1", Name: "peer0-identity", Annotations: map[string]string{"holdfast.dev/owner": "FabricPeerTopology/peer0"}},
			Data:       map[string][]byte{"vault.json": []byte(text)},
		})
		// With no snapshot there is no step.
		err := p.observeSecrets(t.Context(), &Snapshot{Name: "peer0", Params: v1alpha1.FabricPeerTopologyParameters{MSPSecretName: "msp"}})
		r, _ := errors.AsType[topology.RefusalError](err)
		if r.Reason != "IdentityUnreadable" || !strings.Contains(r.Message, "has format 2") || !strings.Contains(r.Message, "upgrade") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestFrozenMemory(t *testing.T) {
	frozen.Format[PeerRecord]{
		Name: "memory",
		Read: func(b []byte) (PeerRecord, error) {
			p := passOver()
			p.Record.Engine = b
			var s Snapshot
			err := p.Recall(&s.Recorded)
			return s.Recorded, err
		},
	}.Check(t, PeerRecord{Served: "identity-id", Channels: []string{"orders"}, Migration: &Migration{
		Job: "peer0-migrate-abc123", Pod: "pod-uid", Token: "now", Launched: true, Result: failed, Message: "it was deleted", Revision: "revision", Stuck: true,
	}}, PeerRecord{Channels: []string{"audit", "orders"}, Lost: []string{"audit"}})
}

func TestFrozenStatus(t *testing.T) {
	frozen.Format[*fabricpod.Status]{
		Name: "status",
		Read: func(b []byte) (*fabricpod.Status, error) {
			return exitOf(&corev1.ContainerStateTerminated{Message: string(b)}), nil
		},
	}.Check(t, &fabricpod.Status{
		Identity: "identity-id", Serving: true, Why: "unexpected format", Cause: fabricpod.CauseOldFormat, Version: "2.5.16", Channels: []string{"orders"},
	}, &fabricpod.Status{Identity: "identity-id", Why: "it has exited", Disk: volumestats.Usage{Used: 1, Free: 2, Rate: 3}})
}

// With another hash, a new Holdfast would enrol again, restart every peer, send a
// refused password again, or take a turn that another peer holds.
func TestFrozenWords(t *testing.T) {
	l := Login{FabricAuthority: v1alpha1.FabricAuthority{URL: "https://ca.example.com", CAName: "ca", Profile: "tls"}, Username: "peer0", Password: "made up"}
	frozen.Words(t, map[string]any{
		"f31ec9c8079e654a": l.account(), "da4fa40191ee4cf3": l.Source(), "4dfed4603eef5555": l.Fingerprint(), "holdfast-fabric-a724522dc5322524": sharedName("Org1MSP"),
		"9155e15e09739213": msp.Identity{Sign: standInCredential("signing"), TLS: standInCredential("TLS"), Admins: "admins", CRLs: "CRLs"}.ID(),

		"Running": running, "Succeeded": succeeded, "Failed": failed, "the ledger is being migrated": migrationHold, "holdfast.dev/migration-of": labelMigration,
		"Identity": fabricpod.CauseIdentity, "upgrade-dbs": fabricpod.ActionUpgradeDBs, "/status": fabricpod.StatusPath, "9102": fabricpod.MetricsPort,
	})
}
