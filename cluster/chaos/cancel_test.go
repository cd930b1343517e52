//go:build chaos

package chaos

import (
	"flag"
	"fmt"
	"testing"
	"time"

	. "holdfast.dev/holdfast/cluster/testbed"
)

var cuts = flag.Int("cuts", 50, "number of partitions and power cuts under cancelling clients")

// A commit that nobody cancels waits for good and holds up all behind it, which
// would hide the fault. So only Connector/J writes here, and seldom from afar.
func TestCancellingClientsLoseNothing(t *testing.T) {
	ctx, m := t.Context(), StartMariaDB(t, three)
	load := Got(m.IdleLoad(ctx))(t)
	defer load.Stop()
	Got(load.AddCancellers(Cancellers{Quick: 1, Slow: 2, Pause: 200 * time.Millisecond}))(t)

	mixes := []Cancellers{{Quick: 16, Pause: 50 * time.Millisecond}, {Slow: 16}, {Quick: 4, Slow: 12, Pause: 50 * time.Millisecond}}
	faults := []Fault{Partition, Partition, Partition, PowerOff}
	all := Reads{Margin: time.Hour}
	for i := range *cuts {
		f, mix, hold := faults[i%len(faults)], mixes[i%len(mixes)], 2*time.Second
		if i == 0 {
			hold = 40 * time.Second
		}
		Must(t, m.Undamp(ctx))
		reads := Got(load.CutOff(ctx, f, mix, hold))(t)
		all = Reads{Answered: all.Answered + reads.Answered, Stale: all.Stale + reads.Stale, Margin: min(all.Margin, reads.Margin)}
		t.Logf("%d: %s under %d quick and %d slow writers: reads %+v; so far %d of %d rows lost",
			i+1, f.Name, mix.Quick, mix.Slow, reads, Got(load.Lost(ctx))(t), len(load.Acks()))
		Must(t, m.AwaitPlatform(ctx))
	}
	fmt.Printf("FIGURE %d partitions and power cuts: %d of %d acknowledged rows lost, reads %+v\n", *cuts, Got(load.Lost(ctx))(t), len(load.Acks()), all)
	if all.Stale > 0 {
		t.Errorf("%d reads were answered by a primary that had been replaced", all.Stale)
	}
	Must(t, load.Verify(ctx))
}
