package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"holdfast.dev/holdfast/internal/engine/logstash/agent"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

type logstashCmd struct{}

func (logstashCmd) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	a := agent.New(agent.Pod{
		Root: "/", Env: os.Environ(), LoopbackPort: logstashpod.LoopbackPort, Second: time.Second,
		Output: os.Stdout, Log: slog.New(slog.NewJSONHandler(os.Stderr, nil)),
	})
	if err := a.Serve(ctx); err != nil {
		return err
	}
	return a.Run(ctx)
}
