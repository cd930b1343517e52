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
	// channelRecheck is how often it is asked meanwhile.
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
		return s.Peer.lacks(s.Memory.Channels)
	}
	return s.Peer.lacks(s.Memory.Lost)
}

// awaitedChannels returns those that a peer which has just started may yet list.
func (s Snapshot) awaitedChannels() []string {
	if !s.Peer.up() || s.listsAllChannels() {
		return nil
	}
	return s.Peer.lacks(s.Memory.Channels)
}

// noteChannels records every channel that the peer loads, and which it has lost. The
// record outlasts the volume, so an empty one shows.
func noteChannels(s Snapshot) Step {
	m := s.Memory
	if s.Peer.serving() {
		m.Channels = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Channels, s.Peer.Report.Channels))))
	}
	m.Lost = s.lostChannels()

	if token, pending := s.Pending(fabricpod.ActionForgetChannels); pending && s.listsAllChannels() {
		st := Step{Name: "ForgetChannels", Memory: &m, Handled: map[wellknown.Action]string{fabricpod.ActionForgetChannels: token.Value}}
		if len(m.Lost) > 0 {
			st.Event = fmt.Sprintf("No longer expecting %s.", strings.Join(m.Lost, ", "))
		}
		m.Channels, m.Lost = s.Peer.Report.Channels, nil
		return st
	}
	if slices.Equal(m.Channels, s.Memory.Channels) && slices.Equal(m.Lost, s.Memory.Lost) {
		return Step{}
	}
	return Step{Name: "NoteChannels", Memory: &m}
}

func (s Snapshot) channelRisk() *condition.Finding {
	lost := s.lostChannels()
	if len(lost) == 0 {
		return nil
	}
	return finding("ChannelLost", "The peer has lost %s. If its volume is the same, see its log. If not, have an admin join it again. To do without, set the annotation %s%s to a new value.",
		strings.Join(lost, ", "), wellknown.TokenPrefix, fabricpod.ActionForgetChannels)
}

func (s Snapshot) channelWait() *condition.Finding {
	awaited := s.awaitedChannels()
	if len(awaited) == 0 {
		return nil
	}
	return finding("PeerStarting", "Waiting for %s to load %s.", s.member().Name, strings.Join(awaited, ", "))
}
