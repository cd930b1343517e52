package service

import (
	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// maxTokenBytes is the longest token that is passed on as it was written.
const maxTokenBytes = 256

// annotation returns what the composite resource says for an action, or for one
// of its arguments. Any string is a token, so a long one is hashed.
func (c *Cluster) annotation(name string) string {
	value := c.xr.Annotations[wellknown.TokenPrefix+name]
	if len(value) > maxTokenBytes {
		return c.hash(value)
	}
	return value
}

// token returns the token of one of the topology's actions. It keeps the last value
// once the annotation is removed, because any change would run the action again.
func (c *Cluster) token(action wellknown.Action) managed.Token {
	t := managed.Token{Value: c.annotation(string(action))}
	if t.Value == "" {
		if last, ok := c.topology.Spec.ForProvider.Tokens[action]; ok {
			return last
		}
		return managed.Token{Value: c.handledTokens[action]}
	}
	for _, name := range c.engine.Actions[action] {
		if value := c.annotation(string(action) + "-" + name); value != "" {
			t.Arguments = merge(t.Arguments, map[string]string{name: value})
		}
	}
	return t
}
