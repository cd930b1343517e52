package agent

import (
	"errors"
	"log/slog"
	"regexp"
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/replication/shell"
)

// bystanderPatience is how much longer than the readers of the applier's own tables the other
// holders of locks are spared. A statement need not name every table that it changes.
const bystanderPatience = 300 * time.Millisecond

// isApplier is a condition on the process list. The applier also waits while a row index is made.
const isApplier = "(USER = 'system user' OR USER = '" + superuser + "' AND LOCATE('" + rowIndexMark + "', INFO) = 1)"

// readerState times the applier's wait for a replica's readers.
type readerState struct{ blocked, sparing shell.Streak }

// dropBlockers disconnects the sessions for whose locks the applier has waited longer than patience.
// spared is the ID of one of the agent's own.
func (r *readerState) dropBlockers(log *slog.Logger, c conn, patience time.Duration, spared uint64) error {
	waits, err := c.rows("SELECT STATE, INFO FROM information_schema.PROCESSLIST WHERE " + isApplier + " AND STATE LIKE 'Waiting for % lock'")
	if err != nil {
		return err
	}
	if patience > 0 {
		// A backup holds its lock briefly, and is worth more than that lag.
		waits = slices.DeleteFunc(waits, func(w row) bool { return w["STATE"] == stateAwaitsHold })
	}
	blockers, err := rowLockHolders(c)
	if err != nil {
		return err
	}
	overdue := r.blocked.Lasts(len(waits)+len(blockers) > 0) >= patience && r.blocked.Holds()
	anyHolder := r.sparing.Lasts(overdue) > bystanderPatience+patience
	if !overdue {
		return nil
	}
	if len(waits) > 0 {
		holders, err := c.rows(`SELECT ID, USER, LOCK_TYPE, TABLE_NAME FROM information_schema.METADATA_LOCK_INFO
			JOIN information_schema.PROCESSLIST ON ID = THREAD_ID WHERE LOCK_TYPE <> 'User lock' AND ID NOT IN (CONNECTION_ID(), ?) AND `+isApplier+" IS NOT TRUE", spared)
		if err != nil {
			return err
		}
		blockers = append(blockers, slices.DeleteFunc(holders, func(lock row) bool {
			return !slices.ContainsFunc(waits, func(wait row) bool { return mayBlock(lock, wait, anyHolder) })
		})...)
	}
	dropped := map[uint64]bool{}
	for _, b := range blockers {
		if id := b.number("ID"); !dropped[id] {
			dropped[id] = true
			log.Warn("Disconnecting a reader that holds up replication", "user", b["USER"], "table", b["TABLE_NAME"])
			err = errors.Join(err, c.kill(id))
		}
	}
	return err
}

// mayBlock guesses whether a lock is the one that a session waits for. The server does not say.
func mayBlock(lock, wait row, anyHolder bool) bool {
	if isBackupLock := lock["LOCK_TYPE"] == "Backup lock"; isBackupLock || wait["STATE"] == stateAwaitsHold {
		return isBackupLock && wait["STATE"] == stateAwaitsHold
	}
	if anyHolder {
		return true
	}
	name := lock["TABLE_NAME"]
	return name != "" && regexp.MustCompile(`(?i)(^|[^\w$])`+regexp.QuoteMeta(name)+`($|[^\w$])`).MatchString(wait["INFO"])
}

// rowLockHolders returns the readers for whose InnoDB locks the applier waits.
func rowLockHolders(c conn) ([]row, error) {
	return c.rows(`SELECT holder.ID, holder.USER FROM information_schema.INNODB_LOCK_WAITS
		JOIN information_schema.INNODB_TRX waiting ON waiting.trx_id = requesting_trx_id
		JOIN information_schema.INNODB_TRX holding ON holding.trx_id = blocking_trx_id
		JOIN information_schema.PROCESSLIST applier ON applier.ID = waiting.trx_mysql_thread_id
		JOIN information_schema.PROCESSLIST holder ON holder.ID = holding.trx_mysql_thread_id
		WHERE applier.USER = 'system user' AND holder.USER <> 'system user'`)
}
