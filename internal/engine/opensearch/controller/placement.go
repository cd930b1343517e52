package controller

import (
	"fmt"
	"slices"

	"holdfast.dev/holdfast/internal/controller/topology"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// awareOfHosts is the awareness that keeps a shard's copies on different Kubernetes
// nodes. Any other value in the cluster's settings is the owner's.
const awareOfHosts = opensearchpod.ZoneAttribute + "," + opensearchpod.AttributeHost

// nodeRisk says what the loss of a Kubernetes node would cost because members share it.
func (s Snapshot) nodeRisk(node string) string {
	managers := s.where(func(m member) bool { return m.manages() && !m.Leaving })
	here := len(slices.DeleteFunc(slices.Clone(managers), func(m member) bool { return m.Node != node }))
	if here > 1 && 2*here >= len(managers) {
		return "leave too few cluster managers for a quorum"
	}
	if s.View == nil {
		return ""
	}
	local := s.where(func(m member) bool { return m.Joined && m.Node == node })
	isLocal := func(c rest.Copy) bool {
		return c.Active() && slices.ContainsFunc(local, func(m member) bool { return m.ID == c.Node })
	}
	sh, found := s.View.find(func(sh rest.Shard) bool {
		copies := count(sh, isLocal)
		return copies > 1 && copies == count(sh, rest.Copy.Active)
	})
	if !found {
		return ""
	}
	return fmt.Sprintf("take every copy of a shard of index %q", sh.Index)
}

// safetyFixes asks for a restart where data nodes share a Kubernetes node. Only a restart
// gives an older pod the attribute that keepCopiesApart needs.
func (s Snapshot) safetyFixes() []topology.SafetyFix {
	hosts := map[string]bool{}
	data := s.where(func(m member) bool { return m.holdsShards() && m.Node != "" })
	for _, m := range data {
		hosts[m.Node] = true
	}
	if len(hosts) < 2 || len(hosts) == len(data) {
		return nil
	}
	return []topology.SafetyFix{{Level: 1, Risk: "every copy of a shard can be on one Kubernetes node"}}
}

// keepCopiesApart has OpenSearch spread copies over Kubernetes nodes, while that is
// needed and safe. It cannot be a node's setting: OpenSearch takes every shard off a
// node that lacks the attribute, as those of an earlier Holdfast do.
func (s Snapshot) keepCopiesApart() Decision {
	if s.View == nil {
		return Decision{}
	}
	value, isSet := s.View.Settings.Persistent[settingAwareness]
	if isSet && value != awareOfHosts {
		return Decision{}
	}
	set := func(name, value string) Decision {
		return s.send(name, Command{Settings: &rest.Settings{Persistent: rest.Values{settingAwareness: value}}})
	}
	data := s.where(member.holdsShards)
	allKnown := !slices.ContainsFunc(data, func(m member) bool { return !m.Joined })
	switch possible := s.canSpreadOverHosts(data); {
	case isSet && !possible:
		return set("IgnoreHosts", "")
	case !allKnown:
		return Decision{}
	case isSet && !s.needsSpreadOverHosts(data):
		return set("IgnoreHosts", "")
	case possible && !isSet && s.needsSpreadOverHosts(data):
		return set("SpreadOverHosts", awareOfHosts).WithEvent("Data nodes share a Kubernetes node. Keeping each shard's copies on different ones.")
	}
	return Decision{}
}

// attributes returns the distinct values of one attribute among the members that have joined.
func (s Snapshot) attributes(members []member, name string) []string {
	var values []string
	for _, m := range members {
		if m.Joined {
			values = append(values, s.View.Nodes[m.ID].Attributes[name])
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// canSpreadOverHosts is false while that would take shards off a node, or keep the
// last data node of a host from being drained.
func (s Snapshot) canSpreadOverHosts(data []member) bool {
	hosts := s.attributes(data, opensearchpod.AttributeHost)
	staying := slices.DeleteFunc(slices.Clone(data), func(m member) bool { return m.Leaving || slices.Contains(s.View.draining(), m.Name) })
	return !slices.Contains(hosts, "") && slices.Equal(hosts, s.attributes(staying, opensearchpod.AttributeHost))
}

// needsSpreadOverHosts is false where zones, or a host each, keep copies apart already.
func (s Snapshot) needsSpreadOverHosts(data []member) bool {
	hosts, zones := len(s.attributes(data, opensearchpod.AttributeHost)), len(s.attributes(data, opensearchpod.ZoneAttribute))
	shared := hosts > 1 && hosts < len(data)
	return shared && zones == 1
}
