package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// The states of a pipeline in the health report that tell more than that it is dead.
const (
	stateLoading  = "LOADING"
	stateRunning  = "RUNNING"
	stateFinished = "FINISHED"
)

// A observation is what Logstash's API shows of a pipeline.
type observation struct {
	state string
	// instance changes with each start, and path is the file that it was made
	// from. Both outlast the pipeline.
	instance, path string
	failures       int
	lastError      string
}

type nodeInfo struct {
	Version   string `json:"version"`
	Pipelines map[string]struct {
		Instance string `json:"ephemeral_id"`
		Graph    struct {
			Graph struct {
				Vertices []struct {
					Meta struct {
						Source struct{ Protocol, ID string }
					}
				}
			}
		}
	}
}

type healthReport struct {
	Indicators struct {
		Pipelines struct {
			Indicators map[string]struct {
				Details struct{ Status struct{ State string } }
			}
		}
	}
}

type nodeStats struct {
	Pipelines map[string]struct {
		Reloads struct {
			Failures  int
			LastError struct{ Message string } `json:"last_error"`
		}
		DeadLetters struct {
			Dropped int64 `json:"dropped_events"`
		} `json:"dead_letter_queue"`
	}
}

var errNotFound = errors.New("not found")

func (a *Agent) get(ctx context.Context, path string, into any) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d%s", a.LoopbackPort, path), nil)
	if err != nil {
		return err
	}
	rsp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer rsp.Body.Close()
	switch rsp.StatusCode {
	case http.StatusOK:
		return json.NewDecoder(rsp.Body).Decode(into)
	case http.StatusNotFound:
		return errNotFound
	}
	return fmt.Errorf("GET %s: %s", path, rsp.Status)
}

// observe asks Logstash about its pipelines. One that does not answer changes nothing.
func (a *Agent) observe(ctx context.Context) error {
	if a.process == nil || !a.process.stopping.IsZero() {
		return nil
	}
	for id := range a.process.log.takeTerminated() {
		if p := a.pipelines[id]; p != nil {
			p.running = nil
		}
	}
	seen, ok := a.askLogstash(ctx)
	if !ok {
		return nil
	}
	a.process.answered = a.now
	for _, p := range a.sorted() {
		if err := a.applyObservation(p, seen[p.id]); err != nil {
			return fmt.Errorf("cannot keep the pipeline %s on the volume: %w", p.id, err)
		}
	}
	return nil
}

// askLogstash reads the state after the file. Logstash shows a pipeline's file before it
// starts the inputs, so only a later RUNNING says that this file runs.
func (a *Agent) askLogstash(ctx context.Context) (map[string]observation, bool) {
	var info, again nodeInfo
	var health healthReport
	var stats nodeStats
	if a.get(ctx, "/_node/pipelines", &info) != nil {
		return nil, false
	}
	// A new instance is shown for a moment with the graph of the one before it.
	inDoubt := func(p *pipeline) bool {
		return info.Pipelines[p.id].Instance != p.seen.instance || p.offer != p.running
	}
	if a.any(inDoubt) && a.get(ctx, "/_node/pipelines?graph=true", &info) != nil {
		return nil, false
	}
	if a.any(func(p *pipeline) bool { return p.offer != p.running || p.backoff != nil }) {
		// There are no statistics before the first pipeline has been tried.
		if err := a.get(ctx, "/_node/stats/pipelines", &stats); err != nil && !errors.Is(err, errNotFound) {
			return nil, false
		}
	}
	if a.get(ctx, "/_health_report", &health) != nil || a.get(ctx, "/_node/pipelines", &again) != nil {
		return nil, false
	}
	a.version = info.Version

	seen := map[string]observation{}
	for id, p := range a.pipelines {
		s, now := p.seen, info.Pipelines[id]
		s.state = health.Indicators.Pipelines.Indicators[id].Details.Status.State
		if again.Pipelines[id].Instance != now.Instance {
			// The state may be that of a successor.
			s.state = stateLoading
		}
		for _, v := range now.Graph.Graph.Vertices {
			if v.Meta.Source.Protocol == "file" {
				s.instance, s.path = now.Instance, v.Meta.Source.ID
			}
		}
		if st, ok := stats.Pipelines[id]; ok {
			s.failures, s.lastError = st.Reloads.Failures, st.Reloads.LastError.Message
		}
		seen[id] = s
	}
	return seen, true
}
