package controller

import (
	"encoding/json"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

const (
	settingEnable = "cluster.routing.allocation.enable"
	onlyPrimaries = "primaries"
	// settingHold is written and removed together with settingEnable. Even after a crash
	// or the loss of the record, it shows that Holdfast set that value, and not the owner.
	settingHold = "cluster.metadata.holdfast_allocation"
	// serverPatience is the default of index.unassigned.node_left.delayed_timeout.
	serverPatience = time.Minute
	holdAfter      = 40 * time.Second
	// holdFor is how much longer replicas wait for a node that is restarting.
	holdFor = 10 * time.Minute
)

// A hold keeps the cluster from rebuilding elsewhere the replicas of a node that
// will soon be back. It is transient, and so leaves a persistent setting as it is.
type hold struct {
	Until time.Time `json:"until"`
	// Was is the owner's transient value.
	Was string `json:"was,omitempty"`
}

func (v *View) hold() (hold, bool) {
	var h hold
	text, held := v.Settings.Transient[settingHold]
	// One that cannot be read has expired.
	_ = json.Unmarshal([]byte(text), &h)
	return h, held
}

// ownersLimit returns the owner's value of settingEnable, unless that allows everything.
func (v *View) ownersLimit() string {
	value := v.Settings.Transient[settingEnable]
	if h, held := v.hold(); held && value == onlyPrimaries {
		value = h.Was
	}
	if value == "" {
		value = v.Settings.Persistent[settingEnable]
	}
	if strings.EqualFold(value, "all") {
		return ""
	}
	return value
}

// holdAllocation acts shortly before the server would begin to rebuild replicas, so
// that a quick restart changes no setting.
func (s Snapshot) holdAllocation() Decision {
	if s.View == nil || !s.awaitsReplicas() {
		return Decision{}
	}
	if _, held := s.View.hold(); held || s.Now.Sub(s.Shifted) < holdAfter || s.Now.Sub(s.Shifted) > serverPatience {
		return Decision{}
	}
	text, _ := json.Marshal(hold{Until: s.Now.Add(holdFor).UTC().Truncate(time.Second), Was: s.View.Settings.Transient[settingEnable]})
	return s.send("HoldAllocation", Command{Settings: &rest.Settings{Transient: rest.Values{settingEnable: onlyPrimaries, settingHold: string(text)}}})
}

// resumeAllocation ends a hold as soon as nothing needs it, for whatever cause.
func (s Snapshot) resumeAllocation() Decision {
	if s.View == nil {
		return Decision{}
	}
	h, held := s.View.hold()
	stillNeeded := s.Now.Before(h.Until) && s.awaitsReplicas()
	if !held || stillNeeded {
		return Decision{}
	}
	undo := rest.Values{settingHold: ""}
	// Any other value is one that the owner has set since.
	if s.View.Settings.Transient[settingEnable] == onlyPrimaries {
		undo[settingEnable] = h.Was
	}
	return s.send("ResumeAllocation", Command{Settings: &rest.Settings{Transient: undo}})
}

// awaitsReplicas reports whether a node that is restarting will bring copies back.
func (s Snapshot) awaitsReplicas() bool {
	op := s.Record.Operation
	if op == nil || op.Kind != string(disruption.Restart) || s.View.ownersLimit() != "" {
		return false
	}
	m := s.member(op.Pod)
	_, missing := s.View.find(has(inState(rest.Unassigned)))
	awayWithShards := m.ID == "" && m.holdsShards() && !m.losesState()
	expectedBack := m.Terminating || !s.failing(m)
	return missing && awayWithShards && expectedBack
}
