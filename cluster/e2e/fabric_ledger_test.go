//go:build e2e

package e2e

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"os"
	"strings"
	"syscall"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	service "holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

// joined returns a peer that is in the channel trade, and a check that it has the
// same blocks later.
func joined(t *testing.T, org *FabricOrg, spec string) (*FabricPeer, func()) {
	t.Helper()
	p := org.Peer("peer0", spec)
	p.AwaitLive()
	p.Join("trade")
	Must(t, p.Edit(t.Context(), `{"requiredChannels": ["trade"]}`))
	p.AwaitLive()
	blocks := func() []byte {
		return Got(os.ReadFile(p.Ledger("ledgersData/chains/chains/trade/blockfile_000000")))(t)
	}
	file, info := blocks(), p.CLI("channel", "getinfo", "-c", "trade")
	return p, func() {
		t.Helper()
		p.AwaitLive()
		if got := p.CLI("channel", "getinfo", "-c", "trade"); got != info || !strings.Contains(got, "currentBlockHash") || !bytes.Equal(file, blocks()) {
			t.Fatalf("the ledger has changed: %s, and was %s", got, info)
		}
	}
}

func TestAFabricPeerUpgradesWithItsLedger(t *testing.T) {
	ctx, org := t.Context(), longFabricOrg(t, "24h")
	p, wantLedger := joined(t, org, `{"version": "2.5"}`)
	history, from := org.WatchPeers(), p.Status().Version

	Must(t, p.Edit(ctx, `{"version": "3.1"}`))
	wantLedger()
	wantStarts(t, history(), 2)
	if s := p.Status(); !strings.HasPrefix(from, "2.5.") || !strings.HasPrefix(s.Version, "3.1.") || s.Migration != nil {
		t.Errorf("from %s, the status is %+v: want 3.1, and no migration", from, s)
	}

	t.Log("The way back is refused")
	Must(t, p.Edit(ctx, `{"version": "2.5"}`))
	t.Log(Got(p.AwaitCondition(ctx, wellknown.ConditionAccepted, corev1.ConditionFalse, "is older than"))(t))
	wantStarts(t, history(), 2)

	t.Log("The claim, deleted and applied again, has its ledger and its identity")
	before := p.Certificate("peer0.org1.example.com")
	Got(p.Kubectl(ctx, "", "delete", p.Ref()))(t)
	org.Peer("peer0", `{"requiredChannels": ["trade"]}`)
	wantLedger()
	if !p.Certificate("peer0.org1.example.com").Equal(before) {
		t.Error("the certificate is another")
	}

	t.Log("A peer that runs on without a ledger is not Ready")
	// With the blocks alone gone, the peer would exit.
	Must(t, os.RemoveAll(p.Ledger("ledgersData/chains")))
	Must(t, os.RemoveAll(p.Ledger("ledgersData/stateLeveldb")))
	p.Ask(wellknown.ActionRestart, "1")
	t.Log(Got(p.AwaitCondition(ctx, wellknown.ConditionProgressing, corev1.ConditionTrue, "has not loaded trade"))(t))
	Got(p.AwaitCondition(ctx, xpv2.TypeReady, corev1.ConditionFalse, ""))(t)

	t.Log("Nor is it Healthy, required or not, until the channel is given up")
	Must(t, p.Edit(ctx, `{"requiredChannels": null}`))
	Got(p.AwaitCondition(ctx, xpv2.TypeReady, corev1.ConditionTrue, ""))(t)
	t.Log(Got(p.AwaitCondition(ctx, wellknown.ConditionDegraded, corev1.ConditionTrue, "has lost trade"))(t))
	p.Ask(fabricpod.ActionForgetChannels, "1")
	Got(p.AwaitCondition(ctx, wellknown.ConditionDegraded, corev1.ConditionFalse, ""))(t)
}

// It kills the provider, so it does not run beside the others.
func TestAFabricLedgerIsMigrated(t *testing.T) {
	if testing.Short() {
		t.Skip("this takes minutes")
	}
	ctx, org := t.Context(), StartFabricOrg(t, "24h")
	org.SetPassword("peer0", PeerPassword)
	p, wantLedger := joined(t, org, "")

	t.Log("A Job that fails says why, and leaves the ledger alone")
	state := Got(os.ReadDir(p.Ledger("ledgersData/stateLeveldb")))(t)
	Must(t, os.WriteFile(p.Ledger("ledgersData/stateLeveldb/witness"), nil, 0o644))
	p.Ask(fabricpod.ActionUpgradeDBs, "1")
	t.Log(Got(p.AwaitCondition(ctx, wellknown.ConditionDegraded, corev1.ConditionTrue, "exited with the code 1 (the data format is already up to date"))(t))
	wantLedger()
	if _, err := os.Stat(p.Ledger("ledgersData/stateLeveldb/witness")); err != nil || len(state) == 0 {
		t.Errorf("the state database was dropped: %v", err)
	}

	t.Log("A ledger of the old format is migrated unasked, through a crash of the provider")
	Must(t, os.WriteFile(p.Ledger("ledgersData/ledgerProvider/999999.log"), journalThatDeletes("f"), 0o644))
	Must(t, Signal(p.Pod(), "peer", syscall.SIGKILL))
	p.Await(Patience, "migrating", func(s service.FabricPeerStatus) bool { return s.Migration.Result != "Failed" })
	Must(t, p.KillProvider(ctx))
	p.Await(Patience, "migrated", func(s service.FabricPeerStatus) bool { return s.Migration.Result == "Succeeded" && s.ReadyMembers == 1 })
	wantLedger()
	if _, err := os.Stat(p.Ledger("ledgersData/stateLeveldb/witness")); !os.IsNotExist(err) {
		t.Errorf("the state database was not rebuilt: %v", err)
	}
	Got(p.AwaitCondition(ctx, wellknown.ConditionDegraded, corev1.ConditionFalse, ""))(t)
	Must(t, p.AwaitPlatform(ctx))
}

// journalThatDeletes returns a LevelDB journal that removes one key. Without its key
// "f", a ledger is to the peer one from before Fabric 2.0, for which it stands in.
func journalThatDeletes(key string) []byte {
	const wholeRecord, deletion, sequence, checksumMask = 1, 0, 1 << 20, 0xa282ead8
	le := binary.LittleEndian
	batch := append(append(le.AppendUint32(le.AppendUint64(nil, sequence), 1), deletion, byte(len(key))), key...)
	record := append([]byte{wholeRecord}, batch...)
	checksum := bits.RotateLeft32(crc32.Checksum(record, crc32.MakeTable(crc32.Castagnoli)), 17) + checksumMask
	return append(le.AppendUint16(le.AppendUint32(nil, checksum), uint16(len(batch))), record...)
}
