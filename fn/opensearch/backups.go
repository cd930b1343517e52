package opensearch

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service"
	"holdfast.dev/holdfast/fn/service/catalog"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/pod/podspec"
)

// backups are the accepted backup and restoreFrom.
type backups struct {
	service.Backups

	places opensearchpod.Places
	// image is the one for the nodes. A bucket needs one with the S3 plugin.
	image string
}

func resolveBackups(c *service.Cluster, spec v1alpha1.BackupSpec) backups {
	backsUpToS3 := spec.Backup != nil && spec.Backup.S3 != nil
	restoresFromS3 := spec.RestoreFrom != nil && spec.RestoreFrom.S3 != nil
	var image string
	if backsUpToS3 || restoresFromS3 {
		image = service.LastNonZero(c, "s3Image", c.Catalog.Images[opensearchpod.S3Plugin])
	}
	refuse := func(field string) {
		c.Refuse(fmt.Errorf("spec.%s.s3 needs an image with the plugin %s, which the official one lacks: use a volume, "+
			"or ask the platform team to name such an image in the catalog, as engines.opensearch.images.%[2]s", field, opensearchpod.S3Plugin))
	}
	refuseField := func(field string) {
		c.Refuse(fmt.Errorf("spec.%s is for the SQL databases, whose backups pass through Holdfast. OpenSearch writes its snapshots itself, "+
			"to a volume or to s3 with secretRef: remove the field", field))
	}
	if spec != (v1alpha1.BackupSpec{}) {
		spec = service.LastAccepted(c, service.SpecPath.Child("destinations"), func(running v1alpha1.BackupSpec) v1alpha1.BackupSpec {
			if image == "" && backsUpToS3 {
				refuse("backup")
				spec.Backup = running.Backup
			}
			if image == "" && restoresFromS3 {
				refuse("restoreFrom")
				spec.RestoreFrom = running.RestoreFrom
			}
			if field := onlyForSQL(spec.Backup); field != "" {
				refuseField("backup." + field)
				spec.Backup = running.Backup
			}
			if field := restoreOnlyForSQL(spec.RestoreFrom); field != "" {
				refuseField("restoreFrom." + field)
				spec.RestoreFrom = running.RestoreFrom
			}
			return spec
		})
	}

	b := backups{Backups: c.ResolveBackups(spec), image: c.Release.Image}
	b.places = podspec.Places(b.Parameters)
	if image != "" {
		b.image = catalog.Tagged(image, c.Release.Version)
	}
	places := b.places.ByRepository()
	for _, name := range slices.Sorted(maps.Keys(places)) {
		if p := places[name]; p.Secret != "" {
			b.Volumes = append(b.Volumes, bucketVolume(name, p.Access))
			b.Mounts = append(b.Mounts, corev1.VolumeMount{Name: name, MountPath: opensearchpod.BucketDir(name), ReadOnly: true})
		}
	}
	return b
}

// onlyForSQL names a field that is set and that OpenSearch cannot honour.
func onlyForSQL(b *v1alpha1.Backup) string {
	switch {
	case b == nil:
		return ""
	case b.Encryption != nil:
		return "encryption"
	case b.Drill != nil:
		return "drill"
	}
	return bucketOnlyForSQL(b.Bucket())
}

func restoreOnlyForSQL(r *v1alpha1.RestoreFrom) string {
	switch {
	case r == nil:
		return ""
	case r.KeySecretRef != nil:
		return "keySecretRef"
	}
	return bucketOnlyForSQL(r.Bucket())
}

func bucketOnlyForSQL(b v1alpha1.Bucket) string {
	switch {
	case b.Azure != nil:
		return "azure"
	case b.GCS != nil:
		return "gcs"
	case b.S3 != nil && b.S3.RoleARN != "":
		return "s3.roleARN"
	}
	return ""
}

func bucketVolume(name string, a opensearchpod.Access) corev1.Volume {
	optional := func(secret string, items ...corev1.KeyToPath) corev1.VolumeProjection {
		return corev1.VolumeProjection{Secret: &corev1.SecretProjection{LocalObjectReference: corev1.LocalObjectReference{Name: secret}, Items: items, Optional: new(true)}}
	}
	source := &corev1.ProjectedVolumeSource{DefaultMode: service.SecretVolume(name, a.Secret).Secret.DefaultMode, Sources: []corev1.VolumeProjection{optional(a.Secret)}}
	if a.CASecret != "" {
		source.Sources = append(source.Sources, optional(a.CASecret, corev1.KeyToPath{Key: a.CAKey, Path: opensearchpod.CAFile}))
	}
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Projected: source}}
}

// restarts returns what a node reads only as it starts. That includes the
// histories that there are to restore from.
func (b backups) restarts() opensearchpod.Places {
	return opensearchpod.Places{Backup: opensearchpod.Place{Access: b.places.Backup.Access}, Restore: b.places.Restore}
}

// addTo gives both containers of a pod the places.
func (b backups) addTo(c *service.Cluster, pod *service.Pod) {
	if b.places == (opensearchpod.Places{}) {
		return
	}
	places, err := json.Marshal(b.places)
	c.Fail(err)
	pod.Volumes = append(pod.Volumes, b.Volumes...)
	for _, container := range []*corev1.Container{&pod.InitContainers[0], &pod.Container} {
		container.Env = append(container.Env, corev1.EnvVar{Name: opensearchpod.PlacesEnv, Value: string(places)})
		container.VolumeMounts = append(container.VolumeMounts, b.Mounts...)
	}
}
