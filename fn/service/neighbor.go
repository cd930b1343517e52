package service

import "k8s.io/apimachinery/pkg/runtime/schema"

// ReadNeighbor reads an object of the namespace that is not the service's own, and
// reports whether it exists. The service is rendered again when it changes.
func (c *Cluster) ReadNeighbor(kind schema.GroupVersionKind, name string, into Object) bool {
	u := c.world.get(kind, c.Namespace, name)
	c.read(u, into)
	return u != nil
}

// Await says in the condition Progressing what the service waits for.
func (c *Cluster) Await(reason, message string) { c.pending.add(reason, message) }
