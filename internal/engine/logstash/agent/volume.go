package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"holdfast.dev/holdfast/internal/agent/podfile"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// Directories, each with an entry for a pipeline.
const (
	queuesDir      = logstashpod.DataDir + "/queue"
	deadLettersDir = logstashpod.DataDir + "/dead_letter_queue"
	keptDir        = logstashpod.DataDir + "/holdfast/pipelines"
)

// A keptPipeline stays with its queue, to drain it once the bundle no longer lists
// it, and to run while a newer revision fails.
type keptPipeline struct {
	logstashpod.Pipeline

	// Ran is false for a first revision that has only been offered.
	Ran bool `json:"ran,omitempty"`
}

func (a *Agent) pipeline(id string) *pipeline {
	if a.pipelines[id] == nil {
		a.pipelines[id] = &pipeline{id: id}
	}
	return a.pipelines[id]
}

// readVolume finds every pipeline that has left something on the volume.
func (a *Agent) readVolume() error {
	for _, dir := range []string{queuesDir, deadLettersDir, keptDir} {
		entries, err := os.ReadDir(a.path(dir))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, e := range entries {
			id, isKept := strings.CutSuffix(e.Name(), ".json")
			if e.IsDir() {
				a.pipeline(e.Name())
			} else if kept := new(keptPipeline); isKept && podfile.ReadJSON(a.path(dir, e.Name()), kept) == nil {
				// Without it, a queue that the bundle does not list shows as stranded.
				a.pipeline(id).kept = kept
			}
		}
	}
	return nil
}

func (a *Agent) keep(p *pipeline, kept keptPipeline) error {
	b, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	p.kept = &kept
	return writeFile(a.path(keptDir, p.id+".json"), b)
}

// readOrders reads what the provider wants, which the kubelet keeps current.
func (a *Agent) readOrders() error {
	var bundle logstashpod.Bundle
	drain, err := os.ReadFile(a.path(logstashpod.OrdersDir, logstashpod.DrainFile))
	if err = errors.Join(err, podfile.ReadJSON(a.path(logstashpod.PipelinesDir, logstashpod.PipelinesFile), &bundle)); err != nil {
		if a.process == nil {
			return err
		}
		a.Log.Warn("Keeping to the last orders", "error", err)
	} else {
		for _, p := range a.pipelines {
			p.listed = nil
		}
		for _, spec := range bundle.Pipelines {
			a.pipeline(spec.ID).listed = &spec
		}
		a.drain = string(drain)
	}
	if a.drain == "" && a.ending.IsZero() {
		a.leaving = time.Time{}
	} else if a.leaving.IsZero() {
		a.leaving = a.now
	}
	return nil
}

// countQueues reads the queues on which a decision may rest, and clears away what
// a removed pipeline no longer needs.
func (a *Agent) countQueues() {
	for _, p := range a.sorted() {
		p.before, p.queue = p.queue, queue{}
		mayDrain := p.listed == nil || !a.leaving.IsZero()
		mayReload := !p.behind.IsZero() || p.hasOtherSizes()
		if a.process == nil || mayDrain || mayReload {
			p.queue = readQueue(a.path(queuesDir, p.id))
		}
	}
	for _, p := range a.sorted() {
		if p.gone() && !a.mustDrain(p) {
			if err := a.deleteLeftovers(p); err != nil {
				a.Log.Warn("Cannot clear away a removed pipeline", "pipeline", p.id, "error", err)
			}
		}
	}
}

// deleteLeftovers deletes an empty queue, under the lock that Logstash holds on an open one.
func (a *Agent) deleteLeftovers(p *pipeline) error {
	p.backoff, p.ended, p.hasRun = nil, "", false
	if p.kept != nil && p.kept.Ran {
		// A new pipeline of this id must not fall back on it.
		if err := a.keep(p, keptPipeline{Pipeline: p.kept.Pipeline}); err != nil {
			return err
		}
	}
	dir := a.path(queuesDir, p.id)
	lock, err := os.OpenFile(filepath.Join(dir, ".lock"), os.O_RDWR|os.O_CREATE, 0o660)
	if err == nil {
		defer lock.Close()
		if isOpen := syscall.FcntlFlock(lock.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}) != nil; isOpen {
			return nil
		}
		p.queue = readQueue(dir)
		if !p.holdsEvents() {
			err = os.RemoveAll(dir)
		}
	}
	noFailure := err == nil || errors.Is(err, fs.ErrNotExist)
	// A running Logstash may be about to load the pipeline from an older pipelines.yml.
	textUnneeded := a.process == nil && !p.holdsEvents()
	if noFailure && textUnneeded && p.kept != nil {
		p.kept, err = nil, os.Remove(a.path(keptDir, p.id+".json"))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// queueLimit is a queue's share of the volume, or else the room that others have
// left it. Logstash does not open a queue that could not reach its limit.
func (a *Agent) queueLimit(q queue, share int64) (int64, error) {
	const least = 4 << 20
	free, err := a.freeBytes(a.path(logstashpod.DataDir))
	if err != nil {
		return 0, fmt.Errorf("cannot measure the volume: %w", err)
	}
	return max(min(share, q.fullPageBytes+free/10*9), least), nil
}

func freeBytes(dir string) (int64, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(dir, &disk)
	return int64(disk.Bavail) * int64(disk.Bsize), err //nolint:unconvert // The types differ between systems.
}
