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
	"time"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
)

const (
	// doorLock is a user lock that the session takes to hold new clients.
	doorLock = "'" + mariadbpod.SystemAccountPrefix + "door'"
	// passDoor is init_connect meanwhile. Like passGate, it parses under every sql_mode.
	passDoor = "SET STATEMENT max_statement_time = 0 FOR SET @holdfast_gate = CASE WHEN LOCATE('" + protocol.ReplicaAccountPrefix + "', USER()) <> 1 " +
		"THEN GET_LOCK(" + doorLock + ", 60) + RELEASE_ALL_LOCKS() END"

	// isClient and isAtDoor are conditions on the process list.
	isClient = "HOST NOT IN ('', 'localhost') AND USER NOT IN ('system user', 'unauthenticated user') AND LOCATE('" + protocol.ReplicaAccountPrefix + "', USER) <> 1"
	isAtDoor = "STATE <=> 'User lock' AND LOCATE(" + doorLock + ", INFO) > 0"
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

// heldClient also covers a user who may skip init_connect.
const heldClient = isClient + " AND (ID > ? OR " + isAtDoor + ")"

func (s *session) HeldClients() (time.Duration, error) {
	var millis float64
	err := s.db.QueryRowContext(s.ctx, "SELECT COALESCE(MAX(TIME_MS) + 1, 0) FROM information_schema.PROCESSLIST WHERE "+heldClient, s.clients.lastEarlier).Scan(&millis)
	return time.Duration(millis) * time.Millisecond, err
}

func (s *session) DropHeldClients() error {
	_, err := s.disconnect(heldClient, s.clients.lastEarlier)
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
