package agent

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"holdfast.dev/holdfast/internal/replication/shell"
)

// The statements that stop replication.
const (
	stopBoth     = "STOP SLAVE"
	stopReceiver = "STOP SLAVE IO_THREAD"
	stopApplier  = "STOP SLAVE SQL_THREAD"
)

// stopReplication runs one of those, and meanwhile removes what it would wait for.
func (s *session) stopReplication(statement string) error {
	ctx, stopped := context.WithCancel(s.ctx)
	var helping sync.WaitGroup
	blocker := s.indexer.blockerID()
	helping.Go(func() { s.hastenStop(ctx, statement, blocker) })
	defer helping.Wait()
	defer stopped()
	return s.exec(statement)
}

func (s *session) hastenStop(ctx context.Context, statement string, blocker uint64) {
	var readers readerState
	var look shell.Pace
	if statement != stopApplier {
		// Most stops end by themselves before the first look.
		look.Due(0)
	}
	for shell.Pause(ctx, briefPause/2); ctx.Err() == nil; shell.Pause(ctx, briefPause) {
		var err error
		if statement != stopApplier {
			err = s.skipGoodbye()
		}
		if statement != stopReceiver && look.Due(applierLook) {
			err = errors.Join(err, interruptApplier(s.aside, blocker != 0), readers.dropBlockers(s.Log, s.aside, 0, blocker))
		}
		if err != nil && ctx.Err() == nil {
			s.Log.Warn("Cannot hasten the end of replication", "error", err)
			shell.Pause(ctx, time.Second)
		}
	}
}

// skipGoodbye ends the IO thread's wait for a primary that does not answer. As it stops, the thread
// connects once more to say so, and gives that a second at the least. No statement ends that wait.
func (s *session) skipGoodbye() error {
	threads, err := s.aside.rows("SELECT TID FROM information_schema.PROCESSLIST WHERE COMMAND = 'Slave_IO'")
	for _, t := range threads {
		id, _ := strconv.Atoi(t["TID"])
		interruptThread(s.proc.cmd.Process.Pid, id)
	}
	return err
}

// interruptApplier rolls back a transaction that scans a table, or that waits for the agent's
// own block on DDL. A worker goes on with its queue unless its coordinator is killed too.
func interruptApplier(c conn, ddlIsBlocked bool) error {
	scanned, err := scannedTables(c)
	if err != nil {
		return err
	}
	threads, err := c.rows("SELECT ID, COMMAND = 'Slave_SQL' AS coordinates, ? AND "+isScanning+" OR ? AND "+awaitsBlocker+
		" AS stuck FROM information_schema.PROCESSLIST HAVING coordinates OR stuck ORDER BY coordinates DESC", len(scanned) > 0, ddlIsBlocked)
	if !slices.ContainsFunc(threads, func(t row) bool { return t["stuck"] == "1" }) {
		return err
	}
	for _, t := range threads {
		// A soft kill does not reach a scan. No commit waits for an acknowledgement on a replica.
		if failed := c.exec("KILL HARD CONNECTION ?", t.number("ID")); !isError(failed, errNoSuchThread) {
			err = errors.Join(err, failed)
		}
	}
	return err
}
