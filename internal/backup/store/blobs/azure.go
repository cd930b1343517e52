package blobs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"gocloud.dev/blob"
	"gocloud.dev/blob/azureblob"

	"holdfast.dev/holdfast/internal/backup/store"
)

func openAzure(l store.Location, transport *http.Transport) (*blob.Bucket, error) {
	client, err := azureClient(l, &container.ClientOptions{ClientOptions: azcore.ClientOptions{
		Transport: &http.Client{Transport: transport}, Retry: policy.RetryOptions{MaxRetries: store.Attempts - 1},
	}})
	if err != nil {
		return nil, err
	}
	return azureblob.OpenBucket(context.Background(), client, nil)
}

func azureClient(l store.Location, o *container.ClientOptions) (*container.Client, error) {
	address := l.Blobs.Endpoint + "/" + l.Blobs.Name
	switch {
	case l.Blobs.SAS != "":
		return container.NewClientWithNoCredential(address+"?"+strings.TrimPrefix(l.Blobs.SAS, "?"), o)
	case l.Blobs.Key != "":
		key, err := container.NewSharedKeyCredential(l.Blobs.Azure, l.Blobs.Key)
		if err != nil {
			return nil, errors.New("the account's key is not in base64: copy it as Azure shows it")
		}
		return container.NewClientWithSharedKeyCredential(address, key, o)
	}
	id := l.Identity
	token, err := azidentity.NewClientAssertionCredential(id.Tenant, id.Role, func(context.Context) (string, error) { return id.Token() },
		&azidentity.ClientAssertionCredentialOptions{DisableInstanceDiscovery: true, ClientOptions: azcore.ClientOptions{
			Cloud: cloud.Configuration{ActiveDirectoryAuthorityHost: id.Issuer}, Transport: store.IssuerClient(l.Blobs.CA), Retry: o.Retry,
		}})
	if err != nil {
		return nil, fmt.Errorf("cannot use the pod's identity: %w", err)
	}
	return container.NewClient(address, token, o)
}

// entraError is the part of a refusal that is the same at each attempt.
var entraError = regexp.MustCompile(`AADSTS\d+: [^.\\"]*`)

// azureCause does not go by the library's NotFound, which is also that of a missing container or host.
func azureCause(err error) error {
	if bloberror.HasCode(err, bloberror.BlobNotFound) {
		return fs.ErrNotExist
	}
	if e, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return fmt.Errorf("%s (status %d)", e.ErrorCode, e.StatusCode)
	}
	if refusal := entraError.FindString(err.Error()); refusal != "" {
		return errors.New("the pod's identity is refused: " + refusal)
	}
	return err
}
