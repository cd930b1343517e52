package agent

import (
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
	setback       *setback
	// ended is a revision whose inputs have come to their end.
	ended string

	life
}

// A life is what ends with the Logstash process.
type life struct {
	// offer is what pipelines.yml has, and running what Logstash was last seen
	// to run. Either may be nil.
	offer, running *offer
	offered        map[string]*offer // By path.
	seen           sighting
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

// A setback is the failure of the variant that is wanted.
type setback struct {
	variant

	why   string
	pause time.Duration
	retry time.Time
}

func (p *pipeline) holdsEvents() bool { return p.queue.events > 0 || p.queue.err != nil }

// takesEvents reports whether inputs are open that Logstash is about to close.
func (p *pipeline) takesEvents() bool {
	return p.running != nil && !p.running.idle && (p.offer == nil || !p.offer.failed)
}

func (p *pipeline) hasFallback(revision string) bool {
	return p.kept.Ran && p.kept.Revision != revision
}

func (p *pipeline) active() bool { return p.seen.state == stateRunning || p.seen.state == stateLoading }

// see judges the offer by what Logstash shows.
func (a *Agent) see(p *pipeline, s sighting) error {
	p.seen = s
	shown, o := p.offered[s.path], p.offer
	was := p.running
	switch {
	case s.state == stateRunning && shown != nil:
		p.running, p.hasRun = shown, true
	case s.state != stateLoading:
		p.running = nil
	}
	switch {
	case p.running == nil, p.running == o, p.running != was:
		p.halting = time.Time{}
	case p.halting.IsZero() && (o == nil || s.state == stateLoading):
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
		p.setback = nil
	}
	if p.kept.Ran && p.kept.Revision == o.revision {
		return nil
	}
	return a.keep(p, keptPipeline{Pipeline: o.spec, Ran: true})
}

func (a *Agent) fail(p *pipeline) {
	o, pause := p.offer, firstRetry*a.Second
	o.failed, p.behind = true, time.Time{}
	if o.fallback && p.setback != nil {
		// Nothing runs, so there is nothing that trying again could disturb.
		p.setback.retry = a.now.Add(pause)
		return
	}
	if p.setback != nil && p.setback.variant == o.variant {
		pause = min(2*p.setback.pause, lastRetry*a.Second)
	}
	var lastError string
	// A crash is not counted, and leaves the error of some earlier failure.
	if p.seen.failures > o.failures {
		lastError = p.seen.lastError
	}
	why := a.redact(explain(lastError, a.process.log.causes(p.id)), &o.spec)
	p.setback = &setback{variant: o.variant, why: why, pause: pause, retry: a.now.Add(pause)}
	a.Log.Warn("A pipeline has failed", "pipeline", p.id, "revision", o.revision, "error", why)
}

// offShare reports whether p runs with other sizes than its shares of the volume.
func (p *pipeline) offShare() bool {
	return p.listed != nil && p.offer != nil && p.offer == p.running &&
		(p.offer.limit != p.listed.QueueBytes || p.offer.spec.DeadLetterBytes != p.listed.DeadLetterBytes)
}

// resizeDue reports whether p's shares have changed, or its queue now has the room
// that it lacked.
func (a *Agent) resizeDue(p *pipeline) bool {
	if !p.offShare() {
		return false
	}
	was, want := p.offer.spec, p.listed
	limit, err := a.queueLimit(p.queue, want.QueueBytes)
	return was.QueueBytes != want.QueueBytes || was.DeadLetterBytes != want.DeadLetterBytes || err == nil && limit == want.QueueBytes
}

// mayResize holds back the reload of a pipeline whose output may be down, since
// that ends in a restart, unless the queue is about to need the room.
func (p *pipeline) mayResize() bool {
	flows := !p.holdsEvents() || p.before.oldest != 0 && p.queue.oldest > p.before.oldest
	was := p.offer.limit
	return flows || p.listed.QueueBytes > was && p.queue.fullPageBytes >= was/2 || (p.offer.spec.DeadLetterBytes > 0) != (p.listed.DeadLetterBytes > 0)
}
