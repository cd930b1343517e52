package disruption

// A Guard is one condition that must hold before a gate releases a member. S is
// the gate's snapshot, with the candidate in it.
type Guard[S any] struct {
	// Name reads as a sentence, such as "EveryOtherMemberIsUp". It reaches the
	// user as the reason of the Progressing condition.
	Name string
	// Holds does no I/O. When the guard does not hold, why says what is in the
	// way and what a person can do.
	Holds func(s S) (ok bool, why string)
}

// A Block is a guard that does not hold.
type Block struct {
	Guard string
	Why   string
}

// Check returns the first guard that does not hold, or nil if all do.
func Check[S any](guards []Guard[S], s S) *Block {
	for _, g := range guards {
		if ok, why := g.Holds(s); !ok {
			return &Block{Guard: g.Name, Why: why}
		}
	}
	return nil
}
