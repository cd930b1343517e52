package main

import (
	"context"

	"holdfast.dev/holdfast/internal/engine/postgresql/agent"
)

type postgreSQLCmd struct{ memberCmd }

func (c postgreSQLCmd) Run() error { return c.run(agent.Run, agent.Drill) }

type postgreSQLExportCmd struct{}

func (postgreSQLExportCmd) Run() error { return agent.Export(context.Background()) }
