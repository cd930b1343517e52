package agent

import (
	"strings"
	"time"

	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// A pipeline is all that is known under one id.
type pipeline struct {
	id string
	// listed is the bundle's revision, or nil if the pipeline has been removed.
	listed *logstashpod.Pipeline
	// kept is the revision on the volume, or nil.
	kept *keptPipeline
	// queue is current only while it matters. before is its previous reading.
	queue, before queue
	letters       deadLetters
	backoff       *backoff
	// ended is a revision whose inputs have come to their end.
	ended string

	processState
}

// A processState is the part of a pipeline's state that is reset when Logstash exits.
type processState struct {
	// offer is what pipelines.yml has, and running what Logstash was last seen
	// to run. Either may be nil.
	offer, running *offer
	offered        map[string]*offer // By path.
	seen           observation
	hasRun         bool
	// behind is since when Logstash has not taken a change, and halting since
	// when it may have been trying to stop what runs.
	behind, halting time.Time
}

// A variant is what Logstash is asked to run. Two that differ need a reload.
type variant struct {
	revision string
	// idle says that the inputs have been taken out.
	idle bool
	// digest covers what else the pipeline reads as it starts.
	digest string
}

// An offer is one attempt to have Logstash run a variant. Each has a file of its
// own: Logstash names the file of what it runs, and tries a pipeline that has
// died again only if something about it has changed.
type offer struct {
	variant

	spec  logstashpod.Pipeline
	entry entry
	at    time.Time
	// limit is the size of the queue, which may be less than its share.
	limit int64
	// fallback says that it stands in for a revision that has failed.
	fallback bool
	// failures is Logstash's count of the pipeline's failures before this offer.
	failures int
	failed   bool
}

func (o *offer) failedOrFallback() bool { return o.failed || o.fallback }

// A backoff is the failure of the variant that is wanted.
type backoff struct {
	variant

	why   string
	pause time.Duration
	retry time.Time
}

func (p *pipeline) holdsEvents() bool { return p.queue.events > 0 || p.queue.err != nil }

// takesEvents reports whether inputs are open that Logstash is about to close.
func (p *pipeline) takesEvents() bool {
	offerFailed := p.offer != nil && p.offer.failed
	return p.running != nil && !p.running.idle && !offerFailed
}

func (p *pipeline) hasFallback(revision string) bool {
	return p.kept.Ran && p.kept.Revision != revision
}

func (p *pipeline) active() bool { return p.seen.state == stateRunning || p.seen.state == stateLoading }

// gone reports whether a pipeline has been removed, has stopped, and has left no events.
func (p *pipeline) gone() bool {
	stopped := p.offer == nil && !p.active()
	return p.listed == nil && stopped && !p.holdsEvents()
}

// applyObservation judges the offer by what Logstash shows.
func (a *Agent) applyObservation(p *pipeline, s observation) error {
	p.seen = s
	shown, o := p.offered[s.path], p.offer
	was := p.running
	switch {
	case s.state == stateRunning && shown != nil:
		p.running, p.hasRun = shown, true
	case s.state != stateLoading:
		p.running = nil
	}
	mayBeStopping := o == nil || s.state == stateLoading
	switch {
	case p.running == nil, p.running == o, p.running != was:
		p.halting = time.Time{}
	case p.halting.IsZero() && mayBeStopping:
		p.halting = a.now
	}

	switch {
	case o == nil:
		if !p.active() {
			p.behind = time.Time{}
		}
	case s.state == stateLoading:
	case shown == o && s.state == stateRunning:
		return a.succeed(p)
	case shown == o && s.state == stateFinished && s.failures == o.failures:
		// Logstash leaves the queue of such a pipeline as it is.
		p.ended, p.hasRun = o.revision, true
		return a.succeed(p)
	case o.failed:
	case shown == o, s.failures > o.failures && a.over(2*reloadInterval, o.at):
		// An earlier failure may be that of the offer before.
		a.fail(p)
	}
	return nil
}

func (a *Agent) succeed(p *pipeline) error {
	o := p.offer
	o.failed, o.failures, p.behind = false, p.seen.failures, time.Time{}
	if !o.fallback {
		p.backoff = nil
	}
	if p.kept.Ran && p.kept.Revision == o.revision {
		return nil
	}
	return a.keep(p, keptPipeline{Pipeline: o.spec, Ran: true})
}

func (a *Agent) fail(p *pipeline) {
	o, pause := p.offer, firstRetry*a.Second
	o.failed, p.behind = true, time.Time{}
	if o.fallback && p.backoff != nil {
		// Nothing runs, so there is nothing that trying again could disturb.
		p.backoff.retry = a.now.Add(pause)
		return
	}
	if p.backoff != nil && p.backoff.variant == o.variant {
		pause = min(2*p.backoff.pause, lastRetry*a.Second)
	}
	var lastError string
	// A crash is not counted, and leaves the error of some earlier failure.
	if p.seen.failures > o.failures {
		lastError = p.seen.lastError
	}
	why := a.redact(explain(lastError, a.process.log.causes(p.id)), &o.spec)
	if p.backoff != nil && strings.Contains(why, leakedLock) {
		why = p.backoff.why
	}
	p.backoff = &backoff{variant: o.variant, why: why, pause: pause, retry: a.now.Add(pause)}
	a.Log.Warn("A pipeline has failed", "pipeline", p.id, "revision", o.revision, "error", why)
}

// hasOtherSizes reports whether p runs with other sizes than its shares of the volume.
func (p *pipeline) hasOtherSizes() bool {
	if p.listed == nil || p.offer == nil || p.offer != p.running {
		return false
	}
	return p.offer.limit != p.listed.QueueBytes || p.offer.spec.DeadLetterBytes != p.listed.DeadLetterBytes
}

// resizeDue reports whether p's shares have changed, or its queue now has the room
// that it lacked.
func (a *Agent) resizeDue(p *pipeline) bool {
	if !p.hasOtherSizes() {
		return false
	}
	was, want := p.offer.spec, p.listed
	limit, err := a.queueLimit(p.queue, want.QueueBytes)
	sharesChanged := was.QueueBytes != want.QueueBytes || was.DeadLetterBytes != want.DeadLetterBytes
	hasRoomNow := err == nil && limit == want.QueueBytes
	return sharesChanged || hasRoomNow
}

func (a *Agent) shouldResize(p *pipeline) bool { return a.resizeDue(p) && p.mayResize() }

// mayResize holds back the reload of a pipeline whose output may be down, since
// that ends in a restart, unless the queue is about to need the room.
func (p *pipeline) mayResize() bool {
	advancing := p.before.oldest != 0 && p.queue.oldest > p.before.oldest
	flows := !p.holdsEvents() || advancing
	was := p.offer.limit
	needsRoom := p.listed.QueueBytes > was && p.queue.fullPageBytes >= was/2
	deadLettersToggled := (p.offer.spec.DeadLetterBytes > 0) != (p.listed.DeadLetterBytes > 0)
	return flows || needsRoom || deadLettersToggled
}
