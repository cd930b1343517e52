// Package status says how services are, and what would help.
package status

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
	"holdfast.dev/holdfast/internal/engine"
)

// A State sums up a service in one word.
type State string

// States, worst first.
const (
	Deleting    State = "Deleting"
	NotReady    State = "NotReady"
	Degraded    State = "Degraded"
	Refused     State = "SpecRefused"
	BackupLate  State = "BackupLate"
	Stopped     State = "Stopped"
	Paused      State = "Paused"
	Progressing State = "Progressing"
	Healthy     State = "Healthy"
)

// OK reports whether the service needs no attention.
func (s State) OK() bool { return slices.Contains([]State{Healthy, Progressing, Paused, Stopped}, s) }

// A Summary is what a claim itself says.
type Summary struct {
	Namespace    string      `json:"namespace"`
	Name         string      `json:"name"`
	Kind         string      `json:"kind"`
	Engine       string      `json:"engine"`
	Created      metav1.Time `json:"created"`
	State        State       `json:"state"`
	Version      string      `json:"version,omitempty"`
	Wanted       int32       `json:"wantedMembers"`
	ReadyMembers int32       `json:"readyMembers"`
	// Health is the engine's own word for its state, if it has one.
	Health string `json:"health,omitempty"`
	// Findings are the conditions that are not as they should be.
	Findings []Finding                  `json:"findings,omitempty"`
	Backup   *managed.BackupStatus      `json:"backup,omitempty"`
	Follow   *managed.FollowObservation `json:"follow,omitempty"`
}

// A Finding is one thing that is wrong or under way.
type Finding struct {
	State   State  `json:"state"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message"`
}

// A Report adds what a service's parts say.
type Report struct {
	Summary `json:",inline"`

	Members      []Member             `json:"members,omitempty"`
	Volumes      []Volume             `json:"volumes,omitempty"`
	Certificates []engine.Certificate `json:"certificates,omitempty"`
	Hints        []Hint               `json:"hints,omitempty"`
	// Unknown says what could not be read.
	Unknown []string `json:"unknown,omitempty"`

	details engine.Details
}

// MarshalJSON adds the engine's own fields to the shared ones.
func (r *Report) MarshalJSON() ([]byte, error) {
	type sharedFields Report
	shared, err := json.Marshal((*sharedFields)(r))
	if err != nil || r.details.Fields == nil {
		return shared, err
	}
	own, err := json.Marshal(r.details.Fields)
	if err != nil || string(own) == "{}" {
		return shared, err
	}
	// Join the two objects, keeping the order of their fields.
	return slices.Concat(shared[:len(shared)-1], []byte(","), own[1:]), nil
}

// A Member is one of the engine's pods.
type Member struct {
	managed.Member `json:",inline"`

	// Elected marks a leader that the members have elected.
	Elected bool `json:"elected,omitempty"`
	// Pod says in a word what its pod is doing, if that is not serving.
	Pod        string   `json:"pod,omitempty"`
	Node       string   `json:"node,omitempty"`
	Restarts   int32    `json:"restarts"`
	LagSeconds *float64 `json:"lagSeconds,omitempty"`
	// Progress says how far it is with its work, in the engine's own measure.
	Progress string `json:"progress,omitempty"`

	roleLabel string
}

// Values of Member.Pod that the hints depend on.
const (
	podMissing   = "NoPod"
	podNotReady  = "NotReady"
	podCrashLoop = "CrashLoopBackOff"
)

// A Volume is one PersistentVolumeClaim.
type Volume struct {
	Name                      string `json:"name"`
	managed.VolumeObservation `json:",inline"`
	// Member is the pod that has it mounted, if one has.
	Member string `json:"member,omitempty"`
	// Used and Available are of its file system, which some drivers share among volumes.
	Used      *resource.Quantity `json:"used,omitempty"`
	Available *resource.Quantity `json:"available,omitempty"`
}

// Summarize needs nothing but the claim.
func Summarize(s *live.Service) Summary {
	st := s.Status
	out := Summary{
		Namespace: s.Namespace, Name: s.Name, Kind: s.Object.GetKind(), Engine: s.Engine, Created: s.Object.GetCreationTimestamp(),
		State: Healthy, Version: st.Version, Wanted: st.Members, ReadyMembers: st.ReadyMembers, Health: s.Details.Health, Backup: st.Backup, Follow: st.Follow,
	}
	add := func(state State, reason xpv2.ConditionReason, message string) {
		out.Findings = append(out.Findings, Finding{state, string(reason), message})
	}
	pass := func(state State, t xpv2.ConditionType, status corev1.ConditionStatus) {
		if message := s.Message(t, status); message != "" {
			add(state, st.GetCondition(t).Reason, message)
		}
	}
	if s.Object.GetDeletionTimestamp() != nil {
		add(Deleting, "", "It is being deleted.")
	}
	stopped := s.HasReason(wellknown.ConditionProgressing, wellknown.ReasonStopped)
	if !stopped && !s.Is(xpv2.TypeReady, corev1.ConditionTrue) {
		add(NotReady, "", "Clients cannot rely on it now.")
	}
	pass(Degraded, wellknown.ConditionDegraded, corev1.ConditionTrue)
	pass(Degraded, xpv2.TypeSynced, corev1.ConditionFalse)
	pass(Refused, wellknown.ConditionAccepted, corev1.ConditionFalse)
	pass(BackupLate, wellknown.ConditionBackupCurrent, corev1.ConditionFalse)
	if stopped {
		add(Stopped, "", "No member runs. Its volumes, Secrets and backups are kept.")
	}
	if s.Spec.Paused {
		add(Paused, "", "Nothing is failed over, restarted or repaired.")
	}
	pass(Progressing, wellknown.ConditionProgressing, corev1.ConditionTrue)
	if len(out.Findings) > 0 {
		out.State = out.Findings[0].State
	}
	return out
}

// Describe does no I/O.
func Describe(s *live.Service, p *live.Parts) *Report {
	r := &Report{Summary: Summarize(s), Members: members(s.Descriptor, p), Certificates: certificates(s, p), details: s.Details}
	r.countReadyMembers()
	for _, claim := range p.Volumes {
		v := Volume{Name: claim.Name, VolumeObservation: volume.Observe(&claim)}
		for _, pod := range p.Pods {
			if slices.ContainsFunc(pod.Spec.Volumes, func(m corev1.Volume) bool {
				return m.PersistentVolumeClaim != nil && m.PersistentVolumeClaim.ClaimName == claim.Name
			}) {
				v.Member = cmp.Or(v.Member, pod.Name)
			}
		}
		r.Volumes = append(r.Volumes, v)
	}
	return r
}

// countReadyMembers corrects the claim's status, which is late while Crossplane is held up.
func (r *Report) countReadyMembers() {
	var ready int32
	for _, m := range r.Members {
		if m.Ready {
			ready++
		}
	}
	if len(r.Members) == 0 || ready >= r.ReadyMembers {
		return
	}
	r.ReadyMembers = ready
	if r.State == Healthy {
		r.State = Progressing
		r.Findings = append(r.Findings, Finding{State: Progressing, Message: "A member is not ready, and the claim's status does not say so yet."})
	}
}

// members returns the members that the topology lists, and the pods that it does not list yet.
func members(d engine.Descriptor, p *live.Parts) []Member {
	observed := p.Topology.Observation
	known := slices.Clone(p.Topology.Status.AtProvider.Members)
	for _, pod := range p.Pods {
		if pod.Labels[wellknown.LabelStatefulSet] != "" && !slices.ContainsFunc(known, func(m managed.Member) bool { return m.Name == pod.Name }) {
			known = append(known, managed.Member{Name: pod.Name, Role: pod.Labels[wellknown.LabelRole], Ready: p.Topology.Object == nil && live.PodReady(&pod)})
		}
	}
	var out []Member
	for _, k := range known {
		leads := k.Name == observed.Leader
		m := Member{Member: k, Elected: leads && observed.LeaderIsElected, Pod: podMissing, roleLabel: k.Role}
		if d.RoleLabel != nil {
			m.roleLabel = d.RoleLabel(k.Role, leads)
		}
		if pod := p.Pod(k.Name); pod != nil {
			m.Pod, m.Node = podState(pod), pod.Spec.NodeName
			for _, c := range pod.Status.ContainerStatuses {
				m.Restarts += c.RestartCount
			}
		}
		// The topology's status is stale while the provider is down, so the pod must be ready too.
		m.Ready = m.Ready && m.Pod == ""
		out = append(out, m)
	}
	slices.SortFunc(out, func(a, b Member) int { return live.CompareNames(a.Name, b.Name) })
	return out
}

func podState(pod *corev1.Pod) string {
	switch {
	case pod.DeletionTimestamp != nil:
		return "Terminating"
	case live.PodReady(pod):
		return ""
	case pod.Spec.NodeName == "":
		return "Unscheduled"
	}
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if w := c.State.Waiting; w != nil {
			return cmp.Or(w.Reason, "Waiting")
		}
	}
	return podNotReady
}

func certificates(s *live.Service, p *live.Parts) (out []engine.Certificate) {
	if at := p.Certificates.CANotAfter; at != nil {
		out = append(out, engine.Certificate{Name: "ca", NotAfter: *at})
	}
	for _, c := range p.Certificates.Certificates {
		out = append(out, engine.Certificate{Name: strings.TrimPrefix(c.SecretName, s.ObjectName()+"-"), NotAfter: c.NotAfter})
	}
	return append(out, s.Details.Certificates...)
}
