package agent

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
)

const (
	// doorLock is a user lock that the session takes to hold new clients.
	doorLock = "'" + mariadbpod.SystemAccountPrefix + "door'"
	// heldLock starts the name of a lock that each of them takes, to be seen: the process
	// list leaves out a session that is in init_connect. The name ends in the time.
	heldLock = "'" + mariadbpod.SystemAccountPrefix + "held_'"
	// passDoor is init_connect meanwhile. It waits as passGate does.
	passDoor = "SET STATEMENT max_statement_time = 0 FOR SET @holdfast_gate = CASE WHEN LOCATE('" + protocol.ReplicaAccountPrefix + "', USER()) <> 1 " +
		"THEN GET_LOCK(CONCAT(" + heldLock + ", CONNECTION_ID(), '@', UTC_TIMESTAMP(3)), 0) + " +
		"BENCHMARK(90, GET_LOCK(" + doorLock + ", 1)) + RELEASE_ALL_LOCKS() END"

	// isClient is a condition on the process list.
	isClient = "HOST NOT IN ('', 'localhost') AND USER NOT IN ('system user', 'unauthenticated user') AND LOCATE('" + protocol.ReplicaAccountPrefix + "', USER) <> 1"
)

// clientState is the session's part in shell.Clients.
type clientState struct {
	held bool
	// lastEarlier is the ID of the newest session from before the last hold.
	lastEarlier uint64
	writers     writerWatch
}

func (s *session) HoldClients(hold bool) error {
	o, _ := s.Current()
	s.clients.held = hold
	if !hold {
		return errors.Join(s.greetClients(o), s.exec("DO RELEASE_ALL_LOCKS()"))
	}
	if err := s.exec("DO GET_LOCK(" + doorLock + ", 1)"); err != nil {
		return err
	}
	if err := s.greetClients(o); err != nil {
		return err
	}
	// The count of connections is the last ID that was given.
	count, err := s.counter("Connections")
	s.clients.lastEarlier = count
	return err
}

// heldClients returns their IDs and how long they have waited. It includes any that has got
// in since the hold began, as a user does who may skip init_connect.
func (s *session) heldClients() ([]row, error) {
	return s.rows(`SELECT THREAD_ID AS id, TIMESTAMPDIFF(MICROSECOND, SUBSTRING_INDEX(TABLE_SCHEMA, '@', -1), UTC_TIMESTAMP(3)) AS micros
		FROM information_schema.METADATA_LOCK_INFO WHERE LOCK_TYPE = 'User lock' AND LOCATE(`+heldLock+`, TABLE_SCHEMA) = 1
		UNION ALL SELECT ID, ? FROM information_schema.PROCESSLIST WHERE `+isClient+" AND ID > ?", time.Minute.Microseconds(), s.clients.lastEarlier)
}

func (s *session) HeldClients() (longest time.Duration, err error) {
	held, err := s.heldClients()
	for _, c := range held {
		longest = max(longest, time.Duration(1+c.number("micros"))*time.Microsecond) //nolint:gosec // It is a minute or two.
	}
	return longest, err
}

func (s *session) DropHeldClients() error {
	held, err := s.heldClients()
	for _, c := range held {
		err = errors.Join(err, s.kill(c.number("id")))
	}
	return err
}

func (s *session) DropEarlierClients() error {
	_, err := s.disconnect(isClient+" AND ID <= ?", s.clients.lastEarlier)
	return err
}

// disconnectClients ends every client's session, unless its commit is waiting for a replica.
func (c conn) disconnectClients() error {
	_, err := c.disconnect(isClient + " AND COALESCE(STATE, '') NOT LIKE '%semi-sync%'")
	return err
}

// disconnectEveryClient spares none. It also ends the clients that came just before
// the hold. Those may still be in init_connect, unlisted, so they are found by their IDs.
func (s *session) disconnectEveryClient() error {
	const mostEntering = 64
	last := s.clients.lastEarlier
	first := last - min(last, mostEntering) + 1
	listed, err := s.rows("SELECT ID FROM information_schema.PROCESSLIST WHERE ID >= ?", first)
	if err != nil {
		return err
	}
	for id := first; id <= last; id++ {
		if !slices.ContainsFunc(listed, func(r row) bool { return r.number("ID") == id }) {
			err = errors.Join(err, s.kill(id))
		}
	}
	// A commit that waits for a replica goes on waiting.
	_, failed := s.disconnect(isClient)
	return errors.Join(err, failed)
}

// Answers implements shell.Driver. A server's greeting has the ID that it has given the connection.
func (a *Agent) Answers(ctx context.Context, c net.Conn) (bool, error) {
	id, err := greetingID(c)
	if err != nil {
		return false, err
	}
	var here bool
	err = a.scraping.Load().db.QueryRowContext(context.WithoutCancel(ctx),
		"SELECT COUNT(*) > 0 FROM information_schema.PROCESSLIST WHERE ID = ? AND USER = 'unauthenticated user'", id).Scan(&here)
	// A connection that has timed out is no longer listed.
	return here, cmp.Or(err, ctx.Err())
}

func greetingID(r io.Reader) (id uint32, err error) {
	const header, protocolVersion = 4, 10
	greeting := bufio.NewReader(r)
	start, err := greeting.Peek(header + 1)
	if err != nil {
		return 0, fmt.Errorf("no server greets: %w", err)
	}
	if start[header] != protocolVersion {
		return 0, errors.New("the server refuses the connection")
	}
	_, _ = greeting.Discard(header) // They have been read.
	if _, err := greeting.ReadSlice(0); err != nil {
		return 0, fmt.Errorf("the server's greeting has no version: %w", err)
	}
	err = binary.Read(greeting, binary.LittleEndian, &id)
	return id, err
}
