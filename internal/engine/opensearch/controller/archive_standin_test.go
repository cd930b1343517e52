package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

type reply = map[string]any

// A standIn answers the jobs' requests as a cluster would, at once. The lab's
// tests show the same on the real server.
type standIn struct {
	// write is called around each change, and returns an error in place of dying.
	write func(change func()) error

	registered map[string]json.RawMessage
	// stored are the snapshots by repository and name.
	stored map[string]map[string]storedSnapshot
	// indices say where each came from.
	indices map[string]string
	closed  map[string]bool
	// unmanaged are those that index management leaves alone.
	unmanaged  []string
	rolledOver bool
	users      []string
	// access is the security configuration, by document, and loaded what the nodes go by.
	access, loaded map[string]string
	// remade is how often the plugin is yet to make its index anew at once.
	remade int
	// globals is the snapshot whose templates the cluster has.
	globals string
	// created and restored count the requests that copy the clients' data.
	created, restored int
}

type storedSnapshot struct {
	state   string
	age     time.Duration
	indices []string
	// corrupt names an index whose data is damaged, and unreadable says that its own file is.
	corrupt    string
	unreadable bool
	// otherShards says that its indices cannot be restored over closed ones.
	otherShards bool
}

const corrupted, writeIndex = "corrupted", "b"

func (c *standIn) Do(_ context.Context, method, path string, body, out any) error {
	sent, _ := json.Marshal(body)
	path, query, _ := strings.Cut(path, "?")
	answer, err := c.serve(method, strings.Split(path, "/")[1:], query, sent)
	if err != nil || out == nil {
		return err
	}
	text, _ := json.Marshal(answer)
	return json.Unmarshal(text, out)
}

func (c *standIn) serve(method string, path []string, query string, body []byte) (any, error) {
	switch path[0] {
	case "_snapshot":
		return c.repository(method, path[1], path[2:], query, body)
	case "_plugins":
		if path[2] == "configupdate" {
			if c.globals != "" && c.indices[writeIndex] != "" && !c.rolledOver {
				panic("clients would write into an index that never rolls over")
			}
			return reply{}, c.write(func() { c.loaded = maps.Clone(c.access) })
		}
		users := reply{}
		for _, name := range c.users {
			users[name] = reply{}
		}
		return users, nil
	case "_cat":
		if path[1] == "aliases" {
			return []reply{{"alias": "logs", "index": "a", "is_write_index": "false"}, {"alias": "logs", "index": writeIndex, "is_write_index": fmt.Sprint(!c.rolledOver)}}, nil
		}
		return []reply{{"component": "opensearch-index-management"}}, nil
	case "_data_stream":
		return reply{}, nil
	case "_all":
		rollsOver := reply{"settings": reply{"index.plugins.index_state_management.rollover_alias": "logs"}}
		return reply{"a": rollsOver, writeIndex: rollsOver}, nil
	case "_cluster":
		indices := reply{}
		for name, origin := range c.indices {
			primary := reply{"primary": true, "state": rest.Started}
			if origin == corrupted {
				primary = reply{"primary": true, "state": rest.Unassigned, "recovery_source": reply{"type": "SNAPSHOT"}, "unassigned_info": reply{"details": "failed; nested: CorruptIndexException[checksum]; "}}
			}
			indices[name] = reply{"shards": reply{"0": []reply{primary}}}
		}
		return reply{"routing_table": reply{"indices": indices}}, nil
	}
	return c.index(method, path[0], path[1:], body)
}

// The snapshots' security configuration. The users app and shipper are OpenSearchUsers.
var storedAccess = map[string]string{
	"roles":         `{"auditors":{},"holdfast-user-shipper":{}}`,
	"internalusers": `{"ada":{"hash":"h"},"app":{"attributes":{"holdfast.dev/owner":"OpenSearchUser/app"}},"shipper":{}}`,
}

func (c *standIn) index(method, name string, path []string, body []byte) (any, error) {
	switch {
	case method == http.MethodDelete:
		return nil, c.write(func() {
			delete(c.indices, name)
			delete(c.closed, name)
			if name == ".plugin" && c.remade > 0 {
				c.indices[name], c.remade = "own", c.remade-1
			}
		})
	case path[0] == "_rollover" && (c.globals == "" || c.rolledOver):
		panic("the alias is rolled over without its template, or twice")
	case path[0] == "_rollover":
		return nil, c.write(func() { c.rolledOver = name == "logs" })
	case path[0] == "_settings":
		return nil, c.write(func() { c.unmanaged = append(c.unmanaged, name) })
	case path[0] == "_close":
		return nil, c.write(func() { c.closed[name] = true })
	case method == http.MethodPut && name == securityIndex:
		var source map[string][]byte
		if err := json.Unmarshal(body, &source); err != nil {
			return nil, err
		}
		return nil, c.write(func() { c.access[path[1]] = string(source[path[1]]) })
	case c.indices[name] == "" || storedAccess[path[1]] == "":
		return nil, &rest.Error{Status: http.StatusNotFound}
	}
	return reply{"_source": reply{path[1]: []byte(storedAccess[path[1]])}}, nil
}

func (c *standIn) repository(method, name string, path []string, query string, body []byte) (any, error) {
	switch {
	case len(path) == 0 && method == http.MethodPut:
		return nil, c.write(func() { c.registered[name] = body })
	case c.registered[name] == nil:
		return nil, &rest.Error{Status: http.StatusNotFound, Type: "repository_missing_exception"}
	case len(path) == 0 && method == http.MethodDelete:
		return nil, c.write(func() { delete(c.registered, name) })
	case len(path) == 0:
		return reply{name: c.registered[name]}, nil
	case path[0] == "_verify":
		return reply{}, nil
	case method == http.MethodGet:
		return c.list(c.stored[name], path[0], query)
	case method == http.MethodPost:
		return nil, c.restore(path[0], c.stored[name][path[0]], body)
	case strings.Contains(string(c.registered[name]), "readonly"):
		panic("a write to a repository that is only read")
	case method == http.MethodDelete:
		return nil, c.write(func() { delete(c.stored[name], path[0]) })
	}
	return nil, c.write(func() { c.stored[name][path[0]], c.created = storedSnapshot{state: "SUCCESS"}, c.created+1 })
}

func (c *standIn) list(stored map[string]storedSnapshot, which, query string) (any, error) {
	listed := []reply{}
	for name, s := range stored {
		switch at := time.Now().Add(-s.age).UnixMilli(); {
		case which != "_all" && which != name, s.unreadable && query == "ignore_unavailable=true":
		case s.unreadable && query == "":
			return nil, &rest.Error{Status: http.StatusInternalServerError, Reason: "could not be read"}
		default:
			listed = append(listed, reply{"snapshot": name, "state": s.state, "indices": s.indices, "start_time_in_millis": at, "end_time_in_millis": at})
		}
	}
	if which != "_all" && len(listed) == 0 {
		return nil, &rest.Error{Status: http.StatusNotFound, Type: "snapshot_missing_exception"}
	}
	return reply{"snapshots": listed}, nil
}

func (c *standIn) restore(name string, s storedSnapshot, body []byte) error {
	var request struct {
		Indices []string
		To      string `json:"rename_replacement"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return err
	}
	if request.Indices[0] == "-*" {
		return c.write(func() { c.globals = name })
	}
	if slices.Contains(request.Indices, ".plugin") && slices.ContainsFunc([]string{"a", writeIndex}, c.isManaged) {
		panic("a policy could delete the restored indices for their age")
	}
	restored := map[string]string{}
	for _, index := range s.indices {
		named := slices.Contains(request.Indices, "*") || slices.Contains(request.Indices, index)
		if !named || slices.Contains(request.Indices, "-"+index) {
			continue
		}
		if index == securityIndex {
			index = cmp.Or(request.To, index)
		}
		if c.indices[index] != "" && (!c.closed[index] || s.otherShards) {
			return &rest.Error{Status: http.StatusInternalServerError, Reason: fmt.Sprintf("an open index %s exists", index)}
		}
		if restored[index] = name; index == s.corrupt {
			restored[index] = corrupted
		}
	}
	return c.write(func() {
		maps.Copy(c.indices, restored)
		maps.DeleteFunc(c.closed, func(index string, _ bool) bool { return restored[index] != "" })
		if restored["a"] != "" {
			c.restored++
		}
	})
}

func (c *standIn) isManaged(index string) bool {
	return c.indices[index] != "" && !slices.Contains(c.unmanaged, index)
}
