package archive

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"
)

// A backup is one zstd stream, perhaps encrypted, and cut into parts. Each is an object of its own, so
// there is no limit to the size, a part can be tried again, and a backup that
// is killed leaves nothing that a listing does not show.
const (
	partSize = 8 << 20
	// inFlight parts move while another is being filled or read.
	inFlight = 2
)

func pack(w io.Writer) (*zstd.Encoder, error) {
	return zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20), zstd.WithEncoderConcurrency(2))
}

// packInto compresses what fill writes, and encrypts it if there are keys.
func (d Directory) packInto(w io.Writer, fill func(io.Writer) error) error {
	encrypted, err := encrypt(w, d.Keys)
	if err != nil {
		return err
	}
	packer, err := pack(encrypted)
	if err != nil {
		return err
	}
	return cmp.Or(fill(packer), packer.Close(), encrypted.Close())
}

// WriteBackup stores what produce writes, and then the manifest that it returns.
// On failure it removes what it can.
func (h History) WriteBackup(ctx context.Context, name string, produce func(context.Context, io.Writer) (Manifest, error)) error {
	err := h.writeBackup(ctx, name, produce)
	if err == nil {
		return nil
	}
	// What stays is removed by the primary, with what has expired. The manifest
	// may have arrived although its upload failed.
	if h.Store.Delete(ctx, h.key(backupKey(name, manifestName))) != nil {
		return err
	}
	files, _ := h.Store.List(ctx, h.key(backupKey(name, "")))
	for _, o := range files {
		if h.Store.Delete(ctx, o.Key) != nil {
			break
		}
	}
	return err
}

func (h History) writeBackup(ctx context.Context, name string, produce func(context.Context, io.Writer) (Manifest, error)) error {
	uploads, uploading := errgroup.WithContext(ctx)
	parts := &partWriter{ctx: uploading, uploads: uploads, free: buffers(), put: func(file string, b []byte) error {
		return h.Store.Put(uploading, h.key(backupKey(name, file)), bytes.NewReader(b))
	}}
	var m Manifest
	err := h.packInto(parts, func(w io.Writer) (err error) {
		m, err = produce(uploading, w)
		return err
	})
	if err == nil {
		parts.flush()
	}
	// A failed upload ends the producer, whose error is then only the echo.
	if err := cmp.Or(uploads.Wait(), err); err != nil {
		return err
	}

	m.Name, m.Parts, m.Bytes = name, parts.count, parts.bytes
	if encrypts(h.Keys) {
		m.Recipients = strings.Fields(h.Keys.Recipients)
	}
	// It is not encrypted: backups are listed and expired with no private key.
	var manifest bytes.Buffer
	if err := (Directory{}).packInto(&manifest, func(w io.Writer) error { return json.NewEncoder(w).Encode(m) }); err != nil {
		return fmt.Errorf("cannot encode the manifest: %w", err)
	}
	if err := h.Store.Put(ctx, h.key(backupKey(name, sumsName)), bytes.NewReader(parts.sums)); err != nil {
		return err
	}
	return h.Store.Put(ctx, h.key(backupKey(name, manifestName)), bytes.NewReader(manifest.Bytes()))
}

// buffers bounds the memory of a transfer. Each is allocated when first used.
func buffers() chan []byte {
	free := make(chan []byte, inFlight+1)
	for range cap(free) {
		free <- nil
	}
	return free
}

func take(ctx context.Context, free chan []byte, size int64) ([]byte, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case b := <-free:
		if b == nil {
			b = make([]byte, 0, size)
		}
		return b[:0], ctx.Err()
	}
}

type partWriter struct {
	ctx     context.Context
	uploads *errgroup.Group
	put     func(file string, b []byte) error
	free    chan []byte

	part  []byte
	count int
	bytes int64
	sums  []byte
}

func (w *partWriter) Write(b []byte) (n int, err error) {
	for n < len(b) {
		if w.part == nil {
			if w.part, err = take(w.ctx, w.free, partSize); err != nil {
				return n, err
			}
		}
		fits := min(len(b)-n, partSize-len(w.part))
		w.part, n = append(w.part, b[n:n+fits]...), n+fits
		if len(w.part) == partSize {
			w.flush()
		}
	}
	return n, nil
}

func (w *partWriter) flush() {
	part, name := w.part, partName(w.count)
	if len(part) == 0 {
		return
	}
	w.part, w.count, w.bytes, w.sums = nil, w.count+1, w.bytes+int64(len(part)), append(w.sums, sumLine(name, part)...)
	w.uploads.Go(func() error {
		defer func() { w.free <- part }()
		return w.put(name, part)
	})
}

// sumLine is a line as sha256sum writes it.
func sumLine(name string, part []byte) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(part), name)
}

// ReadBackup gives consume the stream that was stored. No part reaches it before
// its checksum has been checked, or age has authenticated it.
func (h History) ReadBackup(ctx context.Context, m Manifest, consume func(context.Context, io.Reader) error) error {
	sums, err := h.read(ctx, backupKey(m.Name, sumsName), int64(m.Parts)*128)
	if err != nil {
		return err
	}
	lines := strings.SplitAfter(string(sums), "\n")
	if len(lines) != m.Parts+1 {
		return damagedBackup(m.Name, sumsName+" does not list its parts")
	}

	// The first error is the cause, and ends the others.
	g, ctx := errgroup.WithContext(ctx)
	free, checked := buffers(), make(chan []byte, inFlight+1)
	g.Go(func() error {
		for n := range m.Parts {
			part, err := take(ctx, free, min(partSize, m.Bytes))
			if err == nil {
				part, err = h.readPart(ctx, m.Name, n, part)
			}
			if err != nil {
				return err
			}
			// A checksum costs more than decrypting. In the first part it tells damage from a wrong key.
			ageChecks := len(m.Recipients) > 0 && n > 0 && !h.ChecksEverySum
			if !ageChecks && sumLine(partName(n), part) != lines[n] {
				return damagedBackup(m.Name, partName(n)+" does not have the checksum in "+sumsName)
			}
			checked <- part
		}
		close(checked)
		return nil
	})
	g.Go(func() error {
		packed, err := decryptBackup(&partReader{ctx: ctx, checked: checked, free: free}, m, h.Keys)
		if err != nil {
			return err
		}
		if len(m.Recipients) > 0 {
			ahead := readAhead(packed)
			defer ahead.Close()
			packed = ahead
		}
		source := &watchedReader{Reader: packed}
		err = unpackTo(ctx, source, consume)
		if source.err != nil && ctx.Err() == nil {
			return damagedBackup(m.Name, "a part does not decrypt")
		}
		return err
	})
	return g.Wait()
}

func unpackTo(ctx context.Context, packed io.Reader, consume func(context.Context, io.Reader) error) error {
	r, err := unpack(packed, 2)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := consume(ctx, r); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, r)
	return err
}

func (h History) readPart(ctx context.Context, backup string, n int, part []byte) ([]byte, error) {
	r, err := h.Store.Get(ctx, h.key(backupKey(backup, partName(n))))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, damagedBackup(backup, partName(n)+" is missing")
	}
	if err != nil {
		return nil, err
	}
	defer r.Close()
	source := &watchedReader{Reader: r}
	size, _ := io.ReadFull(source, part[:cap(part)]) // The last part is short.
	if source.err != nil {
		return nil, source.err
	}
	return part[:size], nil
}

func damagedBackup(name, how string) error {
	return fmt.Errorf("backup %s is damaged: %s. Name an earlier one in restoreFrom.backup, with a time to go on from it", name, how)
}

type partReader struct {
	ctx           context.Context
	checked, free chan []byte
	part, rest    []byte
}

func (r *partReader) Read(b []byte) (int, error) {
	if len(r.rest) == 0 {
		if r.part != nil {
			r.free <- r.part
			r.part = nil
		}
		select {
		case <-r.ctx.Done():
			return 0, r.ctx.Err()
		case r.part = <-r.checked:
		}
		r.rest = r.part
		if r.part == nil {
			return 0, io.EOF
		}
	}
	n := copy(b, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
