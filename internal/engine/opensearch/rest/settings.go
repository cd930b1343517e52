package rest

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// Values are settings by dotted name. A list is joined with commas.
type Values map[string]string

// UnmarshalJSON reads flat settings.
func (v *Values) UnmarshalJSON(b []byte) error {
	var raw map[string]json.RawMessage
	if err := json.Unmarshal(b, &raw); err != nil {
		return err
	}
	*v = Values{}
	for name, value := range raw {
		list := make([]string, 1)
		if json.Unmarshal(value, &list[0]) != nil {
			if err := json.Unmarshal(value, &list); err != nil {
				return err
			}
		}
		(*v)[name] = strings.Join(list, ",")
	}
	return nil
}

// MarshalJSON writes an empty value as null, which removes the setting.
func (v Values) MarshalJSON() ([]byte, error) {
	out := map[string]*string{}
	for name, value := range v {
		out[name] = &value
		if value == "" {
			out[name] = nil
		}
	}
	return json.Marshal(out)
}

// Settings are the cluster's. A transient one overrides a persistent one, and
// does not outlive the last manager.
type Settings struct {
	Persistent Values `json:"persistent,omitempty"`
	Transient  Values `json:"transient,omitempty"`
}

// Settings reads the settings that were made through the API.
func (c *Client) Settings(ctx context.Context) (Settings, error) {
	var s Settings
	if err := c.get(ctx, "/_cluster/settings?flat_settings=true&"+managerWait, &s); err != nil {
		return Settings{}, err
	}
	if s.Persistent == nil || s.Transient == nil {
		return Settings{}, incomplete("it lacks the settings")
	}
	return s, nil
}

// PutSettings changes the given settings together, and no other.
func (c *Client) PutSettings(ctx context.Context, s Settings) error {
	return c.change(ctx, "/_cluster/settings", s)
}

// PutIndexSettings changes the given settings of one index.
func (c *Client) PutIndexSettings(ctx context.Context, index string, v Values) error {
	return c.change(ctx, "/"+url.PathEscape(index)+"/_settings", v)
}

func (c *Client) change(ctx context.Context, path string, body any) error {
	var r struct{ Acknowledged bool }
	if err := c.Do(ctx, http.MethodPut, path+"?timeout=5s&cluster_manager_timeout=10s", body, &r); err != nil {
		return err
	}
	if !r.Acknowledged {
		return incomplete("not every node has acknowledged the change")
	}
	return nil
}

const settingCreated = "index.version.created"

// An Index is some of an index's settings.
type Index struct {
	Settings Values `json:"settings"`
}

// CreatedBy returns the major version of OpenSearch that created the index. An
// index from Elasticsearch has 0.
func (i Index) CreatedBy() int {
	// OpenSearch sets this bit to rank above Elasticsearch's numbers.
	const ownBit = 1 << 27
	id, _ := strconv.Atoi(i.Settings[settingCreated])
	if id&ownBit == 0 {
		return 0
	}
	return (id ^ ownBit) / 1_000_000
}

// Indices reads the named settings of every index, hidden and closed ones too.
func (c *Client) Indices(ctx context.Context, settings []string) (map[string]Index, error) {
	// An index that has none of the settings would be left out.
	names := strings.Join(append([]string{settingCreated}, settings...), ",")
	var indices map[string]Index
	if err := c.get(ctx, "/_all/_settings/"+names+"?expand_wildcards=all&flat_settings=true&"+managerWait, &indices); err != nil {
		return nil, err
	}
	if indices == nil {
		return nil, incomplete("it lacks the indices")
	}
	return indices, nil
}
