package control

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup"
	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/replication/wire"
)

const howToRestart = "Set the annotation " + wellknown.TokenPrefix + string(wellknown.ActionRestart) + " to a new value"

func (s *Snapshot) locateDestination(ctx context.Context, c *topology.Cluster, p *v1alpha1.BackupPolicy) {
	s.Places.To, s.Places.ToError = s.secrets.Locate(ctx, c.Live, c.Key.Namespace, p.Destination)
	// A new cluster only lists the destination.
	if s.Places.ToError == nil && s.Plan != nil {
		s.Places.To.Keys.Recipients, s.Places.ToError = s.secrets.Recipients(ctx, c.Live, c.Key.Namespace, p)
	}
	s.allowForOlderAgents()
}

// allowForOlderAgents gives no agent a destination that it would misread, or write to in plain text.
func (s *Snapshot) allowForOlderAgents() {
	older, found := s.FirstMember(func(m Member) bool { return m.Answers && !m.KnowsKeys })
	to := &s.Places.To
	isPlain := to.Blobs == store.Blobs{} && to.Identity == store.Identity{}
	if !found || s.Places.ToError != nil || isPlain && to.Keys.Recipients == "" {
		return
	}
	// A key that the platform adds must not stop the backups of a whole fleet. Those that have always been plain stay so.
	if b := s.backups().Current(); isPlain && b != nil && b.Last != nil && b.Last.Keys == "" {
		to.Keys, s.Places.NotEncrypted = store.Keys{}, older.Name
		return
	}
	s.Places.ToError = fmt.Errorf("the agent of %s is too old for this destination or its encryption. %s", older.Name, howToRestart)
}

func (s Snapshot) notEncrypted() *condition.Finding {
	if s.Places.NotEncrypted == "" {
		return nil
	}
	return condition.Findingf("NotEncrypted", "Backups are not encrypted yet, because the agent of %s is too old. %s.", s.Places.NotEncrypted, howToRestart)
}

func (s Snapshot) keysDigest() string {
	if s.Places.To.Keys.Recipients == "" {
		return ""
	}
	return wire.Digest(s.Places.To.Keys.Recipients)
}

func (s Snapshot) lacksOwnKey() bool { return errors.Is(s.Places.ToError, backup.ErrNoOwnKey) }

// makeOwnKey gives the Secret no owner, so that it outlives the service as the backups do.
func (s Snapshot) makeOwnKey(ctx context.Context, c *topology.Cluster) error {
	key := client.ObjectKey{Namespace: c.Key.Namespace, Name: s.Want.Backups.Backup.OwnKeySecretName}
	return s.secrets.MakeOwnKey(key, func(secret *corev1.Secret) error { return c.CreateOwn(ctx, secret) })
}
