package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // The provider's image has no zone files.

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/util/intstr"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

const defaultTimeout = 30 * time.Minute

// A rollout is a FleetUpdate's spec, parsed.
type rollout struct {
	change  change
	targets selection
	stages  []stage
}

type stage struct {
	v1alpha1.Stage
	selection

	timeout, soak time.Duration
	window        *window
}

// A refusalError is why there is no plan.
type refusalError struct{ reason, message string }

func (r refusalError) Error() string { return r.message }

func parse(fu *v1alpha1.FleetUpdate, now time.Time) (rollout, error) {
	var r rollout
	var err1, err2 error
	r.change, err1 = parseChange(fu)
	r.targets, err2 = parseSelection("targets", fu.Spec.Targets.Selection)
	err := cmp.Or(err1, err2)
	for i, in := range fu.Spec.Stages {
		s, failed := parseStage(fmt.Sprintf("stages[%d]", i), in, now)
		r.stages, err = append(r.stages, s), cmp.Or(err, failed)
	}
	if err != nil {
		return r, refusalError{"InvalidSpec", err.Error() + "."}
	}
	return r, nil
}

func parseStage(path string, in v1alpha1.Stage, now time.Time) (s stage, err error) {
	s = stage{Stage: in, timeout: duration(in.Timeout, defaultTimeout), soak: duration(in.Soak, 0)}
	if in.Window != nil {
		if s.window, err = parseWindow(*in.Window, now); err != nil {
			return s, fmt.Errorf("%s.window.%w", path, err)
		}
	}
	s.selection, err = parseSelection(path, in.Selection)
	return s, err
}

func duration(d *v1alpha1.Duration, otherwise time.Duration) time.Duration {
	if d == nil {
		return otherwise
	}
	parsed, _ := time.ParseDuration(string(*d)) // The schema has checked it.
	return parsed
}

// concurrency is how many of a stage's n targets may be changing at once.
func (s stage) concurrency(n int) int {
	most, _ := intstr.GetScaledValueFromIntOrPercent(s.MaxConcurrency, n, false) // Zero if it is absent.
	return max(most, 1)
}

type window struct {
	schedule cron.Schedule
	zone     *time.Location
	length   time.Duration
}

func parseWindow(in v1alpha1.Window, now time.Time) (w *window, err error) {
	w = &window{length: duration(&in.Duration, 0)}
	if w.zone, err = time.LoadLocation(in.TimeZone); err != nil {
		return nil, fmt.Errorf("timeZone: %w: write an IANA name, such as Europe/Berlin", err)
	}
	// The parser panics on a zone with nothing after it, and an interval has no start.
	if strings.ContainsAny(in.Schedule, "=@") {
		return nil, errors.New("schedule: write the five fields of cron, and the zone in timeZone")
	}
	if w.schedule, err = cron.ParseStandard(in.Schedule); err != nil {
		return nil, fmt.Errorf("schedule: %w", err)
	}
	if w.opens(now).IsZero() {
		return nil, errors.New("schedule names a day that never comes")
	}
	return w, nil
}

// opens returns the start of the window that now is in, or else of the next.
func (w *window) opens(now time.Time) time.Time {
	return w.schedule.Next(now.Add(-w.length).In(w.zone))
}
