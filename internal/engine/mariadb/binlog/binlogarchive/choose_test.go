package binlogarchive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// hour runs a service from one minute up to another. It writes at half past each
// minute, archives each minute, and backs up in every tenth.
func hour(t *testing.T, m *memory, origin wire.Process, from, to int) *service {
	t.Helper()
	s := newService(t, m, origin, minute(from))
	for n := from; n <= to; n++ {
		err := s.round(minute(n))()
		if n%10 == 0 && n < to {
			err = errors.Join(err, s.backUp(minute(n), len(s.log), len(s.log)))
		}
		if err != nil {
			t.Fatal(err)
		}
		s.write(minute(n).Add(30 * time.Second))
	}
	return s
}

func TestARestoreIsExactOrSaysWhyNot(t *testing.T) {
	const first, second = "20270112-090000-0000000b", "20270112-093000-0000000c"
	remove := func(prefix string) func(*testing.T, *memory) {
		return func(_ *testing.T, m *memory) { delete(m.objects, m.keys(first + "/" + prefix)[0]) }
	}
	segment := func(after int) string { return fmt.Sprintf("binlog/%020d", after) }
	successor := func(t *testing.T, m *memory) { hour(t, m, 2, 30, 35) }
	twin := func(t *testing.T, m *memory) { hour(t, m, 2, 10, 28) }

	cases := map[string]struct {
		change func(*testing.T, *memory)
		target wire.Target
		want   string
	}{
		"Latest":                {nil, wire.Target{}, "0-1-25"},
		"Named":                 {nil, wire.Target{Backup: "20270112-091000"}, "0-1-10"},
		"TheSecondOfAWrite":     {nil, wire.Target{Time: minute(12).Add(30 * time.Second)}, "0-1-12"},
		"TheSecondAfterAWrite":  {nil, wire.Target{Time: minute(12).Add(31 * time.Second)}, "0-1-13"},
		"TheWindowsEnd":         {nil, wire.Target{Time: minute(25)}, "0-1-25"},
		"FromAnEarlierBackup":   {nil, wire.Target{Backup: "20270112-090000", Time: minute(22)}, "0-1-22"},
		"BeyondTheWindow":       {nil, wire.Target{Time: minute(25).Add(time.Second)}, "outside what can be restored. History " + first + " has 2027-01-12T09:00:01Z to 2027-01-12T09:25:00Z"},
		"BeforeTheWindow":       {nil, wire.Target{Time: minute(0)}, "outside what can be restored"},
		"BeforeTheNamedBackup":  {nil, wire.Target{Backup: "20270112-091000", Time: minute(5)}, "after the time to restore"},
		"NoSuchBackup":          {nil, wire.Target{Backup: "20270112-091100"}, "no complete backup 20270112-091100"},
		"NoSuchHistory":         {nil, wire.Target{History: second}, "there are no backups there"},
		"AGapBeforeTheLatest":   {remove(segment(22)), wire.Target{}, "gap: transactions 23 to 23 are missing"},
		"AGapRightAfterABackup": {remove(segment(20)), wire.Target{}, "gap: transactions 21 to 21 are missing"},
		"ATimeBeyondAGap":       {remove(segment(12)), wire.Target{Time: minute(15)}, "gap: transactions 13 to 13 are missing"},
		"ATimeBeforeAGap":       {remove(segment(12)), wire.Target{Time: minute(12)}, "0-1-12"},
		"ABackupAfterAGap":      {remove(segment(12)), wire.Target{}, "0-1-25"},
		"AMissingPart":          {remove("backups/20270112-092000/part"), wire.Target{}, "backup 20270112-092000 is damaged: part-0000000 is missing"},
		"AnIncompleteBackup":    {remove("backups/20270112-092000/manifest"), wire.Target{}, "0-1-25"},
		"NoFormat":              {remove("format"), wire.Target{}, `lost its file "format"`},
		"ANewerFormat":          {func(_ *testing.T, m *memory) { m.objects[first+"/format"] = []byte("3\n") }, wire.Target{}, `the format "3"`},
		"AFormatSavedOnWindows": {func(_ *testing.T, m *memory) { m.objects[first+"/format"] = []byte("1\r\n") }, wire.Target{}, "0-1-25"},
		"TheSuccessorIsLatest":  {successor, wire.Target{}, "0-2-5"},
		"ThePredecessorsTime":   {successor, wire.Target{Time: minute(7)}, "0-1-7"},
		"ThePredecessorByName":  {successor, wire.Target{History: first}, "0-1-25"},
		"BetweenTheTwo":         {successor, wire.Target{Time: minute(28)}, "outside what can be restored"},
		"ASuccessorWithNoBackup": {
			func(t *testing.T, m *memory) { hour(t, m, 2, 31, 35) }, wire.Target{}, "has no complete backup: to restore another, set restoreFrom.history",
		},
		"TwoAtOnce":              {twin, wire.Target{}, "several services of that name"},
		"TwoAtOnceAtATime":       {twin, wire.Target{Time: minute(15)}, "several services of that name"},
		"TwoBackupsWithOneName":  {twin, wire.Target{Backup: "20270112-092000"}, "several services of that name"},
		"BeforeTheOtherWasThere": {twin, wire.Target{Time: minute(7)}, "0-1-7"},
	}
	base := newMemory()
	hour(t, base, 1, 0, 25)
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			m := base.clone()
			if tc.change != nil {
				tc.change(t, m)
			}
			at, err := restore(t, m, tc.target)
			if err == nil && protocol.GTID(at) != tc.want || err != nil && (strings.HasPrefix(tc.want, "0-") || !strings.Contains(err.Error(), tc.want)) {
				t.Errorf("got %v and %v, want %v", at, err, tc.want)
			}
		})
	}
}

func TestATimeThatASessionMadeUpEndsNoReplay(t *testing.T) {
	m := newMemory()
	s := hour(t, m, 1, 0, 1)
	s.write(minute(100000))
	s.write(minute(2))
	s.write(minute(3))
	if err := s.round(minute(4))(); err != nil {
		t.Fatal(err)
	}
	if at, err := restore(t, m, wire.Target{Time: minute(3)}); at.Seq != 4 {
		t.Errorf("got %v and %v, want the fourth transaction", at, err)
	}
}

func TestNoChangedByteRestoresSomethingElse(t *testing.T) {
	m := newMemory()
	hour(t, m, 1, 0, 1)
	for _, key := range m.keys("") {
		object, found := m.objects[key], 0
		for i := range object {
			object[i] ^= 1 << (i % 8)
			if at, err := restore(t, m, wire.Target{}); err != nil {
				found++
			} else if at.Seq != 1 {
				t.Errorf("byte %d of %v was changed, and %v was restored", i, key, at)
			}
			object[i] ^= 1 << (i % 8)
		}
		// A few bits of a zstd frame mean nothing.
		if found < len(object)*9/10 {
			t.Errorf("only %d of %d changes to %s were found", found, len(object), key)
		}
	}
}

func TestABackupOfManyPartsComesBack(t *testing.T) {
	data := make([]byte, 4*partSize+12345)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	m, ctx := newMemory(), t.Context()
	s := newService(t, m, 1, minute(0))
	write := func(name string, failure error) error {
		return s.WriteBackup(ctx, name, func(_ context.Context, w io.Writer) (archive.Manifest, error) {
			_, err := w.Write(data)
			return archive.Manifest{}, errors.Join(err, failure)
		})
	}
	if err := write("broken", errDied); !errors.Is(err, errDied) || len(m.objects) > 0 {
		t.Errorf("a producer that failed gave %v, and left %v", err, m.keys(""))
	}
	if err := write("b", nil); err != nil {
		t.Fatal(err)
	}
	var got bytes.Buffer
	read := func() error {
		got.Reset()
		return s.ReadBackup(ctx, s.load().Backups[0].Manifest, func(_ context.Context, r io.Reader) error { _, err := got.ReadFrom(r); return err })
	}
	if err := read(); err != nil || !bytes.Equal(got.Bytes(), data) {
		t.Fatalf("got %d bytes and %v, want the %d that were written", got.Len(), err, len(data))
	}
	m.objects[s.key("backups/"+"b"+"/"+partName(2))][5] ^= 1
	if err := read(); err == nil || !strings.Contains(err.Error(), partName(2)) || got.Len() > 2*partSize {
		t.Errorf("got %d bytes and %v, want the damaged part named and not passed on", got.Len(), err)
	}
}

func TestThePredecessorIsTheNewestWithABackup(t *testing.T) {
	m := newMemory()
	want := func(history string) {
		t.Helper()
		if got, err := In(m).Predecessor(t.Context()); got != history || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, history)
		}
	}
	want("")
	hour(t, m, 1, 0, 1)
	second := hour(t, m, 2, 10, 11)
	third := hour(t, m, 3, 21, 22)
	want(second.Name)
	m.objects[third.key("format")] = []byte("3")
	want(third.Name)
}

func TestAHistoryThatTheClusterHasLeftIsSeen(t *testing.T) {
	c := hour(t, newMemory(), 1, 0, 5).load()
	for reason, tc := range map[string]struct {
		line wire.Terms
		want bool
	}{
		"it is the only primary":         {wire.Terms{{Process: 1}}, true},
		"a successor has all":            {wire.Terms{{Process: 1}, {Process: 2, After: 5}}, true},
		"it is older than is remembered": {wire.Terms{{Process: 2, After: 7}}, true},
		"the volumes were put back":      {wire.Terms{{Process: 1}, {Process: 2, After: 4}}, false},
	} {
		if got := c.Within(tc.line); got != tc.want {
			t.Errorf("%s: got %t", reason, got)
		}
	}
}
