// Package blobs is the store for Azure Blob Storage and Google Cloud Storage. It gives each client
// its credentials, so that none goes looking for the node's. Only agents link it, for its size.
package blobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"

	"gocloud.dev/blob"

	"holdfast.dev/holdfast/internal/agent/redact"
	"holdfast.dev/holdfast/internal/backup/store"
)

// partSize bounds the memory of an upload. Azure takes 50,000 parts.
const partSize = 8 << 20

type bucket struct {
	*blob.Bucket

	at        store.Location
	transport *http.Transport
	// cause rewords the cloud's own errors, and gives fs.ErrNotExist for a missing object alone.
	cause func(error) error
}

// Open returns the store at a location that has Blobs. It does no I/O.
func Open(l store.Location) (store.Store, error) {
	transport, err := store.Transport(l.Blobs.Endpoint, l.Blobs.CA, nil)
	if err != nil {
		return nil, err
	}
	open, cause := openGoogle, googleCause
	if l.Blobs.Azure != "" {
		open, cause = openAzure, azureCause
	}
	b, err := open(l, transport)
	if err != nil {
		return nil, err
	}
	return &bucket{Bucket: b, at: l, transport: transport, cause: cause}, nil
}

func (b *bucket) key(key string) string { return path.Join(b.at.Path, key) }

func (b *bucket) Put(ctx context.Context, key string, r io.Reader) error {
	// Cancelling is the only way to end an upload with no object.
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	w, err := b.NewWriter(ctx, b.key(key), &blob.WriterOptions{ContentType: "application/octet-stream", BufferSize: partSize, MaxConcurrency: 1})
	if err != nil {
		return b.explain("write to", err)
	}
	// Hiding its ReadFrom keeps the library from taking a cut-off source for a whole one.
	if _, err = io.Copy(struct{ io.Writer }{w}, r); err != nil {
		abort()
	}
	return b.explain("write to", cmp.Or(err, w.Close()))
}

func (b *bucket) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	return store.Download(
		func(offset int64) (io.ReadCloser, error) { return b.NewRangeReader(ctx, b.key(key), offset, -1, nil) },
		func(err error) error { return b.explain("read from", err) })
}

func (b *bucket) List(ctx context.Context, dir string) ([]store.Object, error) {
	return b.list(ctx, dir, "")
}

func (b *bucket) list(ctx context.Context, dir, delimiter string) ([]store.Object, error) {
	var out []store.Object
	for all := b.Bucket.List(&blob.ListOptions{Prefix: b.key(dir) + "/", Delimiter: delimiter}); ; {
		o, err := all.Next(ctx)
		// Not errors.Is: a connection that breaks can end in that error too.
		if err == io.EOF { //nolint:errorlint // See above.
			break
		}
		if err != nil {
			return nil, b.explain("list", err)
		}
		out = append(out, store.Object{Key: strings.TrimPrefix(o.Key, b.at.Path+"/"), Size: o.Size})
	}
	slices.SortFunc(out, store.ByKey)
	return out, nil
}

func (b *bucket) Dirs(ctx context.Context) ([]string, error) {
	entries, err := b.list(ctx, "", "/")
	return store.DirsAmong(entries), err
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	if err := b.explain("delete from", b.Bucket.Delete(ctx, b.key(key))); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (b *bucket) Close() {
	_ = b.Bucket.Close() // It holds nothing but connections.
	b.transport.CloseIdleConnections()
}

func (b *bucket) explain(verb string, err error) error {
	if err == nil {
		return nil
	}
	at := b.at.Blobs
	if err = store.NetworkCause(b.cause(err)); redact.Text(err.Error(), at.Key, at.SAS) != err.Error() {
		err = errors.New(redact.Text(err.Error(), at.Key, at.SAS))
	}
	return fmt.Errorf("cannot %s the bucket %s at %s: %w", verb, at.Name, at.Endpoint, err)
}
