// Package report writes a support bundle with the secrets removed.
package report

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"time"

	"sigs.k8s.io/yaml"
)

// A bundle is a gzipped tar file of one directory.
type bundle struct {
	zip  *gzip.Writer
	tar  *tar.Writer
	made time.Time
	// missing says what was left out, and why.
	missing []string
	err     error
}

func newBundle(w io.Writer, made time.Time) *bundle {
	zip := gzip.NewWriter(w)
	return &bundle{zip: zip, tar: tar.NewWriter(zip), made: made}
}

func (b *bundle) put(name, text string) {
	if b.err == nil {
		b.err = b.tar.WriteHeader(&tar.Header{Name: "holdfast-report/" + name, Mode: 0o600, Size: int64(len(text)), ModTime: b.made})
	}
	if b.err == nil {
		_, b.err = io.WriteString(b.tar, text)
	}
}

func (b *bundle) putYAML(name string, v any, scrub func(any) any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	var tree any
	if err := json.Unmarshal(data, &tree); err != nil {
		return err
	}
	data, err = yaml.Marshal(scrub(tree))
	if err == nil {
		b.put(name, string(data))
	}
	return err
}

func (b *bundle) close() error { return errors.Join(b.err, b.tar.Close(), b.zip.Close()) }
