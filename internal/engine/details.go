package engine

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Details are what the plugin reads from a claim's engine-specific fields.
type Details struct {
	// Health is the engine's own word for its state, such as "green".
	Health string
	// Certificates are those that do not come from a CertificateSet.
	Certificates []Certificate
	// Lines and Tables are added to the page of the verb status.
	Lines  []Line
	Tables []Table
	// Fields is a struct whose fields are added to that verb's JSON and YAML.
	Fields any
	// Confidential are texts in the spec that may contain secrets. A support bundle
	// removes their lines and values from the logs.
	Confidential []string
	// ManualRestart says that the spec leaves some pods for the owner to restart.
	ManualRestart bool
}

// A Line is one labelled line of a page.
type Line struct{ Label, Text string }

// A Table has a cell in each row for each title in Header.
type Table struct {
	Header []string
	Rows   [][]Cell
}

// A Cell is one value in a Table.
type Cell struct {
	Text string
	Tone Tone
}

// A Tone chooses a cell's colour.
type Tone int

// The tones.
const (
	Neutral Tone = iota
	// Good needs no attention.
	Good
	// Busy is under way.
	Busy
)

// A DetailsReader reads a claim or an instance. Make one with DetailsOf.
type DetailsReader func(*unstructured.Unstructured) (Details, error)

// DetailsOf returns a reader that decodes the spec and the status for read. The two
// types need only the fields that read uses.
func DetailsOf[Spec, Status any](read func(Spec, Status) Details) DetailsReader {
	return func(u *unstructured.Unstructured) (Details, error) {
		var claim struct {
			Spec   Spec   `json:"spec"`
			Status Status `json:"status"`
		}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &claim); err != nil {
			return Details{}, err
		}
		return read(claim.Spec, claim.Status), nil
	}
}

// Read returns no details for an engine that has no reader.
func (r DetailsReader) Read(u *unstructured.Unstructured) (Details, error) {
	if r == nil {
		return Details{}, nil
	}
	return r(u)
}
