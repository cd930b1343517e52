package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

// A standInAgent gives one answer to everything, and keeps what it was sent.
type standInAgent struct{ answer, sent []byte }

func (a *standInAgent) client() *Client {
	return &Client{base: "https://agent.invalid", http: &http.Client{Transport: a}}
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
		Name: "status", Apart: []any{Plan{}},
		Read: func(b []byte) (s Status, err error) {
			if err := (&standInAgent{answer: b}).client().Watch(t.Context(), func(heard Status) { s = heard }); !errors.Is(err, io.EOF) {
				return s, err
			}
			return s, nil
		},
	}.Check(t, Status{
		Run: "run-1", Tick: 5, Plan: &Plan{Cluster: "CLUSTER", Epoch: 7, Serial: 41, Phase: Serving},
		Applied: Position{Origin: 77, Seq: 900}, Received: Position{Origin: 88, Seq: 950}, Idle: true,
		Archive: &ArchiveReport{
			Path: "shop/db/mariadb", Error: "the bucket is full", Forked: true, Archived: 800, Through: minute(2), Ended: "20270115-080000", From: minute(1),
			Backups: []StoredBackup{{Name: "20270114-030000", Finished: minute(0), Version: "10.11.18"}},
		},
		Facts: Facts{
			Identity: Identity{Name: "db-1", Volume: "VOLUME1", Process: 99},
			State:    Running, Version: "10.11.19", Error: "it cannot follow", Seeded: true, Dataless: true, Cloned: 12, Kept: "/var/lib/mysql/kept",
			DiskFull: true, Terminating: true, Orders: "orders-digest", Obeyed: 40, Unresponsive: true, Stalled: true, SettingsError: "unknown variable",
			PrimaryFacts: PrimaryFacts{Writable: true, Followed: true, Blocked: true, Escaped: 890, Accounts: "accounts-digest", AccountsError: "unknown collation"},
			ReplicaFacts: ReplicaFacts{
				Connected: true, Silent: true, Cut: true, Unapplying: true, Lagging: true, Behind: true, Shedding: true, Irreplaceable: true, Broken: "duplicate entry",
			},
			BackupFacts: BackupFacts{
				BacksUp: true, Job: Outcome{ID: "job", Error: "it was killed"}, Search: Outcome{ID: "search"}, Found: "20270102-000000-0badf00d",
				Restored:       Restored{ID: "source", Target: Target{History: "20270101-000000-00c0ffee", Backup: "20270113-030000", Time: minute(3)}},
				RestoreFailure: Outcome{ID: "restore", Error: "a part is missing"}, Databases: "a\nb", Backlog: true, Reports: 3,
			},
		},
	}, Status{Run: "run-1", Facts: Facts{
		State: Running, LeaseFacts: LeaseFacts{Leases: true, Granting: true, Unleased: true, Suspended: true, Renounced: 39, Holding: true},
	}}, Status{
		Run: "run-2", Tick: 1,
		Facts: Facts{Identity: Identity{Name: "db-1"}, State: Running, DataFacts: DataFacts{
			Enforces: true, OtherEngines: "app.notes (MyISAM)", Lineage: 55, ZonesError: "the image has none", HeldEvents: "app.sweep",
			UpkeepError: "the table is full", RestoredDatabases: "a\nb",
		}},
	}, Status{Run: "run-3", Facts: Facts{State: Running, StoppedCleanly: true, PrimaryFacts: PrimaryFacts{AckingReader: "cdc", AwaitedTables: "app.orders"}}})
}

func TestFrozenOrders(t *testing.T) {
	bucket := store.Bucket{
		Endpoint: "https://s3.example.com", Name: "backups", Region: "eu-1",
		AccessKeyID: "made-up ID", SecretAccessKey: "made-up key", SessionToken: "made-up token", CA: "a stand-in for PEM",
	}
	frozen.Format[Orders]{
		Name: "orders", Apart: []any{Plan{}},
		Read: func(b []byte) (o Orders, err error) { err = json.Unmarshal(b, &o); return o, err },
		Write: func(o Orders) ([]byte, error) {
			agent := &standInAgent{answer: []byte("{}")}
			_, err := agent.client().Send(t.Context(), o)
			return agent.sent, err
		},
	}.Check(t, Orders{
		Plan: &Plan{Cluster: "CLUSTER", Epoch: 7, Serial: 41, Phase: HandingOver},
		Accounts: &Accounts{
			Databases: []Database{{Name: "app", CharacterSet: "latin1", Collation: "latin1_bin"}},
			Users:     []User{{Name: "owner", PasswordHash: HashPassword([]byte("made up")), Admin: true, Grants: map[string]string{"app": "Owner"}}},
		},
		BinlogBytes: 1 << 30, Settings: map[string]string{"max_connections": "10"}, Digest: "orders-digest", AccountsDigest: "accounts-digest",
		Backup: BackupOrders{
			Archive: &Archive{
				To:       store.Location{Path: "shop/db/mariadb/20270115-080000-5f3a9c1e", S3: bucket},
				Interval: time.Minute, Retention: 24 * time.Hour, Archived: 800, Peers: map[string]string{"db-1": "10.0.0.2"},
				Job: Job{Name: "20270115-080500", Run: "run-1"}, Ended: "20270115-080000",
			},
			Search: &Search{ID: "search", Member: "db-0", In: store.Location{Path: "shop/db/mariadb", Dir: "/holdfast/backup"}},
			Restore: &Restore{
				ID: "source", Member: "db-2", From: store.Location{Path: "shop/old/mariadb", Dir: "/holdfast/restore"},
				Target: Target{History: "20270101-000000-00c0ffee", Backup: "20270113-030000", Time: minute(3)},
			},
		},
	}, Orders{LeaseWaived: true, Digest: "orders-digest"}, Orders{Plan: &Plan{Cluster: "CLUSTER", Epoch: 7, Serial: 42, Phase: Serving}, Digest: "orders-digest", OlderAgents: true},
		Orders{Digest: "orders-digest", Accounts: &Accounts{Users: []User{{
			Name: "cdc", Privileges: []string{"REPLICATION SLAVE"},
			Tables: []TableGrant{{Database: "app", Table: "orders", Access: "ReadOnly", Columns: []string{"id"}}},
			Limits: &Limits{Connections: 1, ConnectionsPerHour: 2, QueriesPerHour: 3, UpdatesPerHour: 4, StatementSeconds: 5},
		}}}})
}

func TestFrozenWords(t *testing.T) {
	frozen.Words(t, map[string]any{
		"/v1/status": StatusPath, "/v1/orders": OrdersPath, "/v1/backup": BackupPath, "/v1/binlog": BinlogPath,
		"Serving": Serving, "HandingOver": HandingOver, "Fencing": Fencing, "Failover": ConsentFailover, "Loss": ConsentLoss,
		"Starting": Starting, "AwaitingRole": AwaitingRole, "Cloning": Cloning, "Restoring": Restoring, "Running": Running, "Down": Down,
		"holdfast_seat_11": Seat{ID: 11}.Account(),
	})
}
