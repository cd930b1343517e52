package control

import (
	"cmp"
	"time"

	"holdfast.dev/holdfast/internal/backup"
	"holdfast.dev/holdfast/internal/record"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// drillStartPatience is how long a drill's pod may wait for a node, a volume and its image.
const drillStartPatience = 30 * time.Minute

// A DrillPod is what Kubernetes says of a drill's pod.
type DrillPod struct {
	UID string
	// For is when its drill began.
	For                         time.Time
	Terminating, Started, Ended bool
	// Obstacle is why it has not started, if Kubernetes says.
	Obstacle string
	// Result and Took are set once it has ended.
	Result wire.DrillResult
	Took   time.Duration
}

// drill returns the next step in trying a restore.
func (s Snapshot) drill() Decision {
	v, pod := s.backups(), s.DrillPod
	var running *record.Drill
	if b := v.Current(); b != nil {
		running = b.Drills.Running
	}
	isWanted := pod != nil && running != nil && pod.For.Equal(running.Started)
	switch {
	case pod != nil && !isWanted && !pod.Terminating:
		return Decision{Name: "DeletedDrillPod", Action: Action{Task: DeleteDrillPod}}
	case pod != nil && !isWanted:
		return Decision{}
	case running != nil && s.Spec.Stopped:
		return changing(v.DropDrill())
	case running != nil:
		return s.followDrill(v, running)
	}
	due, after := v.DrillDue()
	if due && s.mayDrill() {
		return changing(v.BeginDrill())
	}
	return Decision{Recheck: after}
}

// mayDrill waits until the archive has passed the latest backup, and the pod template fits that backup's version.
func (s Snapshot) mayDrill() bool {
	r := s.archive()
	if !hasArchived(r) || s.Places.ToError != nil || s.Spec.Stopped || s.Record.Operation != nil {
		return false
	}
	// A damaged backup is not listed, and is what a drill must report.
	if len(r.Backups) == 0 {
		return r.Ended >= s.backups().Current().Last.Name
	}
	return !r.Through.Before(r.Backups[0].Finished) && r.Ended >= s.backups().Current().Last.Name && s.sameSeries(r.Backups[0].Version, s.Spec.Version)
}

func (s Snapshot) followDrill(v backup.View, running *record.Drill) Decision {
	pod, waited := s.DrillPod, s.Now.Sub(running.Started)
	switch {
	case pod == nil && running.Launched:
		// As by a node's drain. That says nothing of the backups.
		return changing(v.DropDrill())
	case pod == nil:
		return Decision{Name: "LaunchedDrill", Action: Action{Task: LaunchDrill}}
	case !running.Launched:
		return changing(v.NoteDrillPod())
	case pod.Terminating:
		return Decision{}
	case pod.Ended && pod.Result.Error == "" && passedOver(v.Current().Last, running, pod.Result):
		return changing(v.EndDrill(pod.Result.Backup, pod.Took, "backup "+v.Current().Last.Name+" is missing from the destination"))
	case pod.Ended:
		return changing(v.EndDrill(pod.Result.Backup, pod.Took, pod.Result.Error))
	case pod.Started:
		return Decision{}
	case waited >= drillStartPatience:
		return changing(v.EndDrill("", 0, "its pod did not start: "+cmp.Or(pod.Obstacle, "see its events")))
	}
	return Decision{Recheck: drillStartPatience - waited}
}

// passedOver reports whether a drill has restored an older backup than one that was complete when it began.
func passedOver(last *record.Attempt, d *record.Drill, r wire.DrillResult) bool {
	return last != nil && !last.Ended.After(d.Started) && r.Backup < last.Name
}
