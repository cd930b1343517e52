package credentials

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/workload/secret/secrettest"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

func manifest(fields string) string {
	return fmt.Sprintf(`{apiVersion: holdfast.m.crossplane.io/v1alpha1, kind: Credentials, metadata: {name: db}, spec: {forProvider: {username: app, %s}}}`, fields)
}

func running(t *testing.T) secrettest.User {
	t.Helper()
	u := secrettest.NewUser(t)
	u.Run(t, u.NS, Setup)
	return u
}

func await(u secrettest.User, t xpv2.ConditionType, status corev1.ConditionStatus, text string) *v1alpha1.Credentials {
	u.T.Helper()
	mg := &v1alpha1.Credentials{}
	u.Await(mg, "db", t, status, text)
	return mg
}

func applyUntilReady(u secrettest.User, fields string) *v1alpha1.Credentials {
	u.T.Helper()
	u.MustApply(manifest(fields))
	return await(u, xpv2.TypeReady, corev1.ConditionTrue, "")
}

func password(u secrettest.User) string { return string(u.Secret("db").Data["password"]) }

func TestExample(t *testing.T) {
	u := running(t)
	u.MustApply(controlplane.ReadFile(t, "examples", "credentials.yaml"))
	u.Await(&v1alpha1.Credentials{}, "shop-db", xpv2.TypeReady, corev1.ConditionTrue, "")

	s := u.Secret("shop-db")
	if !regexp.MustCompile(`^mysql://shop:[-\w]{32}@db.example.com:3306/shop$`).Match(s.Data["uri"]) {
		t.Errorf("the uri is %s", s.Data["uri"])
	}
	if s.Type != "servicebinding.io/mysql" || len(s.OwnerReferences) > 0 ||
		s.Labels[wellknown.LabelWatched] != "true" || s.Annotations[wellknown.AnnotationOwner] != "Credentials/shop-db" {
		t.Errorf("the Secret has the type %s and the metadata %+v", s.Type, s.ObjectMeta)
	}
}

func TestDriftIsCorrected(t *testing.T) {
	u := running(t)
	applyUntilReady(u, `values: {database: shop}, labels: {team: shop}`)
	want := u.Secret("db")

	u.Tamper("db", `{"metadata": {"labels": null}, "data": {"database": null, "username": "eA==", "extra": "eA=="}}`)
	u.Secret("db", func(s *corev1.Secret) error {
		if diff := cmp.Diff(want.Data, s.Data) + cmp.Diff(want.Labels, s.Labels); diff != "" {
			return errors.New(diff)
		}
		return nil
	})

	u.Remove(u.Secret("db"))
	u.Secret("db", secrettest.Holds("database", "shop"), secrettest.Holds("password", string(want.Data["password"])))
}

func TestASecretDeletedWhileTheProviderIsAwayComesBackAsItWas(t *testing.T) {
	u := secrettest.NewUser(t)
	for _, fields := range []string{``, `rotationToken: a`, `rotationToken: a, binding: {type: mysql, host: db, port: 3306}`} {
		u.MustApply(manifest(fields))
		secrettest.Settle(u, kind(), "db")
		want := u.Secret("db")
		u.Drop("db")
		secrettest.Settle(u, kind(), "db")
		got := u.Secret("db")
		if diff := cmp.Diff([]any{want.Data, want.Annotations}, []any{got.Data, got.Annotations}); diff != "" {
			t.Errorf("with %q\n-want +got:\n%s", fields, diff)
		}
	}
	await(u, wellknown.ConditionAccepted, corev1.ConditionTrue, "")
}

// This is also a Secret that is deleted before the first provider with spares has seen it.
func TestAPasswordWithNoCopyIsReplacedOnlyWhenAsked(t *testing.T) {
	u := secrettest.NewUser(t)
	u.MustApply(manifest(`rotationToken: a`))
	secrettest.Settle(u, kind(), "db")
	backup := u.Secret("db")
	lose := func() {
		u.Drop("db")
		u.Drop("db.spare")
		secrettest.Settle(u, kind(), "db")
		await(u, wellknown.ConditionDegraded, corev1.ConditionTrue, "is lost")
		if left := u.SecretNames(); len(left) > 0 {
			t.Fatalf("a new password would lock the clients out: %v", left)
		}
	}

	lose()
	backup.ResourceVersion = ""
	if err := u.Client.Create(t.Context(), backup); err != nil {
		t.Fatal(err)
	}
	secrettest.Settle(u, kind(), "db")
	await(u, wellknown.ConditionDegraded, corev1.ConditionFalse, "")
	u.Secret("db.spare", secrettest.Holds("password", string(backup.Data["password"])))

	lose()
	u.MustApply(manifest(`rotationToken: b`))
	secrettest.Settle(u, kind(), "db")
	await(u, xpv2.TypeReady, corev1.ConditionTrue, "")
}

func TestSuppliedSecretsAreFollowed(t *testing.T) {
	u := running(t)
	u.MustApply(manifest(`passwordSecretRef: {name: mine}, caSecretRef: {name: tls}, reclaimPolicy: Delete`))
	mg := await(u, wellknown.ConditionProgressing, corev1.ConditionTrue, `Waiting for Secret "mine"`)
	if c := mg.GetCondition(xpv2.TypeSynced); c.Status != corev1.ConditionTrue || len(u.SecretNames()) > 0 {
		t.Fatalf("waiting must be no error and write nothing: %+v, %v", c, u.SecretNames())
	}

	for _, value := range []string{"hunter2-first", "hunter2-second"} {
		u.Supply("mine", map[string][]byte{"password": []byte(value + "\n")})
		u.Secret("db", secrettest.Holds("password", value))
		u.Supply("tls", map[string][]byte{"ca.crt": []byte("ca of " + value)})
		u.Secret("db", secrettest.Holds("ca.crt", "ca of "+value))
	}

	u.Remove(u.Secret("mine"))
	await(u, wellknown.ConditionProgressing, corev1.ConditionTrue, `Waiting for Secret "mine"`)
	mg = await(u, xpv2.TypeReady, corev1.ConditionTrue, "")
	u.Secret("db", secrettest.Holds("password", "hunter2-second"))

	events := &corev1.EventList{}
	controlplane.Eventually(t, func() error {
		if err := u.Client.List(t.Context(), events, client.InNamespace(u.NS), client.MatchingFields{"reason": "CopiedPassword"}); err != nil || len(events.Items) > 0 {
			return err
		}
		return errors.New("no event says that the password was copied")
	})
	if public, err := yaml.Marshal([]any{mg, events, u.Secret("db").ObjectMeta}); err != nil || strings.Contains(string(public), "hunter2") {
		t.Errorf("the password shows outside the Secret's data (%v):\n%s", err, public)
	}

	u.Remove(mg)
	if diff := cmp.Diff([]string{"tls"}, u.SecretNames()); diff != "" {
		t.Errorf("Delete takes the resource's own Secret only.\n-want +got:\n%s", diff)
	}
}

func TestStrangerIsLeftAlone(t *testing.T) {
	u := running(t)
	u.Supply("db", map[string][]byte{"password": []byte("theirs")})
	want := u.Secret("db")

	u.MustApply(manifest(`reclaimPolicy: Delete`))
	u.Remove(await(u, wellknown.ConditionAccepted, corev1.ConditionFalse, "choose another name"))
	if diff := cmp.Diff(want, u.Secret("db")); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}

	u.MustApply(manifest(``))
	await(u, wellknown.ConditionAccepted, corev1.ConditionFalse, "delete that Secret")
	u.Remove(want)
	await(u, xpv2.TypeReady, corev1.ConditionTrue, "")
}

func TestRetainResumeRotateDelete(t *testing.T) {
	u := running(t)
	mg := applyUntilReady(u, `rotationToken: a`)
	first := password(u)
	u.Remove(mg)
	if diff := cmp.Diff([]string{"db"}, u.SecretNames()); diff != "" {
		t.Errorf("Retain leaves the Secret, and not its spare.\n-want +got:\n%s", diff)
	}

	applyUntilReady(u, `rotationToken: b`)
	if password(u) != first {
		t.Fatal("a resource that was applied again has another password")
	}

	mg = applyUntilReady(u, `rotationToken: c, reclaimPolicy: Delete`)
	if password(u) == first || mg.Status.AtProvider.RotationToken != "c" {
		t.Fatalf("a new token must rotate, and show in the status: %+v", mg.Status.AtProvider)
	}

	u.Remove(mg)
	if left := u.SecretNames(); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

// The pass that adds the finalizer reloads the resource. With the external name
// given, no later event would bring the lost conditions back.
func TestFirstPassSaysWhatItWaitsFor(t *testing.T) {
	u := secrettest.NewUser(t)
	u.MustApply(strings.Replace(manifest(`passwordSecretRef: {name: mine}`), "name: db", "name: db, annotations: {crossplane.io/external-name: db}", 1))
	if _, err := secrettest.Pass(u, kind(), "db", func(write func() error) error { return write() }); err != nil {
		t.Fatal(err)
	}
	await(u, wellknown.ConditionProgressing, corev1.ConditionTrue, `Waiting for Secret "mine"`)
}

func TestRivalWriteIsNotOverwritten(t *testing.T) {
	u := secrettest.NewUser(t)
	u.MustApply(manifest(``))
	secrettest.Settle(u, kind(), "db")
	u.MustApply(manifest(`rotationToken: a`))

	// Another provider rotates between this one's read and its write.
	var rivals string
	if _, err := secrettest.Pass(u, kind(), "db", func(write func() error) error {
		if rivals == "" {
			secrettest.Settle(u, kind(), "db")
			rivals = password(u)
		}
		return write()
	}); err != nil && !strings.Contains(err.Error(), "has been modified") {
		t.Fatal(err)
	}
	if password(u) != rivals {
		t.Error("one token rotated the password twice")
	}
}

func TestCrashSweep(t *testing.T) {
	errCrashed := errors.New("crashed")
	for at, crashed := 0, true; crashed; at++ {
		crashed = false
		for _, landed := range []bool{false, true} {
			u := secrettest.NewUser(t)
			seen := sets.New[string]()
			for _, fields := range []string{``, `rotationToken: a`} {
				u.MustApply(manifest(fields))
				n := 0
				_, _ = secrettest.Pass(u, kind(), "db", func(write func() error) error {
					if n++; n <= at {
						return write()
					}
					if crashed = true; landed && n == at+1 {
						_ = write()
					}
					return errCrashed
				})
				if len(u.SecretNames()) > 0 {
					seen.Insert(password(u))
				}
				secrettest.Settle(u, kind(), "db")
				seen.Insert(password(u))
				u.Secret("db.spare", secrettest.Holds("password", password(u)))
			}
			if seen.Len() != 2 {
				t.Errorf("crash at write %d (landed: %t): creating and rotating made %d passwords", at, landed, seen.Len())
			}
		}
	}
}

func TestBadInputIsRefusedAtApply(t *testing.T) {
	u := secrettest.NewUser(t)
	for fields, want := range map[string]string{
		`values: {password: x}`:                            "cannot be values",
		`binding: {type: mysql, host: "db:3306", port: 1}`: "with no scheme, port or brackets",
		`binding: {type: mysql, host: db, port: 70000}`:    "less than or equal to 65535",
		`passwordSecretRef: {name: other/secret}`:          "should match",
	} {
		if err := u.Apply(t.Context(), u.NS, manifest(fields)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want a refusal with %q, got %v", fields, want, err)
		}
	}
}
