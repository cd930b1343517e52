// Package store reads and writes the objects at a destination, which is a bucket
// or a directory. It runs in the agents, and knows no engine and no layout.
package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
)

// A Location is all that is needed to reach a destination. It holds secrets, and
// crosses releases, so fields are only ever added.
type Location struct {
	// Path is the directory, in the bucket or in Dir, that keys are relative to.
	Path string `json:"path"`
	// Dir is where a volume is mounted. Without it or Blobs, the destination is S3.
	Dir   string `json:"dir,omitempty"`
	S3    Bucket `json:"s3,omitzero"`
	Blobs Blobs  `json:"blobs,omitzero"`
	// Identity takes the place of the bucket's keys.
	Identity Identity `json:"identity,omitzero"`
	// Keys are for whoever reads and writes the objects. A Store does not use them.
	Keys Keys `json:"keys,omitzero"`
}

// Blobs is a bucket that package blobs opens, by its cloud's own protocol.
type Blobs struct {
	// Azure is the storage account. Without it, the bucket is Google's.
	Azure    string `json:"azure,omitempty"`
	Endpoint string `json:"endpoint"`
	Name     string `json:"name"`
	// Key is the Azure account's, or that of a Google service account. SAS is Azure's alternative.
	Key string `json:"key,omitempty"`
	SAS string `json:"sas,omitempty"`
	// CA is as in a Bucket.
	CA string `json:"ca,omitempty"`
}

// An Identity says how to trade the pod's own token for access.
type Identity struct {
	TokenFile string `json:"tokenFile"`
	// Issuer is the URL of the cloud's token service.
	Issuer string `json:"issuer"`
	// Role is Amazon's role, Azure's client ID or Google's identity provider.
	Role string `json:"role"`
	// Tenant is Azure's.
	Tenant string `json:"tenant,omitempty"`
}

// Token reads the pod's token, which the kubelet renews.
func (i Identity) Token() (string, error) {
	token, err := os.ReadFile(i.TokenFile)
	if errors.Is(err, fs.ErrNotExist) {
		// It must not read as a missing object.
		return "", errors.New("the pod has no token for it yet: restart the service")
	}
	return string(token), err
}

// Keys are those of age, one a line.
type Keys struct {
	// Recipients are the public keys that all new data is encrypted for.
	Recipients string `json:"recipients,omitempty"`
	// Identities are the private keys to read with.
	Identities string `json:"identities,omitempty"`
}

// In returns the location of a directory in l.
func (l Location) In(dir string) Location {
	l.Path = path.Join(l.Path, dir)
	return l
}

// An Object is one stored file.
type Object struct {
	Key  string
	Size int64
}

// ByKey orders objects.
func ByKey(a, b Object) int { return strings.Compare(a.Key, b.Key) }

// DirsAmong returns the directories in a listing of one level, where their keys end in a slash.
func DirsAmong(entries []Object) (names []string) {
	for _, e := range entries {
		if name, ok := strings.CutSuffix(e.Key, "/"); ok && name != "" {
			names = append(names, name)
		}
	}
	return names
}

// A Store holds objects by keys with slashes in them.
type Store interface {
	// Put stores an object whole or not at all, in constant memory. A
	// *bytes.Reader is stored without a copy.
	Put(ctx context.Context, key string, r io.Reader) error
	// Get returns an error that is fs.ErrNotExist for a key with no object.
	Get(ctx context.Context, key string) (io.ReadCloser, error)
	// List returns the objects in a directory and below it, in order of key.
	List(ctx context.Context, dir string) ([]Object, error)
	// Dirs returns the names of the directories at the top, in order.
	Dirs(ctx context.Context) ([]string, error)
	// Delete succeeds also when there is no such object.
	Delete(ctx context.Context, key string) error
	// Close releases connections.
	Close()
}

// Open returns the store at a location that has no Blobs. It does no I/O.
func Open(l Location) (Store, error) {
	if l.Dir != "" {
		return directory{mount: l.Dir, path: l.Path}, nil
	}
	return OpenBucket(l, nil)
}
