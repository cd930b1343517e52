package agent

import (
	"os"
	"testing"
	"testing/synctest"
	"time"
)

const (
	bootstrapSetting = "cluster.initial_cluster_manager_nodes"
	zoneSetting      = "node.attr.zone"
)

func TestAnEmptyNodeWaitsForOrders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPod(t)
		p.write(commitPath, recorded(t, "2.19.1-never-joined"))
		p.write(ordersPath, "")
		waiting := p.waits()
		if !waiting() {
			t.Fatal("started with no orders")
		}
		p.write(ordersPath, `{"bootstrap": "garbled`)
		if !waiting() {
			t.Fatal("started with orders that cannot be read")
		}
		p.write(ordersPath, `{"zone": "a", "bootstrap": ["logs-0"], "fromANewerProvider": true}`)
		if waiting() {
			t.Fatal("did not start with orders")
		}
		p.wantSettings(settings{zoneSetting: "a", bootstrapSetting: []any{"logs-0"}})
	})
}

func TestANodeWithDataNeverBootstraps(t *testing.T) {
	p := newPod(t)
	p.write(ordersPath, `{"bootstrap": ["logs-0"]}`)
	p.mustConfigure()

	p.write(commitPath, recorded(t, "2.19.1-joined"))
	p.mustConfigure()
	p.wantSettings(settings{bootstrapSetting: nil})
}

func TestANodeWithDataStartsWithoutOrdersInTheZoneItRemembers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPod(t)
		p.write(ordersPath, `{"zone": "b"}`)
		p.mustConfigure()

		p.write(commitPath, recorded(t, "2.19.1-joined"))
		p.write(ordersPath, "")
		if p.waits()() {
			t.Fatal("stayed down for lack of orders")
		}
		p.wantSettings(settings{zoneSetting: "b"})
	})
}

func TestANodeStartsThoughItCannotNoteItsZone(t *testing.T) {
	p := newPod(t)
	if err := os.Mkdir(p.path(zoneFile), 0o755); err != nil {
		t.Fatal(err)
	}
	p.write(ordersPath, `{"zone": "b"}`)
	p.mustConfigure()
	p.wantSettings(settings{zoneSetting: "b"})
}

func TestOnlyAnotherLaunchRestartsANode(t *testing.T) {
	for orders, want := range map[string]bool{`{"launch": "1"}`: true, `{"zone": "a"}`: false} {
		synctest.Test(t, func(t *testing.T) {
			p := newPod(t)
			p.write(ordersPath, `{"launch": "0"}`)
			restarts := make(chan bool, 1)
			go func() { restarts <- p.awaitNextLaunch(t.Context(), "0") }()
			for _, same := range []string{"", `{"laun`, `{"zone": "b", "launch": "0"}`} {
				p.write(ordersPath, same)
				if time.Sleep(time.Minute); len(restarts) > 0 {
					t.Fatalf("the orders %q ended the wait", same)
				}
			}
			p.write(ordersPath, orders)
			if got := <-restarts; got != want {
				t.Errorf("with the orders %s, restarting is %t", orders, got)
			}
		})
	}
}
