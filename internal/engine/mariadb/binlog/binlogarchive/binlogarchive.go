// Package binlogarchive stores binary logs as the segments of an archive, and replays them.
package binlogarchive

import (
	"context"
	"fmt"
	"io"
	"time"

	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/engine/mariadb/binlog"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// LogDir is the folder of the segments in each history.
const LogDir = "binlog"

// Keys of archive.Manifest.Settings.
const (
	SettingLowerCaseTableNames = "lowerCaseTableNames"
	SettingOldMode             = "oldMode"
)

// In returns the directory of a MariaDB's histories.
func In(s store.Store) archive.Directory { return archive.Directory{Store: s, LogDir: LogDir} }

// Append stores a segment, whose transactions fill adds to the writer.
func Append(ctx context.Context, c *archive.Catalog, s archive.Segment, fill func(*binlog.Writer) error) error {
	return c.Append(ctx, s, func(w io.Writer) error {
		log := binlog.NewWriter(w, s.After)
		if err := fill(log); err != nil {
			return err
		}
		if log.At() != s.Last {
			return fmt.Errorf("the binary logs end at %s, short of %s", protocol.GTID(log.At()), protocol.GTID(s.Last))
		}
		return nil
	})
}

// piece bounds what a replay holds in memory. mariadb-binlog makes one query of
// all the rows of a statement, and the server takes none beyond a gibibyte or two.
const piece = 4 << 20

// Replay writes, as one binary log, the next transactions on the way from a backup's
// exact position to the target, and returns the last. They are all of one server
// process. At the target it returns from.
func Replay(ctx context.Context, p *archive.RestorePlan, out io.Writer, from wire.Position) (wire.Position, error) {
	w := binlog.NewWriter(out, from)
	w.Piece = piece
	err := p.ReadSegments(ctx, from, func(s archive.Segment, log io.Reader) (bool, error) {
		w.Stop = func(t time.Time, origin wire.Process) bool {
			if begun := w.At() != from; begun && origin != w.At().Origin {
				return true
			}
			// A session can claim any time. One that has not come yet ends nothing.
			return !p.Before.IsZero() && !t.Before(p.Before) && t.Before(s.Through.Add(archive.ClockSlack))
		}
		r, err := binlog.NewReader(log)
		if err == nil {
			err = w.Copy(r, s.Last)
		}
		return w.Stopped(), err
	})
	if err != nil {
		return wire.Position{}, err
	}
	return w.At(), nil
}
