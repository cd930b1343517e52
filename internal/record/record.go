// Package record is the stored format of a cluster's record: the ConfigMap in
// which the provider writes what it has decided before it acts. The function
// reads it. It knows no engine, whose own part is opaque here.
package record

import (
	"encoding/json"
	"fmt"
	"time"

	"holdfast.dev/holdfast/apis/wellknown"
)

// Format is the version that this build writes, and the newest that it reads.
const Format = 1

// Key is the ConfigMap key that holds the record.
const Key = "record.json"

// Name returns the name of the ConfigMap for the topology of the given name.
func Name(topology string) string { return topology + "-record" }

// A Record is everything about a cluster that must survive a crash of the
// provider, the loss of a status and the deletion of the claim.
type Record struct {
	Format int `json:"format"`

	// Version is the newest engine version that may have touched the data,
	// and Image the image that had it.
	Version string `json:"version,omitempty"`
	Image   string `json:"image,omitempty"`

	// Replicas is the size of each StatefulSet, so that a claim applied again
	// starts every member that may hold the only copy of something.
	Replicas map[string]int32 `json:"replicas,omitempty"`

	// Handled is the last token of each action that is finished with.
	Handled map[wellknown.Action]string `json:"handled,omitempty"`

	// TokensOf is the UID of the resource that Handled answers. The tokens that
	// another one is created with are old requests, and are ignored.
	TokensOf string `json:"tokensOf,omitempty"`

	// StoredIn is the UID of the ConfigMap in which the record was last known to
	// be current. In any other it has come from a backup.
	StoredIn string `json:"storedIn,omitempty"`

	// Operation is the one disruption under way.
	Operation *Operation `json:"operation,omitempty"`

	// Stop is there from the request to stop until the cluster has started again.
	Stop *Stop `json:"stop,omitempty"`

	// OldVolume is one that a member has moved off, until its successor is proved.
	OldVolume *OldVolume `json:"oldVolume,omitempty"`

	// Temporary names the members that were added for a move, until their volumes are deleted.
	Temporary []string `json:"temporary,omitempty"`

	// Backup is the state of the backups, for a cluster that has them.
	Backup *Backup `json:"backup,omitempty"`

	// Restored is what the data was restored from, if it was.
	Restored *Restored `json:"restored,omitempty"`

	// Engine is the engine's own state.
	Engine json.RawMessage `json:"engine,omitempty"`
}

// An Operation takes one pod down. It stays until the member is back or gone.
type Operation struct {
	// Kind is "restart" or "remove".
	Kind string `json:"kind"`
	Pod  string `json:"pod"`
	UID  string `json:"uid"`
}

// A Stop has the times at which a stop was asked for, the pods were told to go, and they were let back.
type Stop struct {
	Asked   time.Time `json:"asked"`
	Held    time.Time `json:"held,omitzero"`
	Resumed time.Time `json:"resumed,omitzero"`
}

// An OldVolume is a PersistentVolume, and the member that had it.
type OldVolume struct {
	Name   string `json:"name"`
	Member string `json:"member"`
}

// Decode reads the record from a ConfigMap's data.
func Decode(data map[string]string) (Record, error) {
	var r Record
	// A newer format may have changed a field's type, and is not to be called damaged.
	if err := json.Unmarshal([]byte(data[Key]), &r); err != nil && r.Format <= Format {
		return Record{}, fmt.Errorf("key %s is not a record: %w", Key, err)
	}
	if r.Format < 1 || r.Format > Format {
		return Record{}, fmt.Errorf("the record has format %d and this Holdfast reads formats 1 to %d", r.Format, Format)
	}
	return r, nil
}

// DecodeEngine reads the engine's own part, and leaves state as it is if there is none.
func (r Record) DecodeEngine(state any) error {
	if len(r.Engine) == 0 {
		return nil
	}
	return json.Unmarshal(r.Engine, state)
}

// Encode returns the record as a ConfigMap's data, in the current format.
func (r Record) Encode() (map[string]string, error) {
	r.Format = Format
	b, err := json.Marshal(r)
	if err != nil {
		return nil, fmt.Errorf("cannot encode the record: %w", err)
	}
	return map[string]string{Key: string(b)}, nil
}
