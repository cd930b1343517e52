package agent

import (
	"reflect"
	"slices"

	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// publish makes what the agent knows its status.
func (a *Agent) publish() {
	s := logstashpod.Status{Version: a.version, Serving: a.serving(), Drain: a.drain, Drained: a.drained()}
	s.Disk = a.meter.Measure(a.path(logstashpod.DataDir))
	s.DeadLettersUnflushed = a.unflushed && a.any(func(p *pipeline) bool { return p.listed != nil && p.listed.DeadLetterBytes > 0 })
	if p := a.process; p != nil {
		stillOpen := p.served && !a.inputsOff()
		p.served = s.Serving || stillOpen
		s.OldVariables = a.oldVariables()
	}
	for _, p := range a.sorted() {
		if ps := a.report(p); ps.State != logstashpod.Removed || ps.DeadLetterBytes > 0 {
			s.Pipelines = append(s.Pipelines, ps)
		}
	}
	if a.over(countInterval, a.counted) || !reflect.DeepEqual(uncounted(s), uncounted(a.Status())) {
		a.counted = a.now
		a.status.Store(&s)
	}
}

func uncounted(s logstashpod.Status) logstashpod.Status {
	s.Pipelines = slices.Clone(s.Pipelines)
	for i := range s.Pipelines {
		s.Pipelines[i].Waiting = min(s.Pipelines[i].Waiting, 1)
	}
	return s
}

// serving reports whether the pod belongs in the Service. It stays there while an
// output is down, and while a new pipeline that has never worked fails.
func (a *Agent) serving() bool {
	if a.process == nil || !a.process.stopping.IsZero() {
		return false
	}
	if !a.leaving.IsZero() || a.over(blindPatience, a.process.answered) {
		return false
	}
	works := false
	for _, p := range a.sorted() {
		state := a.state(p)
		loading := state == logstashpod.Starting || state == logstashpod.Reloading
		switch {
		case loading && !a.process.served, state == logstashpod.Failed && p.kept.Ran:
			return false
		case state == logstashpod.Running, state == logstashpod.Reloading, state == logstashpod.Finished:
			works = true
		}
	}
	return works
}

func (a *Agent) state(p *pipeline) logstashpod.State {
	switch o := p.offer; {
	case p.listed == nil && p.kept == nil && p.holdsEvents():
		return logstashpod.Stranded
	case p.gone():
		return logstashpod.Removed
	case p.listed == nil, a.drain != "":
		return logstashpod.Draining
	case o == nil:
		return logstashpod.Starting
	case p.ended == o.revision && !o.failed:
		return logstashpod.Finished
	case p.running != nil && p.seen.state == stateRunning && !p.running.idle:
		return logstashpod.Running
	case o.failed, p.backoff != nil && !o.fallback && !p.hasFallback(o.revision):
		return logstashpod.Failed
	case p.hasRun:
		return logstashpod.Reloading
	}
	return logstashpod.Starting
}

func (a *Agent) report(p *pipeline) logstashpod.PipelineStatus {
	s := logstashpod.PipelineStatus{ID: p.id, State: a.state(p), DeadLettersFilling: p.filling(), DeadLettersDropped: p.letters.dropped > 0}
	s.BacklogBytes = backlogBytes(a.path(queuesDir, p.id))
	if a.process != nil && a.process.log.skipped(p.id) {
		s.DeadLettersDropped = true
	}
	if s.State == logstashpod.Finished {
		s.Revision = p.ended
	} else if p.running != nil {
		s.Revision = p.running.revision
	}
	if p.backoff != nil {
		s.Faulty, s.Error = p.backoff.revision, p.backoff.why
	} else if p.running != nil {
		// Logstash calls a pipeline running while it starts an input again and again.
		if why := a.process.log.inputFault(p.id, a.now.Add(-countInterval*a.Second)); why != "" {
			s.Faulty, s.Error = p.running.revision, a.redact(why, &p.running.spec)
		}
	}
	if s.State == logstashpod.Draining || s.State == logstashpod.Stranded {
		s.Waiting = p.queue.events
		if s.Error == "" && p.queue.err != nil && p.before.err != nil {
			s.Error = p.queue.err.Error()
		}
	}
	if s.State == logstashpod.Removed || a.drained() {
		s.DeadLetterBytes = deadLetterBytes(a.path(deadLettersDir, p.id))
	}
	return s
}
