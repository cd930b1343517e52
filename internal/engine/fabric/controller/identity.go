package controller

import (
	"crypto/x509"
	"fmt"
	"slices"
	"time"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/engine/fabric/msp"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

// updateIdentity returns the next step towards the identity that the peer should
// have. It never waits: a CA that is away must not hold up a restart.
func updateIdentity(s Snapshot) Decision {
	switch {
	case s.mustFallBack():
		return fallBack(s)
	case s.Unusable != "":
		return Decision{}
	case s.Supplied != nil:
		return takeSupplied(s)
	}
	v, why := s.Vault, s.whyIssue()
	staleBackoff := v.Backoff != nil && v.Backoff.Inputs != s.inputs()
	hasLeftovers := v.Order != nil || staleBackoff
	switch {
	case len(s.newTokens()) > 0, why != notNeeded && v.Order == nil && !s.backingOff():
		return order(s, why)
	case why == notNeeded && hasLeftovers:
		v.Order, v.Backoff = nil, nil
		return Decision{Name: "DropOrder", Action: Action{Vault: &v}}
	case v.Order != nil && !s.backingOff() && s.nextCall().Blocked == "":
		return task(stepCallCA)
	}
	return Decision{}
}

func (s Snapshot) mustFallBack() bool {
	v := s.Vault
	if v.Current == nil || v.Previous == nil {
		return false
	}
	rejectsCurrent := s.Peer.failedFor(fabricpod.CauseIdentity) && s.Peer.Exit.Identity == v.Current.ID()
	return rejectsCurrent && v.Previous.Check(s.Now, nil) == nil
}

func fallBack(s Snapshot) Decision {
	v := s.Vault
	v.Rejected = &Rejection{ID: v.Current.ID(), Why: s.Peer.Exit.Why}
	v.Current, v.Previous, v.Changed = v.Previous, nil, s.Now
	// The next that the CA issues would most likely fare the same.
	v.Backoff = &Backoff{Inputs: s.inputs(), Retry: s.Now.Add(longPause)}
	return Decision{
		Name: "FellBack", Warning: true, Event: "The peer does not start with its new identity, so it gets its previous identity back: " + v.Rejected.Why,
		Action: Action{Vault: &v, NeedsFreshReports: true},
	}
}

func takeSupplied(s Snapshot) Decision {
	v, id := s.Vault, s.Supplied.ID()
	switch {
	case v.Rejected != nil && v.Rejected.ID == id:
		return Decision{}
	case v.Current == nil || v.Current.ID() != id:
		v = v.promote(&StoredIdentity{Identity: *s.Supplied}, s.Recorded.Served, s.Now)
		return Decision{Name: "TookIdentity", Action: Action{Vault: &v}, Event: fmt.Sprintf("Took the identity in Secret %s.", s.Params.MSPSecretName)}
	case v.Rejected != nil || v.Order != nil:
		v.Rejected, v.Order, v.Backoff = nil, nil, nil
		return Decision{Name: "DropOrder", Action: Action{Vault: &v}}
	}
	return Decision{}
}

func (s Snapshot) sources() Sources { return Sources{Sign: s.Signing.Source(), TLS: s.TLS.Source()} }

// inputs is a hash of all that a person can change to make a failed call succeed.
func (s Snapshot) inputs() string {
	return kube.Hash([]any{s.sources(), s.Signing.Fingerprint(), s.TLS.Fingerprint(), s.Params.Hosts})
}

func (s Snapshot) backingOff() bool {
	b := s.Vault.Backoff
	return b != nil && b.Inputs == s.inputs() && s.Now.Before(b.Retry)
}

func (s Snapshot) renewAt() time.Time {
	var before time.Duration
	if d := s.Params.Enrollment.RenewBefore; d != nil {
		before = d.Duration
	}
	return s.Vault.Current.renewAt(before)
}

// An issueCause is why an enrolled peer needs new certificates.
type issueCause int

const (
	notNeeded issueCause = iota
	noCertificates
	tokenSet
	sourceChanged
	hostsChanged
	renewalDue
)

var issueCauseText = map[issueCause]string{
	noCertificates: "the peer has none",
	tokenSet:       "a token asks for it",
	sourceChanged:  "the CA, its ca.crt or the enrolment ID has changed",
	hostsChanged:   "the host names have changed",
	renewalDue:     "they are due for renewal",
}

func (s Snapshot) whyIssue() issueCause {
	orderHasTokens := s.Vault.Order != nil && len(s.Vault.Order.Tokens) > 0
	switch h := s.Vault.Current; {
	case h == nil:
		return noCertificates
	case len(s.newTokens()) > 0 || orderHasTokens:
		return tokenSet
	case h.Sources != s.sources():
		return sourceChanged
	case !slices.Equal(h.Hosts, s.Params.Hosts):
		return hostsChanged
	case !s.Now.Before(s.renewAt()):
		return renewalDue
	}
	return notNeeded
}

// cannotAnswer says why a token can have no effect.
func (s Snapshot) cannotAnswer(action wellknown.Action) string {
	if s.Params.Enrollment == nil {
		return fmt.Sprintf("The token %s%s is ignored, because the identity is supplied. Put a new identity in Secret %s.", wellknown.TokenPrefix, action, s.Params.MSPSecretName)
	}
	if key := s.Spec.Tokens[action].Arguments[fabricpod.ArgumentKey]; !slices.Contains([]string{"", fabricpod.SameKey, fabricpod.NewKey}, key) {
		return fmt.Sprintf("The token %s%s is ignored, because its key is %q. Write same or new for the key, and set a new token.", wellknown.TokenPrefix, action, key)
	}
	return ""
}

// newTokens returns those that no order has taken up.
func (s Snapshot) newTokens() map[wellknown.Action]string {
	out := map[wellknown.Action]string{}
	for _, action := range []wellknown.Action{fabricpod.ActionEnroll, fabricpod.ActionReenroll} {
		t, pending := s.Pending(action)
		ordered := s.Vault.Order != nil && s.Vault.Order.Tokens[action] == t.Value
		takenUp := ordered || s.Vault.Answered[action] == t.Value
		if pending && !takenUp && s.cannotAnswer(action) == "" {
			out[action] = t.Value
		}
	}
	return out
}

// order begins to get a new identity. A key that it leaves empty is generated when the order is stored.
func order(s Snapshot, why issueCause) Decision {
	v, o := s.Vault, &Order{Tokens: s.newTokens()}
	if o.Tokens[fabricpod.ActionEnroll] != "" {
		// A person has asked for the password to be sent.
		v.Attempts = nil
	}
	if v.Order != nil {
		o.Tokens = merged(v.Order.Tokens, o.Tokens)
	}
	o.Password = o.Tokens[fabricpod.ActionEnroll] != ""
	tokenAsksForNewKeys := o.Tokens[fabricpod.ActionReenroll] != "" && s.Spec.Tokens[fabricpod.ActionReenroll].Arguments[fabricpod.ArgumentKey] == fabricpod.NewKey
	newKeys := o.Password || tokenAsksForNewKeys
	if h := v.Current; !newKeys && h.wasEnrolled() && h.Sign.Leaf().Subject.CommonName == s.Signing.Username {
		o.SignKey, o.TLSKey = h.Sign.Key, h.TLS.Key
	}
	v.Backoff = nil
	return Decision{Name: "OrderedCertificates", Action: Action{Vault: &v, Order: o}, Event: "Asking for certificates: " + issueCauseText[why] + "."}
}

// A Call is the next request of an order.
type Call struct {
	Login Login
	// TLS says which of the two certificates it is for.
	TLS bool
	// With is the certificate that authenticates the request. If it is nil, the password
	// is sent, unless Blocked says why it may not be.
	With    *msp.Credential
	Blocked string
	// Foreign says that With came from another source than Login's, which may not know it.
	Foreign bool
}

func (s Snapshot) nextCall() Call {
	o, h := s.Vault.Order, s.Vault.Current
	call := Call{Login: s.Signing, TLS: o.Sign != nil && o.SignSource == s.Signing.Source() && s.Now.Before(o.Sign.Leaf().NotAfter)}
	if call.TLS {
		call.Login = s.TLS
	}
	switch enrolled, hasEnrolled := s.Vault.Enrollments[call.Login.account()]; {
	case call.TLS && s.TLS.account() == s.Signing.account():
		// One use of the password is then enough, which may be all that it has.
		call.With = o.Sign
	case o.Password, o.UnknownAt == call.Login.account():
	case hasEnrolled && s.Now.Before(enrolled.Leaf().NotAfter):
		call.With, call.Foreign = &enrolled.Credential, enrolled.Source != call.Login.Source()
	case !h.wasEnrolled():
	case call.TLS:
		call.With, call.Foreign = &h.TLS, h.Sources.TLS != call.Login.Source()
	default:
		call.With, call.Foreign = &h.Sign, h.Sources.Sign != call.Login.Source()
	}
	if call.With != nil && !call.Login.acceptsCertificate(call.With.Leaf(), s.Now) {
		call.With = nil
	}
	if call.With == nil {
		call.Blocked = s.Vault.refusalOf(call.Login)
	}
	return call
}

// acceptsCertificate reports whether a certificate can stand in for the login's password.
func (l Login) acceptsCertificate(cert *x509.Certificate, now time.Time) bool {
	return cert.Subject.CommonName == l.Username && now.Before(cert.NotAfter)
}

// refusalOf says why a login's password is not sent again, if it is not.
func (v Vault) refusalOf(l Login) string {
	const again = "set the annotation " + wellknown.TokenPrefix + string(fabricpod.ActionEnroll) + " to a new value"
	switch i := slices.IndexFunc(v.Attempts, func(a Attempt) bool { return a.Login == l.Fingerprint() }); {
	case i < 0:
		return ""
	case v.Attempts[i].Answer == "":
		return fmt.Sprintf("The password of %q may have been sent to %s, and the answer is lost. The CA locks an identity after too many wrong passwords, so it is not sent again until you %s.", l.Username, l.URL, again)
	default:
		return fmt.Sprintf("Cannot enrol %q at %s: %s. The password is not sent again, so that the identity does not lock. Correct Secret %s or, if the fault was the CA's, %s.", l.Username, l.URL, v.Attempts[i].Answer, l.SecretName, again)
	}
}
