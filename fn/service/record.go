package service

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/record"
)

// readRecorded prefers the copy of the record in the topology's status. Crossplane
// watches every required resource, so each write to the record itself would count
// against its circuit breaker. During a version change it reads the record, because a
// stale copy could let an older engine start on newer data.
func (c *Cluster) readRecorded() {
	at := c.topology.Status.AtProvider
	if r := at.Recorded; r != nil && r.Version == c.topology.Spec.ForProvider.Version && c.persisted.loaded() {
		c.recorded, c.handledTokens = *r, at.Handled
		return
	}
	cm, r, err := c.readRecord()
	if !c.persisted.loaded() {
		c.persisted.load(cm.Annotations[AnnotationWithData])
	}
	// A topology that exists knows its version, and reports the record itself.
	if err != nil && !c.topology.exists() {
		c.block(reasonRecordUnreadable, fmt.Errorf("ConfigMap %s says which version wrote the data, and %w: restore it, or upgrade Holdfast", cm.Name, err))
	}
	c.recorded, c.handledTokens = managed.Recorded{Version: r.Version, Image: r.Image, Replicas: r.Replicas, HasData: len(r.Engine) > 0}, r.Handled
}

// readRecord asks for the record itself, which is empty if there is none.
func (c *Cluster) readRecord() (cm corev1.ConfigMap, r record.Record, err error) {
	if u := c.topologyObject(configMapKind, record.Name(c.ObjectName())); u != nil {
		c.read(u, &cm)
		r, err = record.Decode(cm.Data)
	}
	return cm, r, err
}
