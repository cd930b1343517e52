package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func reopen(t *testing.T, v *volume) (*volume, error) {
	t.Helper()
	must(t, v.lock.Close())
	return openVolume(v.dir)
}

func TestAVolumeKeepsItsStateThroughATornWrite(t *testing.T) {
	t.Parallel()
	v, err := openVolume(t.TempDir())
	must(t, err)
	must(t, v.change(func(m *member) { m.Plan, m.Led = &wire.Plan{Serial: 3}, 7 }))
	want := v.member()
	must(t, v.change(func(m *member) { m.Plan = &wire.Plan{Serial: 4} }))

	// Still JSON, as when only one of its blocks was written.
	newest := v.slot(v.member().Writes)
	b, err := os.ReadFile(newest)
	must(t, err)
	must(t, os.WriteFile(newest, []byte(strings.Replace(string(b), `"serial":4`, `"serial":9`, 1)), 0o600))

	v, err = reopen(t, v)
	must(t, err)
	if diff := cmp.Diff(want, v.member()); diff != "" || want.Volume == "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestAVolumeThatIsNotUnderstoodIsLeftAlone(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*volume) error{
		"no readable identity": func(v *volume) error {
			must(t, os.Mkdir(v.data(), 0o750))
			return os.RemoveAll(v.own(""))
		},
		"did not create": func(v *volume) error {
			must(t, os.Mkdir(filepath.Join(v.dir, "mysql"), 0o750))
			return os.RemoveAll(v.own(""))
		},
		"upgrade Holdfast": func(v *volume) error { return v.change(func(m *member) { m.Format = memberFormat + 1 }) },
	} {
		v, err := openVolume(t.TempDir())
		must(t, err)
		must(t, spoil(v))
		if _, err := reopen(t, v); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAVolumeHasOneAgent(t *testing.T) {
	t.Parallel()
	v, err := openVolume(t.TempDir())
	must(t, err)
	if _, err := openVolume(v.dir); err == nil {
		t.Error("a second agent opened it")
	}
	must(t, v.lock.Close())
}

func TestInterruptedDataIsNeverInstalled(t *testing.T) {
	t.Parallel()
	v, err := openVolume(t.TempDir())
	must(t, err)
	must(t, v.stage())
	must(t, os.WriteFile(filepath.Join(v.staging(), "half"), nil, 0o600))

	v, err = reopen(t, v)
	must(t, err)
	must(t, v.stage())
	must(t, os.WriteFile(filepath.Join(v.staging(), "whole"), nil, 0o600))
	must(t, v.install())
	if exists(filepath.Join(v.data(), "half")) || !exists(filepath.Join(v.data(), "whole")) {
		t.Error("the data is not what the second attempt staged")
	}
}

func TestTheLargestPlanFits(t *testing.T) {
	t.Parallel()
	const big = 1<<62 - 1
	id := wire.Identity{Name: strings.Repeat("n", 63), Volume: strings.Repeat("v", 26), Process: 1<<32 - 1}
	plan := &wire.Plan{Primary: id, Notice: &wire.Notice{Message: strings.Repeat("m", 1024)}}
	for range 200 {
		plan.History = plan.History.Then(wire.Reign{Epoch: big, Process: id.Process, After: big, Lossy: true})
	}
	for range 32 {
		plan.Seats = append(plan.Seats, wire.Seat{ID: big, Identity: id, From: big, Leaving: true})
		plan.Clones = append(plan.Clones, wire.Clone{ID: big, Name: id.Name, Volume: id.Volume, Donor: id.Name, Address: strings.Repeat("f", 39)})
	}
	v, err := openVolume(t.TempDir())
	must(t, err)
	must(t, v.change(func(m *member) { m.Plan = plan }))
}
