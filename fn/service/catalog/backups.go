package catalog

import (
	"cmp"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service/check"
	"holdfast.dev/holdfast/internal/backup/backupspec"
)

// namespaceMark, in the default destination, stands for the namespace of the service that uses it.
const namespaceMark = "{namespace}"

// Backups are what the platform decides for every SQL database's.
type Backups struct {
	// Recipients are public keys of age that all backups are encrypted for.
	Recipients []string `json:"recipients,omitempty"`
	// Default is the backup of a new service that has none.
	Default *v1alpha1.Backup `json:"default,omitempty"`
}

// DefaultIn returns the default backup for a namespace, or nil.
func (b Backups) DefaultIn(namespace string) *v1alpha1.Backup {
	d := b.Default.DeepCopy()
	if d == nil {
		return nil
	}
	fill := func(texts ...*string) {
		for _, text := range texts {
			*text = strings.ReplaceAll(*text, namespaceMark, namespace)
		}
	}
	switch {
	case d.S3 != nil:
		fill(&d.S3.Bucket, &d.S3.RoleARN)
	case d.Azure != nil:
		fill(&d.Azure.Container)
	case d.GCS != nil:
		fill(&d.GCS.Bucket)
	}
	return d
}

// PodIdentity has an entry for each cloud that trusts the cluster's ServiceAccounts.
type PodIdentity struct {
	AWS    *Trust `json:"aws,omitempty"`
	Azure  *Trust `json:"azure,omitempty"`
	Google *Trust `json:"google,omitempty"`
}

// A Trust says where a pod's token is traded for access.
type Trust struct {
	// TokenService is its URL, and Audience what it expects in the token. Each cloud has defaults.
	TokenService string `json:"tokenService,omitempty"`
	Audience     string `json:"audience,omitempty"`
	// TenantID is Azure's.
	TenantID string `json:"tenantID,omitempty"`
	// Provider is the full name of Google's workload identity provider.
	Provider string `json:"provider,omitempty"`
}

func (p PodIdentity) validate(path *field.Path) (errs field.ErrorList) {
	for name, t := range map[string]*Trust{"aws": p.AWS, "azure": p.Azure, "google": p.Google} {
		if t == nil {
			continue
		}
		if t.TokenService != "" && !strings.HasPrefix(t.TokenService, "https://") {
			errs = append(errs, field.Invalid(path.Child(name, "tokenService"), t.TokenService, "write a URL with https://"))
		}
		if (name == "azure") != (t.TenantID != "") {
			errs = append(errs, field.Invalid(path.Child(name, "tenantID"), t.TenantID, "write it for azure, and for no other cloud"))
		}
		if (name == "google") != (t.Provider != "") {
			errs = append(errs, field.Invalid(path.Child(name, "provider"), t.Provider, "write it for google, and for no other cloud"))
		}
	}
	return errs
}

var (
	prefixPattern   = regexp.MustCompile(`^([-_A-Za-z0-9][-._A-Za-z0-9]*(/|$))*$`)
	bucketPattern   = regexp.MustCompile(`^[a-z0-9][-._a-z0-9]+[a-z0-9]$`)
	endpointPattern = regexp.MustCompile(`^https?://` + hostPattern + `(/[a-z0-9]*)?$`)
)

func (b Backups) validate(path *field.Path, allowed PodIdentity) field.ErrorList {
	errs := check.Recipients(path.Child("recipients"), b.Recipients)
	if b.Default == nil {
		return errs
	}
	path, d := path.Child("default"), b.DefaultIn("namespace")
	invalid := func(child, why string) { errs = append(errs, field.Forbidden(path.Child(child), why)) }
	if _, err := backupspec.ParseRetention(cmp.Or(d.Retention, "1d")); err != nil {
		invalid("retention", err.Error())
	}
	errs = append(errs, check.Schedules(path, d)...)
	if d.Encryption != nil || d.Enabled != nil || d.Volume != nil {
		errs = append(errs, field.Forbidden(path, "it takes no encryption, enabled or volume: write a bucket here, and keys in backups.recipients"))
	}
	place := func(child, endpoint, bucket, prefix string, keyless bool, trust *Trust) {
		switch {
		case !endpointPattern.MatchString(endpoint), !bucketPattern.MatchString(bucket), !prefixPattern.MatchString(prefix):
			invalid(child, "write its names and its prefix as in a claim")
		case keyless && trust == nil:
			invalid(child, "write secretRef, or add its cloud to podIdentity")
		}
	}
	switch only := d.Bucket(); only {
	case v1alpha1.Bucket{}:
		errs = append(errs, field.Required(path, "write one of s3, azure and gcs"))
	case v1alpha1.Bucket{S3: d.S3}:
		place("s3", d.S3.Endpoint, d.S3.Bucket, d.S3.Prefix, d.S3.SecretRef.Name == "", allowed.AWS)
		// A tenant can use its pods' role for anything that the role may do.
		hasKeys, role := d.S3.SecretRef.Name != "", b.Default.S3.RoleARN
		hasBoth := hasKeys && role != ""
		sharesRole := !hasKeys && !strings.Contains(role, namespaceMark)
		if hasBoth || sharesRole {
			invalid("s3", "write either secretRef, or a roleARN with "+namespaceMark+" in it: tenants that share a role can read each other's backups")
		}
	case v1alpha1.Bucket{Azure: d.Azure}:
		place("azure", check.AzureEndpoint(d.Azure), d.Azure.Container, d.Azure.Prefix, false, nil)
		if d.Azure.SecretRef.Name == "" || d.Azure.ClientID != "" {
			invalid("azure", "write secretRef and no clientID: tenants that share an identity can read each other's backups")
		}
	case v1alpha1.Bucket{GCS: d.GCS}:
		place("gcs", check.GoogleEndpoint(d.GCS), d.GCS.Bucket, d.GCS.Prefix, d.GCS.SecretRef.Name == "", allowed.Google)
	default:
		errs = append(errs, field.Forbidden(path, "write only one of s3, azure and gcs"))
	}
	return errs
}
