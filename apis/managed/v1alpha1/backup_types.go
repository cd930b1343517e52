package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// BackupParameters are what the topology of an engine with backups is told.
type BackupParameters struct {
	// Backup has backups taken.
	// +optional
	Backup *BackupPolicy `json:"backup,omitempty"`

	// RestoreFrom fills a cluster that has never had data.
	// +optional
	RestoreFrom *RestoreSource `json:"restoreFrom,omitempty"`
}

// A BackupPolicy says when backups are taken, where to, and how long they are kept.
type BackupPolicy struct {
	Destination `json:",inline"`

	// Schedule is five cron fields, or a word such as @daily.
	Schedule string `json:"schedule"`

	// TimeZone of the schedule. The default is UTC.
	// +optional
	TimeZone string `json:"timeZone,omitempty"`

	// Retention is a number and m, h, d or w.
	// +kubebuilder:validation:Pattern=`^[1-9][0-9]{0,3}[mhdw]$`
	Retention string `json:"retention"`

	// BinlogInterval is how often a SQL database's transactions are archived. The
	// default is a minute.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]{1,3})?[hms]){1,3}$') && duration(self) >= duration('1s')",message="write a duration from 1s in hours, minutes or seconds, such as 1m"
	// +optional
	BinlogInterval *metav1.Duration `json:"binlogInterval,omitempty"`

	// Recipients are the public keys of age that a SQL database's backups are encrypted for.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Recipients []string `json:"recipients,omitempty"`

	// DrillSchedule says when a SQL database's latest backup is restored in a throwaway pod.
	// +optional
	DrillSchedule string `json:"drillSchedule,omitempty"`
}

// A Destination is the place of one service's backups.
// +kubebuilder:validation:XValidation:rule="[has(self.s3), has(self.blobs), has(self.volume)].exists_one(set, set)",message="set exactly one of s3, blobs and volume"
type Destination struct {
	// Path is the directory, in the bucket or on the volume, that has a
	// directory for each history.
	// +kubebuilder:validation:MaxLength=400
	// +kubebuilder:validation:Pattern=`^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*$`
	Path string `json:"path"`

	// S3 is a bucket.
	// +optional
	S3 *S3Bucket `json:"s3,omitempty"`

	// Blobs is a bucket of Azure or Google, for a SQL database.
	// +optional
	Blobs *BlobBucket `json:"blobs,omitempty"`

	// Identity opens the bucket in place of a Secret, for a SQL database.
	// +optional
	Identity *PodIdentity `json:"identity,omitempty"`

	// OwnKeySecretName names the Secret with the private key of the service that writes here. The
	// topology makes it for its own encrypted backups. For those of another, it need not exist.
	// +optional
	OwnKeySecretName string `json:"ownKeySecretName,omitempty"`

	// KeySecretRef names more private keys of age, to read with.
	// +optional
	KeySecretRef *SecretKeyRef `json:"keySecretRef,omitempty"`

	// Volume is a volume that every member mounts.
	// +optional
	Volume *MountedVolume `json:"volume,omitempty"`
}

// An S3Bucket is dialled by the members, never by the provider.
type S3Bucket struct {
	// Endpoint is the server's URL, with no path.
	Endpoint string `json:"endpoint"`

	// Bucket is its name.
	Bucket string `json:"bucket"`

	// Region of the bucket. By default the server is asked.
	// +optional
	Region string `json:"region,omitempty"`

	// SecretName names a Secret with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
	// and perhaps AWS_SESSION_TOKEN.
	// +optional
	SecretName string `json:"secretName,omitempty"`

	// CASecretRef names the authorities that vouch for the endpoint.
	// +optional
	CASecretRef *SecretKeyRef `json:"caSecretRef,omitempty"`
}

// A BlobBucket is reached by its cloud's own protocol, and only by the members.
type BlobBucket struct {
	// AzureAccount is the storage account. Without it, the bucket is Google's.
	// +optional
	AzureAccount string `json:"azureAccount,omitempty"`

	// Endpoint is the service's URL.
	Endpoint string `json:"endpoint"`

	// Bucket is its name, or that of Azure's container.
	Bucket string `json:"bucket"`

	// SecretName names a Secret with AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN, or with credentials.json.
	// +optional
	SecretName string `json:"secretName,omitempty"`

	// CASecretRef names the authorities that vouch for the endpoint.
	// +optional
	CASecretRef *SecretKeyRef `json:"caSecretRef,omitempty"`
}

// A PodIdentity says how members trade their own token for access to a bucket.
type PodIdentity struct {
	// TokenFile is where the pods have that token.
	TokenFile string `json:"tokenFile"`

	// Issuer is the URL of the cloud's token service.
	Issuer string `json:"issuer"`

	// Role is Amazon's role, Azure's client ID or Google's identity provider.
	Role string `json:"role"`

	// Tenant is Azure's.
	// +optional
	Tenant string `json:"tenant,omitempty"`
}

// Address tells this destination from any other that has the same path.
func (d Destination) Address() []string {
	switch {
	case d.S3 != nil:
		return []string{d.S3.Endpoint, d.S3.Bucket}
	case d.Blobs != nil:
		return []string{d.Blobs.Endpoint, d.Blobs.Bucket}
	case d.Volume != nil:
		return []string{d.Volume.ClaimName}
	}
	return nil
}

// A MountedVolume is a claim that the members' pods mount.
type MountedVolume struct {
	// ClaimName names the PersistentVolumeClaim.
	ClaimName string `json:"claimName"`

	// MountPath is where the pods have it.
	MountPath string `json:"mountPath"`
}

// A RestoreSource says which backups to restore. With neither backup nor time,
// it is the latest state that they hold.
type RestoreSource struct {
	Destination `json:",inline"`

	// History chooses one of the directories in path.
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-_A-Za-z0-9]{0,63}$`
	// +optional
	History string `json:"history,omitempty"`

	// Backup names one backup.
	// +optional
	Backup string `json:"backup,omitempty"`

	// Time restores what was committed before that second.
	// +optional
	Time *metav1.Time `json:"time,omitempty"`
}

// BackupObservation is what an engine with backups reports. A service's status
// has it too.
type BackupObservation struct {
	// Backup says what can be restored.
	// +optional
	Backup *BackupStatus `json:"backup,omitempty"`

	// Restored says what the data was restored from, if it was.
	// +optional
	Restored *RestoreStatus `json:"restored,omitempty"`
}

// BackupStatus says what can be restored.
type BackupStatus struct {
	// History is the directory that only this service writes in.
	// +optional
	History string `json:"history,omitempty"`

	// LastSuccess is the last backup that was completed.
	// +optional
	LastSuccess *CompletedBackup `json:"lastSuccess,omitempty"`

	// Backups are the newest that can be restored, at most 20, newest first.
	// +listType=atomic
	// +optional
	Backups []CompletedBackup `json:"backups,omitempty"`

	// RestorableFrom is the start of the window that can be restored.
	// +optional
	RestorableFrom *metav1.Time `json:"restorableFrom,omitempty"`

	// RestorableUntil is its end. It moves about once a minute at most.
	// +optional
	RestorableUntil *metav1.Time `json:"restorableUntil,omitempty"`

	// LastDrill is the last drill that succeeded.
	// +optional
	LastDrill *CompletedDrill `json:"lastDrill,omitempty"`
}

// A CompletedDrill is a restore that was tried and checked.
type CompletedDrill struct {
	// Backup is the one that it started from.
	Backup string `json:"backup"`

	// Time is when it ended.
	Time metav1.Time `json:"time"`

	// Seconds is how long the restore and the check took.
	Seconds int64 `json:"seconds"`
}

// A CompletedBackup is one backup.
type CompletedBackup struct {
	// Name is what restoreFrom.backup takes.
	Name string `json:"name"`

	// Time is when it was completed.
	Time metav1.Time `json:"time"`
}

// RestoreStatus says what was restored.
type RestoreStatus struct {
	// History is the one that was read.
	// +optional
	History string `json:"history,omitempty"`

	// Backup is the one that the restore started from.
	Backup string `json:"backup"`

	// Time is the moment whose data it brought back.
	Time metav1.Time `json:"time"`
}
