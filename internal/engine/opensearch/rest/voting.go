package rest

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Voting says which managers make the quorum.
type Voting struct {
	// Committed and Accepted hold node IDs. They differ during a change, which
	// needs a majority of each.
	Committed  []string    `json:"last_committed_config"`
	Accepted   []string    `json:"last_accepted_config"`
	Exclusions []Exclusion `json:"voting_config_exclusions"`
}

// An Exclusion keeps a manager from voting.
type Exclusion struct {
	ID   string `json:"node_id"`
	Name string `json:"node_name"`
}

// Votes reports whether the node of the given ID has a vote.
func (v Voting) Votes(id string) bool {
	return slices.Contains(v.Committed, id) || slices.Contains(v.Accepted, id)
}

// Voting reads the voting configuration.
func (c *Client) Voting(ctx context.Context) (Voting, error) {
	var r struct {
		Metadata struct {
			Voting Voting `json:"cluster_coordination"`
		} `json:"metadata"`
	}
	// The pattern matches no index, which spares the manager sending every mapping.
	if err := c.get(ctx, "/_cluster/state/metadata/holdfast-none-*?filter_path=metadata.cluster_coordination&"+managerWait, &r); err != nil {
		return Voting{}, err
	}
	v := r.Metadata.Voting
	if len(v.Committed) == 0 || len(v.Accepted) == 0 {
		return Voting{}, incomplete("it names no voter")
	}
	slices.Sort(v.Committed)
	slices.Sort(v.Accepted)
	return v, nil
}

// ExcludeVoters takes the vote from the managers of the given names.
func (c *Client) ExcludeVoters(ctx context.Context, names []string) error {
	query := url.Values{"node_names": {strings.Join(names, ",")}, "timeout": {"5s"}}
	return c.Do(ctx, http.MethodPost, "/_cluster/voting_config_exclusions?"+query.Encode(), nil, nil)
}

// ClearVoters drops every exclusion, whoever made it. The server has no way to drop one.
func (c *Client) ClearVoters(ctx context.Context) error {
	return c.Do(ctx, http.MethodDelete, "/_cluster/voting_config_exclusions?wait_for_removal=false", nil, nil)
}
