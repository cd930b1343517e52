package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"holdfast.dev/holdfast/internal/agent/podfile"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// What the agent writes for Logstash.
const (
	configDir = logstashpod.RunDir + "/config"
	textsDir  = logstashpod.RunDir + "/pipelines"
	// tempDir is Ruby's. It refuses an emptyDir itself, which anyone can write to
	// and which has no sticky bit.
	tempDir = logstashpod.TempDir + "/logstash"
)

// A process is one run of Logstash.
type process struct {
	cmd       *exec.Cmd
	exited    chan struct{}
	log       *logReader
	variables map[string]string
	// answered is when its API last did, or else when it started.
	answered time.Time
	// stopping is when it was told to.
	stopping time.Time
	// served says that it has been in the Service since its inputs opened.
	served bool
}

func (a *Agent) start(ctx context.Context) error {
	variables, err := a.variables()
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(a.path(tempDir), 0o700), a.mendQueues(), a.secureDeadLetters()); err != nil {
		return err
	}
	env := a.environment(variables)
	if err := a.findHome(ctx, env); err != nil {
		if ctx.Err() != nil {
			return nil //nolint:nilerr // The pod is being deleted.
		}
		return err
	}
	if err := errors.Join(os.RemoveAll(a.path(textsDir)), a.writeSettings(), a.offerPipelines()); err != nil {
		return err
	}
	// The image's entrypoint would write to its read-only logstash.yml.
	cmd := exec.Command(filepath.Join(a.home, "bin", "logstash"), "--path.settings", a.path(configDir)) //nolint:noctx // It outlives ctx, to drain.
	p := &process{cmd: cmd, exited: make(chan struct{}), log: newLogReader(), variables: variables, answered: time.Now()}
	a.output.hide(a.secrets())
	out := io.MultiWriter(p.log, a.output)
	// A child of a pipeline may keep the pipe open.
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = a.home, env, out, out, time.Second
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = cmd.Wait() // reap reads the state.
		close(p.exited)
	}()
	a.process = p
	return nil
}

func (p *process) stop(now time.Time) {
	p.stopping = now
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // It may have exited.
}

func (p *process) kill() {
	p.stopping = time.Now()
	_ = p.cmd.Process.Kill() // It may have exited.
	<-p.exited
}

// reap notes that Logstash has exited. Unasked, that ends the container, so that
// Kubernetes shows it and spaces out the attempts.
func (a *Agent) reap() error {
	p := a.process
	if p == nil {
		return nil
	}
	select {
	case <-p.exited:
	default:
		return nil
	}
	if p.stopping.IsZero() {
		return fmt.Errorf("%s (%s)", cmp.Or(p.log.fatalError(), "see its log"), p.cmd.ProcessState)
	}
	a.process = nil
	for _, pl := range a.pipelines {
		pl.processState = processState{}
	}
	return nil
}

// writeSettings fills the configuration directory. JSON is YAML in which no string
// is taken for anything else.
func (a *Agent) writeSettings() error {
	// Logstash flushes a queue only at a checkpoint, and its inputs acknowledge an
	// event as soon as it is written. The owner's settings may trade that for speed.
	settings := map[string]any{"queue.checkpoint.writes": 1}
	if err := podfile.ReadJSON(a.path(logstashpod.SettingsDir, logstashpod.SettingsFile), &settings); err != nil {
		return err
	}
	for name, value := range map[string]any{
		"path.data": a.path(logstashpod.DataDir), "path.logs": a.path(logstashpod.RunDir, "logs"),
		"api.http.host": "127.0.0.1", "api.http.port": a.LoopbackPort,
		"config.reload.automatic": true, "config.reload.interval": fmt.Sprintf("%dms", (reloadInterval * a.Second).Milliseconds()),
		// With queue.drain, every reload would keep the inputs closed until the queue is empty.
		"queue.type": "persisted", "queue.drain": false,
		// Why a pipeline does not start is only in the log.
		// Before 9.0, a detail named "message" would take the place of the message.
		"log.format": "json", "log.format.json.fix_duplicate_message_fields": true,
	} {
		settings[name] = value
	}
	b, err := json.MarshalIndent(settings, "", "  ")
	if err != nil {
		return err
	}
	for _, name := range []string{"jvm.options", "log4j2.properties"} {
		stock, err := os.ReadFile(filepath.Join(a.home, "config", name))
		if err == nil {
			err = writeFile(a.path(configDir, name), stock)
		}
		if err != nil {
			return err
		}
	}
	return writeFile(a.path(configDir, "logstash.yml"), b)
}
