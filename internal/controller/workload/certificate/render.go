package certificate

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/internal/controller/workload/secret"
)

var caMessages = map[caStep]string{
	caKeep:      "Updated Secret %q.",
	caCreate:    "Created a CA in Secret %q.",
	caSucceed:   "Created a CA in Secret %q, since the last one's key is lost. The certificates in use stay until they are due.",
	caAddNext:   "Added the next CA to Secret %q. It is trusted from now, and signs later.",
	caDropNext:  "Dropped the next CA from Secret %q: it expired unused.",
	caSwitch:    "The next CA in Secret %q signs from now.",
	caDropOld:   "Dropped the previous CA from Secret %q.",
	caPublished: "Every certificate's Secret has caught up with Secret %q.",
}

const reasonUpdated = "UpdatedSecret"

// render makes the keys and certificates that d calls for, and returns the
// writes that store them.
func render(s snapshot, d decision, now time.Time) (secret.Plan, error) {
	p := secret.Plan{Deletes: d.Departed}
	for _, x := range s.secrets {
		p.Exists = p.Exists || s.writer.Owner.IsOriginal(x)
	}
	if d.CA != nil {
		if err := renderCA(&p, s, d, now); err != nil {
			return secret.Plan{}, err
		}
	}
	for _, l := range d.Leaves {
		data, e, err := renderLeaf(s, l, d.CA, now)
		if err != nil {
			return secret.Plan{}, err
		}
		current := s.secrets[l.SecretName]
		p.Put(current, s.writer.Render(current, secret.Contents{Name: l.SecretName, Type: corev1.SecretTypeTLS, Data: data}), e)
	}
	return p, nil
}

func renderCA(p *secret.Plan, s snapshot, d decision, now time.Time) error {
	a, err := d.CA.after(d.CAStep, s.caName, now, s.caDuration)
	if err != nil {
		return err
	}
	data, err := a.data()
	if err != nil {
		return err
	}
	current := s.secrets[s.caName]
	next := s.writer.Render(current, secret.Contents{Name: s.caName, Type: corev1.SecretTypeOpaque, Data: data})
	delete(next.Annotations, annotationReplace)
	e := event.Normal(event.Reason(cmp.Or(d.CAStep, reasonUpdated)), fmt.Sprintf(caMessages[d.CAStep], s.caName))
	if d.Restored {
		e = event.Normal("RestoredSecret", fmt.Sprintf("Restored Secret %q from its spare.", s.caName))
	} else if d.CA.signer != nil {
		p.KeepSpare(s.writer, s.secrets, secret.Contents{Name: s.caName, Data: current.Data})
	}
	p.Put(current, next, e)
	return nil
}

func renderLeaf(s snapshot, l leaf, a *authority, now time.Time) (map[string][]byte, event.Event, error) {
	if l.Issue == "" {
		held := cmp.Or(s.secrets[l.SecretName], &corev1.Secret{}).Data
		if l.FromSecretRef != nil && !maps.EqualFunc(held, l.Data, bytes.Equal) {
			return l.Data, event.Normal("CopiedCertificate", fmt.Sprintf("Copied Secret %q to Secret %q.", l.FromSecretRef.Name, l.SecretName)), nil
		}
		return l.Data, event.Normal(reasonUpdated, fmt.Sprintf("Updated Secret %q.", l.SecretName)), nil
	}

	p, err := newLeaf(l.Certificate, a.signer, now, s.duration)
	if err != nil {
		return nil, event.Event{}, err
	}
	key, err := encodeKey(p.key)
	if err != nil {
		return nil, event.Event{}, err
	}
	data := maps.Clone(l.Data)
	data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey] = encodeCertificates(p.cert), key
	return data, event.Normal("IssuedCertificate", fmt.Sprintf(
		"Issued a certificate in Secret %q, because %s. It expires at %s.", l.SecretName, l.Issue, stamp(p.cert.NotAfter))), nil
}
