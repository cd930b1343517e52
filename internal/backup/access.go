package backup

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup/store"
)

var errNoSecret = errors.New("does not exist")

// SecretsFor is how long Secrets trusts what it has read.
const SecretsFor = 10 * time.Second

// Secrets reads the owners' Secrets, which the provider's cache does not hold.
// It remembers them briefly, since a failover takes many steps.
type Secrets struct {
	mu   sync.Mutex
	read map[client.ObjectKey]secret
}

type secret struct {
	data map[string][]byte
	err  error
	at   time.Time
}

// Locate returns all that a member needs to reach a destination. Its error is
// for the owner, and must hold up nothing but backups.
func (s *Secrets) Locate(ctx context.Context, live client.Reader, namespace string, d v1alpha1.Destination) (store.Location, error) {
	l := store.Location{Path: d.Path}
	r := &keyReader{ctx: ctx, live: live, namespace: namespace, secrets: s}
	switch {
	case d.S3 != nil:
		l.S3 = r.s3(*d.S3)
	case d.Blobs != nil:
		l.Blobs = r.blobs(*d.Blobs)
	default:
		l.Dir = d.Volume.MountPath
	}
	if d.Identity != nil {
		l.Identity = store.Identity(*d.Identity)
	}
	return l, r.problem
}

func (r *keyReader) value(name, key string, required bool) string {
	if name == "" {
		return ""
	}
	return strings.TrimSpace(r.text(name, key, required))
}

func (r *keyReader) ca(ref *v1alpha1.SecretKeyRef) string {
	if ref == nil {
		return ""
	}
	return r.value(ref.Name, ref.Key, true)
}

func (r *keyReader) s3(b v1alpha1.S3Bucket) store.Bucket {
	return store.Bucket{
		Endpoint: b.Endpoint, Name: b.Bucket, Region: b.Region,
		AccessKeyID:     r.value(b.SecretName, wellknown.KeyAccessKeyID, true),
		SecretAccessKey: r.value(b.SecretName, wellknown.KeySecretAccessKey, true),
		SessionToken:    r.value(b.SecretName, wellknown.KeySessionToken, false),
		CA:              r.ca(b.CASecretRef),
	}
}

func (r *keyReader) blobs(b v1alpha1.BlobBucket) store.Blobs {
	out := store.Blobs{Azure: b.AzureAccount, Endpoint: b.Endpoint, Name: b.Bucket, CA: r.ca(b.CASecretRef)}
	if b.AzureAccount == "" {
		out.Key = r.value(b.SecretName, wellknown.KeyGoogleCredentials, true)
	} else if out.SAS = r.value(b.SecretName, wellknown.KeyAzureSAS, false); out.SAS == "" {
		out.Key = r.value(b.SecretName, wellknown.KeyAzureKey, true)
	}
	return out
}

// A Login is for a server that is not this cluster's.
type Login struct{ User, Password, CA string }

// Login reads one from a Secret. Its error is for the owner.
func (s *Secrets) Login(ctx context.Context, live client.Reader, namespace, name string) (Login, error) {
	r := keyReader{ctx: ctx, live: live, namespace: namespace, secrets: s}
	l := Login{User: r.text(name, wellknown.KeyUsername, true), Password: r.text(name, wellknown.KeyPassword, true), CA: r.text(name, wellknown.KeyCA, false)}
	return l, r.problem
}

// A keyReader reads several keys, and keeps the first problem.
type keyReader struct {
	ctx       context.Context
	live      client.Reader
	namespace string
	secrets   *Secrets
	problem   error
}

func (r *keyReader) text(name, key string, required bool) string {
	got := r.secrets.get(r.ctx, r.live, client.ObjectKey{Namespace: r.namespace, Name: name})
	// As an editor or echo leaves them.
	text := strings.TrimRight(strings.TrimPrefix(string(got.data[key]), "\ufeff"), "\r\n")
	switch {
	case r.problem != nil:
	case got.err != nil:
		r.problem = got.err
	case strings.ContainsRune(text, 0):
		r.problem = fmt.Errorf("the key %s of the Secret %s is not plain text: save it as UTF-8, not UTF-16", key, name)
	case strings.TrimSpace(text) == "" && required:
		r.problem = fmt.Errorf("the Secret %s has no key %s", name, key)
	}
	return text
}

func (s *Secrets) get(ctx context.Context, live client.Reader, key client.ObjectKey) secret {
	s.mu.Lock()
	got, known := s.read[key]
	s.mu.Unlock()
	if known && time.Since(got.at) < SecretsFor {
		return got
	}
	o := &corev1.Secret{}
	switch err := live.Get(ctx, key, o); {
	case kerrors.IsNotFound(err):
		got = secret{err: fmt.Errorf("the Secret %s %w", key.Name, errNoSecret)}
	case err == nil:
		got = secret{data: o.Data}
	case !known:
		got = secret{err: fmt.Errorf("cannot read the Secret %s: %w", key.Name, err)}
	}
	got.at = time.Now()

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.read == nil {
		s.read = map[client.ObjectKey]secret{}
	}
	for k, old := range s.read {
		if time.Since(old.at) > time.Hour {
			delete(s.read, k)
		}
	}
	s.read[key] = got
	return got
}
