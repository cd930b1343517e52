package service

import (
	"time"

	"github.com/crossplane/function-sdk-go/response"

	"holdfast.dev/holdfast/apis/wellknown"
)

// busyTTL has Crossplane call again soon while something is under way. Events
// do that too, but not while its circuit breaker is open.
const busyTTL = 5 * time.Second

// circuitOpenTTL makes up for the events that Crossplane drops while its circuit
// breaker is open. Without it, an edit or a token would wait for half a minute.
const circuitOpenTTL = time.Second

// nextCall is how long Crossplane may wait for an event before it calls again.
func (c *Cluster) nextCall(v summary) time.Duration {
	var self observation
	c.Decode(&self)
	// Slow down for a service that is degraded and makes no progress. An outage can affect
	// hundreds at once, and Crossplane applies all of a service's objects at each call.
	// That would delay the failovers that can succeed.
	stuck := len(v.degraded) > 0 && self.Status.GetCondition(wellknown.ConditionProgressing).Message == v.progressing.message()
	switch circuitOpen := self.isFalse("Responsive"); {
	case circuitOpen && !stuck:
		return circuitOpenTTL
	case circuitOpen, len(v.underWay()) > 0 && !stuck:
		return busyTTL
	default:
		return response.DefaultTTL
	}
}
