package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"filippo.io/age"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup/store"
)

// Encrypted backups are always for a key that a person holds. They are also for one of the
// service's own, with which drills and restores in its namespace need no person's private key.

// ErrNoOwnKey says that the service's own key has yet to be made.
var ErrNoOwnKey = errors.New("the service's own key has yet to be made")

// LocateForReading is Locate, with the private keys that are at hand.
func (s *Secrets) LocateForReading(ctx context.Context, live client.Reader, namespace string, d v1alpha1.Destination) (store.Location, error) {
	l, err := s.Locate(ctx, live, namespace, d)
	if err != nil {
		return l, err
	}
	var own, named []*age.X25519Identity
	if d.OwnKeySecretName != "" {
		own, err = s.identities(ctx, live, namespace, v1alpha1.SecretKeyRef{Name: d.OwnKeySecretName, Key: wellknown.KeyBackupKey})
	}
	if d.KeySecretRef != nil {
		named, err = s.identities(ctx, live, namespace, *d.KeySecretRef)
	} else if errors.Is(err, errNoSecret) {
		err = nil
	}
	for _, id := range slices.Concat(named, own) {
		l.Keys.Identities += id.String() + "\n"
	}
	return l, err
}

// Recipients returns the public keys that a policy's backups are encrypted for, one a line.
func (s *Secrets) Recipients(ctx context.Context, live client.Reader, namespace string, p *v1alpha1.BackupPolicy) (string, error) {
	if len(p.Recipients) == 0 {
		return "", nil
	}
	all := slices.Clone(p.Recipients)
	if p.OwnKeySecretName != "" {
		own, err := s.identities(ctx, live, namespace, v1alpha1.SecretKeyRef{Name: p.OwnKeySecretName, Key: wellknown.KeyBackupKey})
		if errors.Is(err, errNoSecret) {
			return "", ErrNoOwnKey
		}
		if err != nil {
			return "", err
		}
		all = append(all, own[0].Recipient().String())
	}
	return strings.Join(all, "\n"), nil
}

// identities never quotes the Secret in an error.
func (s *Secrets) identities(ctx context.Context, live client.Reader, namespace string, ref v1alpha1.SecretKeyRef) ([]*age.X25519Identity, error) {
	r := keyReader{ctx: ctx, live: live, namespace: namespace, secrets: s}
	var out []*age.X25519Identity
	for n, line := range strings.Split(r.text(ref.Name, ref.Key, true), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' || r.problem != nil {
			continue
		}
		id, err := age.ParseX25519Identity(line)
		if err != nil {
			return nil, fmt.Errorf("line %d of the key %s in the Secret %s is not a private key of age, which starts with AGE-SECRET-KEY-1", n+1, ref.Key, ref.Name)
		}
		out = append(out, id)
	}
	if len(out) == 0 && r.problem == nil {
		return nil, fmt.Errorf("the key %s of the Secret %s has only comments", ref.Key, ref.Name)
	}
	return out, r.problem
}

// MakeOwnKey has create store a new key, in a Secret that has only its name and its data.
func (s *Secrets) MakeOwnKey(key client.ObjectKey, create func(*corev1.Secret) error) error {
	id, err := age.GenerateX25519Identity()
	if err != nil {
		return err
	}
	err = create(&corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
		Data:       map[string][]byte{wellknown.KeyBackupKey: fmt.Appendf(nil, "%s\n", id)},
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.read, key)
	return err
}
