package service

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"holdfast.dev/holdfast/apis/wellknown"
)

// ReadNeighbor reads an object of the namespace that is not the service's own, and
// reports whether it exists. The service is rendered again when it changes.
func (c *Cluster) ReadNeighbor(kind schema.GroupVersionKind, name string, into Object) bool {
	u := c.world.get(kind, c.Namespace, name)
	c.read(u, into)
	return u != nil
}

// Await says in the condition Progressing what the service waits for.
func (c *Cluster) Await(reason, message string) { c.pending.add(reason, message) }

// RotationToken returns the token that the accounts are given, for a password
// that is not one of them. Call it after AddAccount.
func (c *Cluster) RotationToken() string {
	return cmp.Or(c.annotation(string(wellknown.ActionRotatePasswords)), c.accounts[0].Spec.ForProvider.RotationToken)
}
