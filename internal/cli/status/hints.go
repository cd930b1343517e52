package status

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/live"
)

// A Hint is a command that would help.
type Hint struct {
	Why     string `json:"why"`
	Command string `json:"command"`
}

// asksForToken finds the annotation that a message tells the reader to set, so that it
// can be shown as a command. No field of the API has it: a condition gives only the
// first of its reasons, and no token. Nothing but the hints depends on this.
var asksForToken = regexp.MustCompile(`[Ss]et the annotation ` + regexp.QuoteMeta(wellknown.TokenPrefix) + `([-a-z]+)(?: to "([-\w.]+)")?`)

// hints returns the commands that follow the advice in a report. Each ends with where.
func hints(s *live.Service, r *Report, where string) []Hint {
	where = " -n " + s.Namespace + where
	var out []Hint
	add := func(why, format string, args ...any) {
		h := Hint{why, "kubectl " + fmt.Sprintf(format, args...) + where}
		if !slices.ContainsFunc(out, func(o Hint) bool { return o.Command == h.Command }) {
			out = append(out, h)
		}
	}
	for _, f := range r.Findings {
		for _, m := range asksForToken.FindAllStringSubmatch(f.Message, -1) {
			switch action := wellknown.Action(m[1]); {
			case action == wellknown.ActionAcceptDataLoss:
				add("To go on, and perhaps LOSE acknowledged writes:", "annotate --overwrite %s %s%s=%s", s.Ref(), wellknown.TokenPrefix, action, m[2])
			case m[2] != "":
				add("To consent:", "annotate --overwrite %s %s%s=%s", s.Ref(), wellknown.TokenPrefix, action, m[2])
			case action == wellknown.ActionRestart || action == wellknown.ActionSwitchover || action == wellknown.ActionBackup:
				add("To do as it says:", "holdfast %s %s", action, s)
			default:
				add("To do as it says:", "annotate --overwrite %s %s%s=$(date +%%s)", s.Ref(), wellknown.TokenPrefix, action)
			}
		}
		switch {
		case f.State == Paused:
			add("To let Holdfast act again:", "holdfast resume %s", s)
		case f.State == Stopped:
			add("To start it, remove spec.stopped (in Git instead, if it is deployed from there):", "edit %s", s.Ref())
		case f.State == BackupLate:
			add("To try a backup now:", "holdfast backup %s", s)
		case f.State == Refused, strings.Contains(f.Message, "storage.size"), strings.Contains(f.Message, "storage.autoGrow"):
			add("To change the spec (edit it in Git instead, if it is deployed from there):", "edit %s", s.Ref())
		}
	}
	if i := slices.IndexFunc(r.Members, func(m Member) bool { return !m.Ready && m.Pod != podMissing }); i >= 0 {
		// Logs come from the node.
		nodeIsLost := slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Reason == wellknown.ReasonNodeLost })
		verb := "describe pod"
		if m := r.Members[i]; !nodeIsLost && slices.Contains([]string{"", podNotReady, podCrashLoop}, m.Pod) {
			verb = "logs --tail 50"
		}
		add("To see why a member is not ready:", "%s %s", verb, r.Members[i].Name)
	}
	if s.Status.DeferredMembers > 0 && r.State == Healthy {
		add("To pick up a newer Holdfast or catalog, when it suits you:", "holdfast restart %s", s)
	}
	return out
}
