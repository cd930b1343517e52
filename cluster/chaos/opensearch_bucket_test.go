//go:build chaos

package chaos

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
)

// privateBucket returns a bucket that is served under the authority in the Secret "ca".
func privateBucket(t *testing.T, bed *Bed) (*Bucket, *Link) {
	t.Helper()
	key := Got(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: bucketAuthority}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.ParseIP("10.99.0.1")}, IsCA: true, BasicConstraintsValid: true,
	}
	der := Got(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))(t)
	Got(bed.Kubectl(t.Context(), "", "create", "secret", "generic", "ca", "--from-literal=ca.pem="+string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))))(t)
	bucket := NewBucket(t, bed)
	return bucket, bucket.Link(t, &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key})
}

const bucketAuthority = "the bucket's authority"

// offerS3Image names the lab's own image in the catalog, for the rest of a test.
func offerS3Image(t *testing.T, bed *Bed) {
	t.Helper()
	bed.PatchCatalog(t, "{engines: {opensearch: {images: {repository-s3: docker.io/opensearchproject/opensearch}}}}")
}

// Of the lab's images, that of 3.5 has repository-s3.
func TestOpenSearchComesBackFromABucketWithAPrivateCA(t *testing.T) {
	t.Setenv("HOLDFAST_OPENSEARCH", "3.5")
	bed := For(t)
	bucket, _ := privateBucket(t, bed)
	offerS3Image(t, bed)
	place := "s3: " + bucket.Destination("caSecretRef: {name: ca, key: ca.pem}")
	o := bed.OpenSearch(t, smallSearch("logs", "backup: {"+place+"}"))
	o.Create(t)
	o.AwaitSettled(t)
	awaitSnapshot(t, o, "")
	fillWithAccess(t, o)
	last := snapshotNow(t, o)

	second := o.OpenSearch(t, smallSearch("second", "restoreFrom: {name: logs, "+place+"}"))
	second.Create(t)
	second.AwaitSettled(t)
	if got := second.Status(t).Restored; got == nil || got.Backup != last {
		t.Fatalf("status.restored is %+v, want %s", got, last)
	}
	hasAccessRestored(t, second)
}

// The lab's image of 2.19 lacks repository-s3, so this goes as far as the first snapshot.
func TestOpenSearchWithABucketAndNoPlugin(t *testing.T) {
	t.Setenv("HOLDFAST_OPENSEARCH", "2.19")
	ctx, bed := t.Context(), For(t)
	bucket, link := privateBucket(t, bed)

	// A stand-in for a predecessor's repository: only its table of contents.
	const history = "20260101-000000-0123abcd"
	dir := "eu/" + bed.Namespace + "/logs/opensearch/" + history
	Must(t, bucket.Write(ctx, dir+"/index.latest", make([]byte, 8)))
	Must(t, bucket.Write(ctx, dir+"/index-0", []byte(`{"snapshots": [{"name": "20260101-000000", "state": 1}]}`)))

	o := bed.OpenSearch(t, smallSearch("logs", "backup: {s3: "+bucket.Destination("prefix: eu", "caSecretRef: {name: ca, key: ca.pem}")+"}"))
	o.Create(t)
	staysClosed(t, o, "spec.backup.s3 needs an image with the plugin repository-s3")

	link.Cut()
	offerS3Image(t, bed)
	staysClosed(t, o, "does not start until it is known whether an earlier service has left backups")
	link.Mend()
	staysClosed(t, o, "An earlier service of this name has left backups in "+dir)

	annotateSearch(t, o, wellknown.ActionStartEmpty, history)
	o.AwaitSettled(t)
	awaitFailure(t, o, "the nodes' image has no plugin repository-s3")
	Must(t, o.Has(ctx, "Ready", corev1.ConditionTrue)())

	var options string
	o.Admin(t, http.MethodGet, "/_nodes/jvm?filter_path=nodes.*.jvm.input_arguments", "", &options)
	trusted := Got(o.Kubectl(ctx, "", "exec", o.Member("nodes", 0), "--", "keytool", "-list", "-v", "-keystore", "/holdfast/config/truststore", "-storepass", "changeit"))(t)
	if !strings.Contains(options, "trustStore=/holdfast/config/truststore") || !strings.Contains(trusted, bucketAuthority) {
		t.Errorf("Java does not trust the bucket's authority: its options are %s", options)
	}
	if keys := Got(bucket.Keys(ctx, ""))(t); fmt.Sprint(keys) != fmt.Sprint([]string{dir + "/index-0", dir + "/index.latest"}) {
		t.Errorf("the bucket has %v, want only the predecessor's two objects", keys)
	}
}
