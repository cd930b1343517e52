// Package manifest reads users' files, and does to their objects what an API
// server would. It needs no cluster.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"

	"holdfast.dev/holdfast/internal/cli/exit"
)

// MaxBytes is the size of the largest file that is read.
const MaxBytes = 8 << 20

// A Document is one object of a file.
type Document struct {
	*unstructured.Unstructured

	File string
}

// String says which object it is, and where.
func (d Document) String() string { return fmt.Sprintf("%s: %s %s", d.File, d.GetKind(), d.GetName()) }

// Read returns the objects of some files, in order. The file "-" is stdin.
func Read(stdin io.Reader, files ...string) ([]Document, error) {
	return read(stdin, files, repeatedKey)
}

// ReadAsKubectl is Read for other people's manifests. Charts often repeat a key, and
// as in kubectl the last one wins.
func ReadAsKubectl(stdin io.Reader, files ...string) ([]Document, error) {
	return read(stdin, files, func([]byte) error { return nil })
}

func read(stdin io.Reader, files []string, check func([]byte) error) ([]Document, error) {
	var docs []Document
	for _, file := range files {
		data, err := load(stdin, file)
		if err != nil {
			return nil, err
		}
		if file == "-" {
			file = "standard input"
		}
		objects, err := parse(data, check)
		if err != nil {
			return nil, exit.Refused.Errorf("%s: %w", file, err)
		}
		for _, u := range objects {
			docs = append(docs, Document{u, file})
		}
	}
	return docs, nil
}

func load(r io.Reader, file string) ([]byte, error) {
	if file != "-" {
		f, err := os.Open(file)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		r = f
	}
	return io.ReadAll(io.LimitReader(r, MaxBytes+1))
}

func parse(data []byte, check func([]byte) error) ([]*unstructured.Unstructured, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("it is larger than %d MiB: split it", MaxBytes>>20)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	if err := check(data); err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	// This is kubectl's decoder, so that both read a file alike.
	for n, decoder := 1, kyaml.NewYAMLOrJSONDecoder(bytes.NewReader(data), 4096); ; n++ {
		var raw runtime.RawExtension
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("document %d: %w", n, err)
		}
		found, err := objectsOf(raw.Raw)
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", n, err)
		}
		objects = append(objects, found...)
	}
	if len(objects) == 0 {
		return nil, errors.New("it holds no object")
	}
	return objects, nil
}

// repeatedKey reports a duplicate key. kubectl would silently use the last one.
func repeatedKey(data []byte) error {
	for decoder := yamlv3.NewDecoder(bytes.NewReader(data)); ; {
		var document any
		err := decoder.Decode(&document)
		if repeated, ok := errors.AsType[*yamlv3.TypeError](err); ok {
			return fmt.Errorf("%s: keep one of them, or put --- between two objects", repeated.Errors[0])
		}
		if err != nil {
			return nil //nolint:nilerr // Other faults are for kubectl's decoder to judge.
		}
	}
}

func objectsOf(document []byte) ([]*unstructured.Unstructured, error) {
	if len(document) == 0 {
		return nil, nil
	}
	u := &unstructured.Unstructured{}
	if kjson.Unmarshal(document, &u.Object) != nil {
		return nil, errors.New("it is not an object with apiVersion, kind and metadata")
	}
	objects := []*unstructured.Unstructured{u}
	if u.IsList() && strings.HasSuffix(u.GetKind(), "List") {
		objects = nil
		if err := u.EachListItem(func(item runtime.Object) error {
			objects = append(objects, item.(*unstructured.Unstructured))
			return nil
		}); err != nil {
			return nil, err
		}
	}
	for _, u := range objects {
		if u.GetAPIVersion() == "" || u.GetKind() == "" {
			return nil, errors.New("an object needs the fields apiVersion and kind, spelt so")
		}
		dropServerFields(u)
	}
	return objects, nil
}

// dropServerFields removes what "kubectl get" adds to an object.
func dropServerFields(u *unstructured.Unstructured) {
	delete(u.Object, "status")
	for _, name := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink", "finalizers"} {
		unstructured.RemoveNestedField(u.Object, "metadata", name)
	}
}
