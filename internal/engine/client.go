package engine

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"holdfast.dev/holdfast/apis/wellknown"
)

// A Client is a stock program that talks to an engine through the plugin's tunnel.
type Client struct {
	Program string
	// NeedsArgs says that the program is not interactive. Given no arguments, the
	// plugin only opens the tunnel.
	NeedsArgs bool
	// Invoke returns how to run the program with the user's arguments. An error says
	// what is wrong with those.
	Invoke func(login Login, args []string) (Invocation, error)
}

// A Login is what a client needs in order to connect.
type Login struct {
	// Secret is the data of the account's Secret.
	Secret map[string][]byte
	// Host is the name in the server's certificate.
	Host string
	// LocalPort is the tunnel's port on 127.0.0.1.
	LocalPort uint16
	// Dir is the private directory into which Invocation.Files are written.
	Dir string
}

// Get returns one value of the Secret.
func (l Login) Get(key string) string { return string(l.Secret[key]) }

// Path returns where one of Invocation.Files will be.
func (l Login) Path(file string) string { return filepath.Join(l.Dir, file) }

// An Invocation is one run of a client. Args must not contain a password, because
// every user of the machine can read them.
type Invocation struct {
	Args, Env []string
	// Files maps each file's name to its content.
	Files map[string]string
}

// Curl is the client for an HTTPS API with basic authentication. It takes a path,
// and then curl's own arguments.
var Curl = &Client{Program: "curl", NeedsArgs: true, Invoke: invokeCurl}

var contentTypeHeader = regexp.MustCompile(`(?i)^(-H)?content-type:`)

func invokeCurl(l Login, args []string) (Invocation, error) {
	const headerFile = "header"
	path, rest := args[0], args[1:]
	if !strings.HasPrefix(path, "/") {
		return Invocation{}, errors.New("write a path first, as in: -- /_cat/indices")
	}
	base := url.URL{Scheme: "https", Host: l.Host + ":" + l.Get(wellknown.KeyPort)}
	own := []string{
		"--disable", "--silent", "--show-error", "--fail-with-body", "--globoff", "--noproxy", "*",
		"--cacert", l.Path(wellknown.KeyCA), "--header", "@" + l.Path(headerFile),
		"--connect-to", fmt.Sprintf("%s:127.0.0.1:%d", base.Host, l.LocalPort), "--url", base.String() + path,
	}
	// A server may refuse a body that has no content type, or that has two.
	if !slices.ContainsFunc(rest, contentTypeHeader.MatchString) {
		own = append(own, "--header", "Content-Type: application/json")
	}
	credentials := base64.StdEncoding.EncodeToString([]byte(l.Get(wellknown.KeyUsername) + ":" + l.Get(wellknown.KeyPassword)))
	return Invocation{
		Args:  append(own, rest...),
		Files: map[string]string{wellknown.KeyCA: l.Get(wellknown.KeyCA), headerFile: "Authorization: Basic " + credentials + "\n"},
	}, nil
}
