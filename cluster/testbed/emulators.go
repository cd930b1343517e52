package testbed

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup/store"
)

const trustClouds = "caSecretRef: {name: " + CloudCASecret + ", key: ca.crt}"

// StartAzurite runs Microsoft's emulator with one container, and returns the fields of azure that name
// it. The Secrets azure-key and azure-sas open it, and so does AzureClient.
func (c *Clouds) StartAzurite(t *testing.T) string {
	t.Helper()
	dir, port, key := t.TempDir(), FreePort(t), base64.StdEncoding.EncodeToString([]byte(rand.Text()+rand.Text()))
	private := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: Got(x509.MarshalPKCS8PrivateKey(c.certificate.PrivateKey))(t)})
	tlsFile := filepath.Join(dir, "tls.pem")
	Must(t, os.WriteFile(tlsFile, append(private, c.certificatePEM()...), 0o600))
	StartProgram(t, []string{"AZURITE_ACCOUNTS=lab:" + key}, installed(t, "azurite/node_modules/.bin/azurite-blob"), "--blobHost", labAddress, "--blobPort", port,
		"--location", dir, "--oauth", "basic", "--cert", tlsFile, "--key", tlsFile, "--disableTelemetry", "--silent")

	endpoint := "https://" + labAddress + ":" + port + "/lab"
	backups := Got(container.NewClientWithSharedKeyCredential(endpoint+"/backups", Got(container.NewSharedKeyCredential("lab", key))(t),
		&container.ClientOptions{ClientOptions: azcore.ClientOptions{Transport: store.IssuerClient(string(c.certificatePEM()))}}))(t)
	Must(t, Eventually(t.Context(), func() error { _, err := backups.Create(t.Context(), nil); return err }))
	signed := Got(backups.GetSASURL(sas.ContainerPermissions{Read: true, Create: true, Write: true, Delete: true, List: true}, time.Now().Add(time.Hour), nil))(t)
	c.bed.PutSecret(t, "azure-key", map[string]string{wellknown.KeyAzureKey: key + "\n"})
	c.bed.PutSecret(t, "azure-sas", map[string]string{wellknown.KeyAzureSAS: "?" + Got(url.Parse(signed))(t).RawQuery})
	return fmt.Sprintf("account: lab, container: backups, endpoint: %q, %s", endpoint, trustClouds)
}

// StartFakeGCS runs fake-gcs-server with one bucket, and returns the fields of gcs that name it.
// The Secret google-key opens it, and so does any pod's identity.
func (c *Clouds) StartFakeGCS(t *testing.T) string {
	t.Helper()
	dir, port := t.TempDir(), FreePort(t)
	Must(t, os.Mkdir(filepath.Join(dir, "backups"), 0o700))
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + port})
	proxy.ModifyResponse = func(r *http.Response) error {
		// The emulator does not know that it is behind TLS.
		r.Header.Set("Location", strings.Replace(r.Header.Get("Location"), "http:", "https:", 1))
		return nil
	}
	// The emulator itself asks for no credentials.
	endpoint := c.serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, known := c.granted.Load(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")); !known {
			http.Error(w, `{"error": {"code": 401, "message": "Invalid Credentials"}}`, http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	StartProgram(t, nil, installed(t, "fake-gcs/bin/fake-gcs-server"),
		"-scheme", "http", "-host", "127.0.0.1", "-port", port, "-external-url", endpoint, "-backend", "memory", "-data", dir)

	private := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: Got(x509.MarshalPKCS8PrivateKey(Got(rsa.GenerateKey(rand.Reader, 2048))(t)))(t)})
	account := map[string]string{"type": "service_account", "client_email": "backups@lab.test", "private_key": string(private), "token_uri": c.URL + "/google"}
	c.bed.PutSecret(t, "google-key", map[string]string{wellknown.KeyGoogleCredentials: string(Got(json.Marshal(account))(t))})
	return fmt.Sprintf("bucket: backups, endpoint: %q, %s", endpoint, trustClouds)
}

// KeylessS3 returns the fields of s3, less roleARN, that lead to a bucket through the stand-in.
func (c *Clouds) KeylessS3(k *Bucket) string {
	return fmt.Sprintf("endpoint: %q, bucket: %s, region: us-east-1, %s", c.URL, k.Name, trustClouds)
}
