package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"holdfast.dev/holdfast/internal/engine/opensearch/agent"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

type openSearchCmd struct {
	Prepare prepareCmd `cmd:"" help:"Install the agent in the pod, and report what the volume holds."`
	Launch  launchCmd  `cmd:"" help:"Configure the node, and become OpenSearch."`

	Relaunch relaunchCmd `cmd:"" help:"Restart the node when its restore has ended. The launcher runs this." hidden:""`
}

// places are opensearchpod.Places in JSON.
type places struct{ opensearchpod.Places }

func (p *places) UnmarshalText(text []byte) error { return json.Unmarshal(text, &p.Places) }

type prepareCmd struct {
	Places places `env:"HOLDFAST_PLACES" help:"Where the cluster's snapshots are."`
}

func (c prepareCmd) Run() error {
	if err := (installCmd{Dir: opensearchpod.BinDir}).Run(); err != nil {
		return err
	}
	return agent.Pod{Places: c.Places.Places, Log: slog.New(slog.NewTextHandler(os.Stderr, nil))}.Prepare(context.Background())
}

type launchCmd struct {
	Pod    string `env:"${nodeNameEnv}" help:"Name of this pod." required:""`
	UID    string `env:"${podUIDEnv}" help:"UID of this pod." required:""`
	IP     string `env:"${podIPEnv}" help:"Address of this pod." required:""`
	Heap   string `env:"${heapEnv}" help:"The JVM's options for the size of its heap."`
	Places places `env:"HOLDFAST_PLACES" help:"Where the cluster's snapshots are."`
}

func (c launchCmd) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	return agent.Pod{Name: c.Pod, UID: c.UID, IP: c.IP, Heap: c.Heap, Places: c.Places.Places, Log: slog.New(slog.NewTextHandler(os.Stderr, nil))}.Launch(ctx)
}

type relaunchCmd struct {
	Launch string `arg:"" help:"The launch that the node started as."`
}

func (c relaunchCmd) Run() error {
	return agent.Pod{Log: slog.New(slog.NewTextHandler(os.Stderr, nil))}.Relaunch(context.Background(), c.Launch)
}
