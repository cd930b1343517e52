package testbed

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A Sink takes events from Logstash's http output.
type Sink struct {
	// Down makes it answer with an error that the output retries.
	Down atomic.Bool

	url    string
	events sync.Map // Notes, by message.
}

// NewSink returns a sink that lasts as long as the test.
func NewSink(t *testing.T) *Sink {
	t.Helper()
	s := &Sink{}
	server := &httptest.Server{Listener: Got(new(net.ListenConfig).Listen(t.Context(), "tcp", labAddress+":0"))(t), Config: &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var e struct{ Message, Note string }
			if s.Down.Load() || json.NewDecoder(r.Body).Decode(&e) != nil {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			s.events.Store(e.Message, e.Note)
		}),
	}}
	server.Start()
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// Output returns the section of a pipeline that sends to it.
func (s *Sink) Output() string {
	return fmt.Sprintf(`output { http { url => %q http_method => "post" } }`, s.url)
}

// Note returns the field note of an event that has arrived.
func (s *Sink) Note(message string) any {
	note, _ := s.events.Load(message)
	return note
}

// Has returns a check that all of the events have arrived.
func (s *Sink) Has(messages []string) func() error {
	return func() error {
		missing := 0
		for _, m := range messages {
			if s.Note(m) == nil {
				missing++
			}
		}
		if missing > 0 || len(messages) == 0 {
			return fmt.Errorf("%d of %d events have not arrived", missing, len(messages))
		}
		return nil
	}
}

var lastEvent atomic.Int64

// post sends a new event, and returns its message if it was accepted.
func post(ctx context.Context, c *http.Client, host string, padding int) (string, error) {
	message := fmt.Sprint("e", lastEvent.Add(1), strings.Repeat("x", padding))
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+host+":8080", strings.NewReader(message))
	if err != nil {
		return "", err
	}
	req.Header.Set("Content-Type", "text/plain")
	rsp, err := c.Do(req)
	if err != nil {
		return "", err
	}
	defer rsp.Body.Close()
	if _, err := io.Copy(io.Discard, rsp.Body); err != nil || rsp.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %v", rsp.Status, err) //nolint:errorlint // It may be nil.
	}
	return message, nil
}

// Send has one pod accept n events, and returns their messages.
func (l *Logstash) Send(t *testing.T, ordinal, n int) []string {
	t.Helper()
	return l.SendPadded(t, ordinal, n, 0)
}

// SendPadded is Send for events that are so many bytes longer.
func (l *Logstash) SendPadded(t *testing.T, ordinal, n, padding int) []string {
	t.Helper()
	c, ip := &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{}}, l.Pod(t, ordinal).Status.PodIP
	defer c.CloseIdleConnections()
	messages := make([]string, n)
	for i := range messages {
		Must(t, Eventually(t.Context(), func() (err error) { messages[i], err = post(t.Context(), c, ip, padding); return err }))
	}
	return messages
}

// Refuses returns a check that a pod's input takes no event.
func (l *Logstash) Refuses(t *testing.T, ordinal int) func() error {
	ip := l.Pod(t, ordinal).Status.PodIP
	return func() error {
		if c, err := (&net.Dialer{Timeout: time.Second}).DialContext(t.Context(), "tcp", ip+":8080"); err == nil {
			return fmt.Errorf("%s listens: %v", l.Member(ordinal), c.Close()) //nolint:errorlint // It may be nil.
		}
		return nil
	}
}

// Stream sends events through the Service, over connections that stay open, until
// stop returns those that were accepted.
func (l *Logstash) Stream(t *testing.T) (stop func() []string) {
	ctx, cancel := context.WithCancel(t.Context())
	var (
		wg       sync.WaitGroup
		mu       sync.Mutex
		accepted []string
	)
	for range 8 {
		wg.Go(func() {
			c := &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{}}
			defer c.CloseIdleConnections()
			for ; ctx.Err() == nil; Pause(ctx, 100*time.Millisecond) {
				if message, err := post(ctx, c, l.Base()+"."+l.Namespace+".svc", 0); err == nil {
					mu.Lock()
					accepted = append(accepted, message)
					mu.Unlock()
				}
			}
		})
	}
	return func() []string {
		cancel()
		wg.Wait()
		return accepted
	}
}
