// Package archive is the stored layout of a replicated database's backups and archived
// transactions, which docs/backups.md describes. It reads and writes a store, and decides
// what a restore needs and what has expired. To it, the contents of a backup and of a
// log are bytes. It runs no server and no tool.
package archive

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/replication/wire"
)

// A history has plainFormat until something in it is encrypted. Format is the newest that this build reads.
const (
	plainFormat = 1
	Format      = 2
)

// Keys, in a history's directory.
const (
	formatKey  = "format"
	backupsDir = "backups"

	manifestName = "manifest.json.zst"
	sumsName     = "SHA256SUMS"

	encryptedSuffix = ".age"
)

const timeLayout = "20060102-150405"

// A Manifest describes a backup. It is written last, and so makes it complete.
type Manifest struct {
	Name string `json:"name"`
	// Version is that of the server.
	Version string `json:"version"`
	// All that it holds was committed before Finished.
	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished"`
	// After is a transaction that it holds. The last one is known only once the
	// backup has been prepared.
	After wire.Position `json:"after"`
	Parts int           `json:"parts"`
	Bytes int64         `json:"bytes"`
	// Settings are those of the server that decide what a logged transaction means, and
	// that the log does not have. A backup by an agent of the first release has none.
	Settings map[string]string `json:"settings,omitempty"`
	// Recipients are the public keys that the parts are encrypted for, if they are.
	Recipients []string `json:"recipients,omitempty"`
}

func backupKey(backup, file string) string { return path.Join(backupsDir, backup, file) }

func partName(n int) string { return fmt.Sprintf("part-%07d", n) }

// A Segment is a piece of the log with the transactions that follow After, up to Last.
// With the two equal it is empty, and says only that nothing was written.
type Segment struct {
	After, Last wire.Position
	// Through is a time, in whole seconds. Every write that was acknowledged earlier is at or before Last.
	Through time.Time

	encrypted bool
}

func (s Segment) empty() bool { return s.After == s.Last }

// name holds all that is known of a segment, so that a listing is the index and
// two writers never write different things under one name.
func (s Segment) name() string {
	suffix := "zst"
	if s.empty() {
		suffix = "quiet"
	} else if s.encrypted {
		suffix += encryptedSuffix
	}
	return fmt.Sprintf("%020d-%d_%020d-%d_%s.%s", s.After.Seq, s.After.Origin, s.Last.Seq, s.Last.Origin, s.Through.UTC().Format(timeLayout), suffix)
}

var segmentName = regexp.MustCompile(`^(\d+)-(\d+)_(\d+)-(\d+)_(\d{8}-\d{6})\.`)

func parseSegment(name string) (Segment, bool) {
	m := segmentName.FindStringSubmatch(name)
	if m == nil {
		return Segment{}, false
	}
	// Errors are ignored here: a bad number shows below, when the name is written again and compared.
	position := func(seq, origin string) wire.Position {
		s, _ := strconv.ParseUint(seq, 10, 64)
		o, _ := strconv.ParseUint(origin, 10, 32)
		return wire.Position{Origin: wire.Process(o), Seq: s}
	}
	through, _ := time.Parse(timeLayout, m[5])
	s := Segment{After: position(m[1], m[2]), Last: position(m[3], m[4]), Through: through, encrypted: strings.HasSuffix(name, encryptedSuffix)}
	return s, s.name() == name && s.After.Seq <= s.Last.Seq
}

// began returns the time in a history's name, or zero.
func began(history string) time.Time {
	t, _ := time.Parse(timeLayout, history[:min(len(history), len(timeLayout))])
	return t
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
