package control

import "holdfast.dev/holdfast/internal/replication/wire"

// beforeStop says what must happen first, for a stop to be clean and the backups to have every write.
func (s Snapshot) beforeStop() string {
	if !s.Preparing() || !s.primaryRuns() {
		return ""
	}
	r := s.archive()
	switch {
	case s.Plan.Phase != wire.Serving || s.Plan.Switchover != nil:
		return "the primary is changing."
	case s.anyMember(func(m Member) bool { return m.running() && !s.isForeign(m) && m.Orders != s.Orders.Digest }):
		return "the members are being told."
	case s.DrillPod != nil:
		return "a drill is being ended."
	case r != nil && r.Error == "" && !r.Through.After(s.Record.Stop.Asked):
		return "the last writes are being archived."
	}
	return ""
}

// awaitPrimaryAfterStop is for the primary of a cluster that was stopped. The replicas may be back first, and that is no failure.
func (s Snapshot) awaitPrimaryAfterStop() Decision {
	return wait("Starting", "Waiting for the primary to start. %s", s.trouble(s.Primary())).After(s.StartingFor())
}
