package controller

import (
	"fmt"
	"slices"
	"time"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/engine/fabric/msp"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

// keepIdentity returns the next step towards the identity that the peer should
// have. It never waits: a CA that is away must not hold up a restart.
func keepIdentity(s Snapshot) Step {
	switch {
	case s.mustFallBack():
		return fallBack(s)
	case s.Unusable != "":
		return Step{}
	case s.Supplied != nil:
		return takeSupplied(s)
	}
	v, why := s.Vault, s.whyIssue()
	switch {
	case len(s.newTokens()) > 0, why != "" && v.Order == nil && !s.heldBack():
		return order(s, why)
	case why == "" && (v.Order != nil || v.Setback != nil && v.Setback.Inputs != s.inputs()):
		v.Order, v.Setback = nil, nil
		return Step{Name: "DropOrder", Vault: &v}
	case v.Order != nil && !s.heldBack() && s.nextCall().Blocked == "":
		return Step{Name: stepCallCA}
	}
	return Step{}
}

func (s Snapshot) mustFallBack() bool {
	v := s.Vault
	return s.Peer.failedFor(fabricpod.CauseIdentity) && v.Current != nil && s.Peer.Exit.Identity == v.Current.ID() &&
		v.Previous != nil && v.Previous.Check(s.Now, nil) == nil
}

func fallBack(s Snapshot) Step {
	v := s.Vault
	v.Rejected = &Rejection{ID: v.Current.ID(), Why: s.Peer.Exit.Why}
	v.Current, v.Previous, v.Changed = v.Previous, nil, s.Now
	// The next that the CA issues would most likely fare the same.
	v.Setback = &Setback{Inputs: s.inputs(), Retry: s.Now.Add(longPause)}
	return Step{Name: "FellBack", Warning: true, Vault: &v, Event: "The peer does not start with its new identity, and gets the one before: " + v.Rejected.Why}
}

func takeSupplied(s Snapshot) Step {
	v, id := s.Vault, s.Supplied.ID()
	switch {
	case v.Rejected != nil && v.Rejected.ID == id:
		return Step{}
	case v.Current == nil || v.Current.ID() != id:
		v = v.promote(&Held{Identity: *s.Supplied}, s.Memory.Served, s.Now)
		return Step{Name: "TookIdentity", Vault: &v, Event: fmt.Sprintf("Took the identity in Secret %s.", s.Params.MSPSecretName)}
	case v.Rejected != nil || v.Order != nil:
		v.Rejected, v.Order, v.Setback = nil, nil, nil
		return Step{Name: "DropOrder", Vault: &v}
	}
	return Step{}
}

func (s Snapshot) sources() Sources { return Sources{Sign: s.Signing.Source(), TLS: s.TLS.Source()} }

// inputs changes with everything that a person can do about a setback.
func (s Snapshot) inputs() string {
	return kube.Hash([]any{s.sources(), s.Signing.Fingerprint(), s.TLS.Fingerprint(), s.Params.Hosts})
}

func (s Snapshot) heldBack() bool {
	b := s.Vault.Setback
	return b != nil && b.Inputs == s.inputs() && s.Now.Before(b.Retry)
}

func (s Snapshot) renewAt() time.Time {
	var before time.Duration
	if d := s.Params.Enrollment.RenewBefore; d != nil {
		before = d.Duration
	}
	return s.Vault.Current.renewAt(before)
}

const whyDue = "they are due"

// whyIssue says why an enrolled peer needs new certificates, if it does.
func (s Snapshot) whyIssue() string {
	switch h := s.Vault.Current; {
	case h == nil:
		return "the peer has none"
	case len(s.newTokens()) > 0 || s.Vault.Order != nil && len(s.Vault.Order.Tokens) > 0:
		return "a token asks for it"
	case h.Sources != s.sources():
		return "the CA, its ca.crt or the enrolment ID has changed"
	case !slices.Equal(h.Hosts, s.Params.Hosts):
		return "the host names have changed"
	case !s.Now.Before(s.renewAt()):
		return whyDue
	}
	return ""
}

// cannotAnswer says why a token can have no effect.
func (s Snapshot) cannotAnswer(action wellknown.Action) string {
	if s.Params.Enrollment == nil {
		return fmt.Sprintf("The token %s%s is ignored, for the identity is supplied: put a new one in Secret %s.", wellknown.TokenPrefix, action, s.Params.MSPSecretName)
	}
	if key := s.Spec.Tokens[action].Arguments[fabricpod.ArgumentKey]; !slices.Contains([]string{"", fabricpod.SameKey, fabricpod.NewKey}, key) {
		return fmt.Sprintf("The token %s%s is ignored: write same or new for its key, in place of %q, and a new token.", wellknown.TokenPrefix, action, key)
	}
	return ""
}

// newTokens returns those that no order has taken up.
func (s Snapshot) newTokens() map[wellknown.Action]string {
	out := map[wellknown.Action]string{}
	for _, action := range []wellknown.Action{fabricpod.ActionEnroll, fabricpod.ActionReenroll} {
		t, pending := s.Pending(action)
		if o := s.Vault.Order; pending && s.cannotAnswer(action) == "" && s.Vault.Answered[action] != t.Value && (o == nil || o.Tokens[action] != t.Value) {
			out[action] = t.Value
		}
	}
	return out
}

// order begins an identity. A key that it leaves empty is made as the order is stored.
func order(s Snapshot, why string) Step {
	v, o := s.Vault, &Order{Tokens: s.newTokens()}
	if o.Tokens[fabricpod.ActionEnroll] != "" {
		// A person has asked for the password to be sent.
		v.Attempts = nil
	}
	if v.Order != nil {
		o.Tokens = merged(v.Order.Tokens, o.Tokens)
	}
	o.Password = o.Tokens[fabricpod.ActionEnroll] != ""
	newKeys := o.Password || o.Tokens[fabricpod.ActionReenroll] != "" && s.Spec.Tokens[fabricpod.ActionReenroll].Arguments[fabricpod.ArgumentKey] == fabricpod.NewKey
	if h := v.Current; !newKeys && h != nil && h.Sources != (Sources{}) && h.Sign.Leaf().Subject.CommonName == s.Signing.Username {
		o.SignKey, o.TLSKey = h.Sign.Key, h.TLS.Key
	}
	v.Setback = nil
	return Step{Name: "OrderedCertificates", Vault: &v, Order: o, Event: "Asking for certificates: " + why + "."}
}

// A Call is the next request of an order.
type Call struct {
	Login Login
	// TLS says which of the two certificates it is for.
	TLS bool
	// With vouches for it. If nil, the password does, unless Blocked says why not.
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
	switch voucher, bought := s.Vault.Vouchers[call.Login.account()]; {
	case call.TLS && s.TLS.account() == s.Signing.account():
		// One use of the password is then enough, which may be all that it has.
		call.With = o.Sign
	case o.Password, o.UnknownAt == call.Login.account():
	case bought && s.Now.Before(voucher.Leaf().NotAfter):
		call.With, call.Foreign = &voucher.Credential, voucher.Source != call.Login.Source()
	case h == nil || h.Sources == (Sources{}):
	case call.TLS:
		call.With, call.Foreign = &h.TLS, h.Sources.TLS != call.Login.Source()
	default:
		call.With, call.Foreign = &h.Sign, h.Sources.Sign != call.Login.Source()
	}
	if w := call.With; w != nil && (w.Leaf().Subject.CommonName != call.Login.Username || !s.Now.Before(w.Leaf().NotAfter)) {
		call.With = nil
	}
	if call.With == nil {
		call.Blocked = s.Vault.refusalOf(call.Login)
	}
	return call
}

// refusalOf says why a login's password is not sent again, if it is not.
func (v Vault) refusalOf(l Login) string {
	const again = "set the annotation " + wellknown.TokenPrefix + string(fabricpod.ActionEnroll) + " to a new value"
	switch i := slices.IndexFunc(v.Attempts, func(a Attempt) bool { return a.Login == l.Fingerprint() }); {
	case i < 0:
		return ""
	case v.Attempts[i].Answer == "":
		return fmt.Sprintf("The password of %q may have been sent to %s, and the answer is lost. A wrong one counts towards a lock, so it is not sent again until you %s.", l.Username, l.URL, again)
	default:
		return fmt.Sprintf("Cannot enrol %q at %s: %s. The password is not sent again, so that the identity does not lock. Correct Secret %s or, if the fault was the CA's, %s.", l.Username, l.URL, v.Attempts[i].Answer, l.SecretName, again)
	}
}
