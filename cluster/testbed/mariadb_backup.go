package testbed

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// ApplyMariaDB applies an instance with a spec in YAML's flow style.
func ApplyMariaDB(t *testing.T, b *Bed, name, spec string) *Database {
	t.Helper()
	m := b.MariaDB("MariaDBInstance", name)
	Must(t, m.Apply(t.Context(), fmt.Sprintf("{apiVersion: holdfast.dev/v1alpha1, kind: MariaDBInstance, metadata: {name: %s}, spec: %s}", name, spec)))
	return m
}

// AwaitBackups waits until backups are current, and returns their status.
func (m *Database) AwaitBackups(ctx context.Context) (*v1alpha1.BackupStatus, error) {
	if _, err := m.AwaitCondition(ctx, wellknown.ConditionBackupCurrent, corev1.ConditionTrue, ""); err != nil {
		return nil, err
	}
	return m.awaitBackupStatus(ctx, func(*Topology) bool { return true })
}

// awaitBackupStatus also waits until the last success is in the list.
func (m *Database) awaitBackupStatus(ctx context.Context, done func(*Topology) bool) (status *v1alpha1.BackupStatus, err error) {
	err = Eventually(ctx, func() error {
		t, err := m.Topology(ctx)
		status = t.Status.AtProvider.Backup
		if err == nil && (!done(t) || status == nil || status.LastSuccess == nil || len(status.Backups) == 0 || status.Backups[0].Name < status.LastSuccess.Name) {
			err = fmt.Errorf("the backups are at %+v with %+v", status, t.GetCondition(wellknown.ConditionBackupCurrent))
		}
		return err
	})
	return status, err
}

// AskForBackup sets a new token, and returns it.
func (m *Database) AskForBackup(ctx context.Context) (string, error) {
	token := fmt.Sprint("t", time.Now().UnixNano())
	return token, m.Annotate(ctx, "holdfast.dev/backup="+token)
}

// BackUp takes a backup now, and returns its name. All that was written before
// the call has then been archived too.
func (m *Database) BackUp(ctx context.Context) (string, error) {
	token, err := m.AskForBackup(ctx)
	if err != nil {
		return "", err
	}
	status, err := m.awaitBackupStatus(ctx, func(t *Topology) bool {
		return t.Status.AtProvider.Handled[wellknown.ActionBackup] == token && t.GetCondition(wellknown.ConditionBackupCurrent).Status == corev1.ConditionTrue
	})
	if err != nil {
		return "", err
	}
	return status.LastSuccess.Name, nil
}

// AwaitArchived waits until a history has all that was acknowledged up to now.
// list returns its files.
func AwaitArchived(ctx context.Context, list func() ([]string, error)) error {
	now := time.Now().UTC().Add(time.Second).Format("20060102-150405")
	return Eventually(ctx, func() error {
		keys, err := list()
		for _, key := range keys {
			if parts := strings.Split(strings.Split(path.Base(key), ".")[0], "_"); len(parts) == 3 && parts[2] >= now {
				return nil
			}
		}
		return errors.Join(err, fmt.Errorf("nothing is archived after %s: %v", now, keys))
	})
}

// AwaitRestored waits until a service is whole, or its restore has failed.
func (m *Database) AwaitRestored(ctx context.Context) error {
	var failure error
	err := Eventually(ctx, func() error {
		t, err := m.Topology(ctx)
		if c := t.GetCondition(wellknown.ConditionDegraded); c.Reason == "RestoreFailed" && c.ObservedGeneration == t.Generation {
			failure = errors.New(c.Message)
		} else if err == nil && t.GetCondition(xpv2.TypeReady).Status != corev1.ConditionTrue {
			err = fmt.Errorf("it is not ready: %+v", t.Status.Conditions)
		}
		return err
	})
	if err != nil || failure != nil {
		return errors.Join(err, failure)
	}
	return m.AwaitApplied(ctx)
}

// Query runs SQL as the owner, with the stock client.
func (m *Database) Query(ctx context.Context, statements string) (string, error) {
	login, err := m.Login(ctx, "")
	if err != nil {
		return "", err
	}
	// A Service takes a moment to lead to a new primary.
	if err := Eventually(ctx, func() error { _, err := login.Stock(ctx, "host", "DO 1"); return err }); err != nil {
		return "", err
	}
	return login.Stock(ctx, "host", statements)
}

// HoldsExactly returns an error unless ids, one a line, are of every write that
// was acknowledged before a time, and of none that was sent from then on.
func (acks Acks) HoldsExactly(ids string, before time.Time) error {
	have := map[int64]bool{}
	for field := range strings.FieldsSeq(ids) {
		id, _ := strconv.ParseInt(field, 10, 64)
		have[id] = true
	}
	var earlier, later Acks
	for _, a := range acks {
		if a.At.Before(before) {
			earlier = append(earlier, a)
		} else if !a.Sent.Before(before) {
			later = append(later, a)
		}
	}
	if lost, extra := earlier.Missing(have), len(later)-later.Missing(have); lost > 0 || extra > 0 || len(earlier) == 0 || len(later) == 0 {
		return fmt.Errorf("%d of %d earlier writes are missing, and %d of %d later ones are there", lost, len(earlier), extra, len(later))
	}
	return nil
}

// NoteTime returns a whole second that has writes on both sides of it.
func (l *Load) NoteTime(ctx context.Context) (time.Time, error) {
	if err := l.AwaitWrite(ctx); err != nil {
		return time.Time{}, err
	}
	at := time.Now().UTC().Truncate(time.Second).Add(time.Second)
	Pause(ctx, time.Until(at)+300*time.Millisecond)
	return at, l.AwaitWrite(ctx)
}
