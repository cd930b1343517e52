package controller

import (
	"maps"
	"time"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/engine/fabric/msp"
)

// A Vault is the identity's Secret. All of it changes in one compare-and-swap.
type Vault struct {
	// Current is what a peer starts with, and Previous the last before it that worked.
	Current  *Held `json:"-"`
	Previous *Held `json:"previous,omitempty"`
	// Changed is when Current last did.
	Changed time.Time `json:"changed,omitzero"`
	// Rejected is the last identity with which the peer did not start.
	Rejected *Rejection `json:"rejected,omitempty"`

	// Order is the identity that is being issued.
	Order *Order `json:"order,omitempty"`
	// Vouchers are what passwords have bought since Current came, by Login.account.
	// They outlast an order that fails, for a password may be good only once.
	Vouchers map[string]Voucher `json:"vouchers,omitempty"`
	// Answered are the last tokens that have led to an identity, or cannot.
	Answered map[wellknown.Action]string `json:"answered,omitempty"`
	// Attempts are the passwords that must not be sent again.
	Attempts []Attempt `json:"attempts,omitempty"`
	// Setback is why the last call of a CA failed.
	Setback *Setback `json:"setback,omitempty"`
}

// A Held is an identity, and what it was issued for.
type Held struct {
	msp.Identity

	// Sources is empty for one that was supplied.
	Sources Sources  `json:"sources,omitzero"`
	Hosts   []string `json:"hosts,omitempty"`
	// Issued is when it came. A Fabric CA dates its certificates back to its own.
	Issued time.Time `json:"issued,omitzero"`
}

// Sources are the Login.Source of each certificate.
type Sources struct {
	Sign string `json:"sign"`
	TLS  string `json:"tls"`
}

// A Rejection is the peer's word on an identity.
type Rejection struct {
	ID  string `json:"id"`
	Why string `json:"why"`
}

// An Order holds the keys before a CA hears of them, and the first certificate
// until there is the second.
type Order struct {
	SignKey string `json:"signKey"`
	TLSKey  string `json:"tlsKey"`
	// Password says that the present certificates are not to vouch for the new.
	Password bool                        `json:"password,omitempty"`
	Tokens   map[wellknown.Action]string `json:"tokens,omitempty"`
	// UnknownAt is a Login.account at which the present certificates have turned out to be unknown.
	UnknownAt string `json:"unknownAt,omitempty"`

	// Sign was issued by SignSource.
	Sign       *msp.Credential `json:"sign,omitempty"`
	SignSource string          `json:"signSource,omitempty"`
}

// A Voucher is a certificate that is in no identity, and can vouch for others.
type Voucher struct {
	msp.Credential

	// Source is the Login.Source that issued it.
	Source string `json:"source"`
}

// An Attempt is written before a password is sent, and removed if it was right.
type Attempt struct {
	// Login is a Login.Fingerprint.
	Login string `json:"login"`
	// Answer is empty if it was lost.
	Answer string `json:"answer,omitempty"`
}

// A Setback holds calls back until Retry, or until the inputs are others.
type Setback struct {
	Inputs  string    `json:"inputs"`
	Message string    `json:"message"`
	Retry   time.Time `json:"retry"`
	Count   int       `json:"count"`
}

// renewAt is when a third of the life is left, or before, if that is given. It is
// never in the first third, or a short life would mean restart after restart.
func (h *Held) renewAt(before time.Duration) time.Time {
	life := h.NotAfter().Sub(h.Issued)
	if before == 0 {
		before = life / 3
	}
	return h.NotAfter().Add(-min(before, life/3*2)).Truncate(time.Second)
}

// promote makes an identity the current one. One that never served does not take
// the place of a fall-back that did.
func (v Vault) promote(h *Held, served string, now time.Time) Vault {
	if v.Current != nil && (v.Previous == nil || v.Previous.ID() != served) {
		v.Previous = v.Current
	}
	v.Current, v.Changed, v.Rejected, v.Setback, v.Vouchers = h, now, nil, nil, nil
	return v.close()
}

// close ends the order, and answers its tokens.
func (v Vault) close() Vault {
	if v.Order != nil {
		v.Answered = merged(v.Answered, v.Order.Tokens)
	}
	v.Order = nil
	return v
}

func merged[K comparable, V any](all ...map[K]V) map[K]V {
	out := map[K]V{}
	for _, m := range all {
		maps.Copy(out, m)
	}
	return out
}
