package ca_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"holdfast.dev/holdfast/internal/engine/fabric/ca"
)

// The refusal goes into the claim's status.
func TestARefusalShowsNoPassword(t *testing.T) {
	c, r := clientOf(t, httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		w.WriteHeader(http.StatusUnauthorized)
		_ = json.NewEncoder(w).Encode(map[string]any{"errors": []ca.Error{{Code: 20, Message: fmt.Sprintf("%q is wrong in %s", password, r.Header.Get("Authorization"))}}})
	})))
	_, err := c.Enroll(t.Context(), r, `sword"fish`+strings.Repeat("x", 200))
	if want := `the CA answered "\"[hidden]\" is wrong in Basic [hidden]" (code 20)`; !ca.Denied(err) || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
