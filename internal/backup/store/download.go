package store

import (
	"context"
	"errors"
	"io"

	"github.com/minio/minio-go/v7"
)

func (b *bucket) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	var etag string
	return Download(func(offset int64) (io.ReadCloser, error) {
		var o minio.GetObjectOptions
		if offset > 0 {
			if err := errors.Join(o.SetRange(offset, 0), o.SetMatchETag(etag)); err != nil {
				return nil, err
			}
		}
		body, info, header, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.key(key), o)
		if err != nil {
			return nil, err
		}
		if offset > 0 && header.Get("Content-Range") == "" {
			_ = body.Close()
			return nil, errors.New("the server does not send a part of an object")
		}
		etag = info.ETag
		return body, nil
	}, func(err error) error { return b.explain("read from", err) })
}

// Download reads an object, and goes on from where its connection broke. Servers close one whose
// reader pauses, as a restore does for as long as an archived statement runs. explain words each error.
func Download(open func(offset int64) (io.ReadCloser, error), explain func(error) error) (io.ReadCloser, error) {
	body, err := open(0)
	if err != nil {
		return nil, explain(err)
	}
	return &download{ReadCloser: body, open: open, explain: explain}, nil
}

type download struct {
	io.ReadCloser

	open    func(offset int64) (io.ReadCloser, error)
	explain func(error) error
	offset  int64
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
		case try == Attempts:
			return 0, d.explain(err)
		}
		_ = d.Close()
		rest, err := d.open(d.offset)
		if err != nil {
			return 0, d.explain(err)
		}
		d.ReadCloser = rest
	}
}
