package wire

import "encoding/json"

// A Mode says whether the primary waits for replicas before it acknowledges a commit.
type Mode int

// Modes. Only in Sync can a failover prove that it loses nothing.
const (
	// Sync has every commit wait for the synchronous replicas.
	Sync Mode = iota
	// SyncPending has commits wait again, after a time in which they did not. It ends
	// when Plan.MinPromotable has been raised over that time.
	SyncPending
	// AsyncDegraded has a BestEffort primary go on while it has no replica.
	AsyncDegraded
	// SingleMember is a cluster that has, or had, one member. It lasts until the first
	// replica has caught up.
	SingleMember
)

// Async reports whether the primary acknowledges commits without a replica.
func (m Mode) Async() bool { return m == AsyncDegraded || m == SingleMember }

// planFields is Plan without its JSON methods.
type planFields Plan

// storedPlan has the mode as the three flags that it is stored as.
type storedPlan struct {
	*planFields
	Async        bool `json:"alone,omitempty"`
	SingleMember bool `json:"lone,omitempty"`
	Unproven     bool `json:"unproven,omitempty"`
}

// MarshalJSON writes the stored form.
func (p Plan) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedPlan{(*planFields)(&p), p.Mode.Async(), p.Mode == SingleMember, p.Mode != Sync})
}

// UnmarshalJSON reads the stored form.
func (p *Plan) UnmarshalJSON(b []byte) error {
	stored := storedPlan{planFields: (*planFields)(p)}
	err := json.Unmarshal(b, &stored)
	switch {
	case stored.Async && stored.SingleMember:
		p.Mode = SingleMember
	case stored.Async:
		p.Mode = AsyncDegraded
	case stored.Unproven:
		p.Mode = SyncPending
	default:
		p.Mode = Sync
	}
	return err
}
