package user

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// standIn stands in for one node with the security plugin. The tests that use
// only its REST API pass on real servers too: see realServer.
type standIn struct {
	sync.Mutex

	uuid  string
	users map[string]account
	roles map[string]role
	// requests counts all of them, and writes those that changed something.
	requests, writes int
	// fault, if set, answers in the node's place when it returns true. It runs unlocked.
	fault func(http.ResponseWriter, *http.Request) bool
}

// rebuild makes it a new cluster, with nothing but what is built in.
func (s *standIn) rebuild(uuid string) {
	s.Lock()
	defer s.Unlock()
	s.uuid, s.users, s.roles = uuid, map[string]account{}, map[string]role{"all_access": {Cluster: []string{"*"}}, "readall": {}}
}

func (s *standIn) setFault(f func(http.ResponseWriter, *http.Request) bool) {
	s.Lock()
	defer s.Unlock()
	s.fault = f
}

func (s *standIn) counts() (requests, writes int) {
	s.Lock()
	defer s.Unlock()
	return s.requests, s.writes
}

// start returns its address, and one TLS Secret's data for both sides.
func (s *standIn) start(t *testing.T) (address string, certificate map[string][]byte) {
	t.Helper()
	s.rebuild("first")
	server := httptest.NewUnstartedServer(s)
	server.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	server.StartTLS()
	t.Cleanup(server.Close)
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	crt := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return server.Listener.Addr().String(), map[string][]byte{
		"tls.crt": crt, "ca.crt": crt, "tls.key": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	}
}

func reply(w http.ResponseWriter, status int, body any) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func say(w http.ResponseWriter, status int, format string, args ...any) {
	reply(w, status, map[string]string{"message": fmt.Sprintf(format, args...)})
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	s.requests++
	fault := s.fault
	s.Unlock()
	if fault != nil && fault(w, r) {
		return
	}
	s.Lock()
	defer s.Unlock()
	if len(r.TLS.PeerCertificates) == 0 {
		name, password, _ := r.BasicAuth()
		if a, ok := s.users[name]; !ok || a.Password != password || r.URL.Path != whoAmIPath {
			http.Error(w, "Unauthorized", http.StatusUnauthorized)
			return
		}
		reply(w, http.StatusOK, map[string]string{"user_name": name})
		return
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]string{"cluster_uuid": s.uuid})
	})
	mux.HandleFunc("GET "+strings.TrimSuffix(rolesPath, "/"), func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, s.roles) })
	mux.HandleFunc("PUT "+rolesPath+"{name}", s.putRole)
	mux.HandleFunc("DELETE "+rolesPath+"{name}", remove(s, s.roles))
	mux.HandleFunc("GET "+strings.TrimSuffix(usersPath, "/"), s.listUsers)
	mux.HandleFunc("GET "+usersPath+"{name}", s.getUser)
	mux.HandleFunc("PUT "+usersPath+"{name}", s.putUser)
	mux.HandleFunc("DELETE "+usersPath+"{name}", remove(s, s.users))
	mux.ServeHTTP(w, r)
}

func (s *standIn) listUsers(w http.ResponseWriter, _ *http.Request) {
	listed := map[string]account{}
	for name, a := range s.users {
		a.Password = ""
		listed[name] = a
	}
	reply(w, http.StatusOK, listed)
}

func (s *standIn) getUser(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	a, ok := s.users[name]
	if a.Password = ""; !ok {
		say(w, http.StatusNotFound, "user '%s' not found.", name)
		return
	}
	reply(w, http.StatusOK, map[string]account{name: a})
}

func (s *standIn) putUser(w http.ResponseWriter, r *http.Request) {
	var a account
	_ = json.NewDecoder(r.Body).Decode(&a)
	name := r.PathValue("name")
	for _, role := range a.Roles {
		if _, ok := s.roles[role]; !ok {
			say(w, http.StatusNotFound, "role '%s' not found.", role)
			return
		}
	}
	if a.Password == "" {
		a.Password = s.users[name].Password
	}
	if len(a.Password) < 12 {
		reply(w, http.StatusBadRequest, map[string]string{"status": "error", "reason": "Weak password"})
		return
	}
	s.users[name] = a
	s.writes++
}

func (s *standIn) putRole(w http.ResponseWriter, r *http.Request) {
	var got role
	_ = json.NewDecoder(r.Body).Decode(&got)
	if strings.Contains(strings.Join(got.Cluster, " "), "restapi:admin/") {
		say(w, http.StatusForbidden, "Access denied")
		return
	}
	s.roles[r.PathValue("name")] = got
	s.writes++
}

func remove[V any](s *standIn, from map[string]V) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, ok := from[r.PathValue("name")]; !ok {
			say(w, http.StatusNotFound, "'%s' not found.", r.PathValue("name"))
			return
		}
		delete(from, r.PathValue("name"))
		s.writes++
	}
}
