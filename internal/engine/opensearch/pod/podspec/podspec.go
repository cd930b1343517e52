// Package podspec turns a managed resource's spec into what an OpenSearch pod is told.
// It is apart from package pod because the agent must not import the API types.
package podspec

import (
	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// Places returns the destinations as the pods are told of them.
func Places(p v1alpha1.BackupParameters) (places opensearchpod.Places) {
	if p.Backup != nil {
		places.Backup = place(p.Backup.Destination)
	}
	if p.RestoreFrom != nil {
		places.Restore = place(p.RestoreFrom.Destination)
	}
	return places
}

func place(d v1alpha1.Destination) opensearchpod.Place {
	p := opensearchpod.Place{Path: d.Path}
	if d.S3 == nil {
		p.Claim, p.Dir = d.Volume.ClaimName, d.Volume.MountPath
		return p
	}
	p.Endpoint, p.Bucket, p.Region, p.Secret = d.S3.Endpoint, d.S3.Bucket, d.S3.Region, d.S3.SecretName
	if ca := d.S3.CASecretRef; ca != nil {
		p.CASecret, p.CAKey = ca.Name, ca.Key
	}
	return p
}
