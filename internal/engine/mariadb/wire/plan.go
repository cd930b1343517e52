package wire

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

// A Phase is what a cluster is busy with.
type Phase string

// Phases.
const (
	// Serving has the primary take writes and the seated replicas follow it.
	Serving Phase = "Serving"
	// HandingOver has the primary stop taking writes, ahead of a switchover.
	HandingOver Phase = "HandingOver"
	// Fencing has every replica stop receiving, and the primary killed.
	Fencing Phase = "Fencing"
)

// An Identity is one run of mariadbd on one volume in one pod.
type Identity struct {
	Name    string  `json:"name"`
	Volume  string  `json:"volume,omitempty"`
	Process Process `json:"process,omitempty"`
}

// A Plan is the recorded state of a cluster. Every agent gets the whole of it,
// takes its own role from it and keeps it on its volume, from where a lost
// record is rebuilt.
type Plan struct {
	// Cluster is drawn at bootstrap. A volume never changes cluster.
	Cluster string `json:"cluster"`
	// Epoch rises whenever a primary's reign ends.
	Epoch int64 `json:"epoch"`
	// Serial rises with every change. An agent never goes back to an older one.
	Serial int64 `json:"serial"`
	Phase  Phase `json:"phase"`

	Primary Identity `json:"primary"`
	// Address is the primary's IP address: a failover must not need DNS.
	Address string  `json:"address"`
	History History `json:"history"`

	// Seats are the ack set. The primary admits no other replica.
	Seats []Seat `json:"seats,omitempty"`
	// LastSeat is the last ID given to a seat or a clone.
	LastSeat int64 `json:"lastSeat,omitempty"`
	// Floor is a sequence number that a successor must have. Every
	// acknowledged transaction beyond it was received by one of the Seats.
	Floor uint64 `json:"floor,omitempty"`
	// Alone lets the primary acknowledge without a replica.
	Alone bool `json:"alone,omitempty"`
	// Lone says that it is Alone because the cluster has, or had, one member.
	Lone bool `json:"lone,omitempty"`
	// Unproven is set with Alone, and stays until Floor covers that time.
	Unproven bool `json:"unproven,omitempty"`

	// Vouched, unless zero, lets the primary answer without a lease while its
	// replicas are down. It is then not replaced unless it is known to have
	// stopped. The value is the serial of the plan that first had it.
	Vouched int64 `json:"vouched,omitempty"`

	// Began is when the phase did.
	Began time.Time `json:"began,omitzero"`
	// Handover is set in the phase HandingOver.
	Handover *Handover `json:"handover,omitempty"`
	// Resume, in the phase Fencing, has the old primary start with the whole
	// of its binary log, to reign again.
	Resume bool `json:"resume,omitempty"`
	// Consent, in the phase Fencing, is what a person has allowed.
	Consent Consent `json:"consent,omitempty"`

	// Clones are the members whose data is being replaced.
	Clones []Clone `json:"clones,omitempty"`
	// Failovers are the times of the last few, for damping.
	Failovers []time.Time `json:"failovers,omitempty"`
	// Retry is when a switchover that nobody asked for may be tried again.
	Retry time.Time `json:"retry,omitzero"`
	// Restored is what the data first came from, if it was restored.
	Restored Restored `json:"restored,omitzero"`
	// Notice is the last thing that a person should know has happened.
	Notice *Notice `json:"notice,omitempty"`
}

// A Notice is shown on the claim for a while.
type Notice struct {
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
	Until   time.Time `json:"until"`
}

// Consent is a person's part in a failover.
type Consent string

// Consents.
const (
	// ConsentFailover allows a safe one that would not start by itself.
	ConsentFailover Consent = "Failover"
	// ConsentLoss allows one without the proof that nothing is lost.
	ConsentLoss Consent = "Loss"
)

// A Seat is one replica's right to follow and acknowledge. It lasts as long as
// the replica's process and the primary's reign, and is never given twice.
type Seat struct {
	ID int64 `json:"id"`
	Identity
	// From is where the primary stood when the seat was given. The replica
	// serves no reads before it is there.
	From uint64 `json:"from,omitempty"`
	// Leaving has the primary shut the replica out. Until it has, the replica
	// may still acknowledge.
	Leaving bool `json:"leaving,omitempty"`
	// Grants says that the replica's agent grants leases.
	Grants bool `json:"grants,omitempty"`
}

// SeatAccountPrefix starts the name of each seat's replication account.
const SeatAccountPrefix = mariadbpod.SystemAccountPrefix + "seat_"

// Account is the replication account, which exists only while the seat does.
func (s Seat) Account() string { return SeatAccountPrefix + strconv.FormatInt(s.ID, 10) }

// A Handover is a switchover under way.
type Handover struct {
	To string `json:"to"`
	// Token is the request that it answers, if there is one.
	Token string `json:"token,omitempty"`
}

// A Clone orders one volume's data replaced with a donor's.
type Clone struct {
	ID      int64  `json:"id"`
	Name    string `json:"name"`
	Volume  string `json:"volume"`
	Donor   string `json:"donor"`
	Address string `json:"address"`
	// Version is the donor's.
	Version string `json:"version"`
	// Keep sets the binary logs aside first: they hold what no one else has.
	Keep bool `json:"keep,omitempty"`
}

// Seat returns the seat in the name of a member, whichever process has it.
func (p *Plan) Seat(name string) (Seat, bool) {
	return find(p.Seats, func(s Seat) bool { return s.Name == name })
}

// Clone returns the order to clone a member.
func (p *Plan) Clone(name string) (Clone, bool) {
	return find(p.Clones, func(c Clone) bool { return c.Name == name })
}

func find[T any](in []T, match func(T) bool) (T, bool) {
	if i := slices.IndexFunc(in, match); i >= 0 {
		return in[i], true
	}
	var none T
	return none, false
}

// Leads reports whether id is to be the primary.
func (p *Plan) Leads(id Identity) bool { return p.Phase != Fencing && p.Primary == id }

// Seated reports whether id holds a seat that it is not leaving.
func (p *Plan) Seated(id Identity) bool {
	s, ok := p.Seat(id.Name)
	return ok && s.Identity == id && !s.Leaving
}

// Precedes reports whether q is a later plan than p.
func (p *Plan) Precedes(q *Plan) bool {
	return p.Epoch < q.Epoch || p.Epoch == q.Epoch && p.Serial < q.Serial
}

// Follows reports whether p's history runs through old's primary. It is false
// only if the two were decided in ignorance of each other.
func (p *Plan) Follows(old *Plan) bool {
	if p.Cluster != old.Cluster || len(p.History) == 0 || len(old.History) == 0 {
		return false
	}
	last := old.History[len(old.History)-1]
	return last.Epoch < p.History[max(0, len(p.History)-recentReigns)].Epoch || slices.ContainsFunc(p.History, func(r Reign) bool {
		return r.Epoch == last.Epoch && r.Process == last.Process
	})
}

// Next returns a copy of p with the next serial, to be changed and recorded.
func (p *Plan) Next() *Plan {
	n := *p
	n.Serial++
	n.Seats, n.Clones, n.Failovers = slices.Clone(p.Seats), slices.Clone(p.Clones), slices.Clone(p.Failovers)
	return &n
}

// Matches reports whether p and q say the same. It leaves out the fields that an
// agent from before leases drops from its copy.
func (p *Plan) Matches(q *Plan) bool { return digest(p.withoutLeases()) == digest(q.withoutLeases()) }

func (p *Plan) withoutLeases() *Plan {
	n := *p
	n.Vouched, n.Seats = 0, slices.Clone(p.Seats)
	for i := range n.Seats {
		n.Seats[i].Grants = false
	}
	return &n
}

// LostSince reports whether a reign after the given process's began without the
// proof that nothing was lost.
func (p *Plan) LostSince(process Process) bool {
	for _, r := range slices.Backward(p.History) {
		if r.Process == process {
			return false
		}
		if r.Lossy {
			return true
		}
	}
	return true
}

// Admit returns why a volume that holds one plan cannot take the next.
func Admit(held, next *Plan) error {
	switch {
	case next == nil:
		return errors.New("the orders have no plan")
	case held == nil:
		return nil
	case held.Cluster != next.Cluster:
		return errors.New("this volume belongs to another cluster")
	case next.Precedes(held):
		return fmt.Errorf("plan %d of epoch %d is older than plan %d of epoch %d", next.Serial, next.Epoch, held.Serial, held.Epoch)
	case !next.Follows(held), !held.Precedes(next) && !held.Matches(next):
		return fmt.Errorf("plan %d was made in ignorance of this volume's plan %d", next.Serial, held.Serial)
	}
	return nil
}
