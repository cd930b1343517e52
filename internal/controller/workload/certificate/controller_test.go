package certificate

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	clocktesting "k8s.io/utils/clock/testing"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/workload/secret/secrettest"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) {
	// Every run sees the same histories. Pass -rapid.seed=0 for new ones.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	controlplane.Main(m)
}

const (
	one = `certificates: [{secretName: server, commonName: db}]`
	two = `certificates: [{secretName: server, commonName: db}, {secretName: client, commonName: app, usages: [Client]}]`
)

func manifest(fields string) string {
	return fmt.Sprintf(`{apiVersion: holdfast.m.crossplane.io/v1alpha1, kind: CertificateSet, metadata: {name: db}, spec: {forProvider: {%s}}}`, fields)
}

func running(t *testing.T) secrettest.User {
	t.Helper()
	u := secrettest.NewUser(t)
	u.Run(t, u.NS, Setup)
	return u
}

func await(u secrettest.User, t xpv2.ConditionType, status corev1.ConditionStatus, text string) *v1alpha1.CertificateSet {
	u.T.Helper()
	mg := &v1alpha1.CertificateSet{}
	u.Await(mg, "db", t, status, text)
	return mg
}

func applyUntilReady(u secrettest.User, fields string) *v1alpha1.CertificateSet {
	u.T.Helper()
	u.MustApply(manifest(fields))
	return await(u, xpv2.TypeReady, corev1.ConditionTrue, "")
}

func wantSecrets(u secrettest.User, want ...string) {
	u.T.Helper()
	if diff := cmp.Diff(want, u.SecretNames()); diff != "" {
		u.T.Fatalf("Secrets -want +got:\n%s", diff)
	}
}

func TestExample(t *testing.T) {
	u := running(t)
	u.MustApply(controlplane.ReadFile(t, "examples", "certificateset.yaml"))
	mg := &v1alpha1.CertificateSet{}
	u.Await(mg, "web", xpv2.TypeReady, corev1.ConditionTrue, "")

	wantSecrets(u, "web-ca", "web-ca.spare", "web-client", "web-server")
	server, client := u.Secret("web-server"), u.Secret("web-client")
	if err := errors.Join(verifies(server, client, time.Now()), verifies(client, server, time.Now())); err != nil {
		t.Error(err)
	}
	c := leafOf(server)
	if got := mg.Status.AtProvider.Certificates[0]; !got.NotAfter.Time.Equal(c.NotAfter) || c.NotAfter.Sub(issuedAt(c)) != defaultDuration {
		t.Errorf("the status has %+v for a certificate from %s to %s", got, c.NotBefore, c.NotAfter)
	}
	if len(server.OwnerReferences) > 0 || server.Labels[wellknown.LabelWatched] != "true" || server.Annotations[wellknown.AnnotationOwner] != "CertificateSet/web" {
		t.Errorf("the Secret has the metadata %+v", server.ObjectMeta)
	}
}

func TestDriftIsCorrected(t *testing.T) {
	u := running(t)
	applyUntilReady(u, two)
	client := u.Secret("client")
	trusted := func(s *corev1.Secret) error { return verifies(s, client, time.Now()) }

	u.Tamper("server", `{"metadata": {"labels": null}, "data": {"tls.crt": "eA==", "extra": "eA=="}}`)
	u.Secret("server", trusted, secrettest.Holds("extra", ""))
	u.Remove(u.Secret("server"))
	u.Secret("server", trusted)

	key, certificate := string(u.Secret("db-ca").Data[keySignerKey]), string(client.Data["tls.crt"])
	u.Remove(u.Secret("db-ca"))
	u.Secret("db-ca", secrettest.Holds(keySignerKey, key))
	u.Secret("client", secrettest.Holds("tls.crt", certificate))

	u.Tamper("db-ca", `{"metadata": {"annotations": {"holdfast.dev/replace": "true"}}}`)
	client = u.Secret("client", func(s *corev1.Secret) error {
		if trusted(s) == nil {
			return errors.New("the replaced CA is still in use")
		}
		return nil
	})
	u.Secret("server", trusted)

	applyUntilReady(u, one)
	wantSecrets(u, "db-ca", "db-ca.spare", "server")
}

func TestSecretsDeletedWhileTheProviderIsAwayComeBackUnderTheSameCA(t *testing.T) {
	u, k := secrettest.NewUser(t), controller{clocktesting.NewFakePassiveClock(start)}.kind()
	u.MustApply(manifest(two))
	secrettest.Settle(u, k, "db")
	copied := u.Secret("client")
	for _, name := range []string{"db-ca", "server", "client"} {
		u.Drop(name)
	}
	secrettest.Settle(u, k, "db")
	server := u.Secret("server", secrettest.Holds("ca.crt", string(copied.Data["ca.crt"])))
	if err := verifies(server, copied, start); err != nil {
		t.Error(err)
	}
}

func TestSuppliedCertificateIsFollowed(t *testing.T) {
	u := running(t)
	u.MustApply(manifest(`reclaimPolicy: Delete, certificates: [{secretName: server, fromSecretRef: {name: mine}}]`))
	await(u, wellknown.ConditionProgressing, corev1.ConditionTrue, `Waiting for Secret "mine"`)

	good := newChain(time.Now().Add(-time.Hour), 100*time.Hour).data()
	u.Supply("mine", good)
	await(u, xpv2.TypeReady, corev1.ConditionTrue, "")

	expiring := newChain(time.Now().Add(-90*time.Hour), 100*time.Hour).data()
	u.Supply("mine", map[string][]byte{"tls.crt": expiring["tls.crt"], "tls.key": good["tls.key"]})
	await(u, wellknown.ConditionDegraded, corev1.ConditionTrue, "is not the key of")
	u.Secret("server", secrettest.Holds("tls.crt", string(good["tls.crt"])))

	u.Supply("mine", expiring)
	mg := await(u, wellknown.ConditionDegraded, corev1.ConditionTrue, `put a new one in Secret "mine"`)
	u.Secret("server", secrettest.Holds("tls.crt", string(expiring["tls.crt"])))

	u.Remove(mg)
	wantSecrets(u, "mine")
}

func TestStrangerIsLeftAlone(t *testing.T) {
	for _, name := range []string{"server", "db-ca"} {
		t.Run(name, func(t *testing.T) {
			u := running(t)
			u.Supply(name, map[string][]byte{"theirs": []byte("x")})
			want := u.Secret(name)

			u.MustApply(manifest(`reclaimPolicy: Delete, ` + two))
			u.Remove(await(u, wellknown.ConditionAccepted, corev1.ConditionFalse, "choose another name"))
			wantSecrets(u, name)
			if diff := cmp.Diff(want, u.Secret(name)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestRetainResumeDelete(t *testing.T) {
	u := running(t)
	mg := applyUntilReady(u, two)
	want := u.Secret("server")
	u.Remove(mg)
	wantSecrets(u, "client", "db-ca", "server")

	mg = applyUntilReady(u, `reclaimPolicy: Delete, `+two)
	if diff := cmp.Diff(want, u.Secret("server")); diff != "" {
		t.Errorf("A set that is applied again writes nothing.\n-want +got:\n%s", diff)
	}
	u.Remove(mg)
	wantSecrets(u)
}

// The clock moves only by what the reconciler asks to wait.
func TestTwoMinuteCARenewsOnTime(t *testing.T) {
	u := secrettest.NewUser(t)
	u.MustApply(manifest(`duration: 2m, caDuration: 2m, ` + one))
	clock := clocktesting.NewFakePassiveClock(start)

	var got []string
	for range 5 {
		result := secrettest.Settle(u, controller{clock}.kind(), "db")
		mg, s := await(u, xpv2.TypeReady, corev1.ConditionTrue, ""), u.Secret("server")
		got = append(got, fmt.Sprintf("%s: %s, trusts %d, expires at %s", clock.Since(start),
			mg.Status.AtProvider.CAStage, bytes.Count(s.Data["ca.crt"], []byte("BEGIN")), leafOf(s).NotAfter.Sub(start)))
		clock.SetTime(clock.Now().Add(result.RequeueAfter))
	}
	if diff := cmp.Diff([]string{
		"0s: Steady, trusts 1, expires at 2m0s",
		"1m0s: Steady, trusts 1, expires at 2m0s",
		"1m20s: Trusting, trusts 2, expires at 2m0s",
		"1m33s: Retiring, trusts 2, expires at 3m20s",
		"1m46s: Steady, trusts 1, expires at 3m20s",
	}, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestBadInputIsRefusedAtApply(t *testing.T) {
	u := secrettest.NewUser(t)
	for fields, want := range map[string]string{
		`duration: 90d, ` + one:                                                     "such as 2160h for 90 days",
		`duration: 30s, ` + one:                                                     "from 1m to 876000h",
		`duration: 3600, ` + one:                                                    "string",
		`caDuration: 9999999999h, ` + one:                                           "from 1m to 876000h",
		`caDuration: 999999h999999h999999h, ` + one:                                 "from 1m to 876000h",
		`certificates: [{secretName: a}]`:                                           "set commonName",
		`certificates: [{secretName: a, fromSecretRef: {name: a}}]`:                 "give it another name",
		`certificates: [{secretName: a, commonName: a, ipAddresses: [10.0.0.0/8]}]`: "write an IP address",
		`certificates: [{secretName: a, commonName: a, dnsNames: ["db:3306"]}]`:     "should match",
	} {
		if err := u.Apply(t.Context(), u.NS, manifest(fields)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want a refusal with %q, got %v", fields, want, err)
		}
	}
}
