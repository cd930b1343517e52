package service

import (
	"fmt"
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
)

// isPlainHTTPOutside reports whether a bucket's traffic would leave the cluster over
// plain HTTP without allowPlainHTTP. Only a Service's full name counts as inside. A
// shorter name can resolve anywhere, through the nodes' search domains.
func (c *Cluster) isPlainHTTPOutside(s3 *v1alpha1.S3) bool {
	if s3 == nil || s3.AllowPlainHTTP {
		return false
	}
	u, err := url.Parse(s3.Endpoint)
	if err != nil {
		return strings.HasPrefix(s3.Endpoint, "http:")
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	inside := strings.HasSuffix(host, ".svc") || strings.HasSuffix(host, ".svc."+c.Catalog.ClusterDomain)
	return u.Scheme == "http" && !inside
}

func plainHTTP(path *field.Path, s3 *v1alpha1.S3) *field.Error {
	return field.Invalid(path.Child("s3", "endpoint"), s3.Endpoint,
		"the data would cross the network unencrypted: write https://, or a Service's name that ends in .svc, or set allowPlainHTTP to true")
}

// checkBackupEndpoint refuses plain HTTP, unless the endpoint is already in use: its
// backups must go on.
func (c *Cluster) checkBackupEndpoint(path *field.Path, want, running *v1alpha1.Backup) field.ErrorList {
	if !c.isPlainHTTPOutside(want.S3) || c.assumesSpecRuns(LegacyPlainHTTP) {
		return nil
	}
	if running != nil && c.isPlainHTTPOutside(running.S3) && running.S3.Endpoint == want.S3.Endpoint {
		return nil
	}
	return field.ErrorList{plainHTTP(path, want.S3)}
}

func (c *Cluster) notePlainBackups(inForce *v1alpha1.Backup) {
	if c.isPlainHTTPOutside(inForce.S3) {
		c.KeepLegacy(LegacyPlainHTTP, fmt.Sprintf(
			"Backups go to %s unencrypted. Write https:// in spec.backup.s3.endpoint, or set spec.backup.s3.allowPlainHTTP to true.", inForce.S3.Endpoint))
	}
}

// admitRestore refuses a source that would be read over plain HTTP, and returns the
// running source instead. With no source at all, an unfinished restore would start the service empty.
func (c *Cluster) admitRestore(spec *v1alpha1.RestoreFrom, want *managed.RestoreSource) *managed.RestoreSource {
	running := c.topology.Spec.ForProvider.RestoreFrom
	if !c.isPlainHTTPOutside(spec.S3) {
		return want
	}
	if c.HasLegacy(LegacyPlainHTTP) {
		c.KeepLegacy(LegacyPlainHTTP, "")
	}
	if c.assumesSpecRuns(LegacyPlainHTTP) || endpointOf(running) == want.S3.Endpoint {
		return want
	}
	c.Refuse(plainHTTP(SpecPath.Child("restoreFrom"), spec.S3))
	return running
}

func endpointOf(r *managed.RestoreSource) string {
	if r == nil || r.S3 == nil {
		return ""
	}
	return r.S3.Endpoint
}
