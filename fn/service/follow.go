package service

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/validation/field"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/internal/backup/backupspec"
)

// FollowerPart names the Secret of the account by which other services follow this one.
const FollowerPart = "follower"

// ResolveFollow accepts or refuses follow. A volume that it names is added to the backups' mounts.
func (r *Replicated) ResolveFollow(c *Cluster, backups *Backups) {
	r.Parameters.AllowFollowers = r.spec.AllowFollowers
	want := admit(c, SpecPath.Child("follow"), r.spec.Follow, func(path *field.Path, want, _ *v1alpha1.Follow) field.ErrorList {
		if want == nil || want.Backups == nil {
			return nil
		}
		if c.isPlainHTTPOutside(want.Backups.S3) {
			return field.ErrorList{plainHTTP(path.Child("backups"), want.Backups.S3)}
		}
		hasVolume := want.Backups.Volume != nil
		return c.checkBucket(path.Child("backups"), c.orDefault(want.Backups.Bucket(), hasVolume), hasVolume)
	})
	if want == nil {
		return
	}
	if want.Backups == nil {
		r.Parameters.Follow = &managed.FollowSource{Host: want.Host, Port: cmp.Or(want.Port, c.engine.Port), TLS: want.TLS}
		if want.SecretRef != nil {
			r.Parameters.Follow.SecretName = string(want.SecretRef.Name)
		}
		return
	}
	source := Identity{Namespace: cmp.Or(want.Backups.Namespace, c.Namespace), Name: want.Backups.Name, Engine: c.Engine}
	from := backups.destination(c, source, c.orDefault(want.Backups.Bucket(), want.Backups.Volume != nil))
	from.KeySecretRef = secretKey(want.Backups.KeySecretRef)
	backups.restartForToken(c, want.Backups.Bucket(), want.Backups.Volume != nil)
	if v := want.Backups.Volume; v != nil {
		from.Volume = backups.mount("follow", cmp.Or(string(v.ClaimName), source.ObjectName(backupsPart)), backupspec.FollowDir, true)
	}
	r.Parameters.Follow = &managed.FollowSource{Backups: &from}
}
