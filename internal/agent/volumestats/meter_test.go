package volumestats

import (
	"testing"
	"time"
)

const mib = 1 << 20

// A disk of 1000 MiB is measured once a second.
type disk struct {
	Meter
	now  time.Time
	used int64
}

func (d *disk) write(seconds int, perSecond int64) (u Usage) {
	for range seconds {
		d.now, d.used = d.now.Add(time.Second), d.used+perSecond
		u = d.Note(d.now, d.used, 1000*mib-d.used)
	}
	return u
}

func TestTheRate(t *testing.T) {
	for reason, tc := range map[string]struct {
		then        func(*disk) Usage
		least, most int64
	}{
		"An idle disk has none.":                      {func(d *disk) Usage { return d.write(1, 0) }, 0, 0},
		"A steady fill shows, however long the calm.": {func(d *disk) Usage { return d.write(10, 20*mib) }, 20 * mib, 20 * mib},
		"One new log file is no fill.":                {func(d *disk) Usage { return d.write(1, 16*mib) }, 0, 0},
		"It falls when the writes end.":               {func(d *disk) Usage { d.write(10, 20*mib); return d.write(600, 0) }, 0, mib / 4},
		"Deleting is no fill.":                        {func(d *disk) Usage { d.write(10, 20*mib); return d.write(1, -250*mib) }, 0, 0},
	} {
		d := &disk{used: 300 * mib}
		d.write(3600, 0)
		if got := tc.then(d).Rate; got < tc.least || got > tc.most {
			t.Errorf("%s Got %d bytes a second, want %d to %d.", reason, got, tc.least, tc.most)
		}
	}
}

func TestASlowFillSeldomWakesTheProvider(t *testing.T) {
	d, seen := &disk{}, map[Usage]bool{}
	for range 100_000 {
		seen[d.write(1, mib/1000)] = true
	}
	if len(seen) < 9 || len(seen) > 20 || len(d.marks) > 20 {
		t.Errorf("A tenth of the disk gives %d reports and %d marks, want about ten of each.", len(seen), len(d.marks))
	}
}
