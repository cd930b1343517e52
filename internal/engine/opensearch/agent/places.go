package agent

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup/store"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// locate returns a place with the keys that the pod has for it.
func (p Pod) locate(repository string, place opensearchpod.Place) (store.Location, error) {
	if place.Dir != "" {
		return store.Location{Path: place.Path, Dir: p.path(place.Dir)}, nil
	}
	value := func(file string) string {
		text, _ := os.ReadFile(p.path(opensearchpod.BucketDir(repository), file)) // Both Secrets are optional.
		return strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
	}
	b := store.Bucket{
		Endpoint: place.Endpoint, Name: place.Bucket, Region: place.Region, CA: value(opensearchpod.CAFile),
		AccessKeyID: value(wellknown.KeyAccessKeyID), SecretAccessKey: value(wellknown.KeySecretAccessKey), SessionToken: value(wellknown.KeySessionToken),
	}
	switch {
	case b.AccessKeyID == "" || b.SecretAccessKey == "":
		return store.Location{}, fmt.Errorf("there is no Secret %s with the keys %s and %s", place.Secret, wellknown.KeyAccessKeyID, wellknown.KeySecretAccessKey)
	case place.CASecret != "" && b.CA == "":
		return store.Location{}, fmt.Errorf("there is no Secret %s with the key %s", place.CASecret, place.CAKey)
	}
	return store.Location{Path: place.Path, S3: b}, nil
}

// buckets returns, by repository, those that the pod has the keys of. Without
// any, OpenSearch knows no such client, and so tries no credentials of the host's.
func (p Pod) buckets() map[string]store.Bucket {
	buckets := map[string]store.Bucket{}
	for repository, place := range p.Places.ByRepository() {
		if l, err := p.locate(repository, place); err == nil && l.Dir == "" {
			buckets[repository] = l.S3
		}
	}
	return buckets
}

// bucketKeys writes the buckets' keys into dir, and returns pairs of a setting and its file.
func (p Pod) bucketKeys(dir string) (pairs []string, err error) {
	// A setting that no plugin knows would stop the node.
	if _, err := os.Stat(p.path(opensearchpod.HomeDir, "plugins", opensearchpod.S3Plugin)); err != nil {
		return nil, nil //nolint:nilerr // The first snapshot says what the image lacks.
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	for repository, b := range p.buckets() {
		for key, value := range map[string]string{"access_key": b.AccessKeyID, "secret_key": b.SecretAccessKey, "session_token": b.SessionToken} {
			if setting := "s3.client." + repository + "." + key; value != "" {
				pairs = append(pairs, setting, filepath.Join(dir, setting))
				err = errors.Join(err, os.WriteFile(filepath.Join(dir, setting), []byte(value), 0o600))
			}
		}
	}
	return pairs, err
}

// writeTruststore adds the buckets' authorities to those of Java, which are the
// only ones that the plugin trusts.
func (p Pod) writeTruststore(ctx context.Context) error {
	var authorities []string
	for _, b := range p.buckets() {
		for block, rest := pem.Decode([]byte(b.CA)); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" {
				authorities = append(authorities, string(pem.EncodeToMemory(block)))
			}
		}
	}
	if len(authorities) == 0 {
		return nil
	}
	// Java's well-known password guards nothing: the file holds no key.
	const password = "changeit"
	java, file := p.path(opensearchpod.HomeDir, "jdk"), p.path(opensearchpod.ConfigDir, "truststore")
	public, err := os.ReadFile(filepath.Join(java, "lib", "security", "cacerts"))
	if err != nil {
		return err
	}
	if err := os.WriteFile(file, public, 0o600); err != nil {
		return err
	}
	for i, authority := range slices.Compact(slices.Sorted(slices.Values(authorities))) {
		tool := exec.CommandContext(ctx, filepath.Join(java, "bin", "keytool"),
			"-importcert", "-noprompt", "-keystore", file, "-storepass", password, "-alias", fmt.Sprint("holdfast-", i))
		tool.Stdin = strings.NewReader(authority)
		if out, err := tool.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, withoutFrames(out))
		}
	}
	options := fmt.Sprintf("-Djavax.net.ssl.trustStore=%s\n-Djavax.net.ssl.trustStorePassword=%s\n", file, password)
	return os.WriteFile(p.path(opensearchpod.ConfigDir, "jvm.options.d", "holdfast-trust.options"), []byte(options), 0o600)
}

// allowRepositories adds the volumes to the owner's path.repo, which is a list
// or a string with commas.
func (p Pod) allowRepositories(s settings) {
	const name = "path.repo"
	var dirs []any
	places := p.Places.ByRepository()
	for _, repository := range slices.Sorted(maps.Keys(places)) {
		if dir := places[repository].Dir; dir != "" {
			dirs = append(dirs, dir)
		}
	}
	if len(dirs) == 0 {
		return
	}
	switch own := s[name].(type) {
	case []any:
		dirs = append(dirs, own...)
	case string:
		for dir := range strings.SplitSeq(own, ",") {
			dirs = append(dirs, strings.TrimSpace(dir))
		}
	}
	s[name] = dirs
}
