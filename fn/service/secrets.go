package service

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

var credentialsKind = managed.GroupVersion.WithKind(managed.CredentialsKind)

// ServerSecret names the Secret of the certificate that clients see.
func (c *Cluster) ServerSecret() string { return c.ObjectName("server-tls") }

// MemberSecret names the Secret of MemberCertificate.
func (c *Cluster) MemberSecret() string { return c.ObjectName("member-tls") }

// MemberCertificate is the one by which the members, and the provider, know each other.
func (c *Cluster) MemberCertificate(name string) managed.Certificate {
	return managed.Certificate{
		SecretName: c.MemberSecret(),
		CommonName: name,
		DNSNames:   []string{name},
		Usages:     []managed.CertificateUsage{managed.UsageServer, managed.UsageClient},
	}
}

// AddCertificates adds the service's CA, the certificate that clients see at the
// given Services and at each member, and any others.
func (c *Cluster) AddCertificates(tls v1alpha1.TLS, services []string, others ...managed.Certificate) {
	tls = admit(c, SpecPath.Child("tls"), tls, func(path *field.Path, want, _ v1alpha1.TLS) field.ErrorList {
		name := string(want.SecretName)
		if name == c.ServerSecret() || name == c.ObjectName("ca") || slices.ContainsFunc(others, func(o managed.Certificate) bool { return o.SecretName == name }) {
			return field.ErrorList{field.Invalid(path.Child("secretName"), name, "Holdfast writes this Secret: give yours another name")}
		}
		return nil
	})

	server := managed.Certificate{SecretName: c.ServerSecret(), Usages: []managed.CertificateUsage{managed.UsageServer}}
	if tls.SecretName != "" {
		server.FromSecretRef = &managed.SecretRef{Name: string(tls.SecretName)}
	} else {
		server.CommonName, server.IPAddresses = c.ObjectName(), tls.IPAddresses
		for _, s := range slices.Concat(services, []string{"*." + c.ObjectName(membersPart)}) {
			server.DNSNames = append(server.DNSNames, c.DNSNames(s)...)
		}
		server.DNSNames = append(server.DNSNames, tls.DNSNames...)
	}
	c.add("", &managed.CertificateSet{Spec: managed.CertificateSetSpec{ForProvider: managed.CertificateSetParameters{
		Certificates:  append([]managed.Certificate{server}, others...),
		Duration:      tls.Duration,
		CADuration:    tls.CADuration,
		Labels:        c.Labels(),
		Annotations:   c.Annotations(),
		ReclaimPolicy: c.ReclaimPolicy,
	}}}, &c.certificates)
}

// DNSNames returns the names at which a Service answers.
func (c *Cluster) DNSNames(service string) []string {
	return []string{service, service + "." + c.Namespace, c.Host(service), c.Host(service) + "." + c.Catalog.ClusterDomain}
}

// AddAccount adds an account's Secret, named ObjectName(part). The one with no
// part is the connection Secret. It reports false if a new account's name is
// taken, which holds up nothing else of a running service.
func (c *Cluster) AddAccount(part string, p managed.CredentialsParameters) bool {
	if !c.nameIsFree(credentialsKind, part) {
		return false
	}
	observed := &managed.Credentials{}
	resource := &managed.Credentials{}
	c.add(part, resource, observed).essential = true
	c.accounts = append(c.accounts, observed)

	p.RotationToken = cmp.Or(c.annotation(string(wellknown.ActionRotatePasswords)), observed.Spec.ForProvider.RotationToken)
	p.CASecretRef = &managed.SecretKeyRef{Name: c.ServerSecret()}
	p.Labels, p.Annotations, p.ReclaimPolicy = c.Labels(), c.Annotations(), c.ReclaimPolicy
	resource.Spec.ForProvider = p
	return true
}
