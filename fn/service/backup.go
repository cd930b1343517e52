package service

import (
	"cmp"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service/check"
	"holdfast.dev/holdfast/internal/backup/backupspec"
)

const backupsPart = "backups"

// Backups are a service's accepted backup and restoreFrom.
type Backups struct {
	// Parameters go to the topology.
	Parameters managed.BackupParameters
	// Volumes and Mounts go into every member's pod. Claims go into the pod's Restarts,
	// with omitempty. All three are empty for a bucket that has a Secret.
	Volumes []corev1.Volume
	Mounts  []corev1.VolumeMount
	Claims  map[string]string
}

// ResolveBackups accepts or refuses backup and restoreFrom. The service gets a backup
// volume if the spec asks for one. The engine's descriptor must list ActionBackup and
// ActionStartEmpty.
func (c *Cluster) ResolveBackups(spec v1alpha1.BackupSpec) Backups {
	var b Backups
	if want, isDefault := c.admitBackup(spec.Backup); want != nil {
		b.Parameters.Backup = b.policy(c, want)
		b.restartForToken(c, want.Bucket(), isDefault)
	}
	if want := spec.RestoreFrom; want != nil {
		b.Parameters.RestoreFrom = b.restoreSource(c, want)
	}
	return b
}

func (b *Backups) policy(c *Cluster, want *v1alpha1.Backup) *managed.BackupPolicy {
	c.notePlainBackups(want)
	c.mayDrill = c.engine.AgentsBackUp
	p := &managed.BackupPolicy{
		Destination: b.destination(c, c.Identity, want.Bucket()), Recipients: c.recipients(want),
		Schedule: want.Schedule, TimeZone: want.TimeZone, Retention: want.Retention, BinlogInterval: cmp.Or(want.ArchiveInterval, want.BinlogInterval),
	}
	if want.Drill != nil {
		p.DrillSchedule = cmp.Or(want.Drill.Schedule, "0 5 * * 0")
	}
	if want.Volume != nil {
		p.Volume = b.mount("backup", c.describeBackupVolume(*want.Volume), backupspec.BackupDir, false)
	}
	return p
}

// recipients are the platform's keys and the claim's own.
func (c *Cluster) recipients(want *v1alpha1.Backup) []string {
	keys := c.Catalog.Backups.Recipients
	if !c.engine.AgentsBackUp {
		if len(keys) > 0 {
			c.Note("The platform's backup key does not cover these snapshots, which the engine writes itself. Encrypt the bucket or the volume.")
		}
		return nil
	}
	if want.Encryption != nil {
		keys = slices.Concat(keys, want.Encryption.Recipients)
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

func (b *Backups) restoreSource(c *Cluster, want *v1alpha1.RestoreFrom) *managed.RestoreSource {
	source := Identity{Namespace: cmp.Or(want.Namespace, c.Namespace), Name: want.Name, Engine: c.Engine}
	bucket := c.orDefault(want.Bucket(), want.Volume != nil)
	from := &managed.RestoreSource{Destination: b.destination(c, source, bucket), History: want.History, Backup: want.Backup, Time: want.Time}
	from.KeySecretRef = secretKey(want.KeySecretRef)
	if want.Volume != nil {
		from.Volume = &managed.MountedVolume{ClaimName: cmp.Or(string(want.Volume.ClaimName), source.ObjectName(backupsPart))}
	}
	from = c.admitRestore(want, from)
	for _, err := range c.checkBucket(SpecPath.Child("restoreFrom"), bucket, want.Volume != nil) {
		c.Refuse(err)
		from = c.topology.Spec.ForProvider.RestoreFrom
	}
	if from != nil && from.Volume != nil {
		from.Volume = b.mount("restore", from.Volume.ClaimName, backupspec.RestoreDir, true)
	}
	return from
}

// takesDefaultBackup is true of a service that was created while the platform had a default backup. An
// older one asks for it by writing backup, since its pods may have to restart for it.
func (c *Cluster) takesDefaultBackup() bool {
	const key = "defaultBackup"
	isNew := !c.topology.exists() && !c.HasData()
	takes := Persisted[bool](c, key) || isNew && c.defaultBackup() != nil
	if takes {
		c.Persist(key, true)
	}
	return takes
}

// admitBackup returns the backup that is in force, and whether its destination is the platform's default.
func (c *Cluster) admitBackup(written *v1alpha1.Backup) (inForce *v1alpha1.Backup, isDefault bool) {
	const key = "defaultDestination"
	want := written.DeepCopy()
	if takesDefault := c.takesDefaultBackup(); want == nil && takesDefault {
		// If the platform withdraws its default, that is refused below, and the last one stays in force.
		want = cmp.Or(c.defaultBackup(), &v1alpha1.Backup{})
	}
	if want == nil || !ptr.Deref(want.Enabled, true) {
		return nil, false
	}
	namesNone := written == nil || written.Bucket() == v1alpha1.Bucket{} && written.Volume == nil
	bucket := c.orDefault(want.Bucket(), want.Volume != nil)
	want.S3, want.Azure, want.GCS = bucket.S3, bucket.Azure, bucket.GCS
	// The schema's defaults, for a composite that no API server has seen.
	want.Schedule, want.Retention = cmp.Or(want.Schedule, "0 3 * * *"), cmp.Or(want.Retention, "14d")
	inForce = admit(c, SpecPath.Child("backup"), want, func(path *field.Path, want, running *v1alpha1.Backup) field.ErrorList {
		errs := slices.Concat(c.checkBackupEndpoint(path, want, running), c.checkBucket(path, bucket, want.Volume != nil), check.Schedules(path, want))
		if want.Encryption != nil {
			errs = append(errs, check.Recipients(path.Child("encryption", "recipients"), want.Encryption.Recipients)...)
		}
		if c.lacksSharedClass(want.Volume) {
			errs = append(errs, field.Required(path.Child("volume", "storageClassName"), "every member mounts this volume, and most default classes "+
				"cannot give ReadWriteMany: name a class that can, or write accessMode: ReadWriteOnce if all members are on one node, or back up to s3"))
		}
		size, limit := volumeSize(want), c.Catalog.Limits.StorageSize
		if limit != nil && size.Cmp(*limit) > 0 && size.Cmp(volumeSize(running)) > 0 {
			errs = append(errs, field.Invalid(path.Child("volume", "size"), size.String(), "write at most "+limit.String()+", the platform's limit"))
		}
		return errs
	})
	isDefault = namesNone
	if refused := inForce != want; refused {
		isDefault = Persisted[bool](c, key)
	}
	if isDefault {
		c.Persist(key, true)
	}
	return inForce, isDefault
}

// backupClaim returns the resource of the backup volume, or nil while there is none.
func (c *Cluster) backupClaim() *managed.PersistentVolumeClaimParameters {
	var observed managed.PersistentVolumeClaim
	c.read(c.ownObject(managed.GroupVersion.WithKind(managed.PersistentVolumeClaimKind), c.ObjectName(backupsPart)), &observed)
	if observed.Name == "" {
		return nil
	}
	return &observed.Spec.ForProvider
}

// lacksSharedClass reports whether a new volume would, by default, ask the default
// storage class for ReadWriteMany. Most cannot give that, and the members would wait forever.
func (c *Cluster) lacksSharedClass(v *v1alpha1.BackupVolume) bool {
	if v == nil || v.Size == nil {
		return false
	}
	if v.StorageClassName != "" || v.AccessMode != "" || c.Catalog.SharedStorageClassName != "" {
		return false
	}
	retained := c.world.get(corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"), c.Namespace, c.ObjectName(backupsPart))
	return c.backupClaim() == nil && retained == nil
}

func volumeSize(b *v1alpha1.Backup) resource.Quantity {
	if b == nil || b.Volume == nil || b.Volume.Size == nil {
		return resource.Quantity{}
	}
	return *b.Volume.Size
}

// describeBackupVolume returns the name of the claim. A new volume is retained
// whatever the service's policy, because backups must outlive the service.
func (c *Cluster) describeBackupVolume(v v1alpha1.BackupVolume) string {
	if v.Size == nil {
		return string(v.ClaimName)
	}
	p := managed.PersistentVolumeClaimParameters{Labels: c.Labels(), Annotations: c.Annotations(), ReclaimPolicy: managed.ReclaimRetain}
	p.AccessModes = []corev1.PersistentVolumeAccessMode{cmp.Or(v.AccessMode, corev1.ReadWriteMany)}
	p.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *v.Size}
	switch running, shared := c.backupClaim(), c.Catalog.SharedStorageClassName; {
	case v.StorageClassName != "":
		p.StorageClassName = new(string(v.StorageClassName))
	case running != nil:
		p.StorageClassName = running.StorageClassName
	case shared != "" && v.AccessMode != corev1.ReadWriteOnce:
		p.StorageClassName = &shared
	}
	c.backupVolume = &managed.PersistentVolumeClaim{Spec: managed.PersistentVolumeClaimSpec{ForProvider: p}}
	return c.ObjectName(backupsPart)
}

// mount gives a claim one volume however often it is mounted: the kubelet does
// not start a pod that has two for one claim.
func (b *Backups) mount(name, claim, dir string, readOnly bool) *managed.MountedVolume {
	b.Claims = merge(b.Claims, map[string]string{name: claim})
	i := slices.IndexFunc(b.Volumes, func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim
	})
	if i < 0 {
		source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim, ReadOnly: readOnly}
		i, b.Volumes = len(b.Volumes), append(b.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: source}})
	}
	b.Mounts = append(b.Mounts, corev1.VolumeMount{Name: b.Volumes[i].Name, MountPath: dir, ReadOnly: readOnly})
	return &managed.MountedVolume{ClaimName: claim, MountPath: dir}
}

// HasData reports whether the record shows that the cluster has been formed.
func (c *Cluster) HasData() bool { return c.recorded.HasData }

// passBackupCurrent shows the topology's condition on the service, if it has it.
func (c *Cluster) passBackupCurrent(rsp *fnv1.RunFunctionResponse) {
	if cond := c.topology.Status.GetCondition(wellknown.ConditionBackupCurrent); cond.Reason != "" {
		setCondition(rsp, wellknown.ConditionBackupCurrent, cond.Status == corev1.ConditionTrue, findings{{reason: string(cond.Reason), message: cond.Message}})
	}
}
