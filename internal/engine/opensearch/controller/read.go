package controller

import (
	"cmp"
	"context"
	"slices"

	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// An api is what the watcher calls on a node.
type api interface {
	Stamp(ctx context.Context) (rest.Stamp, error)
	State(ctx context.Context) (rest.State, error)
	Voting(ctx context.Context) (rest.Voting, error)
	Settings(ctx context.Context) (rest.Settings, error)
	RollCall(ctx context.Context) (map[string]rest.NodeInfo, error)
	Indices(ctx context.Context, settings []string) (map[string]rest.Index, error)
	Disks(ctx context.Context) (map[string]rest.Disk, error)
	Explain(ctx context.Context, q rest.Question) (rest.Explanation, error)

	PutSettings(ctx context.Context, s rest.Settings) error
	PutIndexSettings(ctx context.Context, index string, v rest.Values) error
	ExcludeVoters(ctx context.Context, names []string) error
	ClearVoters(ctx context.Context) error
	Close()
}

// needsDetail reports whether a decision will ask for the indices and the disks.
func (s Snapshot) needsDetail() bool {
	return s.upgradeAsked() || s.some(func(m member) bool { return m.Leaving })
}

// readView returns a whole view or none. It keeps what nodes said of themselves
// in last, which may be nil, if the same processes still run.
func readView(ctx context.Context, node api, last *View, detail bool) (*View, error) {
	var v View
	var err error
	if v.Voting, err = node.Voting(ctx); err != nil {
		return nil, err
	}
	if v.Settings, err = node.Settings(ctx); err != nil {
		return nil, err
	}
	if detail {
		if v.Indices, err = node.Indices(ctx, slices.Concat(removedIndexSettings, []string{settingAutoExpand, settingStoreType})); err != nil {
			return nil, err
		}
		if v.Disks, err = node.Disks(ctx); err != nil {
			return nil, err
		}
	}
	// The state is read as late as possible, because every release of a member depends on it.
	if v.State, err = node.State(ctx); err != nil {
		return nil, err
	}
	if last != nil && last.knows(v.Nodes) {
		v.Info = last.Info
	} else if v.Info, err = node.RollCall(ctx); err != nil {
		return nil, err
	}

	v.Why = map[rest.Question]rest.Explanation{}
	for _, q := range v.openQuestions() {
		// A copy that has moved since is an error. Unexplained, it counts as on its way.
		if e, err := node.Explain(ctx, q); err == nil {
			v.Why[q] = e
		}
	}
	return &v, ctx.Err()
}

func (v *View) knows(nodes map[string]rest.Node) bool {
	for id, node := range nodes {
		if _, answered := v.Info[id]; !answered || v.Nodes[id].Run != node.Run {
			return false
		}
	}
	return len(nodes) == len(v.Info)
}

func (v *View) openQuestions() []rest.Question {
	qs, draining := v.unassignedQuestions(), v.draining()
	for id, node := range v.Nodes {
		if slices.Contains(draining, node.Name) {
			qs = append(qs, v.drainQuestions(id)...)
		}
	}
	slices.SortFunc(qs, func(a, b rest.Question) int {
		return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.Index, b.Index))
	})
	return qs
}

// settled reports whether the view can change only with the cluster's state.
func (v *View) settled() bool {
	return v.knows(v.Nodes) && !slices.ContainsFunc(v.openQuestions(), func(q rest.Question) bool { return !v.Why[q].Stuck })
}

func (c Command) send(ctx context.Context, node api) error {
	switch {
	case c.ClearVoters:
		return node.ClearVoters(ctx)
	case len(c.ExcludeVoters) > 0:
		return node.ExcludeVoters(ctx, c.ExcludeVoters)
	case c.Index != "":
		return node.PutIndexSettings(ctx, c.Index, c.IndexSettings)
	case c.Settings != nil:
		return node.PutSettings(ctx, *c.Settings)
	}
	return nil
}
