package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"holdfast.dev/holdfast/internal/engine/mariadb/binlog"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

const (
	positionWait = 10 * time.Second
	witnessWait  = 5 * time.Second
)

// A witness asks the other members on behalf of a primary.
type witness struct {
	agent *Agent
	self  wire.Identity
}

func dialPeer(address string) *wire.Client {
	return wire.NewClient(net.JoinHostPort(address, strconv.Itoa(mariadbpod.AgentPort)), memberTLS)
}

// certify returns a position that no failover can discard, and a time before
// which nothing beyond it was acknowledged, by this primary or any other.
func (w witness) certify(ctx context.Context) (time.Time, wire.Position, *wire.Plan, error) {
	now := time.Now()
	at, err := loggedPosition(ctx)
	if err != nil {
		return now, at, nil, err
	}
	o, _ := w.agent.current()
	if o.Plan.Unrivalled(w.self) {
		return now, at, o.Plan, nil
	}

	ctx, cancel := context.WithTimeout(ctx, witnessWait)
	defer cancel()
	vouched := errors.New("vouched")
	ctx, done := context.WithCancelCause(ctx)
	defer done(nil)
	var asking sync.WaitGroup
	for _, seat := range o.Plan.Seats {
		if want := o.Backup.Archive; want != nil && want.Peers[seat.Name] != "" {
			asking.Go(func() {
				peer := dialPeer(want.Peers[seat.Name])
				defer peer.Close()
				_ = peer.Watch(ctx, func(s wire.Status) { // Silence is no proof, whatever its cause.
					if o.Plan.Vouches(w.self, s, at) {
						done(vouched)
					}
				})
			})
		}
	}
	if asking.Wait(); !errors.Is(context.Cause(ctx), vouched) {
		return now, at, nil, errors.New("no replica confirms that it has the newest transactions")
	}
	return now, at, o.Plan, nil
}

// loggedPosition returns a transaction that is in the binary log, whole and synced.
func loggedPosition(ctx context.Context) (wire.Position, error) {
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
	return wire.ParsePosition(logged)
}

var errNoLender = errors.New("waiting for a member whose binary logs go back to where the archive ends")

// borrow adds the transactions up to upTo from another member's logs. It returns
// binlog.ErrPurged if every member says that it lacks them.
func (w witness) borrow(ctx context.Context, to *binlog.Writer, upTo wire.Position, peers map[string]string) error {
	failure := binlog.ErrPurged
	for _, name := range slices.Sorted(maps.Keys(peers)) {
		if name == w.self.Name {
			continue
		}
		if peers[name] == "" {
			failure = errNoLender
			continue
		}
		peer := dialPeer(peers[name])
		stream, err := peer.Binlog(ctx, to.At(), upTo)
		if err != nil {
			if peer.Close(); !errors.Is(err, wire.RefusalError(binlog.ErrPurged.Error())) {
				failure = errNoLender
			}
			continue
		}
		r, err := binlog.NewReader(stream)
		if err == nil {
			err = to.Copy(r, upTo)
		}
		_ = stream.Close()
		if peer.Close(); err != nil {
			return fmt.Errorf("%w: the logs of %s: %w", errNoLender, name, err)
		}
		return nil
	}
	return failure
}

// lendBinlog serves a range of this member's transactions. Both ends are checked
// by GTID, so a member that has diverged lends nothing wrong.
func (a *Agent) lendBinlog(w http.ResponseWriter, r *http.Request) {
	after, err1 := wire.ParsePosition(r.FormValue("after"))
	upTo, err2 := wire.ParsePosition(r.FormValue("upTo"))
	logged, err3 := loggedPosition(r.Context())
	paths, err4 := binlogPaths(a.volume.data())
	err := errors.Join(err1, err2, err3, err4)
	if err == nil && logged.Seq < upTo.Seq {
		err = errors.New("this member has not applied them yet")
	}
	out := &countingWriter{Writer: w}
	if err == nil {
		err = new(binlog.Cursor).Copy(binlog.NewWriter(out, after), paths, upTo)
	}
	if err != nil && out.written > 0 {
		a.log.Warn("Cannot lend binary logs", "error", err)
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
