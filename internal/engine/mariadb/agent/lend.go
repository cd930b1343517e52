package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/agent/podhttp"
	"holdfast.dev/holdfast/internal/engine/mariadb/binlog"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/wire"
)

const positionWait = 10 * time.Second

// LoggedPosition implements shell.Driver.
func (*Agent) LoggedPosition(ctx context.Context) (wire.Position, error) {
	ctx, cancel := context.WithTimeout(ctx, positionWait)
	defer cancel()
	c, err := connect(ctx, false)
	if err != nil {
		return wire.Position{}, err
	}
	var logged string
	if err := c.db.QueryRowContext(ctx, "SELECT @@global.gtid_binlog_pos").Scan(&logged); err != nil {
		return wire.Position{}, fmt.Errorf("cannot read the server's position: %w", err)
	}
	// The position moves before the write. This waits for the log's lock, which
	// is held until after the sync.
	if _, err := c.rows("SHOW MASTER STATUS"); err != nil {
		return wire.Position{}, fmt.Errorf("the binary log is held up: %w", err)
	}
	return protocol.ParseGTID(logged)
}

var errNoLender = errors.New("waiting for a member whose binary logs go back to where the archive ends")

// borrow adds the transactions up to upTo from another member's logs. It returns
// binlog.ErrPurged if every member says that it lacks them.
func (r *archiver) borrow(ctx context.Context, to *binlog.Writer, upTo wire.Position, peers map[string]string) error {
	failure := binlog.ErrPurged
	for _, name := range slices.Sorted(maps.Keys(peers)) {
		if name == r.self.Name {
			continue
		}
		if peers[name] == "" {
			failure = errNoLender
			continue
		}
		peer := r.Peer(peers[name])
		stream, err := peer.Call(ctx, http.MethodGet, protocol.BinlogPath+"?after="+protocol.GTID(to.At())+"&upTo="+protocol.GTID(upTo), nil)
		if err != nil {
			peer.Close()
			if !errors.Is(err, podhttp.RefusalError(binlog.ErrPurged.Error())) {
				failure = errNoLender
			}
			continue
		}
		log, err := binlog.NewReader(stream)
		if err == nil {
			err = to.Copy(log, upTo)
		}
		_ = stream.Close()
		peer.Close()
		if err != nil {
			return fmt.Errorf("%w: the logs of %s: %w", errNoLender, name, err)
		}
		return nil
	}
	return failure
}

// lendBinlog serves a range of this member's transactions. Both ends are checked
// by GTID, so a member that has diverged lends nothing wrong.
func (a *Agent) lendBinlog(w http.ResponseWriter, r *http.Request) {
	after, err1 := protocol.ParseGTID(r.FormValue("after"))
	upTo, err2 := protocol.ParseGTID(r.FormValue("upTo"))
	logged, err3 := a.LoggedPosition(r.Context())
	paths, err4 := binlogPaths(a.Volume.Data())
	err := errors.Join(err1, err2, err3, err4)
	if err == nil && logged.Seq < upTo.Seq {
		err = errors.New("this member has not applied them yet")
	}
	out := &countingWriter{Writer: w}
	if err == nil {
		err = new(binlog.Cursor).Copy(binlog.NewWriter(out, after), paths, upTo)
	}
	if err != nil && out.written > 0 {
		a.Log.Warn("Cannot lend binary logs", "error", err)
		panic(http.ErrAbortHandler)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
	}
}

type countingWriter struct {
	io.Writer
	written int
}

func (c *countingWriter) Write(b []byte) (int, error) {
	c.written += len(b)
	return c.Writer.Write(b)
}
