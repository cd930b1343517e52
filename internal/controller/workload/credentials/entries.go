package credentials

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/cert"
	"software.sslmate.com/src/go-pkcs12"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
)

func secretType(spec v1alpha1.CredentialsParameters) corev1.SecretType {
	if spec.Binding == nil {
		return corev1.SecretTypeOpaque
	}
	return corev1.SecretType(wellknown.BindingTypePrefix + spec.Binding.Type)
}

// entries returns the Secret's data, and the values that cannot be part of it.
func entries(spec v1alpha1.CredentialsParameters, password, ca []byte) (map[string][]byte, condition.Findings) {
	data := map[string][]byte{}
	var invalid condition.Findings
	values := kube.Merge(spec.Values)
	if b := spec.Binding; b != nil {
		for key, form := range b.OtherURIs {
			other := *b
			other.Scheme, other.Query = form.Scheme, form.Query
			values[key] = uri(other, spec.Username, string(password))
		}
	}
	for _, k := range slices.Sorted(maps.Keys(values)) {
		if errs := validation.IsConfigMapKey(k); len(errs) > 0 {
			invalid = append(invalid, condition.Finding{Reason: "InvalidKey", Message: fmt.Sprintf("%q is left out of the values: %s.", k, errs[0])})
			continue
		}
		data[k] = []byte(values[k])
	}
	if spec.TrustStore && len(ca) > 0 {
		if store, err := trustStore(ca); err != nil {
			invalid = append(invalid, condition.Finding{Reason: "InvalidCA", Message: fmt.Sprintf("%s is left out, because %s cannot be read: %s.", wellknown.KeyTrustStore, wellknown.KeyCA, err)})
		} else {
			data[wellknown.KeyTrustStore] = store
		}
	}

	data[wellknown.KeyUsername] = []byte(spec.Username)
	data[wellknown.KeyPassword] = password
	if len(ca) > 0 {
		data[wellknown.KeyCA] = ca
	}
	if b := spec.Binding; b != nil {
		data[wellknown.KeyType] = []byte(b.Type)
		data[wellknown.KeyHost] = []byte(b.Host)
		data[wellknown.KeyPort] = []byte(strconv.Itoa(int(b.Port)))
		data[wellknown.KeyURI] = []byte(uri(*b, spec.Username, string(password)))
		if b.Provider != "" {
			data[wellknown.KeyProvider] = []byte(b.Provider)
		}
	}
	return data, invalid
}

// trustStore has no password and so no salt: the same certificates give the same bytes.
func trustStore(ca []byte) ([]byte, error) {
	certificates, err := cert.ParseCertsPEM(ca)
	if err != nil {
		return nil, err
	}
	// Java keeps one certificate of a name, and a CA may share its subject with its successor.
	var entries []pkcs12.TrustStoreEntry
	for i, c := range certificates {
		entries = append(entries, pkcs12.TrustStoreEntry{Cert: c, FriendlyName: fmt.Sprint("ca-", i)})
	}
	return pkcs12.Passwordless.EncodeTrustStoreEntries(entries, "")
}

func uri(b v1alpha1.Binding, username, password string) string {
	query := url.Values{}
	for k, v := range b.Query {
		query.Set(k, v)
	}
	u := url.URL{
		Scheme:   cmp.Or(b.Scheme, b.Type),
		User:     url.UserPassword(username, password),
		Host:     net.JoinHostPort(b.Host, strconv.Itoa(int(b.Port))),
		RawQuery: query.Encode(),
	}
	if b.Path != "" {
		u.Path, u.RawPath = "/"+b.Path, "/"+url.PathEscape(b.Path)
	}
	return u.String()
}
