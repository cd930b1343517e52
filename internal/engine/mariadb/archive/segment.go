package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"

	"holdfast.dev/holdfast/internal/engine/mariadb/binlog"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// errAborted wraps nothing, so that no reader takes it for the stream's end.
var errAborted = errors.New("the segment was given up")

// Append stores a segment, whose transactions fill adds to the writer.
func (c *Catalog) Append(ctx context.Context, s Segment, fill func(*binlog.Writer) error) error {
	if !c.formatted {
		if err := c.Store.Put(ctx, c.key(formatKey), bytes.NewReader(fmt.Appendln(nil, Format))); err != nil {
			return err
		}
		c.formatted = true
	}
	if slices.Contains(c.Segments, s) {
		return nil
	}
	var err error
	if s.empty() {
		// Not zero bytes, which a full destination would take.
		err = c.Store.Put(ctx, c.key(s.Key()), bytes.NewReader([]byte("\n")))
	} else {
		err = c.upload(ctx, s, fill)
	}
	if err != nil {
		return err
	}
	c.Segments = append(c.Segments, s)
	return c.drop(ctx, c.superseded())
}

func (c *Catalog) upload(ctx context.Context, s Segment, fill func(*binlog.Writer) error) error {
	r, w := io.Pipe()
	stored := make(chan error, 1)
	go func() {
		stored <- c.Store.Put(ctx, c.key(s.Key()), r)
		r.CloseWithError(errAborted)
	}()
	packer, err := pack(w)
	if err == nil {
		log := binlog.NewWriter(packer, s.After)
		if err = cmp.Or(fill(log), packer.Close()); err == nil && log.At() != s.Last {
			err = fmt.Errorf("the binary logs end at %s, short of %s", log.At(), s.Last)
		}
	}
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
		if err := c.Store.Delete(ctx, c.key(s.Key())); err != nil {
			return err
		}
		gone[s] = true
	}
	return nil
}

// clockSlack is how far the clocks of two members may differ.
const clockSlack = time.Minute

// piece bounds what a replay holds in memory. mariadb-binlog makes one query of
// all the rows of a statement, and the server takes none beyond a gibibyte or two.
const piece = 4 << 20

// Replay writes, as one binary log, the next transactions on the way from a backup's
// exact position to the target, and returns the last. They are all of one server
// process. At the target it returns from.
func (p *Plan) Replay(ctx context.Context, out io.Writer, from wire.Position) (wire.Position, error) {
	unpacked, err := unpack(nil, 1)
	if err != nil {
		return from, err
	}
	defer unpacked.Close()
	w := binlog.NewWriter(out, from)
	w.Piece = piece
	for _, s := range p.Beyond(from) {
		w.Stop = func(t time.Time, origin wire.Process) bool {
			if begun := w.At() != from; begun && origin != w.At().Origin {
				return true
			}
			// A session can claim any time. One that has not come yet ends nothing.
			return !p.Before.IsZero() && !t.Before(p.Before) && t.Before(s.Through.Add(clockSlack))
		}
		if err := p.replay(ctx, w, s, unpacked); err != nil {
			return wire.Position{}, fmt.Errorf("cannot replay %s: %w", s.Key(), err)
		}
		if w.Stopped() {
			break
		}
	}
	return w.At(), nil
}

// Beyond returns the segments to replay on a backup that is at a position.
func (p *Plan) Beyond(at wire.Position) []Segment {
	return slices.DeleteFunc(slices.Clone(p.segments), func(s Segment) bool { return s.Last.Seq <= at.Seq })
}

func (p *Plan) replay(ctx context.Context, w *binlog.Writer, s Segment, unpacked *zstd.Decoder) error {
	object, err := p.Store.Get(ctx, p.key(s.Key()))
	if err != nil {
		return err
	}
	defer object.Close()
	source := &blamed{Reader: object}
	if err := unpacked.Reset(source); err != nil {
		return err
	}
	r, err := binlog.NewReader(unpacked)
	if err == nil {
		err = w.Copy(r, s.Last)
	}
	// The checksum is at the end, and tells damage from any other failure.
	if _, rest := io.Copy(io.Discard, unpacked); rest != nil {
		return cmp.Or(source.err, fmt.Errorf("it is damaged (%w)", rest))
	}
	return err
}

// A blamed reader remembers that a failure was its own.
type blamed struct {
	io.Reader
	err error
}

func (b *blamed) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		b.err = err
	}
	return n, err
}
