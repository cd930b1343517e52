package controller

import (
	"strings"

	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// settingStopHold is to a stop what settingHold is to a restart. It is persistent, to outlive every node.
// Its value is stopHoldPrefix and the owner's value of settingEnable.
const (
	settingStopHold = "cluster.metadata.holdfast_stopped"
	stopHoldPrefix  = "was:"
)

func (v *View) isHeldForStop() bool { return v.Settings.Persistent[settingStopHold] != "" }

// needsStopHold is true until replicas are kept from being rebuilt on the nodes that happen to start first.
func (s Snapshot) needsStopHold() bool {
	return s.Preparing() && s.View != nil && !s.View.isHeldForStop() && s.View.ownersLimit() == ""
}

func (s Snapshot) beforeStop() string {
	if s.needsStopHold() {
		return "shard allocation is being held."
	}
	return ""
}

// holdForStop holds the allocation of replicas from before a stop until every node is back.
func (s Snapshot) holdForStop() Decision {
	if s.needsStopHold() {
		hold := rest.Values{settingEnable: onlyPrimaries, settingStopHold: stopHoldPrefix + s.View.Settings.Persistent[settingEnable]}
		return s.send("HoldForStop", Command{Settings: &rest.Settings{Persistent: hold}})
	}
	if s.View == nil || !s.View.isHeldForStop() || s.Spec.Stopped {
		return Decision{}
	}
	if s.StartingFor() > 0 && s.some(func(m member) bool { return !m.Joined }) {
		return Decision{}
	}
	undo := rest.Values{settingStopHold: ""}
	if s.View.Settings.Persistent[settingEnable] == onlyPrimaries {
		undo[settingEnable] = strings.TrimPrefix(s.View.Settings.Persistent[settingStopHold], stopHoldPrefix)
	}
	return s.send("ResumeAfterStop", Command{Settings: &rest.Settings{Persistent: undo}})
}
