package status

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"k8s.io/apimachinery/pkg/util/duration"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/cli/screen"
	"holdfast.dev/holdfast/internal/engine"
)

type row = []screen.Cell

func (s State) cell(text string) screen.Cell {
	switch {
	case s == Healthy:
		return screen.Good(text)
	case s.OK():
		return screen.Busy(text)
	}
	return screen.Bad(text)
}

func label(name string) string { return fmt.Sprintf("%-14s", name+":") }

// Draw puts what needs a person first, and the commands last.
func (r *Report) Draw(p *screen.Page, now time.Time) {
	p.Text("", screen.Bold(fmt.Sprintf("%s %s in %s", r.Kind, r.Name, r.Namespace)))
	state := fmt.Sprintf("%s, %d of %s ready", r.State, r.ReadyMembers, screen.Count(int(r.Wanted), "member"))
	if someAreLeaving := r.ReadyMembers > r.Wanted; someAreLeaving {
		state = fmt.Sprintf("%s, %s ready and %d wanted", r.State, screen.Count(int(r.ReadyMembers), "member"), r.Wanted)
	}
	if r.Health != "" {
		state += ", " + r.Health
	}
	p.Text(label("State"), r.State.cell(state))
	p.Text(label("Version"), screen.Plain(cmp.Or(r.Version, "none yet")))
	if f := r.Follow; f != nil {
		p.Text(label("Follow"), screen.Plain(following(f)))
	}
	if b := r.Backup; b != nil {
		p.Text(label("Backups"), screen.Plain(backups(b, now)))
	}
	if len(r.Certificates) > 0 {
		p.Text(label("Certificates"), r.expiries(now))
	}
	for _, line := range r.details.Lines {
		p.Text(label(line.Label), screen.Plain(line.Text))
	}
	for i, f := range r.Findings {
		if i == 0 {
			p.Gap()
		}
		p.Text(label(string(f.State)), f.State.cell(f.Message))
	}
	r.drawMembers(p)
	r.drawVolumes(p)
	for _, t := range r.details.Tables {
		drawTable(p, t)
	}
	for _, what := range r.Unknown {
		p.Gap()
		p.Text("", screen.Busy(what))
	}
	for _, h := range r.Hints {
		p.Gap()
		p.Text("", screen.Plain(h.Why))
		p.Command(h.Command)
	}
}

func following(f *managed.FollowObservation) string {
	switch {
	case f.CopiedPercent != nil:
		return fmt.Sprintf("%s, about %d%% done", f.State, *f.CopiedPercent)
	case f.LagSeconds == nil:
		return f.State
	case *f.LagSeconds == 0:
		return f.State + ", level with the source"
	}
	return fmt.Sprintf("%s, over %d s behind", f.State, *f.LagSeconds)
}

func backups(b *managed.BackupStatus, now time.Time) string {
	if b.LastSuccess == nil {
		return "none yet"
	}
	text := fmt.Sprintf("last %s (%s)", screen.Relative(b.LastSuccess.Time.Time, now), b.LastSuccess.Name)
	if b.RestorableFrom != nil && b.RestorableUntil != nil {
		text += fmt.Sprintf("\nrestorable from %s to %s", b.RestorableFrom.UTC().Format(time.RFC3339), b.RestorableUntil.UTC().Format(time.RFC3339))
	}
	if d := b.LastDrill; d != nil {
		text += fmt.Sprintf("\nlast drill passed %s, in %d s", screen.Relative(d.Time.Time, now), d.Seconds)
	}
	return text
}

func (r *Report) expiries(now time.Time) screen.Cell {
	style := screen.Plain
	var parts []string
	for _, c := range r.Certificates {
		left := duration.ShortHumanDuration(c.NotAfter.Sub(now)) + " left"
		if c.NotAfter.Time.Before(now) {
			style, left = screen.Bad, "EXPIRED"
		}
		parts = append(parts, c.Name+" "+left)
	}
	return style(strings.Join(parts, ", "))
}

func (r *Report) drawMembers(p *screen.Page) {
	var rows []row
	for _, m := range r.Members {
		state, lag, restarts := screen.Good("Ready"), "", ""
		if !m.Ready {
			state = screen.Bad(cmp.Or(m.Pod, podNotReady))
		}
		if m.LagSeconds != nil {
			lag = duration.HumanDuration(time.Duration(*m.LagSeconds * float64(time.Second)))
		}
		if m.Restarts > 0 {
			restarts = fmt.Sprint(m.Restarts)
		}
		rows = append(rows, row{screen.Plain(m.Name), state, screen.Plain(lag), screen.Plain(restarts), screen.Plain(shorten(m.Node)), screen.Plain(m.roleLabel), screen.Plain(m.Progress)})
	}
	p.Table([]string{"MEMBER", "STATE", "LAG", "RESTARTS", "NODE", "ROLE", "PROGRESS"}, rows, "NODE")
}

// shorten keeps the end of the first label of a node's name, which is where cloud
// providers' names differ.
func shorten(node string) string {
	const most = 17
	if len(node) > most {
		node, _, _ = strings.Cut(node, ".")
	}
	if len(node) > most {
		return ".." + node[len(node)-most+2:]
	}
	return node
}

func (r *Report) drawVolumes(p *screen.Page) {
	var rows []row
	for _, v := range r.Volumes {
		size, state := cmp.Or(v.Capacity, v.Requested).String(), screen.Good(string(v.State))
		switch {
		case v.State == managed.VolumeGrowing || v.State == managed.VolumeAwaitingNode:
			state = screen.Busy("Growing to " + v.Requested.String())
		case v.State != managed.VolumeReady:
			state = screen.Bad(string(v.State))
		case v.Member == "":
			state = screen.Plain("Unused")
		}
		rows = append(rows, row{screen.Plain(v.Name), screen.Plain(size), v.use(), screen.Plain(v.StorageClassName), state})
	}
	p.Table([]string{"VOLUME", "SIZE", "USED", "CLASS", "STATE"}, rows, "CLASS")
}

func (v Volume) use() screen.Cell {
	if v.Used == nil {
		return screen.Plain("")
	}
	total := max(v.Used.Value()+v.Available.Value(), 1)
	percent := 100 * v.Used.Value() / total
	text := fmt.Sprintf("%s (%d%%)", humanize.IBytes(uint64(v.Used.Value())), percent)
	if total > 2*cmp.Or(v.Capacity, v.Requested).Value() {
		text = fmt.Sprintf("%d%% (shared)", percent)
	}
	if percent >= 85 {
		return screen.Bad(text)
	}
	return screen.Plain(text)
}

var styles = map[engine.Tone]func(string) screen.Cell{engine.Neutral: screen.Plain, engine.Good: screen.Good, engine.Busy: screen.Busy}

func drawTable(p *screen.Page, t engine.Table) {
	rows := make([]row, len(t.Rows))
	for i, cells := range t.Rows {
		for _, cell := range cells {
			rows[i] = append(rows[i], styles[cell.Tone](cell.Text))
		}
	}
	p.Table(t.Header, rows)
}

// drawAll has a line for each service.
func drawAll(p *screen.Page, all []Summary, namespaces bool, now time.Time) {
	var rows []row
	for _, s := range all {
		namespace, backup := "", ""
		if namespaces {
			namespace = s.Namespace
		}
		if s.Backup != nil && s.Backup.LastSuccess != nil {
			backup = duration.ShortHumanDuration(now.Sub(s.Backup.LastSuccess.Time.Time)) + " ago"
		}
		rows = append(rows, row{
			screen.Plain(namespace), screen.Plain(s.Name), screen.Plain(s.Engine), screen.Plain(s.Version),
			screen.Plain(fmt.Sprintf("%d/%d", s.ReadyMembers, s.Wanted)), screen.Plain(backup), s.State.cell(string(s.State)),
		})
	}
	p.Table([]string{"NAMESPACE", "NAME", "ENGINE", "VERSION", "READY", "BACKUP", "STATE"}, rows, "VERSION", "BACKUP")
	if len(rows) == 0 {
		p.Text("", screen.Plain("There are no services."))
	}
}
