package agent

import (
	"errors"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/replication/wire"
)

// eventRecord says which events their users have enabled. A replica cannot tell
// otherwise: its applier stores every event as SLAVESIDE_DISABLED. A row speaks
// only of the event as it was when last modified.
const eventRecord = "mysql.holdfast_events"

// An eventStatus is a value of mysql.event.status.
type eventStatus string

const (
	enabled  eventStatus = "ENABLED"
	disabled eventStatus = "DISABLED"
	// held is, on a primary, an event that waits for a person.
	held eventStatus = "SLAVESIDE_DISABLED"
)

// An eventState is what the record has of an event.
type eventState struct {
	database, name string
	modified       uint64
	status         eventStatus
}

type event struct {
	eventState

	// settled says that any further change would have a later time.
	settled bool
	// overdue says that it is to run once, at a time that has passed.
	overdue bool
	// These are overwritten by ALTER EVENT.
	definer, clientCharset, connectionCollation, databaseCollation string
}

func stateOf(r row) eventState {
	return eventState{database: r["db"], name: r["name"], modified: r.number("modified"), status: eventStatus(r["status"])}
}

func listEvents(c conn) ([]event, error) {
	rows, err := c.rows(`SELECT db, name, UNIX_TIMESTAMP(modified) AS modified, status, modified < NOW() AS settled,
		execute_at <= UTC_TIMESTAMP() AS overdue, definer, character_set_client, collation_connection, db_collation
		FROM mysql.event ORDER BY db, name`)
	var events []event
	for _, r := range rows {
		events = append(events, event{
			eventState: stateOf(r), settled: r["settled"] == "1", overdue: r["overdue"] == "1", definer: r["definer"],
			clientCharset: r["character_set_client"], connectionCollation: r["collation_connection"], databaseCollation: r["db_collation"],
		})
	}
	return events, err
}

func readEventRecord(c conn) ([]eventState, error) {
	rows, err := c.rows("SELECT db, name, modified, status FROM " + eventRecord)
	if isError(err, errNoSuchTable) {
		return nil, nil
	}
	var record []eventState
	for _, r := range rows {
		record = append(record, stateOf(r))
	}
	return record, err
}

// statusOnPromotion is what a new primary makes of an event. One that the record
// does not know was made under an agent that ran none, or changed just before a
// failover. One that is overdue may have run.
func (e event) statusOnPromotion(record []eventState) eventStatus {
	recorded := func(status eventStatus) bool {
		state := e.eventState
		state.status = status
		return slices.Contains(record, state)
	}
	switch {
	case e.status == disabled, recorded(disabled):
		return disabled
	case recorded(enabled) && !e.overdue:
		return enabled
	}
	return held
}

// adoptEvents gives a new primary's events their status. It logs nothing.
func adoptEvents(c conn) error {
	events, err := listEvents(c)
	if err != nil || len(events) == 0 {
		return err
	}
	record, err := readEventRecord(c)
	if err != nil {
		return err
	}
	var errs []error
	for _, e := range events {
		if want := e.statusOnPromotion(record); want != e.status {
			errs = append(errs, about("event", e.database+"."+e.name, e.setStatus(c, want)))
		}
	}
	return errors.Join(errs...)
}

// setStatus needs ALTER EVENT, for only that reaches the scheduler's queue. Left
// to itself, that would make the superuser the definer.
func (e event) setStatus(c conn, status eventStatus) error {
	at := strings.LastIndex(e.definer, "@")
	if at < 0 {
		return errors.New("it has no definer")
	}
	clause := map[eventStatus]string{enabled: "ENABLE", disabled: "DISABLE", held: "DISABLE ON SLAVE"}[status]
	definer := identifier(e.definer[:at]) + "@" + identifier(e.definer[at+1:])
	if err := c.exec("ALTER DEFINER = " + definer + " EVENT " + identifier(e.database) + "." + identifier(e.name) + " " + clause); err != nil {
		return err
	}
	return c.exec(`UPDATE mysql.event SET modified = FROM_UNIXTIME(?), definer = ?, character_set_client = ?, collation_connection = ?, db_collation = ?
		WHERE db = ? AND name = ?`, e.modified, e.definer, e.clientCharset, e.connectionCollation, e.databaseCollation, e.database, e.name)
}

// An eventRecorder keeps the record of a primary's events.
type eventRecorder struct {
	current bool
	events  []event
}

// record brings the record up to date, and names the events that are held. With
// last, no client can change an event any more.
func (r *eventRecorder) record(c conn, last bool) (string, error) {
	events, err := listEvents(c)
	if err != nil {
		return "", err
	}
	if !r.current || last || !slices.Equal(events, r.events) {
		err = writeEventRecord(c, events, last)
		r.current, r.events = err == nil, events
	}
	var names []string
	for _, e := range events {
		if e.status == held {
			names = append(names, e.database+"."+e.name)
		}
	}
	return wire.ShortList(names), err
}

// recordChanges returns the rows to delete from the record, and those to add.
func recordChanges(record []eventState, events []event, last bool) (stale, missing []eventState) {
	stale = slices.Clone(record)
	for _, e := range events {
		switch i := slices.Index(stale, e.eventState); {
		case i >= 0:
			stale = slices.Delete(stale, i, i+1)
		case e.status == held:
		case e.settled, last:
			missing = append(missing, e.eventState)
		}
	}
	return stale, missing
}

func writeEventRecord(c conn, events []event, last bool) error {
	record, err := readEventRecord(c)
	if err != nil {
		return err
	}
	stale, missing := recordChanges(record, events, last)
	if len(record) == 0 && len(missing) > 0 {
		if err := c.exec("CREATE TABLE IF NOT EXISTS " + eventRecord + ` (db VARCHAR(64), name VARCHAR(64), modified BIGINT UNSIGNED NOT NULL,
			status VARCHAR(32) NOT NULL, PRIMARY KEY (db, name)) ENGINE=InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin`); err != nil {
			return err
		}
	}
	for _, e := range stale {
		if err := c.exec("DELETE FROM "+eventRecord+" WHERE db = ? AND name = ?", e.database, e.name); err != nil {
			return err
		}
	}
	for _, e := range missing {
		if err := c.exec("INSERT INTO "+eventRecord+" VALUES (?, ?, ?, ?)", e.database, e.name, e.modified, string(e.status)); err != nil {
			return err
		}
	}
	return nil
}

// schedule starts or stops the event scheduler.
func (s *session) schedule(on bool) error {
	if s.upkeep.scheduling == on {
		return nil
	}
	if err := s.exec("SET GLOBAL event_scheduler = ?", on); err != nil {
		return err
	}
	s.upkeep.scheduling = on
	return nil
}

// endRunningEvents returns nil once none runs. Unlike a client's session, an
// event's has no port.
func endRunningEvents(c conn) error {
	for range 100 {
		if n, err := c.disconnect("COMMAND IN ('Connect', 'Killed') AND DB IS NOT NULL AND HOST NOT REGEXP ':[0-9]+$' AND USER <> 'system user'"); n == 0 {
			return err
		}
		time.Sleep(briefPause)
	}
	return errors.New("an event is still running")
}
