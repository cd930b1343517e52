//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
)

// setUpScript is what an app's install guide has its reader run as root.
const setUpScript = `CREATE DATABASE IF NOT EXISTS wiki CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci;
CREATE USER IF NOT EXISTS 'wiki'@'%' IDENTIFIED BY 'a password'; CREATE USER 'wiki'@'localhost' IDENTIFIED BY 'a password';
GRANT ALL PRIVILEGES ON wiki.* TO 'wiki'@'%' WITH GRANT OPTION; GRANT SELECT ON mysql.time_zone_name TO 'wiki'@'%';
GRANT PROCESS, REPLICATION CLIENT, REPLICATION SLAVE ON *.* TO 'wiki'@'localhost';
ALTER USER 'wiki'@'%' WITH MAX_USER_CONNECTIONS 20; CREATE ROLE editors; GRANT editors TO 'wiki'@'%';
USE wiki; CREATE TABLE pages (id INT PRIMARY KEY);
CREATE DEFINER=root@localhost VIEW titles AS SELECT id FROM pages;
CREATE DEFINER=root@localhost PROCEDURE touch () INSERT INTO pages VALUES (1);
FLUSH PRIVILEGES; CALL touch(); SELECT id FROM titles`

// refuses waits until a statement fails with one of the server's errors.
func refuses(t *testing.T, l Login, host, statement string, code int) {
	t.Helper()
	Must(t, Eventually(t.Context(), func() error {
		if _, err := l.Stock(t.Context(), host, statement); !strings.Contains(fmt.Sprint(err), fmt.Sprint("ERROR ", code)) {
			return fmt.Errorf("%s: got %v, want error %d", statement, err, code) //nolint:errorlint // It may be nil.
		}
		return nil
	}))
}

func TestUsersHaveWhatTheClaimGivesThem(t *testing.T) {
	const cdc = `{"name": "root", "privileges": ["SELECT", "reload", "SHOW DATABASES", "REPLICATION SLAVE", "REPLICATION CLIENT"]}`
	ctx, m := t.Context(), StartMariaDB(t, `{replicas: 3, storage: {size: 1Gi}, users: [`+cdc+`,
		{name: "Ana?Lyst@BI", secretSuffix: analyst, limits: {connections: 1}, grants: [{database: orders, tables: [
			{name: staff, access: ReadOnly, columns: [id, Name]}, {name: notes, access: ReadWrite}]}]}]}`)
	analyst, reader, admin := Got(m.Login(ctx, "-user-analyst"))(t), Got(m.Login(ctx, "-user-root"))(t), Got(m.Login(ctx, "-admin"))(t)

	t.Run("TheLongestName", func(t *testing.T) {
		name := "a_b_" + strings.Repeat("c", 59)
		Must(t, m.Change(ctx, `{"databases": [{"name": "orders"}, {"name": "`+name+`"}]}`))
		reads(t, Got(m.Login(ctx, ""))(t), "host", "USE "+name+"; SELECT 1", "1")
	})
	t.Run("Tables", func(t *testing.T) {
		Got(m.AwaitCondition(ctx, wellknown.ConditionAccepted, corev1.ConditionTrue, "orders.notes, orders.staff."))(t)
		Got(m.Query(ctx, "CREATE TABLE staff (id INT PRIMARY KEY, name TEXT, wage INT); INSERT INTO staff VALUES (1, 'Ada', 9); CREATE TABLE notes (id INT PRIMARY KEY)"))(t)
		reads(t, analyst, "host", "REPLACE INTO notes VALUES (1); SELECT id, name FROM staff", "1\tAda")
		refuses(t, analyst, "host", "SELECT wage FROM staff", 1143)
		refuses(t, analyst, "host", "DELETE FROM staff", 1142)

		db := Got(analyst.Open(nil))(t)
		Must(t, Eventually(ctx, func() error { return db.PingContext(ctx) }))
		refuses(t, analyst, "host", "DO 1", 1226)
		Must(t, db.Close())

		Must(t, m.Change(ctx, `{"users": [`+cdc+`, {"name": "Ana?Lyst@BI", "secretSuffix": "analyst"}]}`))
		onEveryMember(t, m, `SELECT COUNT(*) FROM mysql.tables_priv WHERE User LIKE 'Ana%' UNION ALL SELECT max_user_connections FROM mysql.user WHERE User LIKE 'Ana%'`, "0\n0")
	})

	t.Run("SetUpScript", func(t *testing.T) {
		if got := Got(admin.Stock(ctx, "host", setUpScript))(t); got != "1" {
			t.Errorf("it ends with %q", got)
		}
		onEveryMember(t, m, "SELECT id FROM wiki.titles", "1")
		refuses(t, admin, "read-host", "CALL wiki.touch()", 1290)
	})

	t.Run("ChangeDataCapture", func(t *testing.T) {
		file, _, _ := strings.Cut(Got(reader.Stock(ctx, "host", "FLUSH TABLES WITH READ LOCK; SHOW MASTER STATUS; UNLOCK TABLES"))(t), "\t")
		primary, _, err := m.Roles(ctx)
		Must(t, err)
		follow := func(id int, semiSync bool) {
			// The stock tool cannot ask to acknowledge, so the account's sessions start that way.
			Got(m.AsRoot(ctx, primary.Name, fmt.Sprintf("SET GLOBAL init_connect = CONCAT(@@init_connect, '; SET @rpl_semi_sync_slave = %t')", semiSync)))(t)
			following, stop := context.WithCancel(ctx)
			t.Cleanup(stop)
			go func() {
				_, _ = m.Kubectl(following, reader["password"], "exec", "-i", primary.Name, "-c", "mariadb", "--", "sh", "-c", fmt.Sprintf(
					`MYSQL_PWD=$(cat) mariadb-binlog --no-defaults -R --ssl --host=127.0.0.1 --user=root --stop-never --stop-never-slave-server-id=%d %s`, id, file))
			}()
		}
		const readers = "SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE COMMAND = 'Binlog Dump' AND USER = 'root'"
		follow(7, false)
		reads(t, admin, "host", readers, "1")
		follow(8, true)
		logShows(t, m, primary.Name, "only members may be semi-synchronous replicas")
		reads(t, admin, "host", readers+"; SHOW STATUS LIKE 'Rpl_semi_sync_master_clients'", "1\nRpl_semi_sync_master_clients\t2")
	})
	Must(t, m.AwaitWhole(ctx))
}
