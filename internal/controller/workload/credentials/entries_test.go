package credentials

import (
	"bytes"
	"regexp"
	"testing"

	"k8s.io/client-go/util/cert"
	"software.sslmate.com/src/go-pkcs12"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
)

func TestAGeneratedPasswordHasEveryClassTwice(t *testing.T) {
	var rules []*regexp.Regexp
	for _, pattern := range []string{`^[A-Za-z][-\w]{31}$`, `[a-z].*[a-z]`, `[A-Z].*[A-Z]`, `\d.*\d`, `[-_].*[-_]`} {
		rules = append(rules, regexp.MustCompile(pattern))
	}
	for range 500 {
		password := newPassword()
		for _, rule := range rules {
			if !rule.MatchString(password) {
				t.Fatalf("%q does not match %s", password, rule)
			}
		}
	}
}

func TestOtherFormsOfTheURIAndTheCA(t *testing.T) {
	ca, _, err := cert.GenerateSelfSignedCertKey("db", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	spec := params{Username: "a b", TrustStore: true, Binding: &v1alpha1.Binding{
		Type: "mysql", Host: "db", Port: 1, Path: "shop", Query: text{"own": "1"},
		OtherURIs: map[string]v1alpha1.URIForm{"python": {Scheme: "mysql+py", Query: text{"ca": "/a&b"}}},
	}}
	data, invalid := entries(spec, []byte("p@ss"), ca)
	if got, want := string(data["python"]), "mysql+py://a%20b:p%40ss@db:1/shop?ca=%2Fa%26b"; got != want || invalid != nil {
		t.Errorf("got %s and %v, want %s", got, invalid, want)
	}
	if trusted, err := pkcs12.DecodeTrustStore(data["truststore.p12"], ""); len(trusted) != 2 {
		t.Errorf("the store has %d of the 2 certificates: %v", len(trusted), err)
	}
	if again, _ := entries(spec, []byte("p@ss"), ca); !bytes.Equal(again["truststore.p12"], data["truststore.p12"]) {
		t.Error("the Secret would be written on every pass")
	}
}
