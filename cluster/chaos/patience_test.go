//go:build chaos && linux

package chaos

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	. "holdfast.dev/holdfast/cluster/testbed"
)

var endured = flag.Duration("endure", 10*time.Minute, "how long a load or a bad network lasts")

func TestFullCPULoadCausesNoFailover(t *testing.T) {
	endure(t, "full CPU load", func(ctx context.Context) {
		var burners sync.WaitGroup
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8 * runtime.NumCPU()))
		for range 4 * runtime.NumCPU() {
			burners.Go(func() {
				for sum := [sha256.Size]byte{}; ctx.Err() == nil; {
					sum = sha256.Sum256(sum[:])
				}
			})
		}
		burners.Wait()
	})
}

func TestASlowLossyNetworkCausesNoFailover(t *testing.T) {
	endure(t, "5 ms of delay and 1% loss", func(ctx context.Context) {
		stop := ImpairNetwork(t, 5*time.Millisecond, 0.01)
		<-ctx.Done()
		stop()
	})
}

func endure(t *testing.T, name string, hardship func(context.Context)) {
	t.Helper()
	m := StartMariaDB(t, three)
	load, before := StartLoad(t, m), Got(m.Plan(t.Context()))(t)
	ctx, cancel := context.WithTimeout(t.Context(), *endured)
	defer cancel()
	hardship(ctx)

	after := Got(m.Plan(t.Context()))(t)
	if after.Epoch != before.Epoch {
		t.Errorf("the epoch went from %d to %d", before.Epoch, after.Epoch)
	}
	fmt.Printf("FIGURE %v of %s: %d failovers, %d other changes of plan, %d writes, longest gap %v\n",
		*endured, name, after.Epoch-before.Epoch, after.Serial-before.Serial, len(load.Acks()), load.Acks().LongestGap(time.Time{}))
	Must(t, load.Verify(t.Context()))
}
