package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"holdfast.dev/holdfast/internal/engine/mariadb/agent"
)

type mariaDBCmd struct {
	Pod string `env:"${podNameEnv}" help:"Name of this pod." required:""`
}

func (c mariaDBCmd) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	return agent.Run(ctx, slog.New(slog.NewTextHandler(os.Stderr, nil)), c.Pod)
}
