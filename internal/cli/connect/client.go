package connect

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"

	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/screen"
	"holdfast.dev/holdfast/internal/engine"
)

// runClient runs an engine's stock client against the local end of a tunnel.
func (t target) runClient(ctx context.Context, s *screen.Screen, client *engine.Client, port uint16, args []string) error {
	dir, err := os.MkdirTemp("", "kubectl-holdfast-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	login := engine.Login{Secret: t.secret.Data, Host: t.host, LocalPort: port, Dir: dir}
	in, err := client.Invoke(login, args)
	if err != nil {
		return exit.Usage.Errorf("%w", err)
	}
	for name, content := range in.Files {
		if err := os.WriteFile(login.Path(name), []byte(content), 0o600); err != nil {
			return err
		}
	}

	// Leave interrupts to the client, which uses them to cancel a query.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	cmd := exec.CommandContext(ctx, client.Program, in.Args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = s.In, s.Out, s.ErrOut, append(os.Environ(), in.Env...)
	err = cmd.Run()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return exit.Failed.Shown()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%s is not installed: install it, or use --forward and another client", client.Program)
	}
	return err
}

// clientHelp lists each engine's client.
func clientHelp() string {
	var b strings.Builder
	for _, e := range fn.Engines() {
		switch {
		case e.Client == nil:
		case e.Client.NeedsArgs:
			fmt.Fprintf(&b, "  %s: %s, if you give it arguments\n", e.Service, e.Client.Program)
		default:
			fmt.Fprintf(&b, "  %s: %s\n", e.Service, e.Client.Program)
		}
	}
	return b.String()
}
