package wellknown

// Keys of a connection Secret that the Service Binding specification defines.
const (
	KeyType     = "type"
	KeyProvider = "provider"
	KeyHost     = "host"
	KeyPort     = "port"
	KeyURI      = "uri"
	KeyUsername = "username"
	KeyPassword = "password"
)

// Keys that Holdfast adds to a connection Secret.
const (
	// KeyDatabase is the database that the URI names.
	KeyDatabase = "database"
	// KeyReadHost is the host for reads that may lag.
	KeyReadHost = "read-host"
	// KeyCA holds, as PEM, the authorities to verify a peer with. TLS Secrets
	// have it too, beside tls.crt and tls.key.
	KeyCA = "ca.crt"
	// KeyTrustStore holds the same for Java.
	KeyTrustStore = "truststore.p12"
)

// BindingRoot and a Secret's name make the directory in which its URLs look for its files.
const BindingRoot = "/bindings/"

// BindingTypePrefix and the value of KeyType make the type of a
// connection Secret.
const BindingTypePrefix = "servicebinding.io/"

// CASecretName returns the name of the Secret in which the CertificateSet of
// the given name keeps its CA's private key. No pod should mount it.
func CASecretName(certificateSet string) string { return certificateSet + "-ca" }

// AnnotationSecretsSeen changes on a pod when a Secret that it mounts has, which
// makes the kubelet update the files at once.
const AnnotationSecretsSeen = "holdfast.dev/secrets-seen"

// LabelSpare is "true" on the second copy of a password or a key. An admission
// policy keeps such a Secret from being deleted.
const LabelSpare = "holdfast.dev/spare"
