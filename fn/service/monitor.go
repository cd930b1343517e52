package service

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"holdfast.dev/holdfast/fn/service/check"
)

// labelCompanion tells a companion's Service from the others.
const labelCompanion = "holdfast.dev/companion"

var serviceMonitorKind = schema.GroupVersionKind{Group: "monitoring.coreos.com", Version: "v1", Kind: "ServiceMonitor"}

// A serviceMonitor has the fields that are needed of the Prometheus operator's type.
type serviceMonitor struct {
	Spec struct {
		Selector  metav1.LabelSelector `json:"selector"`
		Endpoints []monitorEndpoint    `json:"endpoints"`
	} `json:"spec"`
}

type monitorEndpoint struct {
	Port     string `json:"port"`
	Interval string `json:"interval,omitempty"`
}

// HasServiceMonitors reports whether the cluster has the kind ServiceMonitor.
func (c *Cluster) HasServiceMonitors() bool { return c.world.serves(serviceMonitorKind) }

func (d Description) monitorsMembers() bool { return d.Monitor != nil && d.Monitor.Companion == "" }

// addMonitor adds a ServiceMonitor, if that kind is installed. For the members' own
// metrics it also adds the Service that the ServiceMonitor selects.
func (c *Cluster) addMonitor(m Monitor) {
	part := cmp.Or(m.Companion, m.Port.Name)
	if m.Companion == "" {
		s := clusterIP(c.selector(), m.Port.ContainerPort, m.Port)
		// Metrics matter most while a member is not ready.
		s.Labels, s.Spec.PublishNotReadyAddresses = map[string]string{labelCompanion: part}, true
		c.add(part, s, nil)
	}
	labels := admit(c, SpecPath.Child("monitoring", "labels"), m.Spec.Labels, func(path *field.Path, want, _ map[string]string) field.ErrorList {
		return check.Labels(path, want)
	})
	if !c.HasServiceMonitors() {
		return
	}
	var monitor serviceMonitor
	monitor.Spec.Selector.MatchLabels = merge(c.selector(), map[string]string{labelCompanion: part})
	monitor.Spec.Endpoints = []monitorEndpoint{{Port: m.Port.Name, Interval: m.Spec.Interval}}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&monitor)
	c.Fail(err)
	u := &unstructured.Unstructured{Object: fields}
	u.SetGroupVersionKind(serviceMonitorKind)
	u.SetLabels(labels)
	c.add("", u, nil)
}
