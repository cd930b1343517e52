package v1alpha1

import (
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// OpenSearch is the service of the kinds OpenSearchInstance and OpenSearchClaim.
const OpenSearch Service = "OpenSearch"

func init() { services = append(services, OpenSearch) }

// OpenSearchSpec describes an OpenSearch cluster. Its storage, resources,
// scheduling and config are those of every pool that does not give its own.
// +kubebuilder:validation:XValidation:rule="!(has(self.replicas) && has(self.pools))",fieldPath=".replicas",message="with pools, each has its own replicas: remove this one. To keep the nodes that run, list a pool named nodes with these replicas and the roles cluster_manager, data and ingest"
// +kubebuilder:validation:XValidation:rule="!has(self.rebuildIfLost) || !self.rebuildIfLost || has(self.pools) && self.pools.all(p, has(p.emptyDir))",fieldPath=".rebuildIfLost",message="a cluster with volumes is never rebuilt: remove this, or give emptyDir to every pool"
// +kubebuilder:validation:XValidation:rule="!has(self.pools) || !self.pools.exists(p, has(p.disruptionBudget)) || !has(self.disruptionBudget) || self.disruptionBudget.enabled && !has(self.disruptionBudget.maxUnavailable)",fieldPath=".disruptionBudget",message="there is one budget for the cluster or one for each pool: remove this, or those of the pools"
// +kubebuilder:validation:XValidation:rule="!has(self.tls) || self.tls.required",fieldPath=".tls.required",message="OpenSearch always serves TLS: remove this"
// +kubebuilder:validation:XValidation:rule="!has(self.env) || self.env.all(e, !e.name.contains('.') && !e.name.matches('^(OPENSEARCH_(HOME|PATH_CONF|JAVA_HOME|INITIAL_ADMIN_PASSWORD)|JAVA_HOME|DISABLE_(SECURITY_PLUGIN|INSTALL_DEMO_CONFIG))$'))",fieldPath=".env",message="names with dots, and those that choose OpenSearch's directories, Java or security, are reserved: choose another name, or use config or admin"
// +kubebuilder:validation:XValidation:rule="!has(self.mounts) || self.mounts.all(m, !m.mountPath.matches('^/(usr/share/opensearch|tmp)(/|$)'))",fieldPath=".mounts",message="OpenSearch uses /usr/share/opensearch and /tmp: choose another mountPath, such as /mnt/files"
// +kubebuilder:validation:XValidation:rule="!has(self.backup) || !has(self.backup.archiveInterval)",fieldPath=".backup.archiveInterval",message="OpenSearch has no log to archive: remove this"
// +kubebuilder:validation:XValidation:rule="!has(self.backup) || !has(self.backup.binlogInterval)",fieldPath=".backup.binlogInterval",message="OpenSearch has no binary logs: remove this"
// +kubebuilder:validation:XValidation:rule="!has(self.restoreFrom) || !has(self.restoreFrom.time)",fieldPath=".restoreFrom.time",message="OpenSearch restores a snapshot, and no time in between: remove this, and name one in backup"
type OpenSearchSpec struct {
	ServiceSpec     `json:",inline"`
	MemberSpec      `json:",inline"`
	BackupSpec      `json:",inline"`
	ReplacementSpec `json:",inline"`

	managed.OpenSearchDefinitions `json:",inline"`

	// Replicas is the number of nodes of a cluster with no pools: 1 to 100, and
	// 3 by default. They are the pool "nodes", with the roles cluster_manager,
	// data and ingest.
	// +kubebuilder:validation:XValidation:rule="self >= 1 && self <= 100",message="write 1 to 100 nodes: 1 for a lone server, 3 to keep serving when one is lost"
	// +optional
	Replicas int32 `json:"replicas,omitempty"`

	// Pools are sets of like nodes, at most 16. One that leaves the list, or is
	// renamed, hands its shards to the others before it goes.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:XValidation:rule="self.exists(p, p.replicas > 0 && 'cluster_manager' in p.roles)",message="give the role cluster_manager to a pool that has nodes"
	// +kubebuilder:validation:XValidation:rule="self.exists(p, p.replicas > 0 && 'data' in p.roles)",message="give the role data to a pool that has nodes"
	// +kubebuilder:validation:XValidation:rule="self.all(p, has(p.emptyDir) || !('data' in p.roles)) || self.all(p, !has(p.emptyDir) || !('cluster_manager' in p.roles))",message="data on volumes is of no use without the managers' state: remove emptyDir from the pools with the role cluster_manager"
	// +listType=map
	// +listMapKey=name
	// +optional
	Pools []OpenSearchPool `json:"pools,omitempty"`

	// Config holds settings of opensearch.yml, nested or by dotted names, 32 KiB
	// in all. A value is a string, a number, a boolean or a list of those.
	// Settings that Holdfast relies on, and values with ${, are refused in the
	// condition Accepted. A change restarts the pools whose value it changes.
	// +kubebuilder:validation:MaxProperties=256
	// +optional
	Config map[string]extv1.JSON `json:"config,omitempty"`

	// SecureSettings fill each node's keystore.
	// +optional
	SecureSettings *SecureSettings `json:"secureSettings,omitempty"`

	// RebuildIfLost lets a cluster on emptyDir start again, empty, once the pods
	// of a majority of its managers are gone. Without it, such a cluster waits
	// for a person.
	// +optional
	RebuildIfLost bool `json:"rebuildIfLost,omitempty"`

	// TLS describes the certificate that clients see.
	// +optional
	TLS TLS `json:"tls,omitzero"`

	// Admin describes the user admin, whose Secret is <name>-opensearch-admin.
	// +optional
	Admin OpenSearchAdmin `json:"admin,omitzero"`

	// Users are further accounts, each with a Secret. One that leaves the list
	// is deleted.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	// +optional
	Users []OpenSearchUser `json:"users,omitempty"`

	// Dashboards runs OpenSearch Dashboards at the Service
	// <name>-opensearch-dashboards. Write {} for the defaults.
	// +optional
	Dashboards *Dashboards `json:"dashboards,omitempty"`

	// Monitoring runs a Prometheus exporter at the Service
	// <name>-opensearch-metrics, with a ServiceMonitor where that kind is
	// installed. Write {} for the defaults.
	// +optional
	Monitoring *Monitoring `json:"monitoring,omitempty"`
}

// An OpenSearchUser is an account with access to some indices.
type OpenSearchUser struct {
	// Name of the user.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule="!self.contains(':')",message="a colon ends the name in basic authentication: choose another name"
	// +kubebuilder:validation:XValidation:rule="!(self in ['app', 'admin', 'kibanaserver', 'holdfast-metrics'])",message="app, admin, kibanaserver and holdfast-metrics are taken: choose another name"
	Name string `json:"name"`

	UserSecret `json:",inline"`

	// Grants are the user's rights.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=index
	// +optional
	Grants []OpenSearchGrant `json:"grants,omitempty"`
}

// An OpenSearchGrant gives access to some indices.
type OpenSearchGrant struct {
	// Index is the name of an index, an alias or a data stream, or a pattern such
	// as logs-*.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Index string `json:"index"`

	// Access is ReadOnly for searching, ReadWrite for changing documents and
	// creating indices too, or Owner for changing and deleting the indices too.
	Access managed.Access `json:"access"`
}

// An OpenSearchRole is a job that a node does.
// +kubebuilder:validation:Enum=cluster_manager;data;ingest;ml;remote_cluster_client
// +kubebuilder:validation:MaxLength=32
type OpenSearchRole string

// The roles that Holdfast itself tells apart.
const (
	RoleClusterManager OpenSearchRole = "cluster_manager"
	RoleData           OpenSearchRole = "data"
	RoleIngest         OpenSearchRole = "ingest"
)

// An OpenSearchPool is a set of like nodes.
// +kubebuilder:validation:XValidation:rule="!(has(self.storage) && has(self.emptyDir))",message="set storage or emptyDir, and not both"
type OpenSearchPool struct {
	// Name of the pool. Its pods and its Service are <name>-opensearch-<pool>.
	// +kubebuilder:validation:MaxLength=39
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",message="write lower-case letters, digits and dashes, starting with a letter and ending with a letter or a digit"
	// +kubebuilder:validation:XValidation:rule="!(self in ['members', 'dashboards', 'metrics'])",message="members, dashboards and metrics name other Services: choose another name"
	Name string `json:"name"`

	// Roles of its nodes. With [], they only coordinate requests. A change
	// restarts the pool. To take data or cluster_manager away, rename the pool too.
	// +kubebuilder:validation:MaxItems=5
	// +listType=set
	Roles []OpenSearchRole `json:"roles"`

	// Replicas is the number of its nodes: 0 to 100.
	// +kubebuilder:default=1
	// +kubebuilder:validation:XValidation:rule="self >= 0 && self <= 100",message="write 0 to 100 nodes, and add a pool for more"
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// Storage describes each node's volume. What it leaves out is spec.storage's.
	// +optional
	Storage *PoolStorage `json:"storage,omitempty"`

	// EmptyDir keeps each node's data only as long as its pod. Write {} for no
	// size limit. Removing it moves the pool to volumes, node by node; a pool
	// that has volumes cannot go back.
	// +optional
	EmptyDir *EmptyDir `json:"emptyDir,omitempty"`

	// Resources of each node, in place of spec.resources. The heap is half of
	// the memory request. A change restarts the pool.
	// +optional
	Resources *Resources `json:"resources,omitempty"`

	// Scheduling says where its nodes run, in place of spec.scheduling. A change
	// restarts the pool.
	// +optional
	Scheduling *Scheduling `json:"scheduling,omitempty"`

	// Config holds settings that are laid over spec.config. A change restarts
	// the pool.
	// +kubebuilder:validation:MaxProperties=256
	// +optional
	Config map[string]extv1.JSON `json:"config,omitempty"`

	// DisruptionBudget, if any pool sets it, gives every pool its own budget in
	// place of the cluster's. Unlike the cluster's budget, these are not closed
	// while the cluster is unhealthy.
	// +optional
	DisruptionBudget *PoolBudget `json:"disruptionBudget,omitempty"`
}

// PoolStorage describes the volume of each member of a pool.
type PoolStorage struct {
	// Size of the volume, from 256Mi. It can be raised where the storage class
	// allows. Lowering it moves the pool to smaller volumes, if the data fits.
	// +kubebuilder:validation:XValidation:rule=`type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$') && !quantity(self).isLessThan(quantity('256Mi'))`,message="write a size of at least 256Mi with the unit Mi, Gi or Ti, such as 500Mi or 10Gi"
	// +optional
	Size *resource.Quantity `json:"size,omitempty"`

	// StorageClassName of the volumes. Changing it moves the pool to new ones, node by node.
	// +optional
	StorageClassName ObjectName `json:"storageClassName,omitempty"`

	// AutoGrow has the volumes grow before they fill.
	// +optional
	AutoGrow *AutoGrow `json:"autoGrow,omitempty"`
}

// EmptyDir describes storage that lasts as long as its pod.
type EmptyDir struct {
	// SizeLimit is the most that a pod may store, from 256Mi. One that stores
	// more is evicted, and its data is gone. A change restarts the pool.
	// +kubebuilder:validation:XValidation:rule=`type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$') && !quantity(self).isLessThan(quantity('256Mi'))`,message="write a size of at least 256Mi with the unit Mi, Gi or Ti, such as 500Mi or 10Gi"
	// +optional
	SizeLimit *resource.Quantity `json:"sizeLimit,omitempty"`
}

// A PoolBudget limits the evictions of one pool's members.
type PoolBudget struct {
	// MaxUnavailable is how many of them may be down after an eviction.
	// +kubebuilder:default=1
	// +kubebuilder:validation:XValidation:rule="self >= 1",message="write 1 or more: with 0, no node that has a member could be drained"
	// +kubebuilder:validation:Maximum=1000
	// +optional
	MaxUnavailable int32 `json:"maxUnavailable,omitempty"`
}

// SecureSettings are settings that OpenSearch reads from its keystore only.
type SecureSettings struct {
	// SecretName names a Secret whose keys are settings, such as
	// opensearch.notifications.core.email.alerts.password. A setting that no
	// plugin in the image knows keeps a node from starting. Changing this field
	// restarts the members. A node reads the Secret at startup, so after changing
	// the Secret, set the annotation holdfast.dev/restart.
	SecretName ObjectName `json:"secretName"`
}

// OpenSearchAdmin describes the user who may do everything.
type OpenSearchAdmin struct {
	// PasswordSecretRef supplies the password, which is followed when it
	// changes. By default one is generated.
	// +optional
	PasswordSecretRef *KeyRef `json:"passwordSecretRef,omitempty"`
}

// OpenSearchStatus is the state of an OpenSearch cluster.
type OpenSearchStatus struct {
	ServiceStatus             `json:",inline"`
	managed.BackupObservation `json:",inline"`

	// Health is green, yellow or red, as the cluster says, or else unknown.
	// +optional
	Health string `json:"health,omitempty"`

	// ClusterUUID is the cluster's identity. Only a rebuild changes it.
	// +optional
	ClusterUUID string `json:"clusterUUID,omitempty"`

	// ServiceMonitor is Created, or KindNotInstalled, where monitoring is on.
	// +optional
	ServiceMonitor string `json:"serviceMonitor,omitempty"`

	// Pools lists the pools, those on their way out included.
	// +listType=atomic
	// +optional
	Pools []PoolStatus `json:"pools,omitempty"`
}

// PoolStatus is the state of one pool.
type PoolStatus struct {
	// Name of the pool.
	Name string `json:"name"`

	// Members is how many members it is to have.
	Members int32 `json:"members"`

	// ReadyMembers is how many of its pods are ready.
	ReadyMembers int32 `json:"readyMembers"`

	// Departing says that the pool has been removed from the spec. It is deleted
	// once it has no members.
	// +optional
	Departing bool `json:"departing,omitempty"`
}

// Rules about the name skip XOpenSearch, whose name is its claim's and a suffix.

// An OpenSearchInstance or OpenSearchClaim is an OpenSearch cluster with TLS and
// authentication. Apps connect with the Secret <name>-opensearch.
//
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="VERSION",type=string,JSONPath=".status.version"
// +kubebuilder:printcolumn:name="HEALTH",type=string,JSONPath=".status.health"
// +kubebuilder:printcolumn:name="MEMBERS",type=integer,JSONPath=".status.members"
// +kubebuilder:printcolumn:name="UP",type=integer,JSONPath=".status.readyMembers"
// +kubebuilder:printcolumn:name="ACCEPTED",type=string,JSONPath=".status.conditions[?(@.type=='Accepted')].status"
// +kubebuilder:printcolumn:name="PROGRESS",type=string,JSONPath=".status.conditions[?(@.type=='Progressing')].reason"
// +kubebuilder:printcolumn:name="DEGRADED",type=string,JSONPath=".status.conditions[?(@.type=='Degraded')].status",priority=1
// +kubebuilder:printcolumn:name="RECLAIM",type=string,JSONPath=".status.reclaimPolicy",priority=1
// +kubebuilder:validation:XValidation:rule="self.kind == 'XOpenSearch' || size(self.metadata.name) <= 35",message="use a name of at most 35 characters, to leave room for those of pods and Services"
// +kubebuilder:validation:XValidation:rule="self.kind == 'XOpenSearch' || self.metadata.name.matches('^[a-z][-a-z0-9]*$')",message="use a name that starts with a letter and has no dots, as a Service's must"
// +kubebuilder:validation:XValidation:rule="self.kind == 'XOpenSearch' || !has(self.spec.pools) || self.spec.pools.all(p, size(self.metadata.name) + size(p.name) <= 40)",fieldPath=".spec.pools",message="the service's name and a pool's may have 40 characters together: shorten the pool's"
type OpenSearchInstance struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec OpenSearchSpec `json:"spec"`

	// Status is the observed state.
	// +optional
	Status OpenSearchStatus `json:"status,omitzero"`
}
