package v1alpha1

import xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

// A Reporter is a managed resource whose status has the shared fields. Every managed
// kind must be one. Until the provider writes the status, the schema defaults
// observedGeneration to -1, because kstatus treats an object with no status as done.
// +kubebuilder:object:generate=false
type Reporter interface {
	CommonStatus() *xpv2.ManagedResourceStatus
}

// CommonStatus implements Reporter.
func (mg *CertificateSet) CommonStatus() *xpv2.ManagedResourceStatus {
	return &mg.Status.ManagedResourceStatus
}

// CommonStatus implements Reporter.
func (mg *Credentials) CommonStatus() *xpv2.ManagedResourceStatus {
	return &mg.Status.ManagedResourceStatus
}

// CommonStatus implements Reporter.
func (mg *MariaDBTopology) CommonStatus() *xpv2.ManagedResourceStatus {
	return &mg.Status.ManagedResourceStatus
}

// CommonStatus implements Reporter.
func (mg *OpenSearchUser) CommonStatus() *xpv2.ManagedResourceStatus {
	return &mg.Status.ManagedResourceStatus
}

// CommonStatus implements Reporter.
func (mg *PersistentVolumeClaim) CommonStatus() *xpv2.ManagedResourceStatus {
	return &mg.Status.ManagedResourceStatus
}

// CommonStatus implements Reporter.
func (mg *PodDisruptionBudget) CommonStatus() *xpv2.ManagedResourceStatus {
	return &mg.Status.ManagedResourceStatus
}

// CommonStatus implements Reporter.
func (mg *StatefulSet) CommonStatus() *xpv2.ManagedResourceStatus {
	return &mg.Status.ManagedResourceStatus
}
