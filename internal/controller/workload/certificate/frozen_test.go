package certificate

import (
	"testing"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

// A CA that is not found is replaced.
func TestFrozenSecretOfTheCA(t *testing.T) {
	frozen.Words(t, map[string]any{
		"db-ca": wellknown.CASecretName("db"), "signer.crt": keySignerCert, "signer.key": keySignerKey,
		"next.crt": keyNextCert, "next.key": keyNextKey, "previous.crt": keyPreviousCert, "published-at": keyPublished,
		"previous-lost": keyPreviousLost,
	})
}
