package store

import (
	"context"
	"errors"
	"io"

	"github.com/minio/minio-go/v7"
)

func (b *bucket) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	d := &download{ctx: ctx, from: b, key: b.key(key)}
	if err := d.open(); err != nil {
		return nil, b.explain("read from", err)
	}
	return d, nil
}

// A download goes on from where its connection broke. Servers close one whose
// reader pauses, as a restore does for as long as an archived statement runs.
type download struct {
	io.ReadCloser

	ctx       context.Context //nolint:containedctx // Read takes none.
	from      *bucket
	key, etag string
	offset    int64
}

func (d *download) open() error {
	var o minio.GetObjectOptions
	if d.offset > 0 {
		if err := errors.Join(o.SetRange(d.offset, 0), o.SetMatchETag(d.etag)); err != nil {
			return err
		}
	}
	body, info, header, err := minio.Core{Client: d.from.client}.GetObject(d.ctx, d.from.name, d.key, o)
	if err != nil {
		return err
	}
	if d.offset > 0 && header.Get("Content-Range") == "" {
		_ = body.Close()
		return errors.New("the server does not send a part of an object")
	}
	d.ReadCloser, d.etag = body, info.ETag
	return nil
}

func (d *download) Read(b []byte) (int, error) {
	for try := 1; ; try++ {
		n, err := d.ReadCloser.Read(b)
		d.offset += int64(n)
		switch {
		case err == nil, errors.Is(err, io.EOF):
			return n, err
		case n > 0:
			return n, nil // The next read fails again.
		case try < attempts:
			_ = d.Close()
			err = d.open()
		}
		if err != nil {
			return 0, d.from.explain("read from", err)
		}
	}
}
