package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/agent/podhttp"
	"holdfast.dev/holdfast/internal/agent/volumestats"
	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/replication/wire"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

// A standInAgent gives one answer to everything, and keeps what it was sent.
type standInAgent struct{ answer, sent []byte }

func (a *standInAgent) client() *Client {
	return &Client{Client: &podhttp.Client{Base: "https://agent.invalid", HTTP: &http.Client{Transport: a}}}
}

func (a *standInAgent) RoundTrip(r *http.Request) (_ *http.Response, err error) {
	if r.Body != nil {
		a.sent, err = io.ReadAll(r.Body)
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(a.answer))}, err
}

func minute(n int) time.Time { return time.Date(2027, 1, 15, 8, n, 0, 0, time.UTC) }

func TestFrozenStatus(t *testing.T) {
	frozen.Format[Status]{
		Name: "status", Apart: []any{wire.Plan{}},
		Renamed: map[string]string{
			"dataless": "DataMissing", "enforces": "KnowsLineage", "followed": "HasReplica", "blocked": "CommitsBlocked", "silent": "NoHeartbeat", "cut": "Detached",
			"unapplying": "ApplierStopped", "behind": "FarBehind", "shedding": "DroppingClients", "leases": "KnowsLeases", "unleased": "LeaseNotRenewed", "holding": "CommitsHeld",
		},
		// Every released agent backs up.
		Retired: []string{"$.backsUp"},
		Read: func(b []byte) (s Status, err error) {
			if err := (&standInAgent{answer: b}).client().Watch(t.Context(), func(heard Status) { s = heard }); !errors.Is(err, io.EOF) {
				return s, err
			}
			return s, nil
		},
	}.Check(t, Status{Status: wire.Status{
		Run: "run-1", Tick: 5, Plan: &wire.Plan{Cluster: "CLUSTER", Epoch: 7, Serial: 41, Phase: wire.Serving},
		Applied: wire.Position{Origin: 77, Seq: 900}, Received: wire.Position{Origin: 88, Seq: 950}, Idle: true,
		Archive: &wire.ArchiveReport{
			Path: "shop/db/mariadb", Error: "the bucket is full", Forked: true, Archived: 800, Through: minute(2), Ended: "20270115-080000", From: minute(1),
			Backups: []wire.StoredBackup{{Name: "20270114-030000", Finished: minute(0), Version: "10.11.18"}},
		},
		Facts: wire.Facts{
			Identity: wire.Identity{Name: "db-1", Volume: "VOLUME1", Process: 99},
			State:    wire.Running, Version: "10.11.19", Error: "it cannot follow", Seeded: true, DataMissing: true, Cloned: 12, Kept: "/var/lib/mysql/kept",
			DiskFull: true, Terminating: true, Orders: "orders-digest", AppliedSerial: 40, Unresponsive: true, Stalled: true, SettingsError: "unknown variable",
			PrimaryFacts: wire.PrimaryFacts{Writable: true, HasReplica: true, CommitsBlocked: true, Unacked: 890, Accounts: "accounts-digest", AccountsError: "unknown collation"},
			ReplicaFacts: wire.ReplicaFacts{
				Connected: true, NoHeartbeat: true, Detached: true, ApplierStopped: true, Lagging: true, FarBehind: true, DroppingClients: true, Irreplaceable: true, Broken: "duplicate entry",
			},
			BackupFacts: wire.BackupFacts{
				Job: wire.Outcome{ID: "job", Error: "it was killed"}, Search: wire.Outcome{ID: "search"}, Found: "20270102-000000-0badf00d",
				Restored:       wire.Restored{ID: "source", Target: wire.Target{History: "20270101-000000-00c0ffee", Backup: "20270113-030000", Time: minute(3)}},
				RestoreFailure: wire.Outcome{ID: "restore", Error: "a part is missing"}, Databases: "a\nb", Backlog: true, Reports: 3,
			},
		},
	}}, Status{Status: wire.Status{Run: "run-1", Facts: wire.Facts{
		State: wire.Running, LeaseFacts: wire.LeaseFacts{KnowsLeases: true, Granting: true, LeaseNotRenewed: true, Suspended: true, RenouncedExemption: 39, CommitsHeld: true},
	}}}, Status{
		Status: wire.Status{Run: "run-2", Tick: 1, Facts: wire.Facts{Identity: wire.Identity{Name: "db-1"}, State: wire.Running, KnowsLineage: true, Lineage: 55}},
		Engine: Facts{
			OtherEngines: "app.notes (MyISAM)", ZonesError: "the image has none", HeldEvents: "app.sweep", UpkeepError: "the table is full", RestoredDatabases: "a\nb",
		},
	}, Status{Status: wire.Status{Run: "run-3", Facts: wire.Facts{
		State: wire.Running, StoppedCleanly: true, PrimaryFacts: wire.PrimaryFacts{AckingReader: "cdc", AwaitedTables: "app.orders"},
	}}}, Status{Status: wire.Status{Run: "run-4", Facts: wire.Facts{
		State: wire.Running, ServiceMoved: true, ReplicaFacts: wire.ReplicaFacts{SlowToApply: true},
	}}}, Status{Status: wire.Status{Run: "run-5", Facts: wire.Facts{
		// The shared part of a status is frozen here for every engine.
		State: wire.Running, Consumers: 2, PrimaryFacts: wire.PrimaryFacts{SteppedDown: true}, UpgradeFacts: wire.UpgradeFacts{
			OtherVersion: "18.6", Preflight: wire.Outcome{ID: "18.6"}, ConversionFailure: wire.Outcome{ID: "8", Error: "an extension is missing"}, Unwritten: true,
		},
	}}}, standbyStatus(), Status{Status: wire.Status{Run: "run-7", Facts: wire.Facts{
		State: wire.Running, Disk: volumestats.Usage{Used: 1, Free: 2, Rate: 3}, BackupFacts: wire.BackupFacts{KnowsKeys: true},
	}}})
}

func standbyStatus() Status {
	card := wire.Card{
		SourceTurn: wire.SourceTurn{Cluster: "WEST", Turn: 3}, State: wire.Open, Source: wire.SourceTurn{Cluster: "EAST", Turn: 2}, Lossy: true,
		Handover: wire.Handover{Took: wire.Position{Origin: 77, Seq: 900}, Opened: wire.Position{Origin: 88, Seq: 40}},
	}
	return Status{Status: wire.Status{
		Run: "run-6", Followed: wire.Followed{Position: "0-1-700", Through: minute(4)},
		Facts: wire.Facts{State: wire.Running, Timeline: 5, FollowFacts: wire.FollowFacts{
			KnowsFollowing: true, Copied: wire.Copied{ID: "copy", Source: wire.SourceTurn{Cluster: "WEST", Turn: 1}}, CopiedPercent: 60,
			CopyFailure: wire.Outcome{ID: "copy", Error: "access is denied"}, Comparison: wire.Outcome{ID: "compare", Error: "app.orders differs"},
			Source: wire.SourceFacts{Answers: true, Card: card, Writes: "app is writing", Drained: true, LagSeconds: 7, Error: "its log is purged", Irreplaceable: true},
		}},
	}}
}

func TestFrozenOrders(t *testing.T) {
	bucket := store.Bucket{
		Endpoint: "https://s3.example.com", Name: "backups", Region: "eu-1",
		AccessKeyID: "made-up ID", SecretAccessKey: "made-up key", SessionToken: "made-up token", CA: "a stand-in for PEM",
	}
	frozen.Format[Orders]{
		Name: "orders", Apart: []any{wire.Plan{}},
		Read: func(b []byte) (o Orders, err error) { err = json.Unmarshal(b, &o); return o, err },
		Write: func(o Orders) ([]byte, error) {
			agent := &standInAgent{answer: []byte("{}")}
			_, err := agent.client().Send(t.Context(), o)
			return agent.sent, err
		},
	}.Check(t, Orders{Engine: OwnOrders{
		Accounts: &Accounts{
			Databases: []Database{{Name: "app", CharacterSet: "latin1", Collation: "latin1_bin"}},
			Users:     []User{{Name: "owner", PasswordHash: HashPassword([]byte("made up")), Admin: true, Grants: map[string]string{"app": "Owner"}}},
		},
		BinlogBytes: 1 << 30,
	}, Orders: wire.Orders{
		Plan:     &wire.Plan{Cluster: "CLUSTER", Epoch: 7, Serial: 41, Phase: wire.SwitchingOver},
		Settings: map[string]string{"max_connections": "10"}, Digest: "orders-digest", AccountsDigest: "accounts-digest",
		Backup: wire.BackupOrders{
			Archive: &wire.Archive{
				To:       store.Location{Path: "shop/db/mariadb/20270115-080000-5f3a9c1e", S3: bucket},
				Interval: time.Minute, Retention: 24 * time.Hour, Archived: 800, Peers: map[string]string{"db-1": "10.0.0.2"},
				Job: wire.Job{Name: "20270115-080500", Run: "run-1"}, Ended: "20270115-080000",
			},
			Search: &wire.Search{ID: "search", Member: "db-0", In: store.Location{Path: "shop/db/mariadb", Dir: "/holdfast/backup"}},
			Restore: &wire.Restore{
				ID: "source", Member: "db-2", From: store.Location{Path: "shop/old/mariadb", Dir: "/holdfast/restore"},
				Target: wire.Target{History: "20270101-000000-00c0ffee", Backup: "20270113-030000", Time: minute(3)},
			},
		},
	}}, Orders{Orders: wire.Orders{LeaseWaived: true, Digest: "orders-digest"}},
		Orders{Orders: wire.Orders{Plan: &wire.Plan{Cluster: "CLUSTER", Epoch: 7, Serial: 42, Phase: wire.Serving}, Digest: "orders-digest"}, Engine: OwnOrders{OlderAgents: true}},
		Orders{Orders: wire.Orders{Digest: "orders-digest"}, Engine: OwnOrders{Accounts: &Accounts{Users: []User{{
			Name: "cdc", Privileges: []string{"REPLICATION SLAVE"},
			Tables: []TableGrant{{Database: "app", Table: "orders", Access: "ReadOnly", Columns: []string{"id"}}},
			Limits: &Limits{Connections: 1, ConnectionsPerHour: 2, QueriesPerHour: 3, UpdatesPerHour: 4, StatementSeconds: 5},
		}}}}},
		Orders{Orders: wire.Orders{Digest: "orders-digest", Service: "10.96.0.7:3306", DrainFirst: true, ReplicaServesReads: true}},
		standbyOrders(),
		Orders{Orders: wire.Orders{Digest: "orders-digest", Stopping: true, Backup: wire.BackupOrders{Archive: &wire.Archive{To: store.Location{
			Blobs:    store.Blobs{Azure: "account", Endpoint: "https://blobs.example.com", Name: "backups", Key: "made-up key", SAS: "made-up token", CA: "a stand-in for PEM"},
			Identity: store.Identity{TokenFile: "/holdfast/identity/azure/token", Issuer: "https://login.example.com", Role: "client", Tenant: "tenant"},
			Keys:     store.Keys{Recipients: "age1platform", Identities: "made-up private key"},
		}}}}})
}

func standbyOrders() Orders {
	return Orders{Orders: wire.Orders{
		Digest: "orders-digest",
		Backup: wire.BackupOrders{Archive: &wire.Archive{Since: &wire.Position{Origin: 77, Seq: 900}}},
		Follow: wire.FollowOrders{
			Source: wire.Source{
				Host: "db.example.com", Port: 3307, User: "follower", Password: "made up", CA: "a stand-in for PEM", TLS: wire.TLSUnverified,
				Backups: store.Location{Path: "shop/db/mariadb", Dir: "/holdfast/restore"},
			},
			Copy: &wire.Copy{ID: "copy", Member: "db-0", Databases: []string{"app"}}, Compare: "compare", AllowFollowers: true,
		},
	}}
}

func TestFrozenWords(t *testing.T) {
	frozen.Words(t, map[string]any{
		"/v1/status": wire.StatusPath, "/v1/orders": wire.OrdersPath, "/v1/backup": wire.BackupPath, "/v1/binlog": BinlogPath,
		"Serving": wire.Serving, "HandingOver": wire.SwitchingOver, "Fencing": wire.Fencing, "Failover": wire.ConsentFailover, "Loss": wire.ConsentLoss,
		"Starting": wire.Starting, "AwaitingRole": wire.AwaitingRole, "Cloning": wire.Cloning, "Restoring": wire.Restoring, "Running": wire.Running, "Down": wire.Down,
		"holdfast_seat_11": ReplicaAccount(wire.SyncReplica{ID: 11}),
	})
}
