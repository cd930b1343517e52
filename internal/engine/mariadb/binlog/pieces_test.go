package binlog

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"strings"
	"testing"

	"holdfast.dev/holdfast/internal/engine/mariadb/binlog/binlogtest"
)

// rowLog returns one transaction. A capital is a table, and any other letter is
// rows, with a full stop where they end their statement.
func rowLog(events string) []byte {
	log := binlogtest.Log(at(0, 0), binlogtest.Transaction{Position: at(7, 1)})
	for word := range strings.FieldsSeq(events) {
		e := append(make([]byte, rowFlagsAt+2), word[0])
		if e[4] = 24; word[0] < 'a' {
			e[4] = tableMapEvent
		}
		if strings.HasSuffix(word, ".") {
			e[rowFlagsAt] = endsStatement
		}
		le.PutUint32(e[9:], uint32(len(e)+crcSize))
		log = le.AppendUint32(append(log, e...), crc32.ChecksumIEEE(e))
	}
	const xidEvent = 16
	commit := make([]byte, headerSize)
	commit[4], commit[9] = xidEvent, headerSize+crcSize
	return le.AppendUint32(append(log, commit...), crc32.ChecksumIEEE(commit))
}

func inPieces(log []byte, piece int64) ([]byte, error) {
	var out bytes.Buffer
	r, err := NewReader(bytes.NewReader(log))
	if err != nil {
		return nil, err
	}
	w := NewWriter(&out, at(0, 0))
	w.Piece = piece
	err = w.Copy(r, at(7, 1))
	return out.Bytes(), err
}

func TestALargeStatementIsCutIntoSeveral(t *testing.T) {
	const twoEvents = 2 * (rowFlagsAt + 3 + crcSize)
	for events, pieces := range map[string]string{
		"T a b.":            "T a b.",
		"T a. T b. T c.":    "T a. T b. T c.",
		"T a b c d e.":      "T a b. T c d. T e.",
		"T U a b c. V d e.": "T U a b. T U c. V d e.",
		"T a b U c.":        "T a b. T U c.",
	} {
		got, err1 := inPieces(rowLog(events), twoEvents)
		want, err2 := inPieces(rowLog(pieces), 0)
		if err := errors.Join(err1, err2); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%q does not become %q: %v", events, pieces, err)
		}
	}
}

func TestACutGivesNoDamagedEventANewChecksum(t *testing.T) {
	log := rowLog("T a b.")
	for i := len(rowLog("")) - headerSize - crcSize; i < len(log); i++ {
		damaged := bytes.Clone(log)
		damaged[i] ^= 0x01
		if _, err := inPieces(damaged, 1); err == nil || errors.Is(err, io.EOF) {
			t.Errorf("byte %d was changed, and the copy gives %v", i, err)
		}
	}
}

func TestATransactionWithNoCommitIsNotWhole(t *testing.T) {
	log := rowLog("T a b.")
	if _, err := inPieces(log[:len(log)-headerSize-crcSize], 0); err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("got %v", err)
	}
}
