package binlogarchive

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/replication/wire"
)

const keep = 20 * time.Minute

// A life is a service's random doings, in which any write may be its writer's
// last, and a deposed primary finishes its work late.
type life struct {
	*service
	rand *rand.Rand
	now  time.Time
	late []func() error
	// ended is the last backup that is over, and from and through the window
	// that successes have promised.
	ended         string
	from, through time.Time
}

func (l *life) step() {
	var err error
	switch x := l.rand.IntN(20); {
	case x < 6:
		l.write(l.now)
	case x < 11:
		if err = l.round(l.now)(); err == nil {
			l.through = l.now
		}
	case x < 13:
		l.late, l.origin = append(l.late, l.round(l.now), l.expire()), l.origin+10
	case x < 15 && len(l.late) > 0:
		err, l.late = l.late[0](), l.late[1:]
	case x < 18:
		head, ok := l.load().Head()
		if !ok {
			return
		}
		// The replica has at least what was archived.
		states := int(head.Last.Seq) + l.rand.IntN(len(l.log)-int(head.Last.Seq)+1)
		l.ended = l.now.Format(timeLayout)
		if err = l.backUp(l.now, states, states+l.rand.IntN(len(l.log)-states+1)); err == nil && l.from.IsZero() {
			l.from = l.now.Add(time.Second)
		}
	default:
		err = l.expire()()
	}
	if err != nil && !errors.Is(err, errDied) {
		l.t.Fatal(err)
	}
}

func (l *life) expire() func() error {
	c, now, ended := l.load(), l.now, l.ended
	return func() error { return c.Expire(l.t.Context(), keep, now, ended) }
}

// check restores a second within the retention, and the latest.
func (l *life) check() (checked bool, err error) {
	from := l.from
	if start := l.now.Add(-keep); from.Before(start) {
		from = start
	}
	if l.from.IsZero() || l.through.Before(from) {
		return false, nil
	}
	before := func(t time.Time) (n int) {
		for n < len(l.log) && l.log[n].Time.Before(t) {
			n++
		}
		return n
	}
	when := from.Add(time.Duration(l.rand.Int64N(int64(l.through.Sub(from)/time.Second)+1)) * time.Second)
	if got, err := restore(l.t, l.Store, wire.Target{History: l.Name, Time: when}); err != nil || got != l.at(before(when)) {
		return true, fmt.Errorf("a restore to %v gives %v, want %v: %w", when, got, l.at(before(when)), err)
	}
	if got, err := restore(l.t, l.Store, wire.Target{History: l.Name}); err != nil || int(got.Seq) < before(l.through) || got != l.at(int(got.Seq)) {
		return true, fmt.Errorf("the latest is %v, want at least %v: %w", got, l.at(before(l.through)), err)
	}
	return true, nil
}

func TestEverySecondOfTheRetentionRestoresWhateverDies(t *testing.T) {
	t.Parallel()
	checks, expired := 0, 0
	for seed := range uint64(12) {
		m, r := newMemory(), rand.New(rand.NewPCG(seed, 0))
		// Two services of one name, as in two Kubernetes clusters.
		lives := []*life{{service: newService(t, m, 1, minute(0)), rand: r}, {service: newService(t, m, 2, minute(0)), rand: r}}
		for n := range 150 {
			l, other := lives[n%2], lives[1-n%2]
			l.now, m.dies = minute(n/2), func() bool { return r.IntN(15) == 0 }
			theirs := m.keys(other.Name)
			l.step()
			m.revive()
			checked, err := l.check()
			if err != nil || !slices.Equal(theirs, m.keys(other.Name)) {
				t.Fatalf("seed %d, step %d: %v\n%s", seed, n, err, strings.Join(m.keys(""), "\n"))
			}
			if checked {
				checks++
			}
		}

		// With no more deaths, nothing stays that is not needed.
		l := lives[0]
		if err := l.expire()(); err != nil {
			t.Fatal(err)
		}
		c := l.load()
		var folders []string
		for _, key := range m.keys(l.key("backups/")) {
			folders = append(folders, path.Dir(key))
		}
		overdue := len(c.Backups) > 1 && c.Backups[1].Finished.Before(l.now.Add(-keep))
		if len(slices.Compact(folders)) != len(c.Whole()) || overdue {
			t.Errorf("seed %d: too much is left:\n%s", seed, strings.Join(m.keys(l.Name), "\n"))
		}
		if head, _ := c.Head(); head.After.Seq > 3 && c.Backups[0].Finished.After(l.from) {
			expired++
		}
	}
	if checks < 500 || expired < 6 {
		t.Errorf("the histories make only %d restores, and %d of them expire anything", checks, expired)
	}
}

func TestTheNewestPointOutlivesAnyRetention(t *testing.T) {
	cases := map[string]struct {
		remove string
		want   []string
	}{
		"TheNewestBackupStays":         {"", []string{"20270112-092000"}},
		"ADamagedOneDoesNotReplaceIt":  {"backups/20270112-092000/part", []string{"20270112-091000", "20270112-092000"}},
		"NorDoesOneWithoutItsManifest": {"backups/20270112-092000/manifest", []string{"20270112-091000"}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			m := newMemory()
			s := hour(t, m, 1, 0, 25)
			if m.objects[s.key("notes.txt")] = []byte("a person's"); tc.remove != "" {
				delete(m.objects, m.keys(s.key(tc.remove))[0])
			}
			if err := s.load().Expire(t.Context(), time.Minute, minute(100000), "20270112-091000"); err != nil {
				t.Fatal(err)
			}
			var left []string
			for _, b := range s.load().Backups {
				left = append(left, b.Name)
			}
			at, err := restore(t, m, wire.Target{Backup: tc.want[0], Time: minute(25)})
			if !slices.Equal(left, tc.want) || at.Seq != 25 {
				t.Errorf("%v are left, which restore %v (%v), want %v and all 25", left, at, err, tc.want)
			}
			if len(m.keys(s.key("notes.txt"))) == 0 || len(m.keys(s.key("backups/20270112-092000"))) == 0 {
				t.Errorf("a stranger's file, or a backup that may be under way, is gone: %v", m.keys(""))
			}
		})
	}
}
