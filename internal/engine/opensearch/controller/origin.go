package controller

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/controller/condition"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/pod/podspec"
)

// lookAgainAfter is how often a pod is replaced for another look at a place.
const lookAgainAfter = 30 * time.Second

// isNew reports whether a cluster that is about to form has no earlier data of
// its own. One that is rebuilt has the owner's consent to start empty.
func (s Snapshot) isNew() bool { return s.Recorded.ReplacedUUID == "" && s.Record.Restored == nil }

// listing returns the newest report on a place, or nil if no pod has looked there.
func (s Snapshot) listing(of func(opensearchpod.Places, opensearchpod.Report) (opensearchpod.Place, *opensearchpod.Listing)) *opensearchpod.Listing {
	want, _ := of(podspec.Places(s.BackupParameters), opensearchpod.Report{})
	var newest *opensearchpod.Listing
	var at time.Time
	for _, m := range s.where(func(m member) bool { return m.Report != nil }) {
		if place, l := of(m.Places, *m.Report); place == want && l != nil && !m.Since.Before(at) {
			newest, at = l, m.Since
		}
	}
	return newest
}

func backupPlace(p opensearchpod.Places, r opensearchpod.Report) (opensearchpod.Place, *opensearchpod.Listing) {
	return p.Backup, r.Backup
}

func restorePlace(p opensearchpod.Places, r opensearchpod.Report) (opensearchpod.Place, *opensearchpod.Listing) {
	return p.Restore, r.Restore
}

func historyNames(histories []opensearchpod.History) []string {
	var out []string
	for _, h := range histories {
		out = append(out, h.Name)
	}
	return out
}

// unsettledOrigin says why a new cluster may not be formed yet, and whether listing
// the backups again could change that.
func (s Snapshot) unsettledOrigin() (why *condition.Finding, look bool) {
	if !s.isNew() || s.Recorded.UUID != "" || len(s.Recorded.Bootstrap) > 0 {
		return nil, false
	}
	if s.RestoreFrom == nil {
		return s.awaitConsent()
	}
	history, why := s.history()
	if why != nil {
		return why, true
	}
	// A restoreFrom that was left in Git may pass over the service's own backups.
	l := s.listing(backupPlace)
	if s.Backup == nil || l == nil || l.Error != "" {
		return s.awaitConsent()
	}
	return s.backups().AwaitConsentToRestore(history, historyNames(l.Histories)...), false
}

// awaitConsent says why a cluster may not start empty, and whether another look
// could change that.
func (s Snapshot) awaitConsent() (why *condition.Finding, look bool) {
	l := s.listing(backupPlace)
	switch {
	case s.Backup == nil:
		return nil, false
	case l == nil:
		return condition.Findingf("CheckingDestination", "Waiting for a pod to look for an earlier service's backups."), true
	case l.Error != "":
		return condition.Findingf("DestinationUnusable", "The cluster does not start until it is known whether an earlier service has left backups in %s: %s.", s.Backup.Path, l.Error), true
	}
	return s.backups().AwaitConsent(historyNames(l.Histories)...), false
}

// settleOrigin holds a new cluster back until it is known where its data comes from. Only
// an init container lists the backups, so it replaces a pod now and then. No pod has data yet.
func (s Snapshot) settleOrigin() (d Decision, settled bool) {
	why, look := s.unsettledOrigin()
	reporting := s.where(func(m member) bool { return m.Report != nil && !m.Terminating })
	tooSoon := s.some(func(m member) bool {
		justListed := m.Report != nil && s.Now.Sub(m.Since) < lookAgainAfter
		return m.Terminating || justListed
	})
	worthListing := why != nil && look
	if !worthListing || len(reporting) == 0 || tooSoon {
		return Decision{Wait: why}, why == nil
	}
	oldest := slices.MinFunc(reporting, func(a, b member) int { return a.Since.Compare(b.Since) })
	return Decision{Name: "LookAgain", Action: Action{NeedsLiveRead: true, Delete: oldest.Name}, Wait: why}, false
}

// history returns the history to restore from. That is the one that restoreFrom names, or
// the one that has the named backup, or else the newest. It refuses to choose between
// histories that were written at the same time.
func (s Snapshot) history() (string, *condition.Finding) {
	from, l := s.RestoreFrom, s.listing(restorePlace)
	cannot := func(format string, args ...any) (string, *condition.Finding) {
		return "", condition.Findingf(reasonRestoreFailed, "Cannot restore from %s: %s.", from.Path, fmt.Sprintf(format, args...))
	}
	switch {
	case l == nil:
		return "", condition.Findingf("CheckingDestination", "Waiting for a pod to look at the backups in %s.", from.Path)
	case from.History != "" && l.Error == "", from.History != "" && s.Recorded.UUID != "":
		return from.History, nil
	case l.Error != "":
		return cannot("%s", l.Error)
	case len(l.Histories) == 0:
		return cannot("there is no complete backup. Check name, namespace and the destination in restoreFrom")
	}
	// A history's name starts with a time, which sorts as the snapshots' names do.
	began := func(h opensearchpod.History) string { return h.Name[:max(strings.LastIndexByte(h.Name, '-'), 0)] }
	at := began(l.Histories[len(l.Histories)-1])
	if opensearchpod.IsScheduled(from.Backup) {
		at = from.Backup
	}
	could := slices.DeleteFunc(slices.Clone(l.Histories), func(h opensearchpod.History) bool {
		endedEarlier := h.Last != "" && h.Last < at
		return began(h) > at || endedEarlier
	})
	switch {
	case len(l.Histories) == 1:
		return l.Histories[0].Name, nil
	case len(could) == 1:
		return could[0].Name, nil
	case len(could) == 0:
		return cannot("none of the histories %s has the backup %s", strings.Join(historyNames(l.Histories), ", "), from.Backup)
	}
	return cannot("several services of this name have written there at one time. Set restoreFrom.history to one of %s", strings.Join(historyNames(could), ", "))
}
