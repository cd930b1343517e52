package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A CAURL is the address of a Fabric CA server.
// +kubebuilder:validation:MaxLength=512
// +kubebuilder:validation:XValidation:rule="self.matches('^https://[^/?#@ ]+(/[-._~/a-zA-Z0-9]*)?$') && isURL(self)",message="write an https URL with no credentials or query, such as https://org1-ca:7054"
type CAURL string

// A NamedSecret is a Secret in the same namespace.
type NamedSecret struct {
	// Name of the Secret.
	Name ObjectName `json:"name"`
}

// Enrollment says where a peer enrols. Register it there with the type peer.
type Enrollment struct {
	// URL of the Fabric CA: a Service in the same namespace, or a host that the
	// platform allows.
	URL CAURL `json:"url"`

	// SecretRef names a Secret with three keys: username is the enrolment ID,
	// password is its password, and ca.crt verifies the CA's server.
	SecretRef NamedSecret `json:"secretRef"`

	// CAName picks one of the server's CAs. The default is the server's.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	CAName string `json:"caName,omitempty"`

	// Profile is the CA's profile for the signing certificate. The default is the CA's.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Profile string `json:"profile,omitempty"`

	// TLS says what differs for the TLS certificate.
	// +optional
	TLS TLSEnrollment `json:"tls,omitzero"`

	// RenewBefore is how long before expiry both certificates are renewed, counted
	// from the one that expires first. The default is a third of its lifetime, and
	// the maximum is two thirds.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]{1,3})?[hms]){1,3}$') && duration(self) >= duration('30s') && duration(self) <= duration('876000h')",message="write a duration from 30s in hours, minutes or seconds, such as 720h for 30 days"
	// +optional
	RenewBefore *metav1.Duration `json:"renewBefore,omitempty"`
}

// TLSEnrollment says where a peer's TLS certificate comes from.
type TLSEnrollment struct {
	// URL of another Fabric CA. The default is the enrolment's.
	// +optional
	URL CAURL `json:"url,omitempty"`

	// SecretRef names other credentials. The default is the enrolment's.
	// +optional
	SecretRef *NamedSecret `json:"secretRef,omitempty"`

	// CAName picks one of the server's CAs. The default is enrollment.caName. If
	// url names another server, the default is that server's default CA.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	CAName string `json:"caName,omitempty"`

	// Profile is the CA's profile for the certificate. The default is tls.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Profile string `json:"profile,omitempty"`
}

// A SuppliedMSP is an identity that its owner renews.
type SuppliedMSP struct {
	// SecretRef names a Secret with sign.crt, sign.key, ca.crt, tls.crt and
	// tls.key, and where needed tlsca.crt, admin.crt and crl.pem. It is checked
	// before use, and followed when it changes.
	SecretRef NamedSecret `json:"secretRef"`
}

// PeerExposure routes <name>.<domain> to a peer. With grpcWeb, it also routes
// <name>-grpcweb.<domain> to the gRPC-Web port.
// +kubebuilder:validation:XValidation:rule="has(self.ingress) != has(self.gateway)",message="set exactly one of ingress and gateway, as in ingress: {className: nginx}"
type PeerExposure struct {
	Passthrough `json:",inline"`

	// Port on which the controller takes connections from outside.
	// +kubebuilder:default=443
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	// +optional
	Port int32 `json:"port,omitempty"`

	// Operations routes <name>-operations.<domain> to the operations endpoint,
	// unless publishOperations is false. The default is publishOperations.
	// +optional
	Operations *bool `json:"operations,omitempty"`
}

// Passthrough says what carries TLS connections into the cluster, unopened.
type Passthrough struct {
	// Ingress adds an Ingress.
	// +optional
	Ingress *Ingress `json:"ingress,omitempty"`

	// Gateway adds a Gateway API TLSRoute for each host name.
	// +optional
	Gateway *GatewayRef `json:"gateway,omitempty"`
}

// Ingress describes an Ingress with TLS passthrough.
type Ingress struct {
	// ClassName names the IngressClass. The default is the cluster's.
	// +optional
	ClassName ObjectName `json:"className,omitempty"`

	// Annotations are added to those that ask ingress-nginx and the HAProxy
	// controllers for passthrough. A key with a dot or a slash must be in the
	// catalog's allowedAnnotations.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// A GatewayRef names a Gateway that has a TLS listener in the mode Passthrough.
type GatewayRef struct {
	// Name of the Gateway.
	Name ObjectName `json:"name"`

	// Namespace of the Gateway. The default is the service's own.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// SectionName picks one listener. The default is all that fit.
	// +optional
	SectionName ObjectName `json:"sectionName,omitempty"`
}
