package agent

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"slices"
	"sync"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

// errorLog is where the plugin sql_errlog notes each statement that fails. Nothing else in the
// server says whose write was refused. It quotes statements, so it is emptied as it is read.
const errorLog = mariadbpod.RunDir + "/refused.log"

// refusedWrite finds the ID of the session in a line of that log.
var refusedWrite = regexp.MustCompile(`(?m)^\S+ +\S+ (\d+) .*? ERROR 1290: [^:]*--read-only`)

// ownerLogsErrors reports whether the owner has loaded that plugin, which is then left alone.
var ownerLogsErrors = sync.OnceValue(func() bool {
	options, _ := os.ReadFile(optionFile) // The server does not start without it.
	return bytes.Contains(options, []byte("sql_errlog"))
})

// A writerWatch is the state of that plugin. It is loaded only in a former primary, since it
// costs every statement a little.
type writerWatch struct{ loaded, on bool }

func (s *session) DropWriters(watch bool) error {
	w := &s.clients.writers
	if unneeded := !watch && !w.on; unneeded || ownerLogsErrors() {
		return nil
	}
	if !w.loaded {
		// It is not to be loaded at the next start, nor in a clone.
		if err := s.run("INSTALL SONAME 'sql_errlog'", "DELETE FROM mysql.plugin WHERE name = 'SQL_ERROR_LOG'"); err != nil {
			return err
		}
		w.loaded = true
	}
	if watch != w.on {
		// A rate of 0 logs nothing, and one of 1 everything.
		if err := s.exec("SET GLOBAL sql_error_log_rate = ?", watch); err != nil {
			return err
		}
		w.on = watch
	}
	log, err := os.ReadFile(errorLog)
	if err != nil || len(log) == 0 {
		return err
	}
	err = os.Truncate(errorLog, 0)
	for _, id := range refusedSessions(log) {
		n, failed := s.disconnect(isClient+" AND ID = ?", id)
		if err = errors.Join(err, failed); n > 0 {
			s.Log.Warn("Disconnected a client that tried to write to this former primary")
		}
	}
	return err
}

func refusedSessions(log []byte) (ids []string) {
	for _, m := range refusedWrite.FindAllSubmatch(log, -1) {
		ids = append(ids, string(m[1]))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
