package volumestats

import (
	"slices"
	"syscall"
	"time"
)

// A Usage is how full a file system is, in bytes. The zero value is unknown.
type Usage struct {
	Used int64 `json:"used"`
	Free int64 `json:"free"`
	// Rate is how many bytes a second the last twentieth of it was filled at. A shorter
	// burst, such as a new log file, has none.
	Rate int64 `json:"rate,omitempty"`
}

// Size is how much the file system holds.
func (u Usage) Size() int64 { return u.Used + u.Free }

func measure(dir string) (u Usage, ok bool) {
	var fs syscall.Statfs_t
	if syscall.Statfs(dir, &fs) != nil {
		return u, false
	}
	block := uint64(fs.Bsize)
	return Usage{Used: int64((fs.Blocks - fs.Bfree) * block), Free: int64(fs.Bavail * block)}, true
}

// A Meter turns measurements into a Usage that changes seldom, since each change wakes the provider.
type Meter struct {
	// marks are the last times at which the use was about that of each, in rising order.
	marks []mark
	told  Usage
}

type mark struct {
	used int64
	at   time.Time
}

// Measure is Note for the file system that holds dir.
func (m *Meter) Measure(dir string) Usage {
	if u, ok := measure(dir); ok {
		return m.Note(time.Now(), u.Used, u.Free)
	}
	return Usage{}
}

// Note takes a measurement.
func (m *Meter) Note(now time.Time, used, free int64) Usage {
	u := Usage{Used: used, Free: free}
	step := u.Size() / 100
	m.marks = slices.DeleteFunc(m.marks, func(k mark) bool { return k.used > used })
	if last := len(m.marks) - 1; last >= 0 && used-m.marks[last].used <= step {
		m.marks[last].at = now
	} else {
		m.marks = append(m.marks, mark{used, now})
	}
	for _, k := range slices.Backward(m.marks) {
		if used-k.used >= 5*step && now.After(k.at) {
			u.Rate = int64(float64(used-k.used) / now.Sub(k.at).Seconds())
			break
		}
	}

	moved := max(used-m.told.Used, m.told.Used-used, free-m.told.Free, m.told.Free-free) > step
	if slowed := u.Rate < m.told.Rate/2; moved || slowed {
		m.told = u
	}
	return m.told
}
