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
	Current  *StoredIdentity `json:"-"`
	Previous *StoredIdentity `json:"previous,omitempty"`
	// Changed is when Current last changed.
	Changed time.Time `json:"changed,omitzero"`
	// Rejected is the last identity with which the peer did not start.
	Rejected *Rejection `json:"rejected,omitempty"`

	// Order is the identity that is being issued.
	Order *Order `json:"order,omitempty"`
	// Enrollments are the certificates got with a password since Current was stored, by
	// Login.account. They outlast an order that fails, because a password may work only once.
	Enrollments map[string]Enrollment `json:"vouchers,omitempty"`
	// Answered are the last tokens that have led to an identity, or cannot.
	Answered map[wellknown.Action]string `json:"answered,omitempty"`
	// Attempts are the passwords that must not be sent again.
	Attempts []Attempt `json:"attempts,omitempty"`
	// Backoff is why the last call of a CA failed.
	Backoff *Backoff `json:"setback,omitempty"`
}

// A StoredIdentity is an identity, and what it was issued for.
type StoredIdentity struct {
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

// A Rejection is why the peer did not start with an identity.
type Rejection struct {
	ID  string `json:"id"`
	Why string `json:"why"`
}

// An Order holds the keys before a CA hears of them, and the first certificate
// until there is the second.
type Order struct {
	SignKey string `json:"signKey"`
	TLSKey  string `json:"tlsKey"`
	// Password says that the request is authenticated by the password, and not by the present certificates.
	Password bool                        `json:"password,omitempty"`
	Tokens   map[wellknown.Action]string `json:"tokens,omitempty"`
	// UnknownAt is a Login.account at which the present certificates have turned out to be unknown.
	UnknownAt string `json:"unknownAt,omitempty"`

	// Sign was issued by SignSource.
	Sign       *msp.Credential `json:"sign,omitempty"`
	SignSource string          `json:"signSource,omitempty"`
}

// An Enrollment is a certificate that is not part of an identity yet, and can authenticate requests.
type Enrollment struct {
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

// A Backoff delays calls to the CA until Retry, or until the inputs change.
type Backoff struct {
	Inputs  string    `json:"inputs"`
	Message string    `json:"message"`
	Retry   time.Time `json:"retry"`
	Count   int       `json:"count"`
}

// wasEnrolled reports whether there is an identity, and a CA issued it at Holdfast's request.
func (h *StoredIdentity) wasEnrolled() bool { return h != nil && h.Sources != (Sources{}) }

// renewAt is the given time before the expiry, by default a third of the lifetime. It is
// never in the first third, or short-lived certificates would mean restart after restart.
func (h *StoredIdentity) renewAt(before time.Duration) time.Time {
	life := h.NotAfter().Sub(h.Issued)
	if before == 0 {
		before = life / 3
	}
	return h.NotAfter().Add(-min(before, life/3*2)).Truncate(time.Second)
}

// promote makes an identity the current one. One that never served does not take
// the place of a fall-back that did.
func (v Vault) promote(h *StoredIdentity, served string, now time.Time) Vault {
	previousLastServed := v.Previous != nil && v.Previous.ID() == served
	if v.Current != nil && !previousLastServed {
		v.Previous = v.Current
	}
	v.Current, v.Changed, v.Rejected, v.Backoff, v.Enrollments = h, now, nil, nil, nil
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
