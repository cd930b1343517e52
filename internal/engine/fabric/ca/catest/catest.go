// Package catest is a stand-in for a Fabric CA. It checks passwords, CSRs and
// token signatures as the real one does. Only tests import it.
package catest

import (
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"holdfast.dev/holdfast/internal/engine/fabric/msp"
)

// lockAt is how many wrong passwords lock an identity.
const lockAt = 10

// A User is a registered identity.
type User struct {
	Password, Type string
	// MaxEnrollments is zero for no limit.
	MaxEnrollments int
	// Enrollments, Reenrollments and WrongPasswords count what has happened.
	Enrollments, Reenrollments, WrongPasswords int
	// Revoked refuses the certificates that have been issued, until the next enrolment.
	Revoked bool
}

// A State is all that a test can see and set.
type State struct {
	Authority *Authority
	Users     map[string]*User
	Lifetime  time.Duration
}

// A Server answers on loopback, under the name example.com.
type Server struct {
	*httptest.Server

	mu    sync.Mutex
	state State
}

// New starts a CA with one identity of the type peer. Close it.
func New(id, password string) *Server {
	s := &Server{state: State{Authority: NewAuthority(nil), Lifetime: time.Hour, Users: map[string]*User{id: {Password: password, Type: "peer"}}}}
	s.Server = httptest.NewTLSServer(s)
	return s
}

// With lets a test at the state.
func (s *Server) With(do func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do(&s.state)
}

// User returns a copy of an identity.
func (s *Server) User(id string) (u User) {
	s.With(func(st *State) { u = *st.Users[id] })
	return u
}

type refusal struct {
	status  int
	Code    int    `json:"code"`
	Message string `json:"message"`
}

var denied = &refusal{http.StatusUnauthorized, 20, "Authentication failure"}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.With(func(st *State) {
		result, no := st.answer(r)
		status, errs := http.StatusCreated, []*refusal{}
		if no != nil {
			status, result, errs = no.status, "", append(errs, no)
		}
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(map[string]any{"result": result, "errors": errs, "messages": []string{}, "success": no == nil})
	})
}

func (st *State) answer(r *http.Request) (any, *refusal) {
	var req struct {
		CAName, Profile string
		Hosts           []string
		CSR             string `json:"certificate_request"`
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &req) != nil {
		return nil, &refusal{http.StatusBadRequest, 5, "Invalid request body"}
	}
	if req.CAName != "" {
		return nil, &refusal{http.StatusNotFound, 19, "CA '" + req.CAName + "' does not exist"}
	}
	info := map[string][]byte{"CAChain": []byte(st.Authority.Chain)}
	authenticate := st.byToken
	switch path.Base(r.URL.Path) {
	case "cainfo":
		return info, nil
	case "enroll":
		authenticate = st.byPassword
	}
	id, no := authenticate(r, body)
	if no != nil {
		return nil, no
	}

	block, _ := pem.Decode([]byte(req.CSR))
	if block == nil {
		return nil, &refusal{http.StatusBadRequest, 18, "CSR Decode failed"}
	}
	csr, err := x509.ParseCertificateRequest(block.Bytes)
	switch {
	case err != nil || csr.CheckSignature() != nil || !slices.Contains([]string{"", "tls"}, req.Profile):
		return nil, &refusal{http.StatusInternalServerError, 0, "Certificate signing failure"}
	case csr.Subject.CommonName != id:
		return nil, &refusal{http.StatusForbidden, 75, "The CSR subject common name must equal the enrollment ID"}
	}
	cert := st.Authority.Sign(csr.PublicKey, Subject{Name: id, OU: st.Users[id].Type, TLS: req.Profile == "tls", Hosts: req.Hosts, NotAfter: time.Now().Add(st.Lifetime)})
	return map[string]any{"Cert": []byte(cert), "ServerInfo": info}, nil
}

func (st *State) byPassword(r *http.Request, _ []byte) (string, *refusal) {
	id, password, _ := r.BasicAuth()
	u := st.Users[id]
	switch {
	case u == nil:
		return "", denied
	case u.WrongPasswords >= lockAt:
		return "", &refusal{http.StatusUnauthorized, 73, "Incorrect password entered 10 times"}
	case u.Password != password:
		u.WrongPasswords++
		return "", denied
	case u.MaxEnrollments > 0 && u.Enrollments >= u.MaxEnrollments:
		return "", denied
	}
	u.Enrollments, u.Revoked = u.Enrollments+1, false
	return id, nil
}

func (st *State) byToken(r *http.Request, body []byte) (string, *refusal) {
	b64 := base64.StdEncoding
	encoded, signed, _ := strings.Cut(r.Header.Get("Authorization"), ".")
	text, _ := b64.DecodeString(encoded)
	der, _ := b64.DecodeString(signed)
	cert := msp.Credential{Cert: string(text)}.Leaf()
	key, ok := cert.PublicKey.(*ecdsa.PublicKey)
	var sig struct{ R, S *big.Int }
	if _, err := asn1.Unmarshal(der, &sig); !ok || err != nil {
		return "", denied
	}
	digest := sha256.Sum256([]byte(r.Method + "." + b64.EncodeToString([]byte(r.URL.RequestURI())) + "." + b64.EncodeToString(body) + "." + encoded))
	highS := sig.S.Cmp(new(big.Int).Rsh(key.Params().N, 1)) > 0
	u := st.Users[cert.Subject.CommonName]
	verified := !highS && ecdsa.Verify(key, digest[:], sig.R, sig.S)
	valid := cert.CheckSignatureFrom(st.Authority.Cert) == nil && !time.Now().After(cert.NotAfter)
	registered := u != nil && !u.Revoked
	if !verified || !valid || !registered {
		return "", denied
	}
	u.Reenrollments++
	return cert.Subject.CommonName, nil
}
