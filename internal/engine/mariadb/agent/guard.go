package agent

import (
	"errors"
	"math"
	"time"

	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/shell"
	"holdfast.dev/holdfast/internal/replication/wire"
)

const (
	// unbackedAfter is how long no replica may say that it is receiving, before
	// the guard looks at the commits itself.
	unbackedAfter = 2 * shell.RenewEvery
	// The guard waits ackLooks times ackPoll for an acknowledgement. It counts
	// looks and not time, so that a pause of its own does not read as silence.
	ackLooks, ackPoll = 20, 2 * time.Millisecond
	// gatePatience is how long a slow commit may keep new connections waiting.
	gatePatience = 5 * time.Second
)

// A guard keeps a cancelled commit from being answered with success.
//
// The server ends a commit's wait for a replica when its session gets a hard
// kill, such as KILL QUERY, and then tells it and its whole commit group that
// all is well. No setting prevents that. So while commits are acknowledged, the
// guard only lets cancelling connections through the gate. When they are not, it
// engages:
//
//   - It disconnects the session that waits, by a soft kill. That session goes on
//     waiting, no later kill can end its wait, and every commit stays behind it.
//   - It holds new commits before the binary log, so that they do not pile up.
type guard struct {
	*Agent
	gate

	proc *process
	self wire.Identity

	// armed is when it began to guard, and admitted when a connection last passed the gate.
	armed, admitted time.Time
	engaged         bool
	acks            ackCounts
	// sweep admits a connection that found the bell taken and then missed its turn.
	sweep       shell.Pace
	shut, holds shell.Streak
	// disconnected are the sessions that have had their soft kill.
	disconnected map[uint64]bool
}

func (a *Agent) guardCommits(c conn, p *process, self wire.Identity) {
	g := &guard{Agent: a, gate: gate{c}, proc: p, self: self, disconnected: map[uint64]bool{}}
	defer a.hold.release()
	var complaints shell.Pace
	for p.Life.Err() == nil {
		err := g.step()
		if err == nil || p.Life.Err() != nil {
			continue
		}
		if complaints.Due(time.Minute) {
			a.Log.Warn("Cannot guard commits", "error", err)
		}
		time.Sleep(shell.RenewEvery / 2)
	}
}

func (g *guard) step() error {
	_, changed := g.Report()
	o, _ := g.Current()
	if !g.waitsForReplicas(o.Plan) {
		return g.standBy(changed)
	}
	if g.armed.IsZero() {
		g.armed = time.Now()
	}
	rung, err := g.awaitBell(g.patrol(o))
	if err != nil {
		return err
	}
	if !g.engaged && time.Since(g.admitted) < cancelsWithin {
		if _, err := g.disconnectCommits(); err != nil {
			return err
		}
	}
	due := rung || g.engaged || g.sweep.Due(time.Second)
	if !due && g.backed(o) {
		g.shut.Lasts(false)
		return nil
	}

	safe, err := g.commitsAreAcknowledged(o)
	switch {
	case err != nil, !g.proc.MayCommit.Load():
		return err
	case safe:
		g.disengage()
		if rung {
			g.admitted = time.Now()
		}
		return g.admit()
	case !g.engaged && g.backed(o) && g.shut.Lasts(rung) < gatePatience:
		// A large transaction is on its way to a replica.
		return nil
	}
	return g.engage()
}

// patrol returns how long the guard may wait for the bell before it looks around.
func (g *guard) patrol(o protocol.Orders) time.Duration {
	switch {
	case g.engaged:
		return shell.RenewEvery / 2
	case !g.backed(o), time.Since(g.admitted) < cancelsWithin:
		return 2 * bellPoll
	}
	return shell.RenewEvery
}

func (g *guard) waitsForReplicas(plan *wire.Plan) bool {
	return g.proc.MayCommit.Load() && plan.IsPrimary(g.self) && !plan.Mode.Async()
}

func (g *guard) standBy(changed <-chan struct{}) error {
	if !g.armed.IsZero() {
		g.disengage()
		if err := g.leaveOpen(); err != nil {
			return err
		}
		g.armed = time.Time{}
	}
	select {
	case <-g.ctx.Done():
	case <-changed:
	}
	return nil
}

// backed reports whether a replica has lately said that it is receiving.
func (g *guard) backed(o protocol.Orders) bool {
	return o.LeaseWaived || min(time.Since(g.LastAbleToAck(o.Plan)), time.Since(g.armed)) < unbackedAfter
}

// commitsAreAcknowledged looks for proof that holds at this very moment: an
// acknowledgement, or no commit that waits and a replica's word.
func (g *guard) commitsAreAcknowledged(o protocol.Orders) (bool, error) {
	looks, before := ackLooks, uint64(math.MaxUint64)
	if g.engaged {
		// The last look was a moment ago, and an outage may be long.
		looks, before = 1, g.acks.acknowledged
	}
	for range looks {
		now, err := g.countAcks()
		if err != nil {
			return false, err
		}
		g.acks = now
		switch {
		case now.acknowledged > before:
			return true, nil
		case now.waiters == 0 && g.backed(o):
			return o.LeaseWaived || g.AbleToAckNow(o.Plan), nil
		}
		before = now.acknowledged
		time.Sleep(ackPoll)
	}
	return false, nil
}

func (g *guard) engage() error {
	g.engaged = true
	// Neither means depends on the other.
	held, holdErr := g.hold.take(g.conn)
	found, err := g.disconnectCommits()
	if err != nil {
		return errors.Join(err, holdErr)
	}
	// Held commits come and go as they are cancelled.
	holding := g.holds.Lasts(found.held || g.holds.Holds()) > blockedAfter
	g.Update(func(s *wire.Status) { s.CommitsHeld = holding })
	// Neither may come about, as during a backup, and reads must go on.
	if protected := found.waiting || held; g.shut.Lasts(!protected) > gatePatience || protected {
		return errors.Join(g.admit(), holdErr)
	}
	return holdErr
}

// States in the process list.
const (
	stateAwaitsAck  = "Waiting for semi-sync ACK from slave"
	stateAwaitsHold = "Waiting for backup lock"
)

// commits says where the process list shows commits waiting.
type commits struct{ waiting, held bool }

// disconnectCommits gives a soft kill to each commit that has been cancelled and
// would skip its wait, as one that is still writing the binary log. An engaged
// guard gives one to the commit that waits, and to all that are cancelled behind it.
func (g *guard) disconnectCommits() (found commits, err error) {
	// The commit that a BEGIN implies has no state of its own, and stays in "starting".
	sessions, err := g.rows(`SELECT ID, USER, STATE, COMMAND = 'Killed' AND STATE IN ('starting', 'Commit', 'Commit implicit', 'Writing to binlog') AS cancelled
		FROM information_schema.PROCESSLIST WHERE STATE IN (?, ?) OR COMMAND = 'Killed'`, stateAwaitsAck, stateAwaitsHold)
	for _, s := range sessions {
		found.waiting = found.waiting || s["STATE"] == stateAwaitsAck
		clientIsHeld := s["STATE"] == stateAwaitsHold && s["USER"] != superuser
		found.held = found.held || clientIsHeld
	}
	done := g.disconnected
	g.disconnected = map[uint64]bool{}
	allAtRisk := g.engaged && found.waiting
	for _, s := range sessions {
		atRisk := allAtRisk || s["cancelled"] == "1"
		// A held commit fails honestly, and no client can kill the agent's own.
		safe := s["STATE"] == stateAwaitsHold || s["USER"] == superuser
		if !atRisk || safe {
			continue
		}
		id := s.number("ID")
		if !done[id] {
			if err := g.kill(id); err != nil {
				return found, err
			}
			go g.Log.Warn("Disconnected a client whose commit no replica has acknowledged", "user", s["USER"])
		}
		g.disconnected[id] = true
	}
	return found, err
}

func (g *guard) disengage() {
	g.shut.Lasts(false)
	if !g.engaged {
		return
	}
	g.hold.release()
	g.engaged, g.holds = false, shell.Streak{}
	g.Update(func(s *wire.Status) { s.CommitsHeld = false })
}
