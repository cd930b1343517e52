package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/crossplane/function-sdk-go/logging"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/fntest"
	"holdfast.dev/holdfast/internal/record"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

// A remembered is the two annotations that a release wrote for a service.
type remembered struct {
	Topology string          `json:"topology"`
	Catalog  json.RawMessage `json:"catalog"`
	Service  json.RawMessage `json:"service"`
	// Refused is an edit of which the function takes nothing.
	Refused json.RawMessage `json:"refused"`
	annotations
}

type annotations struct {
	InForce  json.RawMessage `json:"inForce"`
	WithData json.RawMessage `json:"withData"`
}

const inForceKey, withDataKey = "holdfast.dev/in-force", "holdfast.dev/with-data"

func (r remembered) start(t *testing.T) *fntest.World {
	t.Helper()
	w := fntest.New(t, fn.New("registry.example.com/agent:v1", logging.NewNopLogger()), string(r.Service))
	w.Kinds = []string{"ServiceMonitor"}
	w.Catalog(string(r.Catalog))
	// A volume that stands alone comes before its pod.
	w.Converge()
	w.Converge()
	fntest.WantCondition(t, w, "The spec is still taken.", "Accepted", "True")
	return w
}

// giveData puts the engine's state in the record and its copy, which the stand-in for the provider leaves out.
func (r remembered) giveData(t *testing.T, w *fntest.World) {
	t.Helper()
	name := record.Name(w.Objects[r.Topology].GetName())
	stored, err1 := record.Decode(fntest.Get[corev1.ConfigMap](w, name).Data)
	stored.Engine = []byte("{}")
	data, err2 := stored.Encode()
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	w.Patch("ConfigMap/"+name, fmt.Sprintf("data: {%s: %q}", record.Key, data[record.Key]))
	w.Patch(r.Topology, "status: {atProvider: {recorded: {hasData: true}}}")
}

func (r remembered) written(t *testing.T, w *fntest.World) []byte {
	t.Helper()
	u := w.Objects[r.Topology]
	withData, _, _ := unstructured.NestedString(u.Object, "spec", "forProvider", "annotations", withDataKey)
	text, err := json.Marshal(annotations{InForce: []byte(u.GetAnnotations()[inForceKey]), WithData: []byte(withData)})
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestFrozenValuesInForce(t *testing.T) {
	// A peer with a supplied identity stores other values than one that enrols.
	services := []string{"fabric-msp"}
	for _, e := range fn.Engines() {
		services = append(services, e.Name)
	}
	for _, service := range services {
		t.Run(service, func(t *testing.T) {
			var stored, written [][]byte
			for i, file := range frozen.Files(t, service) {
				var r remembered
				if err := json.Unmarshal(file, &r); err != nil {
					t.Fatal(err)
				}
				was, _ := json.Marshal(r.annotations) // It came from JSON.
				w := r.start(t)
				stored, written = append(stored, was), append(written, r.written(t, w))
				fntest.Equal(t, fmt.Sprintf("%d.json: the same spec is remembered in the same way.", i+1), []string(nil), frozen.Lost(was, written[i]))

				// Now the annotations are all that has the values.
				w.Patch(r.Topology, fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}, "spec": {"forProvider": {"annotations": {%q: %q}}}}`, inForceKey, r.InForce, withDataKey, r.WithData))
				r.giveData(t, w)
				w.Catalog("{registry: [invalid]}")
				// Where a fixture has a mapping for a value, that is now a nested setting.
				w.Edit(strings.ReplaceAll(string(r.Refused), `{"no":"object"}`, "[[]]"))
				fntest.WantCondition(t, w, "The edit is refused.", "Accepted", "False")
				fntest.Equal(t, fmt.Sprintf("%d.json: what was in force stays so.", i+1), []string(nil), frozen.Lost(was, r.written(t, w)))
			}
			if len(stored) == 0 {
				t.Fatal("There is no fixture.")
			}
			newest := written[len(written)-1]
			unheld := frozen.Lost(newest, stored[len(stored)-1])
			if len(unheld) > 0 {
				t.Errorf("The newest fixture lacks %s: add one, as docs/compatibility.md says, with\n%s", unheld, newest)
			}
		})
	}
}
