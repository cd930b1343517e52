package agent

import (
	"slices"
	"testing"
)

func TestOnlyRefusedWritesAreFoundInTheErrorLog(t *testing.T) {
	t.Parallel()
	const refused = " ERROR 1290: The MariaDB server is running with the --read-only option so it cannot execute this statement : "
	log := "2027-01-15 23:21:30 8 app[app] @  [10.0.0.7] shop" + refused + "INSERT INTO t\nVALUES (1)\n" +
		"2027-01-15  3:21:30 12 Zoë[Zoë] @  [fd00::7] NULL" + refused + "DELETE FROM t\n" +
		"2027-01-15 23:21:31 8 app[app] @  [10.0.0.7] shop" + refused + "DELETE FROM t\n" +
		"2027-01-15 23:21:32 9 app[app] @  [10.0.0.7] shop ERROR 1146: Table 'shop.x' doesn't exist : SELECT * FROM x\n" +
		"2027-01-15 23:21:33 10 app[app] @  [10.0.0.7] shop ERROR 1290: The MariaDB server is running with the --secure-file-priv option : SELECT '--read-only'\n"
	if got := refusedSessions([]byte(log)); !slices.Equal(got, []string{"12", "8"}) {
		t.Errorf("got %q", got)
	}
}
