package shell

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"holdfast.dev/holdfast/internal/replication/wire"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func reopen(t *testing.T, v *Volume) (*Volume, error) {
	t.Helper()
	must(t, v.lock.Close())
	return openVolume(configIn(v.Dir))
}

func TestAVolumeKeepsItsStateThroughATornWrite(t *testing.T) {
	t.Parallel()
	v, err := openVolume(configIn(t.TempDir()))
	must(t, err)
	must(t, v.Change(func(m *State) { m.Plan, m.WasPrimary = &wire.Plan{Serial: 3}, 7 }))
	want := v.State()
	must(t, v.Change(func(m *State) { m.Plan = &wire.Plan{Serial: 4} }))

	// Still JSON, as when only one of its blocks was written.
	newest := v.slot(v.State().Writes)
	b, err := os.ReadFile(newest)
	must(t, err)
	must(t, os.WriteFile(newest, []byte(strings.Replace(string(b), `"serial":4`, `"serial":9`, 1)), 0o600))

	v, err = reopen(t, v)
	must(t, err)
	if diff := cmp.Diff(want, v.State()); diff != "" || want.Volume == "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestAVolumeThatIsNotUnderstoodIsLeftAlone(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*Volume) error{
		"no readable identity": func(v *Volume) error {
			must(t, os.Mkdir(v.Data(), 0o750))
			return os.RemoveAll(v.Own(""))
		},
		"did not create": func(v *Volume) error {
			must(t, os.Mkdir(filepath.Join(v.Dir, "foreign"), 0o750))
			return os.RemoveAll(v.Own(""))
		},
		"upgrade Holdfast": func(v *Volume) error { return v.Change(func(m *State) { m.Format = stateFormat + 1 }) },
	} {
		v, err := openVolume(configIn(t.TempDir()))
		must(t, err)
		must(t, spoil(v))
		if _, err := reopen(t, v); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAVolumeHasOneAgent(t *testing.T) {
	t.Parallel()
	v, err := openVolume(configIn(t.TempDir()))
	must(t, err)
	if _, err := openVolume(configIn(v.Dir)); err == nil {
		t.Error("a second agent opened it")
	}
	must(t, v.lock.Close())
}

func TestInterruptedDataIsNeverInstalled(t *testing.T) {
	t.Parallel()
	v, err := openVolume(configIn(t.TempDir()))
	must(t, err)
	must(t, v.Stage())
	must(t, os.WriteFile(filepath.Join(v.Staging(), "half"), nil, 0o600))

	v, err = reopen(t, v)
	must(t, err)
	must(t, v.Stage())
	must(t, os.WriteFile(filepath.Join(v.Staging(), "whole"), nil, 0o600))
	must(t, v.Install())
	if Exists(filepath.Join(v.Data(), "half")) || !Exists(filepath.Join(v.Data(), "whole")) {
		t.Error("the data is not what the second attempt staged")
	}
}

func TestTheLargestPlanFits(t *testing.T) {
	t.Parallel()
	const big = 1<<62 - 1
	id := wire.Identity{Name: strings.Repeat("n", 63), Volume: strings.Repeat("v", 26), Process: 1<<32 - 1}
	plan := &wire.Plan{Primary: id, Notice: &wire.Notice{Message: strings.Repeat("m", 1024)}}
	for range 200 {
		plan.Terms = plan.Terms.Then(wire.Term{Epoch: big, Process: id.Process, After: big, Lossy: true})
	}
	for range 32 {
		plan.SyncReplicas = append(plan.SyncReplicas, wire.SyncReplica{ID: big, Identity: id, CatchUpTo: big, Leaving: true})
		plan.Clones = append(plan.Clones, wire.Clone{ID: big, Name: id.Name, Volume: id.Volume, Donor: id.Name, Address: strings.Repeat("f", 39)})
	}
	v, err := openVolume(configIn(t.TempDir()))
	must(t, err)
	must(t, v.Change(func(m *State) { m.Plan = plan }))
}
