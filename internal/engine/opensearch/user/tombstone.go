package user

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/record"
)

// A tombstone records the reclaim policy of a deleted resource whose cluster could not be
// told. It overrides the marks in the cluster until the sweeper has carried it out.
type tombstone struct {
	Resource string                 `json:"resource"`
	Username string                 `json:"username"`
	Policy   v1alpha1.ReclaimPolicy `json:"reclaimPolicy"`
}

// key is the same for a later resource of the same name, whose policy then replaces this one.
func (t tombstone) key() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(t.Resource+"/"+t.Username)))
}

// tombstonesOf names the ConfigMap that holds a topology's tombstones.
func tombstonesOf(topology client.ObjectKey) client.ObjectKey {
	return client.ObjectKey{Namespace: topology.Namespace, Name: topology.Name + "-deleted-users"}
}

// policyOf is what deleting a resource does to its user.
func policyOf(mg *v1alpha1.OpenSearchUser) v1alpha1.ReclaimPolicy {
	mayDelete := slices.ContainsFunc(mg.GetManagementPolicies(), func(a xpv2.ManagementAction) bool {
		return a == xpv2.ManagementActionAll || a == xpv2.ManagementActionDelete
	})
	if mayDelete && mg.Spec.ForProvider.ReclaimPolicy != v1alpha1.ReclaimRetain {
		return v1alpha1.ReclaimDelete
	}
	return v1alpha1.ReclaimRetain
}

// keepIfRetained keeps the sweeper from deleting a user whose policy changed to Retain too late for
// the cluster to be told.
func keepIfRetained(ctx context.Context, c adapter.Clients, mg *v1alpha1.OpenSearchUser) error {
	if policyOf(mg) == v1alpha1.ReclaimRetain && mg.Status.AtProvider.ReclaimPolicy == v1alpha1.ReclaimDelete {
		return writeTombstone(ctx, c, mg)
	}
	return nil
}

// writeTombstone writes a resource's tombstone, unless nothing is left of its cluster here.
func writeTombstone(ctx context.Context, c adapter.Clients, mg *v1alpha1.OpenSearchUser) error {
	topology := client.ObjectKey{Namespace: mg.Namespace, Name: mg.Spec.ForProvider.Topology}
	owner, err := tombstoneOwner(ctx, c.Live, topology)
	if owner == nil {
		return err
	}
	cm, _, err := readTombstones(ctx, c.Live, topology)
	if err != nil {
		return err
	}
	stone := tombstone{Resource: mg.Name, Username: mg.Spec.ForProvider.Username, Policy: policyOf(mg)}
	text, err := json.Marshal(stone)
	if err != nil {
		return err
	}
	cm.Data[stone.key()] = string(text)
	if err := controllerutil.SetOwnerReference(owner, cm, c.Client.Scheme()); err != nil {
		return err
	}
	if cm.ResourceVersion == "" {
		err = c.Client.Create(ctx, cm)
	} else {
		err = c.Client.Update(ctx, cm)
	}
	if err != nil && !kerrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return fmt.Errorf("cannot write the ConfigMap %s: %w", cm.Name, err)
	}
	return nil
}

// tombstoneOwner returns what the tombstones are to last as long as: the record, which stays
// with retained volumes, or else the topology. It is nil if there is neither.
func tombstoneOwner(ctx context.Context, live client.Reader, topology client.ObjectKey) (client.Object, error) {
	for _, o := range []client.Object{
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: record.Name(topology.Name)}},
		&v1alpha1.OpenSearchTopology{ObjectMeta: metav1.ObjectMeta{Name: topology.Name}},
	} {
		switch err := live.Get(ctx, client.ObjectKey{Namespace: topology.Namespace, Name: o.GetName()}, o); {
		case err == nil:
			return o, nil
		case !kerrors.IsNotFound(err):
			return nil, fmt.Errorf("cannot read %s: %w", o.GetName(), err)
		}
	}
	return nil, nil
}

// readTombstones returns a ConfigMap with no resource version if there is none. It
// passes over entries that are someone else's.
func readTombstones(ctx context.Context, live client.Reader, topology client.ObjectKey) (*corev1.ConfigMap, map[string]tombstone, error) {
	key := tombstonesOf(topology)
	cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	if err := live.Get(ctx, key, cm); client.IgnoreNotFound(err) != nil {
		return nil, nil, fmt.Errorf("cannot read the ConfigMap %s: %w", key.Name, err)
	}
	if cm.Data == nil {
		cm.Data = map[string]string{}
	}
	stones := map[string]tombstone{}
	for key, text := range cm.Data {
		var stone tombstone
		if json.Unmarshal([]byte(text), &stone) == nil && stone.key() == key {
			stones[key] = stone
		}
	}
	return cm, stones, nil
}
