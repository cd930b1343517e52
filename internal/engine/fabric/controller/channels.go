package controller

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

const (
	// channelPatience is how long a peer may be ready before it lists its channels.
	// Gossip first counts a channel's members five seconds after it has loaded it.
	channelPatience = 15 * time.Second
	// channelRecheck is how often the channels are checked meanwhile.
	channelRecheck = 2 * time.Second
)

// listsAllChannels reports whether a channel that the peer does not list is missing.
func (s Snapshot) listsAllChannels() bool {
	return s.Peer.up() && s.Now.Sub(s.Peer.ReadySince) >= channelPatience
}

// lostChannels returns those that the peer once had, and is known to lack. One stays
// lost while the peer is down, and until it is listed again.
func (s Snapshot) lostChannels() []string {
	if s.listsAllChannels() {
		return s.Peer.lacks(s.Recorded.Channels)
	}
	return s.Peer.lacks(s.Recorded.Lost)
}

// awaitedChannels returns those that a peer which has just started may yet list.
func (s Snapshot) awaitedChannels() []string {
	if !s.Peer.up() || s.listsAllChannels() {
		return nil
	}
	return s.Peer.lacks(s.Recorded.Channels)
}

// recordChannels records every channel that the peer loads, and which it has lost. The
// record outlasts the volume, so it shows when the peer comes back with an empty one.
func recordChannels(s Snapshot) Decision {
	m := s.Recorded
	if s.Peer.serving() {
		m.Channels = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Channels, s.Peer.Report.Channels))))
	}
	m.Lost = s.lostChannels()

	if token, pending := s.Pending(fabricpod.ActionForgetChannels); pending && s.listsAllChannels() {
		handled := map[wellknown.Action]string{fabricpod.ActionForgetChannels: token.Value}
		d := Decision{Name: "ForgetChannels", Action: Action{Record: &m, Handled: handled, NeedsFreshReports: true}}
		if len(m.Lost) > 0 {
			d.Event = fmt.Sprintf("No longer expecting %s.", strings.Join(m.Lost, ", "))
		}
		m.Channels, m.Lost = s.Peer.Report.Channels, nil
		return d
	}
	if slices.Equal(m.Channels, s.Recorded.Channels) && slices.Equal(m.Lost, s.Recorded.Lost) {
		return Decision{}
	}
	// A channel may have been loaded since the last report, and must not be called lost.
	newlyLost := slices.ContainsFunc(m.Lost, func(c string) bool { return !slices.Contains(s.Recorded.Lost, c) })
	return Decision{Name: "NoteChannels", Action: Action{Record: &m, NeedsFreshReports: newlyLost}}
}

func (s Snapshot) channelRisk() *condition.Finding {
	lost := s.lostChannels()
	if len(lost) == 0 {
		return nil
	}
	return condition.Findingf("ChannelLost", "The peer has lost %s. If it still has its volume, see its log. If the volume is new, have an admin join the peer again. To run without the channel, set the annotation %s%s to a new value.",
		strings.Join(lost, ", "), wellknown.TokenPrefix, fabricpod.ActionForgetChannels)
}

func (s Snapshot) channelWait() *condition.Finding {
	awaited := s.awaitedChannels()
	if len(awaited) == 0 {
		return nil
	}
	return condition.Findingf("PeerStarting", "Waiting for %s to load %s.", s.member().Name, strings.Join(awaited, ", "))
}
