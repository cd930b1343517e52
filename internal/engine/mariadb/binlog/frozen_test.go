package binlog

import (
	"testing"

	"holdfast.dev/holdfast/internal/testkit/frozen"
)

func TestFrozenRefusal(t *testing.T) {
	frozen.Words(t, map[string]any{"the binary logs do not go back that far": ErrPurged})
}
