package service

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service/catalog"
	"holdfast.dev/holdfast/fn/service/check"
	"holdfast.dev/holdfast/internal/backup/backupspec"
)

// ownKeyPart names the Secret with a service's own key for its encrypted backups.
const ownKeyPart = "backup-key"

// A cloud is one whose bucket is opened by the pod's own identity.
type cloud struct {
	// name is its key in the catalog's podIdentity.
	name string
	// trust is nil unless the platform allows it.
	trust *catalog.Trust
	// role is whom the pod asks to be. The others are the cloud's defaults.
	role, tokenService, audience string
}

// cloudOf returns a cloud with no name for a bucket that has a Secret.
func (c *Cluster) cloudOf(b v1alpha1.Bucket) cloud {
	switch allowed := c.Catalog.PodIdentity; {
	case b.S3 != nil && b.S3.RoleARN != "":
		return cloud{"aws", allowed.AWS, b.S3.RoleARN, "https://sts.amazonaws.com", "sts.amazonaws.com"}
	case b.Azure != nil && b.Azure.ClientID != "":
		return cloud{"azure", allowed.Azure, b.Azure.ClientID, "https://login.microsoftonline.com", "api://AzureADTokenExchange"}
	case b.GCS != nil && b.GCS.SecretRef.Name == "":
		provider := cmp.Or(allowed.Google, &catalog.Trust{}).Provider
		return cloud{"google", allowed.Google, provider, "https://sts.googleapis.com/v1/token", "https:" + provider}
	}
	return cloud{}
}

// checkBucket says why the bucket that a field names, or else the platform's default one, cannot be used.
func (c *Cluster) checkBucket(path *field.Path, b v1alpha1.Bucket, hasVolume bool) field.ErrorList {
	switch keyless := c.cloudOf(b); {
	case b == v1alpha1.Bucket{} && !hasVolume:
		return field.ErrorList{field.Required(path, "the platform has no default destination for this engine: write a bucket or a volume")}
	case keyless.name != "" && keyless.trust == nil:
		return field.ErrorList{field.Forbidden(path, "the platform does not let pods use their own identity there: write secretRef, "+
			"or ask the platform team for podIdentity."+keyless.name+" in the catalog")}
	}
	return nil
}

// defaultBackup is nil for an engine that writes its own backups, since it needs its bucket's keys and a plugin.
func (c *Cluster) defaultBackup() *v1alpha1.Backup {
	if !c.engine.AgentsBackUp {
		return nil
	}
	return c.Catalog.Backups.DefaultIn(c.Namespace)
}

// orDefault gives a field that names no destination the platform's.
func (c *Cluster) orDefault(b v1alpha1.Bucket, hasVolume bool) v1alpha1.Bucket {
	if d := c.defaultBackup(); d != nil && b == (v1alpha1.Bucket{}) && !hasVolume {
		return d.Bucket()
	}
	return b
}

// destination returns where a service's backups are in a bucket, and gives the pods the token
// that it needs. With no bucket, the caller adds a volume.
func (b *Backups) destination(c *Cluster, of Identity, in v1alpha1.Bucket) managed.Destination {
	var d managed.Destination
	var prefix string
	switch {
	case in.S3 != nil:
		prefix, d.S3 = in.S3.Prefix, &managed.S3Bucket{
			Endpoint: strings.TrimSuffix(in.S3.Endpoint, "/"), Bucket: in.S3.Bucket, Region: in.S3.Region,
			SecretName: string(in.S3.SecretRef.Name), CASecretRef: secretKey(in.S3.CASecretRef),
		}
	case in.Azure != nil:
		prefix, d.Blobs = in.Azure.Prefix, &managed.BlobBucket{
			AzureAccount: in.Azure.Account, Endpoint: check.AzureEndpoint(in.Azure), Bucket: in.Azure.Container,
			SecretName: string(in.Azure.SecretRef.Name), CASecretRef: secretKey(in.Azure.CASecretRef),
		}
	case in.GCS != nil:
		prefix, d.Blobs = in.GCS.Prefix, &managed.BlobBucket{
			Endpoint: check.GoogleEndpoint(in.GCS), Bucket: in.GCS.Bucket,
			SecretName: string(in.GCS.SecretRef.Name), CASecretRef: secretKey(in.GCS.CASecretRef),
		}
	}
	d.Path = backupspec.Path(prefix, of.Namespace, of.Name, of.Engine)
	if c.engine.AgentsBackUp {
		d.OwnKeySecretName = of.ObjectName(ownKeyPart)
	}
	if keyless := c.cloudOf(in); keyless.trust != nil {
		d.Identity = b.mountToken(keyless)
	}
	return d
}

func secretKey(ref *v1alpha1.KeyRef) *managed.SecretKeyRef {
	if ref == nil {
		return nil
	}
	return &managed.SecretKeyRef{Name: string(ref.Name), Key: ref.Key}
}

// mountToken gives the pods a token that is good for one cloud, and not for the API server.
func (b *Backups) mountToken(of cloud) *managed.PodIdentity {
	name, dir := "identity-"+of.name, path.Join(backupspec.TokenDir, of.name)
	if !slices.ContainsFunc(b.Volumes, func(v corev1.Volume) bool { return v.Name == name }) {
		token := &corev1.ServiceAccountTokenProjection{Audience: cmp.Or(of.trust.Audience, of.audience), Path: "token", ExpirationSeconds: new(int64(3600))}
		b.Volumes = append(b.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{
			Sources: []corev1.VolumeProjection{{ServiceAccountToken: token}},
		}}})
		b.Mounts = append(b.Mounts, corev1.VolumeMount{Name: name, MountPath: dir, ReadOnly: true})
	}
	return &managed.PodIdentity{TokenFile: dir + "/token", Issuer: cmp.Or(of.trust.TokenService, of.tokenService), Role: of.role, Tenant: of.trust.TenantID}
}

// restartForToken has the members restart when their owner writes a destination that may need a token. The
// default counts as one whatever it is, so that a new catalog restarts nothing.
func (b *Backups) restartForToken(c *Cluster, inForce v1alpha1.Bucket, isDefault bool) {
	const key = "defaultFromTheStart"
	cloud := c.cloudOf(inForce).name
	if isDefault {
		if Persisted[bool](c, key) || !c.topology.exists() {
			c.Persist(key, true)
			return
		}
		cloud = "default"
	}
	if cloud != "" {
		b.Claims = merge(b.Claims, map[string]string{"identity-" + cloud: "token"})
	}
}
