package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"holdfast.dev/holdfast/internal/engine/fabric/agent"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

type fabricCmd struct {
	Command string `arg:"" enum:"start,upgrade-dbs" help:"What to run: start or upgrade-dbs."`
}

func (c fabricCmd) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	return agent.Pod{Version: os.Getenv(fabricpod.VersionEnv), Log: slog.New(slog.NewTextHandler(os.Stderr, nil))}.Run(ctx, c.Command)
}
