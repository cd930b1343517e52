package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"

	"holdfast.dev/holdfast/internal/replication/wire"
)

// errAborted wraps nothing, so that no reader takes it for the stream's end.
var errAborted = errors.New("the segment was given up")

// Append stores a segment, whose contents fill writes.
func (c *Catalog) Append(ctx context.Context, s Segment, fill func(io.Writer) error) error {
	format := plainFormat
	if encrypts(c.Keys) {
		format, s.encrypted = Format, !s.empty()
	}
	if c.format < format {
		if err := c.Store.Put(ctx, c.key(formatKey), bytes.NewReader(fmt.Appendln(nil, format))); err != nil {
			return err
		}
		c.format = format
	}
	if slices.Contains(c.Segments, s) {
		return nil
	}
	var err error
	if s.empty() {
		// A full destination would take an empty file, and archiving would then look healthy.
		err = c.Store.Put(ctx, c.segmentKey(s), bytes.NewReader([]byte("\n")))
	} else {
		err = c.upload(ctx, s, fill)
	}
	if err != nil {
		return err
	}
	c.Segments = append(c.Segments, s)
	return c.drop(ctx, c.superseded())
}

func (c *Catalog) upload(ctx context.Context, s Segment, fill func(io.Writer) error) error {
	r, w := io.Pipe()
	stored := make(chan error, 1)
	go func() {
		stored <- c.Store.Put(ctx, c.segmentKey(s), r)
		r.CloseWithError(errAborted)
	}()
	err := c.packInto(w, fill)
	if err == nil {
		_ = w.Close()
		return <-stored
	}
	w.CloseWithError(errAborted)
	if failure := <-stored; errors.Is(err, errAborted) && failure != nil {
		return failure
	}
	return err
}

// superseded returns the empty segments that a later one says more than.
func (c *Catalog) superseded() []Segment {
	var out []Segment
	for _, r := range c.Runs() {
		for _, s := range r.segments {
			if s.empty() && s.Through.Before(r.Through) {
				out = append(out, s)
			}
		}
	}
	return out
}

func (c *Catalog) drop(ctx context.Context, segments []Segment) error {
	gone := map[Segment]bool{}
	defer func() { c.Segments = slices.DeleteFunc(c.Segments, func(s Segment) bool { return gone[s] }) }()
	for _, s := range segments {
		if err := c.Store.Delete(ctx, c.segmentKey(s)); err != nil {
			return err
		}
		gone[s] = true
	}
	return nil
}

// ClockSlack is how far the clocks of two members may differ.
const ClockSlack = time.Minute

// ReadSegments gives consume each segment that follows a position, in order, until it is done.
func (p *RestorePlan) ReadSegments(ctx context.Context, from wire.Position, consume func(Segment, io.Reader) (done bool, err error)) error {
	unpacked, err := unpack(nil, 1)
	if err != nil {
		return err
	}
	defer unpacked.Close()
	for _, s := range p.Beyond(from) {
		var done bool
		if err := p.readSegment(ctx, s, unpacked, func() (err error) { done, err = consume(s, unpacked); return err }); err != nil {
			return fmt.Errorf("cannot replay %s: %w", path.Join(p.LogDir, s.name()), err)
		}
		if done {
			break
		}
	}
	return nil
}

// Beyond returns the segments to replay on a backup that is at a position.
func (p *RestorePlan) Beyond(at wire.Position) []Segment {
	return slices.DeleteFunc(slices.Clone(p.segments), func(s Segment) bool { return s.Last.Seq <= at.Seq })
}

func (p *RestorePlan) readSegment(ctx context.Context, s Segment, unpacked *zstd.Decoder, consume func() error) error {
	object, err := p.Store.Get(ctx, p.segmentKey(s))
	if err != nil {
		return err
	}
	defer object.Close()
	source := &watchedReader{Reader: object}
	var packed io.Reader = source
	if s.encrypted {
		if packed, err = decrypt(source, p.Keys); err != nil {
			return cmp.Or(source.err, err)
		}
	}
	if err := unpacked.Reset(packed); err != nil {
		return err
	}
	err = consume()
	// The checksum is at the end, and tells damage from any other failure.
	if _, rest := io.Copy(io.Discard, unpacked); rest != nil {
		return cmp.Or(source.err, fmt.Errorf("it is damaged (%w)", rest))
	}
	return err
}

// A watchedReader keeps its source's error, to tell a failed download from damaged contents.
type watchedReader struct {
	io.Reader
	err error
}

func (b *watchedReader) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		b.err = err
	}
	return n, err
}
