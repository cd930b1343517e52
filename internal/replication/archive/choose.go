package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/replication/wire"
)

// A RestorePlan is what a restore reads.
type RestorePlan struct {
	History
	Backup Manifest
	// Before, if set, is the second at which the replay ends.
	Before time.Time
	// Time is the moment whose data it brings back.
	Time time.Time

	segments []Segment
}

// Predecessor returns the newest history that has a backup, or may have one.
func (d Directory) Predecessor(ctx context.Context) (string, error) {
	names, err := d.Store.Dirs(ctx)
	if err != nil {
		return "", err
	}
	for _, name := range slices.Backward(names) {
		c, err := d.History(name).Load(ctx)
		if _, unknownFormat := errors.AsType[FormatError](err); unknownFormat {
			return name, nil
		}
		if err != nil {
			return "", err
		}
		if len(c.Backups) > 0 {
			return name, nil
		}
	}
	return "", nil
}

// Choose returns how to restore exactly the target, or why that cannot be done.
func (d Directory) Choose(ctx context.Context, t wire.Target) (*RestorePlan, error) {
	names := []string{t.History}
	if t.History == "" {
		var err error
		if names, err = d.Store.Dirs(ctx); err != nil {
			return nil, err
		}
	}
	var all []*Catalog
	for _, name := range names {
		c, err := d.History(name).Load(ctx)
		if err != nil {
			return nil, fmt.Errorf("history %s: %w", name, err)
		}
		if len(c.Backups) > 0 && c.format == 0 {
			return nil, fmt.Errorf("history %s has lost its file %q", name, formatKey)
		}
		if len(c.Backups)+len(c.Segments) > 0 {
			all = append(all, c)
		}
	}
	if len(all) == 0 {
		return nil, errors.New("there are no backups there: check the name, namespace, prefix and history in restoreFrom")
	}
	switch fit := candidates(all, t); {
	case len(fit) == 1:
		return fit[0].plan(t)
	case len(fit) > 1:
		return nil, fmt.Errorf("several services of that name have written there: set restoreFrom.history. %s", describe(fit...))
	case t.Backup != "":
		return nil, fmt.Errorf("there is no complete backup %s. %s", t.Backup, describe(all...))
	}
	return nil, outside(t.Time, all...)
}

// candidates returns the histories that the target could mean.
func candidates(all []*Catalog, t wire.Target) []*Catalog {
	newest := slices.MaxFunc(all, func(a, b *Catalog) int { return a.end().Compare(b.end()) })
	fits := func(c *Catalog) bool {
		switch {
		case t.Backup != "":
			return slices.ContainsFunc(c.Backups, func(b Backup) bool { return b.Name == t.Backup })
		case len(all) == 1:
			return true
		case !t.Time.IsZero():
			return !t.Time.Before(began(c.Name)) && !t.Time.After(c.end())
		}
		// A history that ran beside the newest may be the one that is meant.
		return !c.precedes(newest)
	}
	return slices.DeleteFunc(slices.Clone(all), func(c *Catalog) bool { return !fits(c) })
}

// precedes reports whether c began first, and had ended when next began. Names start with the time.
func (c *Catalog) precedes(next *Catalog) bool {
	return c.Name < next.Name && c.end().Before(began(next.Name).Add(ClockSlack))
}

// end is the last moment that a history knows of.
func (c *Catalog) end() time.Time {
	head, _ := c.Head()
	end := head.Through
	for _, b := range c.Backups {
		if b.Finished.After(end) {
			end = b.Finished
		}
	}
	return end
}

// backupFor returns the named backup, or else the newest that is old enough. If that one
// is damaged, the user is told: an earlier one is not taken in its place.
func (c *Catalog) backupFor(t wire.Target) (Backup, bool) {
	for _, b := range slices.Backward(c.Backups) {
		finished := b.Finished
		if finished.IsZero() {
			finished = began(b.Name)
		}
		oldEnough := t.Time.IsZero() || !finished.After(t.Time)
		if b.Name == t.Backup {
			return b, true
		}
		if t.Backup == "" && oldEnough {
			return b, true
		}
	}
	return Backup{}, false
}

func (c *Catalog) plan(t wire.Target) (*RestorePlan, error) {
	b, found := c.backupFor(t)
	switch {
	case len(c.Backups) == 0:
		return nil, fmt.Errorf("history %s has no complete backup: to restore another, set restoreFrom.history", c.Name)
	case !found:
		return nil, outside(t.Time, c)
	case b.Damage != "":
		return nil, damagedBackup(b.Name, b.Damage)
	case t.Time.IsZero() && t.Backup != "":
		return &RestorePlan{History: c.History, Backup: b.Manifest, Time: b.Finished}, nil
	case !t.Time.IsZero() && t.Time.Before(b.Finished):
		return nil, fmt.Errorf("backup %s was finished at %s, after the time to restore", b.Name, stamp(b.Finished))
	}

	return c.replayPlan(b, t.Time)
}

// replayPlan goes on from a backup to a time, or with the zero time to the newest transaction.
func (c *Catalog) replayPlan(b Backup, until time.Time) (*RestorePlan, error) {
	run, afterGap := c.runOf(b)
	p := &RestorePlan{History: c.History, Backup: b.Manifest, Before: until, Time: until, segments: run.cover(b.After, until)}
	head, _ := c.Head()
	switch {
	case until.IsZero():
		p.Time = c.end()
		if afterGap == nil {
			return p, nil
		}
	case !until.After(run.Through):
		return p, nil
	case afterGap == nil, until.After(head.Through):
		return nil, outside(until, c)
	}
	return nil, fmt.Errorf("the archive has a gap: transactions %d to %d are missing. %s", run.Last.Later(b.After).Seq+1, afterGap.After.Seq, describe(c))
}

// runOf returns the run that a backup leads into, or zero, and the one after.
func (c *Catalog) runOf(b Backup) (run Run, next *Run) {
	for _, r := range c.Runs() {
		if r.After.Seq > b.After.Seq {
			return run, &r
		}
		if r.Last.Seq >= b.After.Seq {
			run = r
		}
	}
	return run, nil
}

// cover returns the segments that follow a position, as far as a time needs them.
func (r Run) cover(at wire.Position, before time.Time) []Segment {
	var out []Segment
	for _, s := range r.segments {
		if s.Last.Seq <= at.Seq {
			continue
		}
		out, at = append(out, s), s.Last
		if !before.IsZero() && !s.Through.Before(before) {
			break
		}
	}
	return out
}

func outside(t time.Time, in ...*Catalog) error {
	return fmt.Errorf("%s is outside what can be restored. %s", stamp(t), describe(in...))
}

// describe lists the newest windows of the newest histories.
func describe(all ...*Catalog) string {
	const shown = 3
	var out []string
	for _, c := range all[max(0, len(all)-shown):] {
		var windows []string
		var last wire.Position
		for i, b := range c.Whole() {
			switch run, _ := c.runOf(b); {
			case run.Through.Before(b.Finished):
				windows = append(windows, "backup "+b.Name)
			case i == 0 || run.Last != last:
				windows, last = append(windows, stamp(b.Finished)+" to "+stamp(run.Through)), run.Last
			}
		}
		if len(windows) == 0 {
			windows = []string{"no whole backup"}
		}
		out = append(out, fmt.Sprintf("History %s has %s", c.Name, strings.Join(windows[max(0, len(windows)-shown):], ", and ")))
	}
	return strings.Join(out, ". ")
}
