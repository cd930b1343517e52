package record

import "time"

// Backup is the state of a cluster's backups at one destination.
type Backup struct {
	// History is the directory that this cluster alone writes in.
	History string `json:"history"`
	// Owner is a hash of the record's UID and the destination. With another, the
	// record may be a copy whose original still writes, and a new history begins.
	Owner string `json:"owner"`
	// Since is when the history began.
	Since time.Time `json:"since"`

	// Running is the backup under way, and Last and Failed the latest of each
	// outcome. A success clears Failed.
	Running *Attempt `json:"running,omitempty"`
	Last    *Attempt `json:"last,omitempty"`
	Failed  *Attempt `json:"failed,omitempty"`
	// Failures counts those since the last success.
	Failures int `json:"failures,omitempty"`

	// Drills are those of this history.
	Drills Drills `json:"drills,omitzero"`

	// Announced is the reason of the trouble that the last event told of.
	Announced string `json:"announced,omitempty"`
}

// An Attempt is one backup.
type Attempt struct {
	Name    string    `json:"name"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	// Keys is a digest of those that it is encrypted for, if it is.
	Keys string `json:"keys,omitempty"`
	// Token is the request that it answers, if there is one.
	Token string `json:"token,omitempty"`
	// Member takes it, where one member does, and Run tells one life of that
	// member from the next.
	Member string `json:"member,omitempty"`
	Run    string `json:"run,omitempty"`
	// Error is why it failed.
	Error string `json:"error,omitempty"`
}

// Restored is what a cluster's data was restored from.
type Restored struct {
	History string    `json:"history,omitempty"`
	Backup  string    `json:"backup"`
	Time    time.Time `json:"time"`
}

// Drills are the one under way, the last that succeeded, and a later one that failed.
type Drills struct {
	Running *Drill `json:"running,omitempty"`
	Last    *Drill `json:"last,omitempty"`
	Failed  *Drill `json:"failed,omitempty"`
}

// A Drill is one restore in a throwaway pod.
type Drill struct {
	Started time.Time `json:"started"`
	// Token is the request that it answers, if there is one.
	Token string `json:"token,omitempty"`
	// Launched says that its pod has been seen, so that its absence means that it was deleted.
	Launched bool `json:"launched,omitempty"`

	Ended  time.Time `json:"ended,omitzero"`
	Backup string    `json:"backup,omitempty"`
	// Seconds leaves out the wait for a node and a volume.
	Seconds int64  `json:"seconds,omitempty"`
	Error   string `json:"error,omitempty"`
}
