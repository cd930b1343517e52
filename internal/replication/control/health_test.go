package control

import (
	"slices"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/controller/condition"
)

func TestWhenASilentMemberIsShownAsUnhealthy(t *testing.T) {
	for reason, tc := range map[string]struct {
		silentFor time.Duration
		shown     string
		want      bool
	}{
		"Every pod is silent as it starts.":         {silentFor: time.Second},
		"Another member's silence changes nothing.": {silentFor: time.Second, shown: "m-1"},
		"A lasting silence is shown.":               {silentFor: time.Minute, want: true},
		"A new leader does not report a recovery.":  {silentFor: time.Second, shown: "m-2", want: true},
	} {
		s := healthy()
		s.Agents["m-2"], s.ShownUnreachable = Contact{Failure: "no answer", Since: s.Now.Add(-tc.silentFor)}, []string{tc.shown}
		if got := slices.Contains(s.risks(), condition.Finding{Reason: "MemberUnhealthy", Message: "m-2 does not answer: no answer."}); got != tc.want {
			t.Errorf("%s Got the risks %v.", reason, s.risks())
		}
	}
}

func TestTheFirstAttemptAtAnAgentChangesNoStatus(t *testing.T) {
	for reason, tc := range map[string]struct {
		failure, shown string
		wasReady, want bool
	}{
		"A ready cluster stays ready.":        {wasReady: true, want: true},
		"A silent member stays silent.":       {shown: "m-2", want: true},
		"A new cluster says how it starts.":   {},
		"An attempt that has failed is news.": {failure: "no answer", wasReady: true},
	} {
		s := healthy()
		s.Agents["m-2"], s.ShownUnreachable = Contact{Failure: tc.failure, Since: s.Now}, []string{tc.shown}
		if got := s.unsure(tc.wasReady); got != tc.want {
			t.Errorf("%s Got unsure %t.", reason, got)
		}
	}
}
