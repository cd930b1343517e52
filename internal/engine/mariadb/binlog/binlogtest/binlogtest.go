// Package binlogtest is a stand-in for the server in writing binary logs: the
// framing is real, and a transaction is a GTID and one event of text.
package binlogtest

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"regexp"
	"time"

	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// A Transaction is one commit.
type Transaction struct {
	wire.Position
	Time time.Time
}

// Log returns a log of transactions that follow after.
func Log(after wire.Position, transactions ...Transaction) []byte {
	le, log := binary.LittleEndian, []byte("\xfebin")
	event := func(kind byte, t Transaction, body []byte) {
		e := le.AppendUint32(append(le.AppendUint32(nil, uint32(t.Time.Unix())), kind), uint32(t.Origin))
		e = append(le.AppendUint16(le.AppendUint32(le.AppendUint32(e, uint32(len(body)+23)), 0), 0), body...)
		log = le.AppendUint32(append(log, e...), crc32.ChecksumIEEE(e))
	}
	event(15, Transaction{}, []byte("format"))
	event(163, Transaction{}, le.AppendUint64(le.AppendUint32(le.AppendUint64(nil, 1), uint32(after.Origin)), after.Seq))
	for _, t := range transactions {
		event(162, t, le.AppendUint32(le.AppendUint64(nil, t.Seq), 0))
		event(2, t, fmt.Appendf(nil, "<write %s>", protocol.GTID(t.Position)))
	}
	return log
}

var write = regexp.MustCompile(`<write ([-0-9]+)>`)

// Writes returns the transactions whose text is in a log, in order.
func Writes(log []byte) []wire.Position {
	var out []wire.Position
	for _, m := range write.FindAllSubmatch(log, -1) {
		p, _ := protocol.ParseGTID(string(m[1])) // Log printed it.
		out = append(out, p)
	}
	return out
}
