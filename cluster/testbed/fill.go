package testbed

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

// Noise is base64, which no engine compresses by much.
func Noise(seed byte, size int) string {
	b := make([]byte, size*3/4)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b)
	return base64.StdEncoding.EncodeToString(b)
}

// Fill writes mebibytes into a new table as fast as one client can. Any error ends the test.
func (m *Database) Fill(t *testing.T, table string, mebibytes int) {
	t.Helper()
	ctx, login := t.Context(), Got(m.Login(t.Context(), ""))(t)
	db := Got(login.Open(nil))(t)
	defer db.Close()
	Must(t, Eventually(ctx, func() error { return db.PingContext(ctx) }))
	text := map[string]string{"mysql": "MEDIUMTEXT", "postgresql": "TEXT"}[login["type"]]
	Got(db.ExecContext(ctx, "CREATE TABLE "+table+" (id INT PRIMARY KEY, body "+text+")"))(t)
	began := time.Now()
	for n := range mebibytes {
		if _, err := db.ExecContext(ctx, fmt.Sprintf("INSERT INTO %s VALUES (%d, '%s')", table, n, Noise(byte(n), 1<<20))); err != nil {
			t.Fatalf("after %d MiB, with the volumes %s: %.300v", n, m.Volumes(t), err)
		}
	}
	t.Logf("Wrote %d MiB at %.0f MiB/s. The volumes are %s", mebibytes, float64(mebibytes)/time.Since(began).Seconds(), m.Volumes(t))
}
