package wire

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/agent/membertls"
	"holdfast.dev/holdfast/internal/agent/podhttp"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

// The agent's API.
const (
	// StatusPath streams Status, one JSON value for each change or Beat.
	StatusPath = "/v1/status"
	// OrdersPath takes Orders and answers with a Status.
	OrdersPath = "/v1/orders"
	// BackupPath streams a physical backup in the xbstream format.
	BackupPath = "/v1/backup"
	// BinlogPath streams, as a binary log, the transactions between two positions.
	BinlogPath = "/v1/binlog"
)

// silence is how long a stream may say nothing before it counts as broken.
const silence = 3 * Beat

// TLS returns the configuration for either end of a connection between holders
// of the member certificate.
func TLS(cert, key, ca []byte) (*tls.Config, error) {
	return membertls.Config(mariadbpod.MemberName, cert, key, ca)
}

// A RefusalError is an agent's reason for not doing as it was asked.
type RefusalError string

func (r RefusalError) Error() string { return string(r) }

// A Client calls one agent, over one connection.
type Client struct {
	base string
	http *http.Client
}

// NewClient returns a client of the agent at hostport. It asks for the TLS
// configuration at each dial, since certificates are renewed.
func NewClient(hostport string, config func() (*tls.Config, error)) *Client {
	return &Client{base: "https://" + hostport, http: &http.Client{Transport: &http.Transport{
		ForceAttemptHTTP2: true,
		HTTP2:             &http.HTTP2Config{SendPingTimeout: 2 * time.Second, PingTimeout: 5 * time.Second},
		DialTLSContext: func(ctx context.Context, network, addr string) (net.Conn, error) {
			cfg, err := config()
			if err != nil {
				return nil, err
			}
			return (&tls.Dialer{NetDialer: &net.Dialer{Timeout: silence}, Config: cfg}).DialContext(ctx, network, addr)
		},
	}}}
}

// Close drops the connection, if no call is using it.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Watch calls report with each status, until the stream breaks or falls silent.
func (c *Client) Watch(ctx context.Context, report func(Status)) error {
	var plan *Plan
	open := func(ctx context.Context) (io.ReadCloser, error) { return c.call(ctx, http.MethodGet, StatusPath, nil) }
	return podhttp.Follow(ctx, silence, open, func(s Status) {
		if s.Plan == nil {
			s.Plan = plan
		}
		plan = s.Plan
		report(s)
	})
}

// Send gives orders. The status comes once they are obeyed, or after a moment.
func (c *Client) Send(ctx context.Context, o Orders) (Status, error) {
	b, err := json.Marshal(o)
	if err != nil {
		return Status{}, fmt.Errorf("cannot encode orders: %w", err)
	}
	body, err := c.call(ctx, http.MethodPut, OrdersPath, bytes.NewReader(b))
	if err != nil {
		return Status{}, err
	}
	defer body.Close()
	var s Status
	if err := json.NewDecoder(body).Decode(&s); err != nil {
		return Status{}, fmt.Errorf("cannot read the agent's answer: %w", err)
	}
	return s, nil
}

// Backup streams the member's data. A backup that fails ends in a read error.
func (c *Client) Backup(ctx context.Context) (io.ReadCloser, error) {
	return c.call(ctx, http.MethodGet, BackupPath, nil)
}

// Binlog streams the transactions that follow after, up to upTo.
func (c *Client) Binlog(ctx context.Context, after, upTo Position) (io.ReadCloser, error) {
	return c.call(ctx, http.MethodGet, BinlogPath+"?after="+after.String()+"&upTo="+upTo.String(), nil)
}

func (c *Client) call(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.base+path, body)
	if err != nil {
		return nil, fmt.Errorf("cannot call the agent: %w", err)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, fmt.Errorf("cannot call the agent: %w", err)
	}
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		why, _ := io.ReadAll(io.LimitReader(resp.Body, 1024))
		return nil, RefusalError(strings.TrimSpace(string(why)))
	}
	return resp.Body, nil
}
