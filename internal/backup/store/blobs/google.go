package blobs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"cloud.google.com/go/storage"
	"gocloud.dev/blob"
	"gocloud.dev/blob/gcsblob"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"golang.org/x/oauth2/google/externalaccount"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"holdfast.dev/holdfast/internal/backup/store"
)

func openGoogle(l store.Location, transport *http.Transport) (*blob.Bucket, error) {
	ctx := context.Background()
	tokens, err := googleTokens(context.WithValue(ctx, oauth2.HTTPClient, store.IssuerClient(l.Blobs.CA)), l)
	if err != nil {
		return nil, err
	}
	client, err := storage.NewClient(ctx, storage.WithJSONReads(), option.WithEndpoint(l.Blobs.Endpoint+"/storage/v1/"),
		option.WithHTTPClient(&http.Client{Transport: &oauth2.Transport{Source: tokens, Base: transport}}),
		// The transport authenticates. Without this, the client would ask the node's metadata service all the same.
		option.WithoutAuthentication())
	if err != nil {
		return nil, fmt.Errorf("cannot use the endpoint: %w", err)
	}
	// No two writers put different things under one key, so a write may be repeated.
	client.SetRetry(storage.WithMaxAttempts(store.Attempts), storage.WithPolicy(storage.RetryAlways))
	return gcsblob.OpenBucket(ctx, nil, l.Blobs.Name, &gcsblob.Options{Client: client})
}

func googleTokens(ctx context.Context, l store.Location) (oauth2.TokenSource, error) {
	if l.Blobs.Key == "" {
		return externalaccount.NewTokenSource(ctx, externalaccount.Config{
			Audience: l.Identity.Role, TokenURL: l.Identity.Issuer, Scopes: []string{storage.ScopeReadWrite},
			SubjectTokenType: "urn:ietf:params:oauth:token-type:jwt", SubjectTokenSupplier: podToken(l.Identity),
		})
	}
	// This takes a service account's key alone. Other kinds of credentials name files, URLs and programs.
	config, err := google.JWTConfigFromJSON([]byte(l.Blobs.Key), storage.ScopeReadWrite)
	if err != nil {
		return nil, errors.New("the Secret does not hold a service account's key, as the JSON file that Google gives")
	}
	return config.TokenSource(ctx), nil
}

type podToken store.Identity

func (t podToken) SubjectToken(context.Context, externalaccount.SupplierOptions) (string, error) {
	return store.Identity(t).Token()
}

func googleCause(err error) error {
	if errors.Is(err, storage.ErrObjectNotExist) {
		return fs.ErrNotExist
	}
	if e, ok := errors.AsType[*googleapi.Error](err); ok {
		return fmt.Errorf("%.300s (status %d)", e.Message, e.Code)
	}
	return err
}
