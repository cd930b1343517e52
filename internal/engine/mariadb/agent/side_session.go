package agent

import (
	"context"
	"fmt"
)

// A sideSession is a connection that another can end.
type sideSession struct {
	conn

	id         uint64
	disconnect context.CancelFunc
}

func openSideSession(ctx context.Context) (*sideSession, error) {
	ctx, disconnect := context.WithCancel(ctx)
	c, err := connect(ctx, false)
	side := &sideSession{conn: c, disconnect: disconnect}
	if err == nil {
		err = c.db.QueryRowContext(ctx, "SELECT CONNECTION_ID()").Scan(&side.id)
	}
	if err != nil {
		disconnect()
		return nil, fmt.Errorf("cannot connect: %w", err)
	}
	return side, nil
}

// end does not leave it to the server to notice the closed socket, which can take a second.
func (side *sideSession) end(by conn) {
	_ = by.kill(side.id)
	side.disconnect()
}
