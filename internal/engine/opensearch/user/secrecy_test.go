package user

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// A node's error goes into the resource's status.
func TestANodesErrorShowsNoPassword(t *testing.T) {
	const password = `sword"fish/1`
	for name, answer := range map[string]func(w http.ResponseWriter, quoted string){
		"Exception": func(w http.ResponseWriter, quoted string) {
			reply(w, http.StatusBadRequest, map[string]any{"error": map[string]string{"type": "parse_exception", "reason": quoted}})
		},
		"Plugin": func(w http.ResponseWriter, quoted string) {
			say(w, http.StatusInternalServerError, "Cannot read %s", quoted)
		},
		"PluginLong": func(w http.ResponseWriter, quoted string) {
			say(w, http.StatusInternalServerError, "%280s%s", "", quoted)
		},
		"HangsUp": func(http.ResponseWriter, string) { panic(http.ErrAbortHandler) },
	} {
		server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			_, given, _ := r.BasicAuth()
			answer(w, string(body)+given)
		}))
		n := newNode("n-0", server.Listener.Addr().String(), &tls.Config{InsecureSkipVerify: true})
		_, signIn := n.signsIn(t.Context(), "app", password)
		write := n.write(t.Context(), setPassword, snapshot{spec: v1alpha1.OpenSearchUserParameters{Username: "app"}, password: password})
		for call, err := range map[string]error{"signing in": signIn, "writing": write} {
			if err == nil || strings.Contains(fmt.Sprint(err, n.away(err)), "sword") {
				t.Errorf("%s, %s: got %v", name, call, err)
			}
		}
		n.Close()
		server.Close()
	}
}
