package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// BackupSpec holds the fields of a service that can be backed up.
type BackupSpec struct {
	// Backup keeps copies of the data in a bucket or on a volume. The first is
	// taken at once, and the annotation holdfast.dev/backup takes one now.
	// Removing this deletes nothing.
	// +optional
	Backup *Backup `json:"backup,omitempty"`

	// RestoreFrom fills a new service from backups. It runs once, and never
	// over existing data.
	// +optional
	RestoreFrom *RestoreFrom `json:"restoreFrom,omitempty"`
}

// Backup says when backups are taken, where to, and how long they are kept. With no
// destination, they go to the platform's default one.
// +kubebuilder:validation:XValidation:rule="[has(self.s3), has(self.azure), has(self.gcs), has(self.volume)].filter(set, set).size() <= 1",message="set only one of s3, azure, gcs and volume"
// +kubebuilder:validation:XValidation:rule="!has(self.archiveInterval) || !has(self.binlogInterval)",message="binlogInterval is another name for archiveInterval: remove one"
type Backup struct {
	// Enabled, when false, turns backups off. That declines the platform's default ones too.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// Schedule is five cron fields, or a word such as @daily.
	// +kubebuilder:default="0 3 * * *"
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule=`self.matches('^ *(@(hourly|daily|midnight|weekly|monthly|yearly|annually)|[-0-9A-Za-z*?,/]+( +[-0-9A-Za-z*?,/]+){4}) *$')`,message="write five cron fields, such as 0 3 * * *, or a word such as @daily"
	// +optional
	Schedule string `json:"schedule,omitempty"`

	// TimeZone of the schedule, such as Europe/Berlin. The default is UTC.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	TimeZone string `json:"timeZone,omitempty"`

	// Retention is how far back a restore can go: a number of minutes, hours,
	// days or weeks. The newest backup is kept however old it is.
	// +kubebuilder:default="14d"
	// +kubebuilder:validation:MaxLength=8
	// +kubebuilder:validation:XValidation:rule="self.matches('^[1-9][0-9]{0,3}[mhdw]$')",message="write a number and m (minutes), h, d or w, such as 14d"
	// +optional
	Retention string `json:"retention,omitempty"`

	// ArchiveInterval, for MariaDB and PostgreSQL, is how often new transactions are
	// archived, and so about how much is lost with all the volumes. The default is 1m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,4}[hms]){1,3}$') && duration(self) >= duration('5s') && duration(self) <= duration('1h')",message="write a duration from 5s to 1h, such as 1m"
	// +optional
	ArchiveInterval *metav1.Duration `json:"archiveInterval,omitempty"`

	// BinlogInterval is another name for archiveInterval.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,4}[hms]){1,3}$') && duration(self) >= duration('5s') && duration(self) <= duration('1h')",message="write a duration from 5s to 1h, such as 1m"
	// +optional
	BinlogInterval *metav1.Duration `json:"binlogInterval,omitempty"`

	// Encryption, for MariaDB and PostgreSQL, encrypts the backups before they leave the pod.
	// +optional
	Encryption *Encryption `json:"encryption,omitempty"`

	// Drill, for MariaDB and PostgreSQL, restores the latest backup in a throwaway pod and
	// checks it: after the first backup, on a schedule, and for the annotation holdfast.dev/drill.
	// +optional
	Drill *Drill `json:"drill,omitempty"`

	// S3 is an S3-compatible bucket.
	// +optional
	S3 *S3 `json:"s3,omitempty"`

	// Azure, for MariaDB and PostgreSQL, is a container in Azure Blob Storage.
	// +optional
	Azure *Azure `json:"azure,omitempty"`

	// GCS, for MariaDB and PostgreSQL, is a bucket in Google Cloud Storage.
	// +optional
	GCS *GCS `json:"gcs,omitempty"`

	// Volume is a volume that every member mounts. Adding, changing or removing
	// it restarts the members.
	// +optional
	Volume *BackupVolume `json:"volume,omitempty"`
}

// Encryption names the keys that backups are encrypted for, besides the platform's.
type Encryption struct {
	// Recipients are public keys of age. Any one private key opens the backups. Keep
	// it outside the cluster. A change takes a new backup.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=100
	// +kubebuilder:validation:items:XValidation:rule="self.matches('^age1[0-9a-z]{58}$')",message="write the public key that age-keygen prints, which starts with age1, and never the private one"
	// +listType=set
	Recipients []string `json:"recipients"`
}

// Drill says when a restore is tried.
type Drill struct {
	// Schedule is five cron fields, or a word such as @daily, in the backup's time zone.
	// +kubebuilder:default="0 5 * * 0"
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule=`self.matches('^ *(@(hourly|daily|midnight|weekly|monthly|yearly|annually)|[-0-9A-Za-z*?,/]+( +[-0-9A-Za-z*?,/]+){4}) *$')`,message="write five cron fields, such as 0 3 * * *, or a word such as @daily"
	// +optional
	Schedule string `json:"schedule,omitempty"`
}

// S3 is a place in an S3-compatible bucket.
// +kubebuilder:validation:XValidation:rule="has(self.secretRef) != has(self.roleARN)",message="set exactly one of secretRef and roleARN"
type S3 struct {
	// Endpoint is the server's URL, such as https://s3.eu-west-1.amazonaws.com.
	// +kubebuilder:validation:MaxLength=270
	// +kubebuilder:validation:XValidation:rule=`self.matches('^https?://([-.A-Za-z0-9]+|[[][0-9A-Fa-f:]+[]])(:[0-9]{1,5})?/?$')`,message="write http:// or https://, a host and perhaps a port, with no bucket, path or password"
	Endpoint string `json:"endpoint"`

	// AllowPlainHTTP lets an endpoint with http:// be outside the cluster, where
	// the data then travels unencrypted. A name that ends in .svc is inside.
	// +optional
	AllowPlainHTTP bool `json:"allowPlainHTTP,omitempty"`

	// Bucket must exist.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9][-.a-z0-9]+[a-z0-9]$')",message="write the bucket's name alone, in lower case: a directory in it goes in prefix"
	Bucket string `json:"bucket"`

	// Prefix is a directory in the bucket, such as the Kubernetes cluster's name.
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:XValidation:rule="self.matches('^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*/?$')",message="write letters, digits, dots, dashes and underscores, with slashes between directories, such as prod/eu"
	// +optional
	Prefix string `json:"prefix,omitempty"`

	// Region of the bucket. By default the server is asked.
	// +kubebuilder:validation:Pattern=`^[-_A-Za-z0-9]{1,64}$`
	// +optional
	Region string `json:"region,omitempty"`

	// SecretRef names a Secret with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
	// and, if it needs one, AWS_SESSION_TOKEN.
	// +optional
	SecretRef SecretRef `json:"secretRef,omitzero"`

	// RoleARN, for MariaDB and PostgreSQL, is a role that the members assume with their
	// ServiceAccount, <name>-<engine>. The platform must allow that in its catalog.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^arn:[-_+=,.@:/A-Za-z0-9]+$`
	// +optional
	RoleARN string `json:"roleARN,omitempty"`

	// CASecretRef names the authorities, as PEM, that vouch for the endpoint. By
	// default the public ones do.
	// +optional
	CASecretRef *KeyRef `json:"caSecretRef,omitempty"`
}

// A SecretRef names a Secret.
type SecretRef struct {
	// Name of the Secret, in the same namespace.
	Name ObjectName `json:"name"`
}

// A BackupVolume is a volume for backups. It outlives the service.
// +kubebuilder:validation:XValidation:rule="has(self.claimName) != has(self.size)",message="set size for a new volume, or claimName for one that exists"
// +kubebuilder:validation:XValidation:rule="!has(self.claimName) || !(has(self.storageClassName) || has(self.accessMode))",message="a claim that exists has its own class and access mode: remove them, or claimName"
type BackupVolume struct {
	// Size of the PersistentVolumeClaim <name>-<engine>-backups, which is
	// created. It can be raised where the storage class allows.
	// +kubebuilder:validation:XValidation:rule=`type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$') && !quantity(self).isLessThan(quantity('16Mi'))`,message="write a size of at least 16Mi with the unit Mi, Gi or Ti, such as 50Gi"
	// +optional
	Size *resource.Quantity `json:"size,omitempty"`

	// StorageClassName of that claim. The default is the catalog's
	// sharedStorageClassName, or the cluster's default class if accessMode is set.
	// +optional
	StorageClassName ObjectName `json:"storageClassName,omitempty"`

	// AccessMode of that claim. The default is ReadWriteMany. ReadWriteOnce works
	// only if all members are on one node.
	// +kubebuilder:validation:Enum=ReadWriteMany;ReadWriteOnce
	// +optional
	AccessMode corev1.PersistentVolumeAccessMode `json:"accessMode,omitempty"`

	// ClaimName names a PersistentVolumeClaim of your own instead.
	// +optional
	ClaimName ObjectName `json:"claimName,omitempty"`
}

// RestoreFrom says which backups to restore. With neither backup nor time, it
// is the latest state that they hold. With no destination, it reads the platform's default one.
// +kubebuilder:validation:XValidation:rule="[has(self.s3), has(self.azure), has(self.gcs), has(self.volume)].filter(set, set).size() <= 1",message="set only one of s3, azure, gcs and volume"
type RestoreFrom struct {
	// Name of the service that was backed up. It need not exist any more.
	// +kubebuilder:validation:Pattern=`^[a-z][-a-z0-9]{0,39}$`
	Name string `json:"name"`

	// Namespace that it was in. The default is this one.
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// History picks one of several services that have had that name. Its value is
	// that service's status.backup.history. Holdfast asks for it if the choice is
	// ambiguous.
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-_A-Za-z0-9]{0,63}$`
	// +optional
	History string `json:"history,omitempty"`

	// Backup names one backup, as in status.backup.backups.
	// +kubebuilder:validation:Pattern=`^[a-z0-9][-a-z0-9]{0,63}$`
	// +optional
	Backup string `json:"backup,omitempty"`

	// Time, for MariaDB and PostgreSQL, restores what was committed before that second, as in
	// 2027-01-12T09:30:00Z. If backup is set too, the restore starts from that
	// backup.
	// +kubebuilder:validation:XValidation:rule="self > timestamp('2000-01-01T00:00:00Z')",message="write a time with its zone, such as 2027-01-12T09:30:00Z"
	// +optional
	Time *metav1.Time `json:"time,omitempty"`

	// S3 is the bucket that has the backups. It is only read.
	// +optional
	S3 *S3 `json:"s3,omitempty"`

	// Azure, for MariaDB and PostgreSQL, is a container in Azure Blob Storage.
	// +optional
	Azure *Azure `json:"azure,omitempty"`

	// GCS, for MariaDB and PostgreSQL, is a bucket in Google Cloud Storage.
	// +optional
	GCS *GCS `json:"gcs,omitempty"`

	// KeySecretRef names the private keys of encrypted backups, as age-keygen writes them. It is
	// not needed while this namespace has the Secret <name>-<engine>-backup-key of that service.
	// +optional
	KeySecretRef *KeyRef `json:"keySecretRef,omitempty"`

	// Volume is the volume that has them. It is only read. Removing it
	// afterwards restarts the members.
	// +optional
	Volume *RestoreVolume `json:"volume,omitempty"`
}

// A RestoreVolume is a volume that holds backups.
type RestoreVolume struct {
	// ClaimName names a PersistentVolumeClaim in this namespace. The default is
	// <name>-<engine>-backups, with the name of the service that was backed up.
	// +optional
	ClaimName ObjectName `json:"claimName,omitempty"`
}
