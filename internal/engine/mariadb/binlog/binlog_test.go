package binlog

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"holdfast.dev/holdfast/internal/engine/mariadb/binlog/binlogtest"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// The files in testdata are from 10.11.19, the second while it was in use. They
// have 0-77-1 to 0-77-3, and 0-77-4, 0-88-5 and 0-88-6.
var recorded = []string{"testdata/binlog.000001", "testdata/binlog.000002"}

func at(origin wire.Process, seq uint64) wire.Position {
	return wire.Position{Origin: origin, Seq: seq}
}

func words(log []byte) string {
	return strings.Join(slices.Compact(regexp.MustCompile(`CREATE \w+|first|second|third|fourth|DROP`).FindAllString(string(log), -1)), ", ")
}

func TestCopyCutsAtTransactions(t *testing.T) {
	cases := map[string]struct {
		files       []string
		after, upTo wire.Position
		want, err   string
	}{
		"Everything":           {recorded, at(0, 0), at(88, 6), "CREATE DATABASE, CREATE TABLE, first, second, third, fourth, DROP", ""},
		"AcrossFiles":          {recorded, at(77, 2), at(77, 4), "first, second, third", ""},
		"FromAFilesStart":      {recorded[1:], at(77, 3), at(88, 5), "second, third, fourth", ""},
		"Purged":               {recorded[1:], at(77, 2), at(88, 5), "", ErrPurged.Error()},
		"StartOfAnotherLine":   {recorded, at(99, 4), at(88, 6), "", `"0-77-4" where "0-99-4" belongs`},
		"EndOfAnotherLine":     {recorded, at(77, 4), at(99, 5), "fourth", `"0-88-5" where "0-99-5" belongs`},
		"BeyondWhatWasWritten": {recorded, at(88, 5), at(88, 7), "DROP", "cut short"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			var out bytes.Buffer
			err := new(Cursor).Copy(NewWriter(&out, tc.after), tc.files, tc.upTo)
			if got := words(out.Bytes()); got != tc.want || (err == nil) != (tc.err == "") || err != nil && !strings.Contains(err.Error(), tc.err) {
				t.Fatalf("got %q and %v, want %q and %q", got, err, tc.want, tc.err)
			}
			if err != nil {
				return
			}
			// What is written is a log again, with the same ends.
			r, err := NewReader(&out)
			if err != nil || r.Start() != tc.after {
				t.Fatalf("the copy's head: %v", err)
			}
			if err := NewWriter(io.Discard, tc.after).Copy(r, tc.upTo); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestACursorGivesWhatAFreshOneDoes(t *testing.T) {
	var kept Cursor
	steps := []wire.Position{at(0, 0), at(77, 1), at(77, 3), at(77, 4), at(88, 5), at(88, 6)}
	// Each step twice, as after an upload that failed.
	for i := range 2 * (len(steps) - 1) {
		var got, want bytes.Buffer
		after, upTo := steps[i/2], steps[i/2+1]
		if err := errors.Join(kept.Copy(NewWriter(&got, after), recorded, upTo), new(Cursor).Copy(NewWriter(&want, after), recorded, upTo)); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Errorf("after %s it copies %q, want %q", protocol.GTID(after), words(got.Bytes()), words(want.Bytes()))
		}
	}
}

func TestHalfATransactionIsNeverCopied(t *testing.T) {
	one, half, two := binlogtest.Transaction{Position: at(7, 1)}, binlogtest.Transaction{Position: at(7, 2)}, binlogtest.Transaction{Position: at(8, 2)}
	whole, crashed := binlogtest.Log(at(0, 0), one), binlogtest.Log(at(0, 0), one, half)
	tails := [][]byte{append(bytes.Clone(whole), make([]byte, 100)...)}
	for size := len(whole); size < len(crashed); size++ {
		tails = append(tails, crashed[:size])
	}
	for _, first := range tails {
		var files []string
		for i, log := range [][]byte{first, binlogtest.Log(one.Position, two)} {
			files = append(files, filepath.Join(t.TempDir(), strconv.Itoa(i)))
			if err := os.WriteFile(files[i], log, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		var out bytes.Buffer
		err := new(Cursor).Copy(NewWriter(&out, at(0, 0)), files, two.Position)
		if got := binlogtest.Writes(out.Bytes()); err != nil || !slices.Equal(got, []wire.Position{one.Position, two.Position}) {
			t.Fatalf("with a first file of %d bytes: got %v and %v", len(first), got, err)
		}
	}
}

func TestEveryChangedByteIsFound(t *testing.T) {
	log, err := os.ReadFile(recorded[1])
	if err != nil {
		t.Fatal(err)
	}
	for i := range log {
		damaged := bytes.Clone(log)
		damaged[i] ^= 0x10
		r, err := NewReader(bytes.NewReader(damaged))
		if err == nil {
			err = NewWriter(io.Discard, at(77, 3)).Copy(r, at(88, 6))
		}
		if err == nil {
			t.Errorf("byte %d was changed, and the log was copied", i)
		}
	}
}

func TestALogMayPassOverTheLastTransactionWritten(t *testing.T) {
	log := binlogtest.Log(at(7, 1), binlogtest.Transaction{Position: at(7, 2)}, binlogtest.Transaction{Position: at(8, 5)})
	for reason, tc := range map[string]struct {
		after wire.Position
		goes  bool
	}{
		"A replica logged nothing for it.":     {at(7, 4), true},
		"It is by a primary of another line.":  {at(9, 4), false},
		"The log begins after it, with a gap.": {at(0, 0), false},
	} {
		r, err := NewReader(bytes.NewReader(log))
		if err != nil {
			t.Fatal(err)
		}
		if err := NewWriter(io.Discard, tc.after).Copy(r, at(8, 5)); (err == nil) != tc.goes {
			t.Errorf("%s Got %v.", reason, err)
		}
	}
}
