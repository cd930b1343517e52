package main

import "holdfast.dev/holdfast/internal/engine/mariadb/agent"

type mariaDBCmd struct{ memberCmd }

func (c mariaDBCmd) Run() error { return c.run(agent.Run, agent.Drill) }
