package shell

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// terminationLog is where the kubelet reads a container's last words, up to 4 KiB.
const terminationLog = "/dev/termination-log"

// Drill is the whole work of a drill's pod, in place of Run. restoreAndCheck is Driver.Restore, followed by a check of every table.
func (s *Shell[F, O]) Drill(ctx context.Context, restoreAndCheck func(context.Context, *archive.RestorePlan) error) error {
	var result wire.DrillResult
	err := s.drill(ctx, func(plan *archive.RestorePlan) error {
		result.Backup = plan.Backup.Name
		return restoreAndCheck(ctx, plan)
	})
	switch {
	case err == nil:
	case ctx.Err() != nil:
		result.Error = "its pod was stopped"
	case s.Volume.NearlyFull():
		result.Error = "the restored data does not fit on a volume of the members' size"
	default:
		result.Error = fmt.Sprintf("%.600s", err)
	}
	// The volume may outlive the pod.
	err = errors.Join(err, os.RemoveAll(s.Volume.Staging()))
	s.Log.Info("The drill has ended", "backup", result.Backup, "error", err)
	text, _ := json.Marshal(result) // Plain data.
	return errors.Join(err, os.WriteFile(terminationLog, text, 0o600))
}

func (s *Shell[F, O]) drill(ctx context.Context, restoreAndCheck func(*archive.RestorePlan) error) error {
	if m := s.Volume.State(); m.Plan != nil || m.Seeded {
		return errors.New("its volume is a member's")
	}
	var orders wire.Drill
	text, err := os.ReadFile(filepath.Join(wire.DrillDir, wire.DrillFile))
	if err == nil {
		err = json.Unmarshal(text, &orders)
	}
	if err != nil {
		return fmt.Errorf("cannot read its orders: %w", err)
	}
	version, err := s.driver.Version(ctx)
	if err != nil {
		return err
	}
	s.Update(func(st *wire.Status) { st.Version = version })

	source, err := archive.Open(orders.From, s.config.LogDir)
	if err != nil {
		return err
	}
	defer source.Store.Close()
	source.ChecksEverySum = true
	plan, err := source.Choose(ctx, wire.Target{History: orders.History})
	if err != nil {
		return err
	}
	if err := cmp.Or(s.driver.CheckRestore(plan.Backup), s.Volume.Stage()); err != nil {
		return err
	}
	return restoreAndCheck(plan)
}
