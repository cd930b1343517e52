package pod

import "time"

// PlacesEnv holds Places, as JSON, in both containers of a pod that has any.
const PlacesEnv = "HOLDFAST_PLACES"

// Places are where a cluster's snapshots go, and where they come from.
type Places struct {
	Backup  Place `json:"backup,omitzero"`
	Restore Place `json:"restore,omitzero"`
}

// A Place has a directory for each history, and each of those is a snapshot repository.
type Place struct {
	Access

	// Path is the directory in the bucket or on the volume.
	Path     string `json:"path"`
	Endpoint string `json:"endpoint,omitempty"`
	Bucket   string `json:"bucket,omitempty"`
	Region   string `json:"region,omitempty"`
}

// BucketURL tells one bucket from another.
func (p Place) BucketURL() string { return p.Endpoint + "/" + p.Bucket }

// Access is the part of a Place that a node takes in only as it starts.
type Access struct {
	// Claim is mounted at Dir, in both containers.
	Claim string `json:"claim,omitempty"`
	Dir   string `json:"dir,omitempty"`
	// Secret holds a bucket's keys, and CAKey of CASecret its authorities.
	Secret   string `json:"secret,omitempty"`
	CASecret string `json:"caSecret,omitempty"`
	CAKey    string `json:"caKey,omitempty"`
}

// The names of the two repositories, and of their S3 clients.
const (
	BackupRepository  = "holdfast-backup"
	RestoreRepository = "holdfast-restore"
)

// ByRepository returns the places that are set.
func (p Places) ByRepository() map[string]Place {
	set := map[string]Place{}
	for name, place := range map[string]Place{BackupRepository: p.Backup, RestoreRepository: p.Restore} {
		if place != (Place{}) {
			set[name] = place
		}
	}
	return set
}

// BucketDir is where both containers mount the Secret of a repository's bucket,
// with its authorities as CAFile. Both are optional: a node serves without them.
func BucketDir(repository string) string { return "/holdfast/buckets/" + repository }

// CAFile is in BucketDir.
const CAFile = "holdfast-ca.crt"

// S3Plugin is the plugin that reaches a bucket. The official image lacks it.
const S3Plugin = "repository-s3"

// A Listing is what the init container found at a Place.
type Listing struct {
	// Histories are the newest of those that hold a complete snapshot, or cannot
	// be read, oldest first.
	Histories []History `json:"histories,omitempty"`
	// Error is why nothing is known.
	Error string `json:"error,omitempty"`
}

// A History is one repository. Its name starts with the time at which it began.
type History struct {
	Name string `json:"name"`
	// Last is its newest complete snapshot, if that is known.
	Last string `json:"last,omitempty"`
}

// IsScheduled reports whether a snapshot has a name that Holdfast gives: its time, in UTC.
func IsScheduled(snapshot string) bool {
	_, err := time.Parse("20060102-150405", snapshot)
	return err == nil
}
