//go:build e2e

// Package e2e checks the promises as a user sees them, on the lab.
package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
)

// refused fails the test unless err has the given words.
func refused(t *testing.T, what string, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("%s: got %v, want an error with %q", what, err, words)
	}
}

func failure(_ string, err error) error { return err }

// reads waits until a query gives the wanted answer.
func reads(t *testing.T, l Login, hostKey, query, want string) {
	t.Helper()
	Must(t, Eventually(t.Context(), func() error {
		got, err := l.Stock(t.Context(), hostKey, query)
		if err == nil && got != want {
			err = fmt.Errorf("%s: got %q, want %q", query, got, want)
		}
		return err
	}))
}

// tenant has kubectl act as someone who may write claims in one namespace.
func tenant(t *testing.T, b *Bed) {
	t.Helper()
	ctx := t.Context()
	Got(b.Kubectl(ctx, "", "create", "role", "claims", "--verb=*", "--resource=mariadbclaims.holdfast.dev"))(t)
	Got(b.Kubectl(ctx, "", "create", "rolebinding", "claims", "--role=claims", "--user=app-team"))(t)
	b.User = "app-team"
	Must(t, Eventually(ctx, func() error { return failure(b.Kubectl(ctx, "", "get", "mariadbclaims")) }))
}

func TestAClaimServesAndOutlivesItsDeletion(t *testing.T) {
	ctx, b := t.Context(), For(t)
	tenant(t, b)
	claim, m := Got(Example("mariadb-claim.yaml"))(t), b.MariaDB("MariaDBClaim", "orders")
	Must(t, b.Apply(ctx, claim))
	Must(t, m.AwaitApplied(ctx))

	owner, admin := Got(m.Login(ctx, ""))(t), Got(m.Login(ctx, "-admin"))(t)
	Got(owner.Stock(ctx, "host", "CREATE TABLE t (n INT PRIMARY KEY); INSERT INTO t VALUES (1), (2)"))(t)
	reads(t, owner, "read-host", "SELECT SUM(n), @@hostname <> 'orders-mariadb-0' FROM t", "3\t1")
	reads(t, owner, "host", "SHOW STATUS LIKE 'Rpl_semi_sync_master_clients'", "Rpl_semi_sync_master_clients\t2")
	reads(t, admin, "host", "SELECT COUNT(*) FROM mysql.user WHERE User LIKE 'holdfast\\_seat%' AND ssl_type = 'SPECIFIED'", "2")

	refused(t, "no TLS", failure(owner.Stock(ctx, "host", "SELECT 1", "--skip-ssl-verify-server-cert", "--skip-ssl")), "ERROR")
	refused(t, "the owner, elsewhere", failure(owner.Stock(ctx, "host", "SELECT * FROM mysql.user")), "denied")
	refused(t, "the admin, on a replica", failure(admin.Stock(ctx, "read-host", "INSERT INTO orders.t VALUES (3)")), "read-only")
	for _, statement := range []string{"STOP SLAVE", "SET GLOBAL read_only = OFF", "SET sql_log_bin = 0", "SET GLOBAL rpl_semi_sync_master_enabled = OFF"} {
		refused(t, "the admin's "+statement, failure(admin.Stock(ctx, "host", statement)), "denied")
	}

	elsewhere := *b
	elsewhere.Namespace = "default"
	refused(t, "a claim elsewhere", elsewhere.Apply(ctx, claim), "forbidden")
	refused(t, "a managed resource", b.Apply(ctx, Got(Example("statefulset.yaml"))(t)), "forbidden")
	refused(t, "the composite", failure(b.Kubectl(ctx, "", "get", "xmariadbs")), "forbidden")

	Got((&Bed{Namespace: b.Namespace}).Kubectl(ctx, "", "patch", "service", m.Base(), "-p", `{"spec": {"selector": {"drift": "yes"}}}`))(t)
	Must(t, Eventually(ctx, func() error {
		service := &corev1.Service{}
		if err := b.Get(ctx, b.Key(m.Base()), service); err != nil || service.Spec.Selector["drift"] != "" {
			return errors.Join(err, errors.New("the Service's drift is not corrected"))
		}
		return nil
	}))

	// With the primary away from the first ordinal, a smaller claim must still find it.
	Must(t, m.Annotate(ctx, "holdfast.dev/switchover=1", "holdfast.dev/switchover-to=orders-mariadb-2"))
	reads(t, owner, "host", "SELECT @@hostname, @@read_only", "orders-mariadb-2\t0")
	Got(owner.Stock(ctx, "host", "INSERT INTO t VALUES (4)"))(t)
	Got(b.Kubectl(ctx, claim, "delete", "-f", "-"))(t)
	Must(t, b.Apply(ctx, strings.Replace(claim, "replicas: 3", "replicas: 1", 1)))
	Must(t, m.AwaitApplied(ctx))
	reads(t, owner, "host", "SELECT SUM(n), @@hostname FROM t", "7\torders-mariadb-0")
	reads(t, owner, "read-host", "SELECT SUM(n) FROM t", "7")
}

func TestAnInstanceKeepsItsUsersAndLeavesNothing(t *testing.T) {
	ctx, b := t.Context(), For(t)
	example, m := Got(Example("mariadb.yaml"))(t), b.MariaDB("MariaDBInstance", "billing")
	Must(t, b.Apply(ctx, example))
	Must(t, m.AwaitApplied(ctx))

	owner, admin, reporting := Got(m.Login(ctx, ""))(t), Got(m.Login(ctx, "-admin"))(t), Got(m.Login(ctx, "-user-reporting"))(t)
	reads(t, owner, "host", "SELECT @@max_connections, @@slow_query_log, @@long_query_time", "300\t1\t0.500000")
	Got(owner.Stock(ctx, "host", "CREATE TABLE t (n INT PRIMARY KEY); INSERT INTO t VALUES (1); CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET @n = 1"))(t)
	reads(t, reporting, "read-host", "SELECT n FROM billing.t", "1")
	refused(t, "a reader's write", failure(reporting.Stock(ctx, "host", "INSERT INTO billing.t VALUES (2)")), "denied")
	Got(admin.Stock(ctx, "host", "CREATE USER byhand IDENTIFIED BY 'x'; GRANT SELECT ON billing.* TO byhand; CREATE DATABASE axb"))(t)

	const password = `p'"\ @:/%ä`
	Got(b.Kubectl(ctx, "", "create", "secret", "generic", "mine", "--from-literal=password="+password))(t)
	Must(t, m.Change(ctx, `{"databases": [{"name": "a_b"}], "users": [{"name": "etl", "passwordSecretRef": {"name": "mine", "key": "password"},
		"grants": [{"database": "a_b", "access": "Owner"}]}]}`))
	etl := Got(m.Login(ctx, "-user-etl"))(t)
	if etl["password"] != password {
		t.Errorf("got the password %q, want the supplied one", etl["password"])
	}
	reads(t, etl, "host", "SELECT COUNT(*) FROM information_schema.SCHEMATA WHERE SCHEMA_NAME IN ('a_b', 'axb', 'billing')", "1")
	refused(t, "a removed user", failure(reporting.Stock(ctx, "host", "SELECT 1")), "locked")
	byHand := Login{"host": owner["host"], "port": owner["port"], "ca.crt": owner["ca.crt"], "username": "byhand", "password": "x"}
	reads(t, byHand, "host", "SELECT n FROM billing.t", "1")

	Got(b.Kubectl(ctx, "", "delete", "secret/mine", m.Ref()))(t)
	Must(t, Eventually(ctx, func() error {
		left, err := b.Kubectl(ctx, "", "get", "all,pvc,secrets,configmaps,serviceaccounts,pdb,networkpolicies,controllerrevisions,managed", "-o", "name")
		if left != "configmap/kube-root-ca.crt\nserviceaccount/default\nnetworkpolicy.networking.k8s.io/deny-egress" {
			err = errors.Join(err, fmt.Errorf("these are left:\n%s", left))
		}
		return err
	}))
}

func TestBadClaimsSayWhatToWrite(t *testing.T) {
	ctx, b := t.Context(), For(t)
	claim := func(name, spec string) string {
		return "{apiVersion: holdfast.dev/v1alpha1, kind: MariaDBClaim, metadata: {name: " + name + "}, spec: {" + spec + "}}"
	}
	refused(t, "1GB", b.Apply(ctx, claim("a", "storage: {size: 1GB}")), "Gi")
	refused(t, "100m", b.Apply(ctx, claim("a", "storage: {size: 100m}")), "Gi")
	refused(t, "no members", b.Apply(ctx, claim("a", "replicas: 0, storage: {size: 1Gi}")), "1")
	refused(t, "a long name", b.Apply(ctx, claim(strings.Repeat("a", 60), "storage: {size: 1Gi}")), "name")
	refused(t, "10.10", b.Apply(ctx, claim("a", "version: 10.10, storage: {size: 1Gi}")), "quot")

	Must(t, b.Apply(ctx, claim("future", `version: "99", storage: {size: 1Gi}`)))
	t.Log(Got(b.MariaDB("MariaDBClaim", "future").AwaitCondition(ctx, wellknown.ConditionAccepted, corev1.ConditionFalse, "10.11"))(t))

	Got(b.Kubectl(ctx, "", "create", "service", "clusterip", "taken-mariadb", "--tcp=80"))(t)
	before := Got(b.Kubectl(ctx, "", "get", "service/taken-mariadb", "-o", "yaml"))(t)
	Must(t, b.Apply(ctx, claim("taken", "storage: {size: 1Gi}")))
	t.Log(Got(b.MariaDB("MariaDBClaim", "taken").AwaitCondition(ctx, wellknown.ConditionAccepted, corev1.ConditionFalse, "taken-mariadb"))(t))
	if made := Got(b.Kubectl(ctx, "", "get", "pods,pvc,secrets,managed", "-o", "name"))(t); made != "" {
		t.Errorf("refused claims made:\n%s", made)
	}
	Got(b.Kubectl(ctx, "", "delete", "mariadbclaims", "--all"))(t)
	if after := Got(b.Kubectl(ctx, "", "get", "service/taken-mariadb", "-o", "yaml"))(t); after != before {
		t.Errorf("the stranger's Service changed from\n%s\nto\n%s", before, after)
	}
}
