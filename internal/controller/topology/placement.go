package topology

import (
	"fmt"
	"strings"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
)

// MembersOn returns the members on a node that are to stay.
func (s State) MembersOn(node string) []string {
	var names []string
	for _, m := range s.Members {
		if node != "" && m.Node == node && !m.Leaving {
			names = append(names, m.Name)
		}
	}
	return names
}

// sharedNode names the first node that has several members and must not be lost.
func (s State) sharedNode(risk func(node string) string) *condition.Finding {
	if risk == nil {
		return nil
	}
	for _, m := range s.Members {
		names := s.MembersOn(m.Node)
		if len(names) < 2 {
			continue
		}
		if cost := risk(m.Node); cost != "" {
			return SharedNode(names, m.Node, cost)
		}
	}
	return nil
}

// SharedNode says that pods share a node, and what its loss would cost, as in "stop writes".
func SharedNode(pods []string, node, cost string) *condition.Finding {
	last := len(pods) - 1
	return &condition.Finding{Reason: wellknown.ReasonSharedNode, Message: fmt.Sprintf(
		"%s and %s share the node %s, and its loss would %s. Add a node if none is free, then delete one of these pods. "+
			"If it comes back to that node, its volume ties it there: see \"Moving a member\" in the manual.",
		strings.Join(pods[:last], ", "), pods[last], node, cost)}
}
