package testbed

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// A Database is a claim or an instance of a replicated database.
type Database struct {
	*Claim

	dialect *dialect
}

// A dialect is what the tests must know of such an engine.
type dialect struct {
	// server is the name of its program.
	server       string
	topologyKind string
	// rootClient reads statements in a member's pod, as the superuser, and prints bare rows.
	rootClient func(database string) []string
	// checksum is a statement whose answer changes with any row of the tables.
	checksum func(tables []string) string
	// loginTimeout is how long a writer may take to connect and log in.
	loginTimeout time.Duration
	// serial is the type of a column that numbers rows in order.
	serial string
	// insert writes one row of a load, and returns its number.
	insert func(ctx context.Context, db *sql.DB, table string, id int64) (int64, error)
	open   func(l Login, config *tls.Config, dial Dialer) (*sql.DB, error)
}

// dialects are by the type in a connection Secret.
var dialects = map[string]*dialect{"mysql": &mariaDB, "postgresql": &postgreSQL}

// A Topology has what such engines' topology resources share.
type Topology struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ForProvider struct {
			v1alpha1.TopologyParameters `json:",inline"`
			v1alpha1.BackupParameters   `json:",inline"`
		} `json:"forProvider"`
	} `json:"spec"`
	Status v1alpha1.MariaDBTopologyStatus `json:"status"`
}

// GetCondition returns one of its conditions.
func (t *Topology) GetCondition(kind xpv2.ConditionType) xpv2.Condition {
	return t.Status.GetCondition(kind)
}

// AwaitApplied waits until the claim is Ready, and live with a spec other than
// the ones given.
func (m *Database) AwaitApplied(ctx context.Context, not ...string) error {
	if err := Eventually(ctx, func() error {
		if hash := m.SpecHash(ctx); hash == "" || slices.Contains(not, hash) {
			o, _ := m.Object(ctx)
			return fmt.Errorf("the spec is not live: %+v", o.GetConditions())
		}
		return nil
	}); err != nil {
		return err
	}
	if _, err := m.AwaitCondition(ctx, xpv2.TypeReady, corev1.ConditionTrue, ""); err != nil {
		return err
	}
	return m.AwaitWhole(ctx)
}

// Change edits the spec, and waits until the edit is live.
func (m *Database) Change(ctx context.Context, spec string) error {
	before := m.SpecHash(ctx)
	if err := m.Edit(ctx, spec); err != nil {
		return err
	}
	return m.AwaitApplied(ctx, before)
}

// Topology returns its managed resource, whose status is the quickest to change.
func (m *Database) Topology(ctx context.Context) (*Topology, error) {
	t, u := &Topology{}, &unstructured.Unstructured{}
	u.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(m.dialect.topologyKind))
	if err := m.Get(ctx, m.Key(m.Base()), u); err != nil {
		return t, err
	}
	return t, runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, t)
}

// Roles returns the primary's pod and the others.
func (m *Database) Roles(ctx context.Context) (primary corev1.Pod, replicas []corev1.Pod, err error) {
	t, err := m.Topology(ctx)
	if err != nil {
		return primary, nil, err
	}
	pods, err := m.Pods(ctx)
	for _, p := range pods {
		if p.Name == t.Status.AtProvider.Primary {
			primary = p
		} else {
			replicas = append(replicas, p)
		}
	}
	if err == nil && primary.Name == "" {
		err = errors.New("there is no primary")
	}
	return primary, replicas, err
}

// Whole returns nil if every member does its job and nothing is under way.
func (m *Database) Whole(ctx context.Context) error {
	t, err := m.Topology(ctx)
	if err != nil {
		return err
	}
	want := t.Spec.ForProvider.StatefulSets[0].Replicas
	if t.GetCondition(xpv2.TypeReady).Status != corev1.ConditionTrue || t.Status.AtProvider.ReadyMembers != want ||
		t.GetCondition(wellknown.ConditionProgressing).Status != corev1.ConditionFalse {
		return fmt.Errorf("the cluster is not whole: %+v", t.Status)
	}
	// The status leaves out a switchover that goes well.
	if plan, err := m.Plan(ctx); err != nil || !plan.IsSettled() || plan.Primary.Name != t.Status.AtProvider.Primary {
		return errors.Join(err, errors.New("the primary is changing"))
	}
	pods, err := m.Pods(ctx)
	if err != nil || len(pods) != int(want) {
		return errors.Join(err, fmt.Errorf("there are %d pods", len(pods)))
	}
	for _, p := range pods {
		if !podReady(p) || p.Labels[wellknown.LabelRole] == "" {
			return fmt.Errorf("%s is not in service", p.Name)
		}
	}
	return nil
}

// AwaitWhole waits for Whole, and until the Services lead to the members.
func (m *Database) AwaitWhole(ctx context.Context) error {
	return Eventually(ctx, func() error {
		if err := m.Whole(ctx); err != nil {
			return err
		}
		return m.routed(ctx)
	})
}

// AsRoot runs SQL in a member's pod, as the superuser.
func (m *Database) AsRoot(ctx context.Context, pod, statements string) (string, error) {
	admin := Bed{Namespace: m.Namespace}
	return admin.Kubectl(ctx, statements, append([]string{"exec", "-i", pod, "-c", m.engine, "--"}, m.dialect.rootClient(m.Name)...)...)
}

// A Login is a connection Secret's data.
type Login map[string]string

// A Dialer opens a connection in place of the Service's.
type Dialer func(ctx context.Context) (net.Conn, error)

// Open returns one connection to the primary Service, or through dial.
func (l Login) Open(dial Dialer) (*sql.DB, error) {
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM([]byte(l["ca.crt"]))
	db, err := dialects[l["type"]].open(l, &tls.Config{RootCAs: pool, ServerName: l["host"], MinVersion: tls.VersionTLS12}, dial)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return db, nil
}

// Rows runs one query, and returns its rows as lines with tabs between the columns.
// hostKey is "host" or "read-host".
func (l Login) Rows(ctx context.Context, hostKey, query string) (string, error) {
	at := maps.Clone(l)
	at["host"] = l[hostKey]
	db, err := at.Open(nil)
	if err != nil {
		return "", err
	}
	defer db.Close()
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	columns, _ := rows.Columns()
	var lines []string
	for values, into := make([]string, len(columns)), make([]any, len(columns)); rows.Next(); {
		for i := range into {
			into[i] = &values[i]
		}
		if err := rows.Scan(into...); err != nil {
			return "", err
		}
		lines = append(lines, strings.Join(values, "\t"))
	}
	return strings.Join(lines, "\n"), rows.Err()
}
