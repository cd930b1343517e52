package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
)

// A memberCmd runs a member of a replicated database.
type memberCmd struct {
	Pod   string `env:"${podNameEnv}" help:"Name of this pod." required:""`
	Drill bool   `help:"Restore the latest backup, check it, and exit."`
}

type memberWork func(ctx context.Context, log *slog.Logger, pod string) error

func (c memberCmd) run(agent, drill memberWork) error {
	if c.Drill {
		agent = drill
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	return agent(ctx, slog.New(slog.NewTextHandler(os.Stderr, nil)), c.Pod)
}
