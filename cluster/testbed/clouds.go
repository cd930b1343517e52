package testbed

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/signer"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
)

// Names that the stand-ins for the clouds' token services know.
const (
	CloudRole      = "arn:aws:iam::111122223333:role/backups-"
	AzureTenant    = "11111111-1111-1111-1111-111111111111"
	AzureClient    = "22222222-2222-2222-2222-222222222222"
	GoogleProvider = "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/lab/providers/lab"
	// CloudCASecret has the stand-ins' certificate, under ca.crt.
	CloudCASecret = "cloud-ca"
)

// Clouds are stand-ins for the token services of Amazon, Azure and Google. Each has the API server
// check a pod's token. Those of Amazon and Google also guard a store, as a platform's policies would.
type Clouds struct {
	// URL serves the token services, and the lab's S3 server.
	URL string

	bed         *Bed
	certificate tls.Certificate
	// granted has the namespace of each access key and token that was given out.
	granted sync.Map
}

// StartClouds runs them until the test ends, and trusts them in the catalog.
func StartClouds(t *testing.T, b *Bed) *Clouds {
	t.Helper()
	key := Got(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	template := &x509.Certificate{IPAddresses: []net.IP{net.ParseIP(labAddress)}, NotAfter: time.Now().Add(24 * time.Hour)}
	der := Got(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))(t)
	c := &Clouds{bed: b, certificate: tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}}
	c.Trust(t, b)

	keys := &corev1.Secret{}
	Must(t, b.Get(t.Context(), client.ObjectKey{Namespace: s3Namespace, Name: S3Secret}, keys))
	mux := http.NewServeMux()
	mux.HandleFunc("POST /aws", c.assumeRole)
	mux.HandleFunc("POST /google", c.exchangeForGoogle)
	mux.HandleFunc("POST /"+AzureTenant+"/oauth2/v2.0/token", c.exchangeForAzure)
	mux.HandleFunc("GET /"+AzureTenant+"/v2.0/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		base := c.URL + "/" + AzureTenant
		fmt.Fprintf(w, `{"issuer": "%[1]s/v2.0", "token_endpoint": "%[1]s/oauth2/v2.0/token", "authorization_endpoint": "%[1]s/oauth2/v2.0/authorize"}`, base)
	})
	mux.Handle("/", c.guardS3(keys))
	c.URL = c.serve(t, mux)
	b.PatchCatalog(t, fmt.Sprintf(`{podIdentity: {aws: {tokenService: "%[1]s/aws"}, azure: {tokenService: %[1]q, tenantID: %q}, google: {tokenService: "%[1]s/google", provider: %[3]q}}}`,
		c.URL, AzureTenant, GoogleProvider))
	return c
}

func (c *Clouds) certificatePEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.certificate.Certificate[0]})
}

// Trust gives a namespace the Secret CloudCASecret.
func (c *Clouds) Trust(t *testing.T, b *Bed) {
	t.Helper()
	b.PutSecret(t, CloudCASecret, map[string]string{"ca.crt": string(c.certificatePEM())})
}

func (c *Clouds) serve(t *testing.T, h http.Handler) string {
	t.Helper()
	server := &httptest.Server{
		Listener: Got(new(net.ListenConfig).Listen(t.Context(), "tcp", labAddress+":0"))(t),
		Config:   &http.Server{Handler: h}, TLS: &tls.Config{Certificates: []tls.Certificate{c.certificate}, MinVersion: tls.VersionTLS12},
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

// namespaceOf is empty for a token that is not a ServiceAccount's, or not for the audience.
func (c *Clouds) namespaceOf(ctx context.Context, token, audience string) string {
	review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token, Audiences: []string{audience}}}
	if c.bed.Create(ctx, review) != nil || !review.Status.Authenticated {
		return ""
	}
	namespace, _, _ := strings.Cut(strings.TrimPrefix(review.Status.User.Username, "system:serviceaccount:"), ":")
	return namespace
}

func (c *Clouds) grant(namespace string) string {
	key := rand.Text()
	c.granted.Store(key, namespace)
	return key
}

func (c *Clouds) assumeRole(w http.ResponseWriter, r *http.Request) {
	const xmlns = `xmlns="https://sts.amazonaws.com/doc/2011-06-15/"`
	namespace := c.namespaceOf(r.Context(), r.FormValue("WebIdentityToken"), "sts.amazonaws.com")
	if namespace == "" || r.FormValue("RoleArn") != CloudRole+namespace {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprintf(w, `<ErrorResponse %s><Error><Code>AccessDenied</Code><Message>The role does not trust this token.</Message></Error></ErrorResponse>`, xmlns)
		return
	}
	// They soon run out, so that every test renews them.
	fmt.Fprintf(w, `<AssumeRoleWithWebIdentityResponse %s><AssumeRoleWithWebIdentityResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>unchecked</SecretAccessKey>`+
		`<SessionToken>unchecked</SessionToken><Expiration>%s</Expiration></Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`,
		xmlns, c.grant(namespace), time.Now().Add(15*time.Second).UTC().Format(time.RFC3339))
}

// guardS3 confines each role to its namespace's directory. It does not check signatures.
func (c *Clouds) guardS3(keys *corev1.Secret) http.Handler {
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: s3Host + ":8333"})
		r.Out.Header.Del("X-Amz-Security-Token")
		r.Out.Header = signer.SignV4(*r.Out, string(keys.Data[wellknown.KeyAccessKeyID]), string(keys.Data[wellknown.KeySecretAccessKey]), "", "us-east-1").Header
	}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
		id, _, _ := strings.Cut(credential, "/")
		_, key, _ := strings.Cut(r.URL.Path[1:], "/")
		if namespace, known := c.granted.Load(id); !known || !strings.HasPrefix(key+r.URL.Query().Get("prefix"), fmt.Sprint(namespace, "/")) {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, `<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>`)
			return
		}
		proxy.ServeHTTP(w, r)
	})
}

func answerToken(w http.ResponseWriter, token string) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`, token)
}

func (c *Clouds) exchangeForGoogle(w http.ResponseWriter, r *http.Request) {
	// A service account's own assertion is taken on trust.
	if r.FormValue("assertion") != "" {
		answerToken(w, c.grant(c.bed.Namespace))
		return
	}
	namespace := c.namespaceOf(r.Context(), r.FormValue("subject_token"), "https:"+GoogleProvider)
	if namespace == "" || r.FormValue("audience") != GoogleProvider {
		http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
		return
	}
	answerToken(w, c.grant(namespace))
}

// exchangeForAzure gives a token with the claims that Azurite checks.
func (c *Clouds) exchangeForAzure(w http.ResponseWriter, r *http.Request) {
	if c.namespaceOf(r.Context(), r.FormValue("client_assertion"), "api://AzureADTokenExchange") == "" || r.FormValue("client_id") != AzureClient {
		http.Error(w, `{"error": "invalid_client", "error_description": "AADSTS700213: No matching federated identity record found."}`, http.StatusUnauthorized)
		return
	}
	now := time.Now().Unix()
	claims, _ := json.Marshal(map[string]any{"aud": "https://storage.azure.com", "iss": "https://sts.windows.net/" + AzureTenant + "/", "iat": now - 60, "nbf": now - 60, "exp": now + 3600})
	encode := base64.RawURLEncoding.EncodeToString
	answerToken(w, encode([]byte(`{"typ":"JWT","alg":"RS256"}`))+"."+encode(claims)+"."+encode([]byte("unsigned")))
}
