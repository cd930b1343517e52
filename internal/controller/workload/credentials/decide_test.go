package credentials

import (
	"net/url"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/workload/secret"
)

type (
	params = v1alpha1.CredentialsParameters
	text   = map[string]string
)

func account(uid types.UID, spec params) *v1alpha1.Credentials {
	spec.Username = "app"
	return &v1alpha1.Credentials{ObjectMeta: metav1.ObjectMeta{Name: "db", UID: uid}, Spec: v1alpha1.CredentialsSpec{ForProvider: spec}}
}

// writtenBy returns the Secret that a resource made, with the password "old".
func writtenBy(uid types.UID, spec params, others secret.ByName) *corev1.Secret {
	return decide(newSnapshot(account(uid, spec), others, "old")).Plan.Writes[0].Secret
}

func holding(key, value string) *corev1.Secret {
	return &corev1.Secret{Data: map[string][]byte{key: []byte(value)}}
}

func reasons(fs condition.Findings) (out []string) {
	for _, f := range fs {
		out = append(out, f.Reason)
	}
	return out
}

func TestDecide(t *testing.T) {
	mine := &v1alpha1.SecretKeyRef{Name: "mine"}
	mysql := &v1alpha1.Binding{Type: "mysql", Provider: "holdfast", Host: "db.shop.svc", Port: 3306, Path: "shop"}
	plain, tokenA := writtenBy("1", params{}, nil), writtenBy("1", params{RotationToken: "a"}, nil)
	withCA := writtenBy("1", params{CASecretRef: mine}, secret.ByName{"mine": holding("ca.crt", "one")})
	spare := decide(newSnapshot(account("1", params{}), secret.ByName{"db": plain}, "")).Plan.Spares[0].Secret
	emptied := plain.DeepCopy()
	delete(emptied.Data, "password")
	login := func(password string) text { return text{"username": "app", "password": password} }

	type want struct {
		Written          text
		Refused, Waiting []string
		Ready            bool
	}
	cases := map[string]struct {
		reason  string
		spec    params
		secrets secret.ByName
		want    want
	}{
		"New": {
			reason: "A new account gets a password and every Service Binding key.",
			spec:   params{Binding: mysql, Values: text{"database": "shop"}},
			want: want{Written: text{
				"type": "mysql", "provider": "holdfast", "host": "db.shop.svc", "port": "3306", "database": "shop",
				"username": "app", "password": "fresh", "uri": "mysql://app:fresh@db.shop.svc:3306/shop",
			}},
		},
		"Converged": {
			reason:  "A password is generated once.",
			secrets: secret.ByName{"db": plain},
			want:    want{Ready: true},
		},
		"KeyLeftTheSpec": {
			reason:  "A value that left the spec leaves the Secret.",
			secrets: secret.ByName{"db": writtenBy("1", params{Values: text{"read-host": "r"}}, nil)},
			want:    want{Written: login("old"), Ready: true},
		},
		"PasswordRemoved": {
			reason:  "The spare has it.",
			secrets: secret.ByName{"db": emptied, "db.spare": spare},
			want:    want{Written: login("old")},
		},
		"DeletedBeforeRotation": {
			reason:  "A token still counts.",
			spec:    params{RotationToken: "a"},
			secrets: secret.ByName{"db.spare": spare},
			want:    want{Written: login("fresh")},
		},
		"DeletedWithItsSource": {
			reason:  "The last good supplied password comes back.",
			spec:    params{PasswordSecretRef: mine},
			secrets: secret.ByName{"db.spare": spare},
			want:    want{Written: login("old"), Waiting: []string{"WaitingForPassword"}},
		},
		"FirstToken": {
			reason:  "A token on a resource that had none rotates.",
			spec:    params{RotationToken: "a"},
			secrets: secret.ByName{"db": plain},
			want:    want{Written: login("fresh"), Ready: true},
		},
		"HandledToken": {
			reason:  "The token that the Secret was created with does nothing.",
			spec:    params{RotationToken: "a"},
			secrets: secret.ByName{"db": tokenA},
			want:    want{Ready: true},
		},
		"TokenRemoved": {
			reason:  "A token that is taken away is remembered, in case it comes back.",
			secrets: secret.ByName{"db": tokenA},
			want:    want{Ready: true},
		},
		"ResumedWithAnotherToken": {
			reason:  "A new resource keeps a retained password, whatever token it comes with.",
			spec:    params{RotationToken: "b"},
			secrets: secret.ByName{"db": writtenBy("0", params{RotationToken: "a"}, nil)},
			want:    want{Written: login("old"), Ready: true},
		},
		"Supplied": {
			reason:  "Line breaks at the end go, other white space stays, and a token changes nothing.",
			spec:    params{PasswordSecretRef: mine, RotationToken: "a"},
			secrets: secret.ByName{"db": plain, "mine": holding("password", " a b \r\n")},
			want:    want{Written: login(" a b "), Ready: true},
		},
		"SuppliedMissing": {
			reason: "Nothing stands in for a supplied password.",
			spec:   params{PasswordSecretRef: mine},
			want:   want{Waiting: []string{"WaitingForPassword"}},
		},
		"SuppliedEmpty": {
			reason:  "A lone line break is empty, and the last good password stays.",
			spec:    params{PasswordSecretRef: mine},
			secrets: secret.ByName{"db": plain, "mine": holding("password", "\n")},
			want:    want{Waiting: []string{"WaitingForPassword"}, Ready: true},
		},
		"SuppliedUnderAnotherKey": {
			reason:  "Only the named key counts.",
			spec:    params{PasswordSecretRef: &v1alpha1.SecretKeyRef{Name: "mine", Key: "pw"}},
			secrets: secret.ByName{"mine": holding("password", "x")},
			want:    want{Waiting: []string{"WaitingForPassword"}},
		},
		"CAMissing": {
			reason: "The password does not wait for the CA.",
			spec:   params{CASecretRef: mine},
			want:   want{Written: login("fresh"), Waiting: []string{"WaitingForCA"}},
		},
		"CAChanged": {
			reason:  "The CA is followed, byte for byte.",
			spec:    params{CASecretRef: mine},
			secrets: secret.ByName{"db": withCA, "mine": holding("ca.crt", "two\n")},
			want:    want{Written: text{"username": "app", "password": "old", "ca.crt": "two\n"}, Ready: true},
		},
		"CAGone": {
			reason:  "The last CA stays while its source is away.",
			spec:    params{CASecretRef: mine},
			secrets: secret.ByName{"db": withCA},
			want:    want{Waiting: []string{"WaitingForCA"}, Ready: true},
		},
		"Stranger": {
			reason:  "Someone else's Secret is not touched.",
			secrets: secret.ByName{"db": holding("password", "theirs")},
			want:    want{Refused: []string{"NotOwned"}},
		},
		"InvalidKey": {
			reason: "A key that no Secret can have holds nothing else up.",
			spec:   params{Values: text{"read host": "r"}},
			want:   want{Written: login("fresh"), Refused: []string{"InvalidKey"}},
		},
		"TypeChanged": {
			reason:  "A password is not risked to change the Secret's type.",
			spec:    params{Binding: &v1alpha1.Binding{Type: "search", Scheme: "https", Host: "fd00::1", Port: 9200}},
			secrets: secret.ByName{"db": plain},
			want: want{Refused: []string{"SecretTypeIsFixed"}, Ready: true, Written: text{
				"type": "search", "host": "fd00::1", "port": "9200", "username": "app", "password": "old", "uri": "https://app:old@[fd00::1]:9200",
			}},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			d := decide(newSnapshot(account("1", tc.spec), tc.secrets, "fresh"))
			got := want{Refused: reasons(d.Refused), Waiting: reasons(d.Waiting), Ready: d.Unready == ""}
			for _, w := range d.Plan.Writes {
				got.Written = text{}
				for k, v := range w.Secret.Data {
					got.Written[k] = string(v)
				}
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\n-want +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestTextStaysTextInTheURI(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(label string) string {
			return rapid.OneOf(rapid.StringN(1, -1, -1), rapid.StringMatching(`[:/?#@%&=+ \[\]a2]+`)).Draw(t, label)
		}
		user, password, path, value := draw("user"), draw("password"), draw("path"), draw("value")
		u, err := url.Parse(uri(v1alpha1.Binding{Type: "mysql", Host: "db", Port: 3306, Path: path, Query: text{"k": value}}, user, password))
		if err != nil {
			t.Fatal(err)
		}
		got, _ := u.User.Password()
		if diff := cmp.Diff(
			[]string{user, password, "db:3306", "/" + path, value},
			[]string{u.User.Username(), got, u.Host, u.Path, u.Query().Get("k")},
		); diff != "" {
			t.Fatalf("-want +got:\n%s", diff)
		}
	})
}
