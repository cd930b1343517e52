package v1alpha1

import managed "holdfast.dev/holdfast/apis/managed/v1alpha1"

// Follow names a server, or the destination of another service's backups.
// +kubebuilder:validation:XValidation:rule="has(self.host) != has(self.backups)",message="set exactly one of host and backups"
// +kubebuilder:validation:XValidation:rule="!has(self.host) || has(self.secretRef)",message="add secretRef, which names a Secret with username and password"
// +kubebuilder:validation:XValidation:rule="!has(self.backups) || !(has(self.port) || has(self.secretRef) || has(self.tls))",message="port, secretRef and tls go with host: remove them"
type Follow struct {
	// Host is the name or the IP address of the server. The members connect to it.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z0-9_]([-_.A-Za-z0-9]*)$') || isIP(self)`,message="write a host name or an IP address, with no scheme and no port"
	// +optional
	Host string `json:"host,omitempty"`

	// Port is the server's. The default is the engine's usual one.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	// +optional
	Port int32 `json:"port,omitempty"`

	// SecretRef names a Secret with username, password and, for a private
	// authority, ca.crt.
	// +optional
	SecretRef *SecretRef `json:"secretRef,omitempty"`

	// TLS is Verified by default, which checks the server's certificate and name.
	// Unverified only encrypts. Disabled sends the data in the clear.
	// +optional
	TLS managed.SourceTLS `json:"tls,omitempty"`

	// Backups follows another service through its backups alone.
	// +optional
	Backups *FollowBackups `json:"backups,omitempty"`
}

// FollowBackups says where another service's backups are. They are only read. With
// no destination, they are in the platform's default one.
// +kubebuilder:validation:XValidation:rule="[has(self.s3), has(self.azure), has(self.gcs), has(self.volume)].filter(set, set).size() <= 1",message="set only one of s3, azure, gcs and volume"
type FollowBackups struct {
	// Name of that service.
	// +kubebuilder:validation:Pattern=`^[a-z][-a-z0-9]{0,39}$`
	Name string `json:"name"`

	// Namespace that it is in. The default is this one's name.
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// S3 is the bucket that has them.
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

	// Volume is the volume that has them. Adding or removing it restarts the members.
	// +optional
	Volume *RestoreVolume `json:"volume,omitempty"`
}
