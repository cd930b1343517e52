package credentials

import (
	"testing"

	"holdfast.dev/holdfast/internal/testkit/frozen"
)

func TestFrozenAnnotations(t *testing.T) {
	frozen.Words(t, map[string]any{"holdfast.dev/rotation-token": annotationToken, "holdfast.dev/rotation-seen-by": annotationSeenBy})
}
