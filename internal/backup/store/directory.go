package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Unfinished ends the key of a file that is being written, or whose writer died.
// It is listed like any other, so that it can be deleted.
const Unfinished = ".unfinished"

// A directory is a store on a mounted volume.
type directory struct{ mount, path string }

func (d directory) file(key string) string { return filepath.Join(d.mount, d.path, key) }

// mounted keeps a pod that lacks the volume from taking it for an empty one.
func (d directory) mounted() error {
	if _, err := os.Stat(d.mount); err != nil {
		return fmt.Errorf("the volume is not mounted at %s: %s", d.mount, cause(err)) //nolint:errorlint // It must not read as a missing object.
	}
	return nil
}

func (d directory) Put(_ context.Context, key string, r io.Reader) error {
	if err := d.mounted(); err != nil {
		return err
	}
	if err := d.write(d.file(key), r); err != nil {
		return fmt.Errorf("cannot write to the volume: %w", cause(err))
	}
	return nil
}

func (d directory) write(file string, r io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o770); err != nil {
		return err
	}
	f, err := os.OpenFile(file+Unfinished, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o660)
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = io.Copy(f, r)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), file); err != nil {
		return err
	}
	// Any of the directories above it may be new.
	for dir := filepath.Dir(file); len(dir) >= len(filepath.Clean(d.mount)); dir = filepath.Dir(dir) {
		f, err := os.Open(dir)
		if err != nil {
			return err
		}
		if err := errors.Join(f.Sync(), f.Close()); err != nil {
			return err
		}
	}
	return nil
}

// cause drops the file's name, which would make each attempt's message new.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

func (d directory) Get(_ context.Context, key string) (io.ReadCloser, error) {
	f, err := os.Open(d.file(key))
	if err != nil {
		return nil, fmt.Errorf("cannot read from the volume: %w", cause(err))
	}
	return f, nil
}

func (d directory) List(_ context.Context, dir string) ([]Object, error) {
	if err := d.mounted(); err != nil {
		return nil, err
	}
	var out []Object
	err := filepath.WalkDir(d.file(dir), func(file string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil && !entry.IsDir() {
			if info, err = entry.Info(); err == nil {
				out = append(out, Object{Key: strings.TrimPrefix(file, d.file("")+"/"), Size: info.Size()})
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list the volume: %w", cause(err))
	}
	slices.SortFunc(out, ByKey)
	return out, nil
}

func (d directory) Dirs(context.Context) ([]string, error) {
	if err := d.mounted(); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(d.file(""))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the volume: %w", cause(err))
	}
	var out []string
	for _, e := range entries {
		if e.IsDir() {
			out = append(out, e.Name())
		}
	}
	return out, nil
}

func (d directory) Delete(_ context.Context, key string) error {
	if err := os.Remove(d.file(key)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot delete from the volume: %w", cause(err))
	}
	_ = os.Remove(filepath.Dir(d.file(key))) // It goes only if it is empty.
	return nil
}

func (directory) Close() {}
