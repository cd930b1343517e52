package store

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"holdfast.dev/holdfast/internal/agent/redact"
)

// A Bucket is an S3-compatible bucket and the keys to it.
type Bucket struct {
	Endpoint        string `json:"endpoint"`
	Name            string `json:"name"`
	Region          string `json:"region,omitempty"`
	AccessKeyID     string `json:"accessKeyID"`
	SecretAccessKey string `json:"secretAccessKey"`
	SessionToken    string `json:"sessionToken,omitempty"`
	// CA is PEM. Without it the system's authorities are trusted, or the public
	// ones where the system has none.
	CA string `json:"ca,omitempty"`
}

const (
	// silence is how long a connection may move nothing.
	silence  = 30 * time.Second
	attempts = 3
)

type bucket struct {
	client    *minio.Client
	transport *http.Transport
	name      string
	path      string
	// keys are kept out of errors: a server may quote the request.
	keys []string
}

// A Dial opens a connection to a bucket's server.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// OpenBucket is Open for a bucket whose every connection is made by dial. With a
// nil dial, it uses the network and the environment's proxy.
func OpenBucket(l Location, dial Dial) (Store, error) {
	b, err := newBucket(l, dial)
	if err != nil {
		return nil, err
	}
	return b, nil
}

func newBucket(l Location, dial Dial) (*bucket, error) {
	endpoint, err := url.Parse(l.S3.Endpoint)
	if err != nil {
		return nil, fmt.Errorf("the endpoint is no URL: %w", err)
	}
	secure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, fmt.Errorf("cannot set up HTTP: %w", err)
	}
	if dial == nil {
		dial = (&net.Dialer{Timeout: 5 * time.Second}).DialContext
	} else {
		transport.Proxy = nil
	}
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		c, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return impatient{c}, nil
	}
	if secure && l.S3.CA != "" {
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(l.S3.CA)) {
			return nil, errors.New("caSecretRef holds no PEM certificate")
		}
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:  credentials.NewStaticV4(l.S3.AccessKeyID, l.S3.SecretAccessKey, l.S3.SessionToken),
		Secure: secure, Region: l.S3.Region, Transport: transport, MaxRetries: attempts,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot use the endpoint: %w", err)
	}
	// Left alone, the client swaps each of Amazon's hosts for its dual-stack twin.
	client.SetS3EnableDualstack(strings.Contains(endpoint.Host, ".dualstack."))
	keys := []string{l.S3.AccessKeyID, l.S3.SecretAccessKey, l.S3.SessionToken}
	return &bucket{client: client, transport: transport, name: l.S3.Name, path: l.Path, keys: keys}, nil
}

// An impatient connection fails when it stalls. A deadline for the whole of a
// request would have to guess its size and the link's speed.
type impatient struct{ net.Conn }

func (c impatient) Read(b []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(silence)) // The read reports a closed one.
	return c.Conn.Read(b)
}

func (c impatient) Write(b []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(silence))
	return c.Conn.Write(b)
}

func (b *bucket) key(key string) string { return path.Join(b.path, key) }

func (b *bucket) List(ctx context.Context, dir string) ([]Object, error) {
	return b.list(ctx, dir, true)
}

func (b *bucket) list(ctx context.Context, dir string, recursive bool) ([]Object, error) {
	var out []Object
	for o := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.key(dir) + "/", Recursive: recursive}) {
		if o.Err != nil {
			return nil, b.explain("list", o.Err)
		}
		out = append(out, Object{Key: strings.TrimPrefix(o.Key, b.path+"/"), Size: o.Size})
	}
	slices.SortFunc(out, func(a, b Object) int { return strings.Compare(a.Key, b.Key) })
	// A listing that is cancelled just ends.
	return out, ctx.Err()
}

func (b *bucket) Dirs(ctx context.Context) ([]string, error) {
	entries, err := b.list(ctx, "", false)
	var out []string
	for _, e := range entries {
		if name, ok := strings.CutSuffix(e.Key, "/"); ok && name != "" {
			out = append(out, name)
		}
	}
	return out, err
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	err := b.explain("delete from", b.client.RemoveObject(ctx, b.name, b.key(key), minio.RemoveObjectOptions{}))
	if errors.Is(err, fs.ErrNotExist) {
		// Google Cloud Storage says so, where S3 reports success.
		return nil
	}
	return err
}

func (b *bucket) Close() { b.transport.CloseIdleConnections() }

// explain leaves out keys, ports and request IDs, which would make each
// attempt's message new.
func (b *bucket) explain(verb string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	if e, ok := errors.AsType[*net.DNSError](err); ok {
		err = errors.New("the name " + e.Name + " does not resolve")
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		err = errors.New("the server does not answer")
	} else if e, ok := errors.AsType[*net.OpError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[minio.ErrorResponse](err); ok && e.Code == minio.NoSuchKey {
		err = fs.ErrNotExist
	} else if ok {
		err = fmt.Errorf("%s (%.200s)", e.Code, strings.TrimSuffix(redact.Text(e.Message, b.keys...), "."))
	}
	return fmt.Errorf("cannot %s the bucket %s at %s: %w", verb, b.name, b.client.EndpointURL(), err)
}
