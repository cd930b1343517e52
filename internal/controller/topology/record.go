package topology

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/mod/semver"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/record"
)

// A RefusalError is a reason not to touch a cluster, for a person to resolve. It is
// shown as a condition, and is no failure of the provider's.
type RefusalError condition.Finding

func (r RefusalError) Error() string { return r.Message }

// readRecord reads past the cache, because every step depends on the record.
func (c *Cluster) readRecord(ctx context.Context) error { return c.readRecordFrom(ctx, c.Live) }

func (c *Cluster) readRecordFrom(ctx context.Context, r client.Reader) error {
	cm, name := &corev1.ConfigMap{}, record.Name(c.Key.Name)
	err := r.Get(ctx, c.key(name), cm)
	if kerrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot read the record: %w", err)
	}
	if err := c.owner.Check(cm, false); err != nil {
		return RefusalError{Reason: kube.ReasonNotOwned, Message: fmt.Sprintf("ConfigMap %s.", err)}
	}
	c.stored = cm
	if c.Record, err = record.Decode(cm.Data); err != nil {
		return c.unreadable(err)
	}
	c.noteOrigin()
	return nil
}

// Recall decodes the engine's own part of the record, and leaves state as it is if
// there is none. One that cannot be read is a refusal.
func (c *Cluster) Recall(state any) error {
	if err := c.Record.DecodeEngine(state); err != nil {
		return c.unreadable(err)
	}
	return nil
}

// Remember is Save, with state as the engine's own part of r.
func (c *Cluster) Remember(ctx context.Context, r record.Record, state any) (err error) {
	if r.Engine, err = json.Marshal(state); err != nil {
		return fmt.Errorf("cannot encode the record: %w", err)
	}
	return c.Save(ctx, r)
}

// unreadable is the refusal for a record, or an engine's part of it, that
// cannot be decoded.
func (c *Cluster) unreadable(err error) RefusalError {
	return RefusalError{Reason: "RecordUnreadable", Message: fmt.Sprintf(
		"Cannot read ConfigMap %s: %s. If a newer Holdfast wrote it, upgrade. If it is damaged, delete it, and it is rebuilt from the members' volumes.",
		record.Name(c.Key.Name), err)}
}

// Save writes the record, if nobody else has since it was read.
func (c *Cluster) Save(ctx context.Context, r record.Record) error {
	cm := c.stored.DeepCopy()
	if cm == nil {
		cm = &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: c.Key.Namespace, Name: record.Name(c.Key.Name)}}
	}
	var err error
	if cm.Data, err = r.Encode(); err != nil {
		return err
	}
	c.owner.ApplyMetadata(cm, c.Spec.Labels, c.Spec.Annotations)
	if err := c.Put(ctx, cm); err != nil {
		return fmt.Errorf("cannot write the record: %w", err)
	}
	c.stored, c.Record = cm, r
	c.noteOrigin()
	return nil
}

// recorded returns the status's copy of the record, or nil if none is stored.
func (c *Cluster) recorded() *v1alpha1.Recorded {
	if c.stored == nil {
		return nil
	}
	r := c.Record
	return &v1alpha1.Recorded{Version: r.Version, Image: r.Image, Replicas: r.Replicas, HasData: len(r.Engine) > 0}
}

func (c *Cluster) noteOrigin() {
	c.Restored = c.Record.StoredIn != "" && c.Record.StoredIn != string(c.stored.UID)
}

// upkeep brings the fields of the record that all engines share up to date. It returns
// the result, and whether that differs from what is stored.
func (c *Cluster) upkeep(uid string, v Verdict) (record.Record, bool) {
	r, newest := c.Record, v.Newest
	// A record from a backup counts as restored until the cluster has served.
	serves := v.Unready == nil && !v.Unsure
	stillRestored := c.Restored && !serves
	if c.stored != nil && !stillRestored {
		r.StoredIn = string(c.stored.UID)
	}
	if r.TokensOf != uid {
		r.TokensOf = uid
		for action, t := range c.Spec.Tokens {
			r = WithHandled(r, map[wellknown.Action]string{action: t.Value})
		}
	}
	if t, ok := c.Pending(wellknown.ActionRestart); ok && c.rolled && r.Operation == nil {
		r = WithHandled(r, map[wellknown.Action]string{wellknown.ActionRestart: t.Value})
	}

	// The version rises only once it has run, so that an upgrade whose image
	// never started can be taken back.
	if r.Version == "" {
		r.Version = c.Spec.Version
	}
	if newest == c.Spec.Version && semver.Compare("v"+newest, "v"+r.Version) > 0 {
		r.Version = newest
	}
	if r.Version == c.Spec.Version {
		r.Image = c.Spec.Image
	}

	r.Temporary = c.temporary()
	r.Replicas = map[string]int32{}
	for _, set := range c.Spec.StatefulSets {
		size, known := c.sizes[set.Name]
		// A set that is held stopped has no pods, but still has its members.
		if !known || r.Stop != nil {
			size = max(size, c.Record.Replicas[set.Name])
		}
		r.Replicas[set.Name] = max(size, set.Replicas)
	}

	if c.stored == nil {
		return r, true
	}
	wanted := c.stored.DeepCopy()
	c.owner.ApplyMetadata(wanted, c.Spec.Labels, c.Spec.Annotations)
	return r, !cmp.Equal(r, c.Record, cmpopts.EquateEmpty()) ||
		!maps.Equal(wanted.Labels, c.stored.Labels) || !maps.Equal(wanted.Annotations, c.stored.Annotations)
}
