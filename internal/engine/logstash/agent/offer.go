package agent

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/agent/podfile"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// An entry is an item of pipelines.yml. The text is in a file, for Logstash would
// replace every ${} in config.string, also in comments and scripts.
type entry struct {
	logstashpod.Settings

	ID              string `json:"pipeline.id"`
	Path            string `json:"path.config"`
	QueueSize       string `json:"queue.max_bytes"`
	PageSize        string `json:"queue.page_capacity"`
	DeadLetters     bool   `json:"dead_letter_queue.enable"`
	DeadLettersSize string `json:"dead_letter_queue.max_bytes,omitempty"`
}

// offerPipelines brings pipelines.yml up to date.
func (a *Agent) offerPipelines() error {
	changed := a.process == nil
	entries := []entry{}
	for _, p := range a.sorted() {
		next, err := a.nextOffer(p)
		if err != nil {
			return fmt.Errorf("cannot write the pipeline %s: %w", p.id, err)
		}
		if next != p.offer {
			p.offer, changed = next, true
			if a.process != nil && p.behind.IsZero() {
				p.behind = a.now
			}
		}
		if next != nil {
			entries = append(entries, next.entry)
		}
	}
	if !changed {
		return nil
	}
	b, err := json.MarshalIndent(entries, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(a.path(configDir, "pipelines.yml"), b)
}

// nextOffer returns what Logstash is to run under p's id, if anything.
func (a *Agent) nextOffer(p *pipeline) (*offer, error) {
	spec := p.listed
	if spec == nil {
		if !a.mustDrain(p) {
			return nil, nil
		}
		spec = &p.kept.Pipeline
	}
	want, text := a.variantOf(p, *spec)
	o, back := p.offer, p.backoff
	if back != nil && back.variant != want {
		p.backoff, back = nil, nil
	}

	backingOff := back != nil && a.now.Before(back.retry)
	if backingOff && o != nil && o.failedOrFallback() {
		if o.fallback || !p.hasFallback(spec.Revision) {
			return o, nil
		}
		last := p.kept.Pipeline
		last.QueueBytes, last.DeadLetterBytes = spec.QueueBytes, spec.DeadLetterBytes
		v, text := a.variantOf(p, last)
		if p.running != nil && p.running.variant == v {
			// A text that does not parse has left the pipeline running.
			p.running.fallback = true
			return p.running, nil
		}
		return a.newOffer(p, last, v, text, true)
	}
	retry := o != nil && o.failed && p.seen.state != stateLoading
	outdated := o == nil || o.variant != want
	if outdated || retry || a.shouldResize(p) {
		return a.newOffer(p, *spec, want, text, false)
	}
	o.fallback = false
	return o, nil
}

// mustDrain reports whether a removed pipeline still has to run. One that takes events
// from other pipelines runs until every other removed pipeline is empty too.
func (a *Agent) mustDrain(p *pipeline) bool {
	if p.kept == nil {
		return false
	}
	sends := func(q *pipeline) bool { return q.listed == nil && q.kept != nil && q.holdsEvents() }
	mayReceive := len(addresses(p.kept.Text)) > 0 && a.any(sends)
	return p.holdsEvents() || mayReceive
}

func (a *Agent) variantOf(p *pipeline, spec logstashpod.Pipeline) (variant, []byte) {
	v, text := variant{revision: spec.Revision, idle: p.listed == nil || a.inputsOff() || p.ended == spec.Revision}, spec.Text
	// The output reads the CA only as it starts. Most pods have none.
	read, _ := os.ReadFile(a.path(logstashpod.OpenSearchDir, wellknown.KeyCA))
	if v.idle {
		var taken []string
		for _, q := range a.sorted() {
			if p.listed == nil && q.listed != nil {
				taken = append(taken, addresses(q.listed.Text)...)
			}
		}
		text = withoutInputs(text, p.id, taken)
		read = slices.Concat(read, text)
	}
	v.digest = fmt.Sprintf("%x", sha256.Sum256(read))
	return v, text
}

func (a *Agent) newOffer(p *pipeline, spec logstashpod.Pipeline, v variant, text []byte, fallback bool) (*offer, error) {
	// No queue gets an event before the volume has a text that can drain it.
	if p.kept == nil || !p.kept.Ran {
		if err := a.keep(p, keptPipeline{Pipeline: spec}); err != nil {
			return nil, err
		}
	}
	limit, err := a.queueLimit(readQueue(a.path(queuesDir, p.id)), spec.QueueBytes)
	if err != nil {
		return nil, err
	}
	a.offers++
	if p.ended != spec.Revision {
		p.ended = ""
	}
	o := &offer{variant: v, spec: spec, at: a.now, limit: limit, fallback: fallback, failures: p.seen.failures, entry: entry{
		Settings: spec.Settings, ID: p.id, Path: a.path(textsDir, fmt.Sprintf("%s.%s.%d.conf", p.id, v.revision, a.offers)),
		QueueSize: kilobytes(limit), PageSize: kilobytes(min(limit/4, 64<<20)), DeadLetters: spec.DeadLetterBytes > 0,
	}}
	if o.entry.DeadLetters {
		o.entry.DeadLettersSize = kilobytes(a.deadLetterLimit(p, spec.DeadLetterBytes))
	}
	if spec.Confidential {
		a.output.hideValuesOf(spec.Text)
	}
	p.forgetOffers()
	p.offered[o.entry.Path] = o
	if a.process != nil {
		a.process.log.forget(p.id)
	}
	a.Log.Info("Offering a pipeline", "pipeline", p.id, "revision", v.revision, "inputs", !v.idle)
	return o, writeFile(o.entry.Path, text)
}

// forgetOffers drops the offers that Logstash can no longer be reading or loading.
func (p *pipeline) forgetOffers() {
	if p.offered == nil {
		p.offered = map[string]*offer{}
	}
	for path, o := range p.offered {
		if p.behind.IsZero() && o != p.offer && o != p.running {
			delete(p.offered, path)
			_ = os.Remove(path) // It is in an emptyDir.
		}
	}
}

func kilobytes(n int64) string { return fmt.Sprintf("%dkb", n>>10) }

// writeFile replaces a file, in a directory that may not exist yet.
func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return podfile.Replace(path, content, 0o660)
}
