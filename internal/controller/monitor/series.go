package monitor

import (
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/kube"
)

var descriptions []*prometheus.Desc

var (
	leader = describe("holdfast_leader", "1 on the provider that leads, and 0 while it cannot read all of its resources.")

	info         = ofResource("holdfast_cluster_info", "The version that all members run, and the primary or cluster manager, where there is one.", "version", "primary")
	ready        = ofResource("holdfast_cluster_ready", "1 while a client can do its job.")
	paused       = ofResource("holdfast_cluster_paused", "1 while spec.paused stops automation.")
	stopped      = ofResource("holdfast_cluster_stopped", "1 while spec.stopped is set.")
	members      = ofResource("holdfast_cluster_members", "Members that there are to be.")
	readyMembers = ofResource("holdfast_cluster_ready_members", "Members that do their job.")
	condition    = ofResource("holdfast_condition", "1 for each condition that is not as it is when all is well.", "condition", "reason")
	expiry       = ofResource("holdfast_certificate_expiry_timestamp_seconds", "When a certificate expires.", "certificate")
	volume       = ofResource("holdfast_volume_info", "1 for each PersistentVolumeClaim in use.", "persistentvolumeclaim")

	fleetPhase   = describe("holdfast_fleet_update_phase", "1 for the phase that a FleetUpdate is in.", "name", "phase")
	fleetTargets = describe("holdfast_fleet_update_targets", "Targets in each state, until the update ends.", "name", "state")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	d := prometheus.NewDesc(name, help, labels, nil)
	descriptions = append(descriptions, d)
	return d
}

func ofResource(name, help string, labels ...string) *prometheus.Desc {
	return describe(name, help, resourceLabels(labels...)...)
}

func resourceLabels(more ...string) []string {
	return append([]string{"kind", "namespace", "name"}, more...)
}

// abnormal is the status in which each condition has a series.
var abnormal = map[xpv2.ConditionType]corev1.ConditionStatus{
	xpv2.TypeReady:                   corev1.ConditionFalse,
	xpv2.TypeSynced:                  corev1.ConditionFalse,
	wellknown.ConditionAccepted:      corev1.ConditionFalse,
	wellknown.ConditionBackupCurrent: corev1.ConditionFalse,
	wellknown.ConditionProgressing:   corev1.ConditionTrue,
	wellknown.ConditionDegraded:      corev1.ConditionTrue,
	wellknown.ConditionStalled:       corev1.ConditionTrue,
}

// series writes the gauges of one object, whose labels come first.
type series struct {
	out    chan<- prometheus.Metric
	labels []string
}

func (s series) put(d *prometheus.Desc, value float64, labels ...string) {
	s.out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, slices.Concat(s.labels, labels)...)
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (s series) resource(mg resource.Managed) {
	for t, bad := range abnormal {
		if c := mg.GetCondition(t); c.Status == bad {
			s.put(condition, 1, string(t), string(c.Reason))
		}
	}
	switch mg := mg.(type) {
	case *v1alpha1.CertificateSet:
		// A Secret's name cannot have capitals, so this label cannot collide with one.
		s.expires("CA", mg.Status.AtProvider.CANotAfter)
		for _, c := range mg.Status.AtProvider.Certificates {
			s.expires(c.SecretName, &c.NotAfter)
		}
	case *v1alpha1.StatefulSet:
		for _, v := range mg.Status.AtProvider.Volumes {
			if !v.Retained {
				s.put(volume, 1, v.Name)
			}
		}
	case *v1alpha1.PersistentVolumeClaim:
		if mg.Status.AtProvider.VolumeName != "" {
			s.put(volume, 1, kube.NativeKey(mg).Name)
		}
	}
}

func (s series) cluster(mg v1alpha1.Topology, e engineMetrics) {
	spec, status := mg.Topology()
	observed := e.topology.Observe(mg)
	var wanted int32
	for _, set := range spec.StatefulSets {
		wanted += set.Replicas
	}
	if spec.Stopped {
		// So no alert misses them.
		wanted, observed.Health, observed.Leader = 0, "", ""
	}
	s.put(stopped, one(spec.Stopped))
	s.put(info, 1, status.Version, observed.Leader)
	s.put(ready, one(mg.GetCondition(xpv2.TypeReady).Status == corev1.ConditionTrue))
	s.put(paused, one(spec.Paused))
	s.put(members, float64(wanted))
	s.put(readyMembers, float64(status.ReadyMembers))
	if e.health != nil && observed.Health != "" {
		s.put(e.health, 1, observed.Health)
	}
	for _, c := range observed.Certificates {
		s.expires(c.Name, &c.NotAfter)
	}
}

func (s series) expires(certificate string, at *metav1.Time) {
	if !at.IsZero() {
		s.put(expiry, float64(at.Unix()), certificate)
	}
}

func (s series) fleetUpdate(status fleet.FleetUpdateStatus) {
	if status.Phase == "" {
		return
	}
	s.put(fleetPhase, 1, string(status.Phase))
	if status.Phase.Final() {
		return
	}
	n := status.Counts
	for state, count := range map[fleet.TargetState]int32{
		fleet.TargetPending: n.Pending, fleet.TargetUpdating: n.Updating, fleet.TargetUpdated: n.Updated, fleet.TargetPinned: n.Pinned,
		fleet.TargetFailed: n.Failed, fleet.TargetSkipped: n.Skipped, fleet.TargetGone: n.Gone,
	} {
		s.put(fleetTargets, float64(count), string(state))
	}
}
