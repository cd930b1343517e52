package act

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/live"
)

// checkBackedUp returns an error unless the service has a destination that it can use.
func (a actor) checkBackedUp(action wellknown.Action) error {
	if err := a.checkSupported(action); err != nil {
		return err
	}
	s := a.service
	_, asked, _ := unstructured.NestedFieldNoCopy(s.Object.Object, "spec", "backup")
	switch enabled, said, _ := unstructured.NestedBool(s.Object.Object, "spec", "backup", "enabled"); {
	case said && !enabled:
		return exit.Refused.Errorf("%s is not backed up: remove spec.backup.enabled", s)
	case s.Status.Backup == nil && !asked:
		return exit.Refused.Errorf("%s has nowhere to back up to: add spec.backup", s)
	case s.Status.Backup == nil && s.Is(wellknown.ConditionAccepted, corev1.ConditionFalse):
		return exit.Refused.Errorf("%s has no backups yet. %s", s, s.Message(wellknown.ConditionAccepted, corev1.ConditionFalse))
	case s.HasReason(wellknown.ConditionBackupCurrent, wellknown.ReasonSecretMissing):
		return exit.Refused.Errorf("%s", s.Message(wellknown.ConditionBackupCurrent, corev1.ConditionFalse))
	}
	return nil
}

func (a actor) backup(ctx context.Context) (Result, error) {
	if err := a.checkBackedUp(wellknown.ActionBackup); err != nil {
		return Result{}, err
	}
	return a.perform(ctx, request{action: wellknown.ActionBackup, failureCondition: wellknown.ConditionBackupCurrent, verify: func(now outcome) (string, error) {
		// A backup that was running already may have succeeded before this one failed.
		failed := now.HasReason(wellknown.ConditionBackupCurrent, wellknown.ReasonBackupFailed)
		if name := lastBackup(now.Service); !failed && name != "" && name != lastBackup(a.service) {
			return fmt.Sprintf("Backed up %s as %s.", now, name), nil
		}
		return "", fmt.Errorf("no backup was completed. %s", now.Message(wellknown.ConditionBackupCurrent, corev1.ConditionFalse))
	}})
}

func lastBackup(s *live.Service) string {
	if b := s.Status.Backup; b != nil && b.LastSuccess != nil {
		return b.LastSuccess.Name
	}
	return ""
}

func (a actor) drill(ctx context.Context) (Result, error) {
	if err := a.checkBackedUp(wellknown.ActionDrill); err != nil {
		return Result{}, err
	}
	return a.perform(ctx, request{action: wellknown.ActionDrill, failureCondition: wellknown.ConditionBackupCurrent, verify: func(now outcome) (string, error) {
		failed := now.HasReason(wellknown.ConditionBackupCurrent, wellknown.ReasonDrillFailed)
		if d := lastDrill(now.Service); !failed && d != lastDrill(a.service) {
			return fmt.Sprintf("Restored and checked backup %s of %s, in %d s.", d.Backup, now, d.Seconds), nil
		}
		return "", fmt.Errorf("the drill did not pass. %s", now.Message(wellknown.ConditionBackupCurrent, corev1.ConditionFalse))
	}})
}

func lastDrill(s *live.Service) (d managed.CompletedDrill) {
	if b := s.Status.Backup; b != nil && b.LastDrill != nil {
		d = *b.LastDrill
	}
	return d
}
