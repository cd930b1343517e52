package controller

import (
	"slices"

	"golang.org/x/mod/semver"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

func (s Snapshot) wanted(id string) *logstashpod.Pipeline {
	if i := slices.IndexFunc(s.Pipelines, func(p logstashpod.Pipeline) bool { return p.ID == id }); i >= 0 {
		return &s.Pipelines[i]
	}
	return nil
}

// pipelineIDs returns those that are wanted, and those that any pod still has.
func (s Snapshot) pipelineIDs() []string {
	var ids []string
	for _, p := range s.Pipelines {
		ids = append(ids, p.ID)
	}
	for _, pod := range s.Pods {
		if pod.Status != nil {
			for _, p := range pod.Status.Pipelines {
				ids = append(ids, p.ID)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// versions returns those that the members run, oldest first.
func (s Snapshot) versions() []string {
	var all []string
	for _, pod := range s.Pods {
		if pod.Status != nil && pod.Status.Version != "" {
			all = append(all, pod.Status.Version)
		}
	}
	slices.SortFunc(all, func(a, b string) int { return semver.Compare("v"+a, "v"+b) })
	return slices.Compact(all)
}

func (s Snapshot) newest() string {
	if all := s.versions(); len(all) > 0 {
		return all[len(all)-1]
	}
	return ""
}

func (s Snapshot) observation() v1alpha1.LogstashTopologyObservation {
	var o v1alpha1.LogstashTopologyObservation
	if all := s.versions(); len(all) == 1 {
		o.Version = all[0]
	}
	for _, m := range s.Members {
		o.AddMember(v1alpha1.Member{Name: m.Name, Ready: s.serves(m)})
	}
	for _, id := range s.pipelineIDs() {
		o.Pipelines = append(o.Pipelines, s.pipelineStatus(id))
	}
	return o
}

func (s Snapshot) pipelineStatus(id string) v1alpha1.LogstashPipelineStatus {
	out := v1alpha1.LogstashPipelineStatus{ID: id}
	if p := s.wanted(id); p != nil {
		out.Revision = p.Revision
	}
	for _, m := range s.Members {
		st := s.Pods[m.Name].pipeline(id)
		if st.ID == "" {
			continue
		}
		i := slices.IndexFunc(out.Members, func(g v1alpha1.LogstashPipelineMembers) bool {
			return g.State == string(st.State) && g.Revision == st.Revision
		})
		if i < 0 {
			i, out.Members = len(out.Members), append(out.Members, v1alpha1.LogstashPipelineMembers{State: string(st.State), Revision: st.Revision})
		}
		out.Members[i].Pods = append(out.Members[i].Pods, m.Name)
	}
	return out
}
