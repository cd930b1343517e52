package v1alpha1

// Azure is a place in a container of Azure Blob Storage.
// +kubebuilder:validation:XValidation:rule="has(self.secretRef) != has(self.clientID)",message="set exactly one of secretRef and clientID"
type Azure struct {
	// Account is the storage account's name.
	// +kubebuilder:validation:Pattern=`^[a-z0-9]{3,24}$`
	Account string `json:"account"`

	// Container must exist.
	// +kubebuilder:validation:Pattern=`^[a-z0-9][-a-z0-9]{1,61}[a-z0-9]$`
	Container string `json:"container"`

	// SecretRef names a Secret with AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN.
	// +optional
	SecretRef SecretRef `json:"secretRef,omitzero"`

	// ClientID is that of an identity that trusts the members' ServiceAccount,
	// <name>-<engine>. The platform must allow that in its catalog.
	// +kubebuilder:validation:Pattern=`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`
	// +optional
	ClientID string `json:"clientID,omitempty"`

	BlobPlace `json:",inline"`
}

// GCS is a place in a bucket of Google Cloud Storage.
type GCS struct {
	// Bucket must exist.
	// +kubebuilder:validation:Pattern=`^[a-z0-9][-._a-z0-9]{1,220}[a-z0-9]$`
	Bucket string `json:"bucket"`

	// SecretRef names a Secret with credentials.json, a service account's key. Without it, the members
	// use their own ServiceAccount, <name>-<engine>. The platform must allow that in its catalog.
	// +optional
	SecretRef SecretRef `json:"secretRef,omitzero"`

	BlobPlace `json:",inline"`
}

// BlobPlace holds the fields that Azure and GCS share.
type BlobPlace struct {
	// Prefix is a directory in the bucket, such as the Kubernetes cluster's name.
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:XValidation:rule="self.matches('^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*/?$')",message="write letters, digits, dots, dashes and underscores, with slashes between directories, such as prod/eu"
	// +optional
	Prefix string `json:"prefix,omitempty"`

	// Endpoint is the service's URL, if it is not the public cloud's.
	// +kubebuilder:validation:MaxLength=300
	// +kubebuilder:validation:XValidation:rule=`self.matches('^https://([-.A-Za-z0-9]+|[[][0-9A-Fa-f:]+[]])(:[0-9]{1,5})?(/[a-z0-9]*)?$')`,message="write https://, a host and perhaps a port, with no bucket or token"
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// CASecretRef names the authorities, as PEM, that vouch for the endpoint. By
	// default the public ones do.
	// +optional
	CASecretRef *KeyRef `json:"caSecretRef,omitempty"`
}

// A Bucket is the one that a backup, a restore or a follower names. All are nil if it names none.
// +kubebuilder:object:generate=false
type Bucket struct {
	S3    *S3
	Azure *Azure
	GCS   *GCS
}

// Bucket returns the one that b names.
func (b Backup) Bucket() Bucket { return Bucket{b.S3, b.Azure, b.GCS} }

// Bucket returns the one that r names.
func (r RestoreFrom) Bucket() Bucket { return Bucket{r.S3, r.Azure, r.GCS} }

// Bucket returns the one that f names.
func (f FollowBackups) Bucket() Bucket { return Bucket{f.S3, f.Azure, f.GCS} }
