package service

import (
	"time"

	"github.com/crossplane/function-sdk-go/response"

	"holdfast.dev/holdfast/apis/wellknown"
)

// busyTTL has Crossplane call again soon while something is under way. Events
// do that too, but not while its circuit breaker is open.
const busyTTL = 5 * time.Second

// circuitOpenTTL stands in for the events that Crossplane drops while its circuit
// breaker is open, which would hold an edit or a token back for half a minute.
const circuitOpenTTL = time.Second

// nextCall is how long Crossplane may wait for an event before it calls again.
func (c *Cluster) nextCall(v summary) time.Duration {
	var self observation
	c.Decode(&self)
	// An outage can hold hundreds of services at once, and each call has Crossplane
	// apply all of a service's parts. That would slow the failovers that can succeed.
	stuck := len(v.degraded) > 0 && self.Status.GetCondition(wellknown.ConditionProgressing).Message == v.progressing.message()
	switch deaf := self.isFalse("Responsive"); {
	case deaf && !stuck:
		return circuitOpenTTL
	case deaf, len(v.underWay()) > 0 && !stuck:
		return busyTTL
	default:
		return response.DefaultTTL
	}
}
