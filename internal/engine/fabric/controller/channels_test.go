package controller

import (
	"fmt"
	"testing"

	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

func TestAChannelThatWasOnceLoadedIsExpected(t *testing.T) {
	s := healthy()
	s.Params.RequiredChannels, s.Recorded.Channels = nil, nil
	report := *s.Peer.Report
	// is lets the peer list channels, takes the steps that follow, and gives the reasons of its conditions.
	is := func(reason, want string, channels ...string) {
		t.Helper()
		report.Channels = channels
		if st := Decide(*s); st.Action.Record != nil {
			s.Recorded, s.Record = *st.Action.Record, st.Action.applyTo(s.Record)
		}
		var waits, risks []string
		for _, f := range s.waits() {
			waits = append(waits, f.Reason)
		}
		for _, f := range s.risks() {
			risks = append(risks, f.Reason)
		}
		equal(t, reason, want, fmt.Sprint(s.Recorded.Channels, waits, risks))
		equal(t, "There is nothing more to write.", "", Decide(*s).Name)
	}
	start := func() { s.Peer = Peer{Exists: true, Ready: true, ReadySince: s.Now, Report: &report} }
	later := func() { s.Now = s.Now.Add(channelPatience) }

	start()
	is("A channel is noted, though it is not required.", "[audit trade] [] []", "audit", "trade")
	start()
	is("A peer that has just started is given time.", "[audit trade] [PeerStarting] []")
	equal(t, "It is asked again soon.", channelRecheck, s.recheck())
	later()
	is("Then the channel is lost.", "[audit trade] [] [ChannelLost]", "trade")
	s.Peer = Peer{}
	is("It stays so while there is no pod.", "[audit trade] [PeerStarting] [ChannelLost]")
	start()
	is("And through a restart.", "[audit trade] [PeerStarting] [ChannelLost]", "trade")
	is("A join mends it.", "[audit trade] [] []", "audit", "trade")

	start()
	asked(fabricpod.ActionForgetChannels, "")(s)
	is("The token forgets nothing that may yet be loaded.", "[audit trade] [PeerStarting] []")
	later()
	is("It forgets what is lost.", "[trade] [] []", "trade")
	s.Spec.Paused = true
	is("It works once, and a pause hides no loss, as of a whole volume.", "[trade] [] [ChannelLost]")
}
