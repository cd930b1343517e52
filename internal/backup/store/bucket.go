package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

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
	transport, err := Transport(l.S3.Endpoint, l.S3.CA, dial)
	if err != nil {
		return nil, err
	}
	creds := credentials.NewStaticV4(l.S3.AccessKeyID, l.S3.SecretAccessKey, l.S3.SessionToken)
	if l.Identity != (Identity{}) {
		creds = assumeRole(l.Identity, l.S3.CA)
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:  creds,
		Secure: secure, Region: l.S3.Region, Transport: transport, MaxRetries: Attempts,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot use the endpoint: %w", err)
	}
	// Left alone, the client swaps each of Amazon's hosts for its dual-stack twin.
	client.SetS3EnableDualstack(strings.Contains(endpoint.Host, ".dualstack."))
	keys := []string{l.S3.AccessKeyID, l.S3.SecretAccessKey, l.S3.SessionToken}
	return &bucket{client: client, transport: transport, name: l.S3.Name, path: l.Path, keys: keys}, nil
}

// assumeRole has one source of credentials. The client's usual chain would go on to the node's role.
func assumeRole(id Identity, ca string) *credentials.Credentials {
	return credentials.New(&credentials.STSWebIdentity{
		Client: IssuerClient(ca), STSEndpoint: id.Issuer, RoleARN: id.Role,
		GetWebIDTokenExpiry: func() (*credentials.WebIdentityToken, error) {
			token, err := id.Token()
			return &credentials.WebIdentityToken{Token: token}, err
		},
	})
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
	slices.SortFunc(out, ByKey)
	// A listing that is cancelled just ends.
	return out, ctx.Err()
}

func (b *bucket) Dirs(ctx context.Context) ([]string, error) {
	entries, err := b.list(ctx, "", false)
	return DirsAmong(entries), err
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
	err = NetworkCause(err)
	if e, ok := errors.AsType[minio.ErrorResponse](err); ok && e.Code == minio.NoSuchKey {
		err = fs.ErrNotExist
	} else if ok {
		err = fmt.Errorf("%s (%.200s)", e.Code, strings.TrimSuffix(redact.Text(e.Message, b.keys...), "."))
	} else if e, ok := errors.AsType[credentials.ErrorResponse](err); ok {
		err = fmt.Errorf("the pod's identity is refused: %s (%.200s)", e.STSError.Code, e.STSError.Message)
	}
	return fmt.Errorf("cannot %s the bucket %s at %s: %w", verb, b.name, b.client.EndpointURL(), err)
}
