package podhttp

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

// A RefusalError is an agent's reason for not doing as it was asked.
type RefusalError string

func (r RefusalError) Error() string { return string(r) }

// A Client calls one agent, over one TLS connection.
type Client struct {
	Base string
	HTTP *http.Client
}

// NewClient returns a client of the agent at hostport. It asks for the TLS
// configuration at each dial, since certificates are renewed.
func NewClient(hostport string, dialTimeout time.Duration, config func() (*tls.Config, error)) *Client {
	return &Client{Base: "https://" + hostport, HTTP: &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			ForceAttemptHTTP2: true,
			HTTP2:             &http.HTTP2Config{SendPingTimeout: 2 * time.Second, PingTimeout: 5 * time.Second},
			DialTLSContext: func(ctx context.Context, network, addr string) (net.Conn, error) {
				cfg, err := config()
				if err != nil {
					return nil, err
				}
				return (&tls.Dialer{NetDialer: &net.Dialer{Timeout: dialTimeout}, Config: cfg}).DialContext(ctx, network, addr)
			},
		},
	}}
}

// Close drops the connection, if no call is using it.
func (c *Client) Close() { c.HTTP.CloseIdleConnections() }

// Call returns the body of the answer. Any status but 200 is a RefusalError.
func (c *Client) Call(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.Base+path, body)
	if err != nil {
		return nil, fmt.Errorf("cannot call the agent: %w", err)
	}
	resp, err := c.HTTP.Do(req)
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
