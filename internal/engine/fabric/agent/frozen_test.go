package agent

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFrozenVersionFile(t *testing.T) {
	root := t.TempDir()
	file := root + "/var/hyperledger/production/holdfast-version"
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte("2.5.16\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := (Pod{Root: root, Version: "2.5.9"}).claimLedger(); err == nil || !strings.Contains(err.Error(), "version 2.5.16 has opened") {
		t.Errorf("An older peer got %v.", err)
	}
	err := Pod{Root: root, Version: "3.1.5"}.claimLedger()
	if got, _ := os.ReadFile(file); err != nil || string(got) != "3.1.5\n" {
		t.Errorf("A newer peer left %q, and got %v.", got, err)
	}
}
