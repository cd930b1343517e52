package agent

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/backup/store"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

const (
	// surveyPatience is how long a place that is away holds a pod's start up.
	surveyPatience = 10 * time.Second
	// These keep a report within a termination message.
	maxHistories  = 16
	maxErrorBytes = 300
)

// survey lists the histories at a place, which OpenSearch has no way to. It
// never fails the pod: a node of a running cluster must start regardless.
func (p Pod) survey(ctx context.Context, repository string, place opensearchpod.Place) *opensearchpod.Listing {
	if place == (opensearchpod.Place{}) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, surveyPatience)
	defer cancel()
	// A hung mount heeds no context.
	done := make(chan *opensearchpod.Listing, 1)
	go func() {
		found, err := p.histories(ctx, repository, place)
		if err != nil {
			text := err.Error()
			done <- &opensearchpod.Listing{Error: strings.ToValidUTF8(text[:min(len(text), maxErrorBytes)], "")}
			return
		}
		done <- &opensearchpod.Listing{Histories: found}
	}()
	select {
	case listing := <-done:
		return listing
	case <-ctx.Done():
		return &opensearchpod.Listing{Error: "it does not answer"}
	}
}

func (p Pod) histories(ctx context.Context, repository string, place opensearchpod.Place) ([]opensearchpod.History, error) {
	location, err := p.locate(repository, place)
	if err != nil {
		return nil, err
	}
	s, err := p.open(location)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	dirs, err := s.Dirs(ctx)
	if err != nil {
		return nil, err
	}
	var found []opensearchpod.History
	for _, dir := range slices.Backward(dirs) {
		// What people put beside the histories is none of them.
		if at := strings.LastIndexByte(dir, '-'); at < 0 || !opensearchpod.IsScheduled(dir[:at]) || len(dir) > 32 {
			continue
		}
		last, holds, err := newestSnapshot(ctx, s, dir)
		if err != nil {
			return nil, err
		}
		if holds && len(found) < maxHistories {
			found = slices.Insert(found, 0, opensearchpod.History{Name: dir, Last: last})
		}
	}
	return found, nil
}

func (p Pod) open(l store.Location) (store.Store, error) {
	if l.Dir != "" {
		return store.Open(l)
	}
	return store.OpenBucket(l, p.dial)
}

// newestSnapshot reads a repository's table of contents: index.latest has the
// number N of the JSON file index-N. Without one, any snapshot's own file counts.
func newestSnapshot(ctx context.Context, s store.Store, dir string) (name string, holds bool, err error) {
	var contents struct {
		Snapshots []struct {
			Name  string
			State int
		}
	}
	data, err := read(ctx, s, dir+"/index.latest")
	if err == nil && len(data) == 8 {
		data, err = read(ctx, s, fmt.Sprint(dir, "/index-", binary.BigEndian.Uint64(data)))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", false, err
	}
	if json.Unmarshal(data, &contents) != nil || contents.Snapshots == nil {
		objects, err := s.List(ctx, dir)
		return "", slices.ContainsFunc(objects, func(o store.Object) bool { return strings.HasPrefix(o.Key, dir+"/snap-") }), err
	}
	const success = 1
	for _, snapshot := range contents.Snapshots {
		if snapshot.State != success {
			continue
		}
		holds = true
		if opensearchpod.IsScheduled(snapshot.Name) {
			name = max(name, snapshot.Name)
		}
	}
	return name, holds, nil
}

func read(ctx context.Context, s store.Store, key string) ([]byte, error) {
	r, err := s.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}
