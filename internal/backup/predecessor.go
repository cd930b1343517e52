package backup

import (
	"fmt"
	"slices"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
)

// AwaitConsent says why a cluster that has never had data may not start empty.
// found are the histories under its own path that hold a complete backup.
func (v View) AwaitConsent(found ...string) *condition.Finding {
	if len(found) == 0 {
		return nil
	}
	// Unlike other tokens, this one counts when it is there from the start.
	newest := slices.Max(found)
	if v.Spec.Tokens[wellknown.ActionStartEmpty].Value == newest {
		return nil
	}
	return &condition.Finding{Reason: "PredecessorFound", Message: fmt.Sprintf(
		"An earlier service of this name has left backups in %s/%s, so this one does not start empty. "+
			"Add restoreFrom to bring its data back. To start empty and leave them alone, set the annotation %s%s to %q.",
		v.Policy.Path, newest, wellknown.TokenPrefix, wellknown.ActionStartEmpty, newest)}
}

// AwaitConsentToRestore says the same for a cluster that is filled from the
// history restored, unless that is the newest of its own.
func (v View) AwaitConsentToRestore(restored string, found ...string) *condition.Finding {
	why := v.AwaitConsent(found...)
	if why == nil || restored == slices.Max(found) {
		return nil
	}
	newest := slices.Max(found)
	why.Message = fmt.Sprintf("An earlier service of this name has left backups in %s/%s, and the restore is of history %s instead. "+
		"To get that service back, write only its name and destination in restoreFrom. To go on with this restore, set the annotation %s%s to %q.",
		v.Policy.Path, newest, restored, wellknown.TokenPrefix, wellknown.ActionStartEmpty, newest)
	return why
}
