package agent

import (
	"context"
	"errors"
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
	helping.Go(func() { s.hastenStop(ctx, statement) })
	defer helping.Wait()
	defer stopped()
	return s.exec(statement)
}

func (s *session) hastenStop(ctx context.Context, statement string) {
	var readers readerState
	var look shell.Pace
	look.Due(0)
	for shell.Pause(ctx, briefPause/2); ctx.Err() == nil; shell.Pause(ctx, briefPause) {
		var err error
		if statement != stopApplier {
			err = s.skipGoodbye()
		}
		if statement != stopReceiver && look.Due(applierLook) {
			err = errors.Join(err, readers.dropBlockers(s.Log, s.aside, 0), endScans(s.aside))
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
