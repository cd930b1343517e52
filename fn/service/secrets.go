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

// MemberCertificate is the certificate with which the members and the provider
// authenticate each other.
func (c *Cluster) MemberCertificate(name string) managed.Certificate {
	return managed.Certificate{
		SecretName: c.MemberSecret(),
		CommonName: name,
		DNSNames:   []string{name},
		Usages:     []managed.CertificateUsage{managed.UsageServer, managed.UsageClient},
	}
}

// addCertificates adds the service's CA and all that it signs.
func (c *Cluster) addCertificates(d Certificates) {
	tls := admit(c, SpecPath.Child("tls"), d.TLS, func(path *field.Path, want, _ v1alpha1.TLS) field.ErrorList {
		name := string(want.SecretName)
		if name == c.ServerSecret() || name == c.ObjectName("ca") || slices.ContainsFunc(d.Others, func(o managed.Certificate) bool { return o.SecretName == name }) {
			return field.ErrorList{field.Invalid(path.Child("secretName"), name, "Holdfast writes this Secret: give yours another name")}
		}
		return nil
	})

	server := managed.Certificate{SecretName: c.ServerSecret(), Usages: []managed.CertificateUsage{managed.UsageServer}}
	if tls.SecretName != "" {
		server.FromSecretRef = &managed.SecretRef{Name: string(tls.SecretName)}
	} else {
		server.CommonName, server.IPAddresses = c.ObjectName(), tls.IPAddresses
		for _, s := range slices.Concat(d.Services, []string{"*." + c.ObjectName(membersPart)}) {
			server.DNSNames = append(server.DNSNames, c.DNSNames(s)...)
		}
		server.DNSNames = append(server.DNSNames, tls.DNSNames...)
	}
	c.add("", &managed.CertificateSet{Spec: managed.CertificateSetSpec{ForProvider: managed.CertificateSetParameters{
		Certificates:  append([]managed.Certificate{server}, d.Others...),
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

// AccountIsFree reports whether an account can have its name. If not, the account is
// refused and left out, and the rest of a running service is unaffected.
func (c *Cluster) AccountIsFree(part string) bool { return c.nameIsFree(credentialsKind, part) }

func (c *Cluster) addAccount(a Account) {
	if !c.AccountIsFree(a.Part) {
		return
	}
	p := a.Parameters
	p.RotationToken = c.rotationToken(a.Part)
	p.CASecretRef = &managed.SecretKeyRef{Name: c.ServerSecret()}
	p.Labels, p.Annotations, p.ReclaimPolicy = c.Labels(), c.Annotations(), c.ReclaimPolicy
	observed := &managed.Credentials{}
	c.add(a.Part, &managed.Credentials{Spec: managed.CredentialsSpec{ForProvider: p}}, observed).essential = true
	c.accounts = append(c.accounts, observed)
}

// RotationToken returns the connection Secret's rotation token, for a password that
// is no Account and must rotate with it.
func (c *Cluster) RotationToken() string { return c.rotationToken("") }

// rotationToken keeps an account's last token once the annotation is removed, because
// any change would rotate the password again.
func (c *Cluster) rotationToken(part string) string {
	var observed managed.Credentials
	if u := c.world.get(credentialsKind, c.Namespace, c.ObjectName(part)); c.nameConflict(u) == nil {
		c.read(u, &observed)
	}
	return cmp.Or(c.annotation(string(wellknown.ActionRotatePasswords)), observed.Spec.ForProvider.RotationToken)
}
