//go:build linux

package agent

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

func (p *pod) awaitDrained(order string) {
	p.t.Helper()
	p.await("the drain to end", func(s logstashpod.Status) bool { return s.Drained && s.Drain == order && !s.Serving })
}

func (p *pod) awaitClosed(d door) {
	p.t.Helper()
	p.await("the input to close", func(logstashpod.Status) bool {
		c, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", int(d)))
		return err != nil || c.Close() != nil
	})
}

func TestADrainHoldsUntilTheOutputIsBack(t *testing.T) {
	for name, output := range map[string]func(*sink) string{"AnOutputThatLetsGo": (*sink).http, "AnOutputThatHangsOn": (*sink).openSearch} {
		t.Run(name, func(t *testing.T) {
			out, in := newSink(t), door(freePort())
			out.down.Store(true)
			p := newPod(t, define("main", in.input(), output(out))).boot()
			p.send(in, "e", 40)
			kept, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", int(in)))
			must(t, err)
			defer kept.Close()
			fmt.Fprint(kept, "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 3\r\n\r\ne40")
			rsp, err := http.ReadResponse(bufio.NewReader(kept), nil)
			must(t, err)
			must(t, rsp.Body.Close())

			p.order("1")
			p.awaitWaiting("main", 41)
			p.awaitClosed(in)
			if _, err := io.ReadAll(kept); err != nil {
				t.Errorf("A connection that was open is closed too: %v", err)
			}

			must(t, p.terminate())
			p.boot().awaitWaiting("main", 41)
			p.await("Logstash to answer", func(s logstashpod.Status) bool { return of(s, "main").Revision != "" })
			if s := p.Status(); in.post("late") || s.Drained || s.Serving {
				t.Errorf("A new container goes on with the drain: %+v", s)
			}

			out.down.Store(false)
			p.awaitDrained("1")
			if !out.has("e", 41) {
				t.Error("It is drained before every event has arrived")
			}
		})
	}
}

func TestADrainUnderLoadLosesNothing(t *testing.T) {
	out, in := newSink(t), door(freePort())
	front, back := define("front", in.input(), `output { pipeline { send_to => [back] } }`), define("back", "input { pipeline { address => back } }", out.openSearch())
	p := newPod(t, front, back).boot()
	p.awaitRunning(front, back)
	p.send(in, "e", 1)
	p.order("1")
	taken := 1
	for in.post(fmt.Sprint("e", taken)) {
		taken++
	}
	p.awaitDrained("1")
	if !out.has("e", taken) {
		t.Errorf("Some of %d events are missing", taken)
	}

	p.order("")
	p.awaitRunning(front, back)
	p.send(in, "f", 3)
	p.awaitDelivery(out, "f", 3)
}

func TestADrainTakesANewSecret(t *testing.T) {
	dead, out, in := newSink(t), newSink(t), door(freePort())
	dead.down.Store(true)
	p := newPod(t, define("main", in.input(), `output { opensearch { hosts => ["${URL}"] } }`))
	p.write(logstashpod.VariablesDir+"/00/URL", dead.URL)
	p.boot().send(in, "e", 5)
	p.order("1")
	p.await("the drain to hold in a new Logstash", func(s logstashpod.Status) bool { return p.starts() == 2 && of(s, "main").Waiting == 5 })
	p.write(logstashpod.VariablesDir+"/00/URL", out.URL)
	p.awaitDrained("1")
	if !out.has("e", 5) {
		t.Error("Events are missing")
	}
}

func TestADrainNeedsNoLogstashForEmptyQueues(t *testing.T) {
	p := newPod(t, define("main", "input {"))
	p.order("1")
	p.boot().awaitDrained("1")
	if p.starts() > 0 {
		t.Error("Logstash was started")
	}
}

func TestARenamedPipelineIsDrainedAndHoldsUpNothing(t *testing.T) {
	out, other, in := newSink(t), newSink(t), door(freePort())
	out.down.Store(true)
	old := define("old", in.input(), out.openSearch())
	p := newPod(t, old).boot()
	p.send(in, "e", 30)
	p.awaitRunning(old)

	renamed := define("new", in.input(), other.http())
	p.list(renamed)
	p.awaitWaiting("old", 30)
	p.awaitRunning(renamed)
	edited := define("new", in.input(), other.http(), "# edited")
	p.list(edited)
	p.awaitRunning(edited)
	p.send(in, "f", 3)
	p.awaitDelivery(other, "f", 3)

	// Only the volume knows the old pipeline now.
	must(t, p.terminate())
	p.boot().awaitWaiting("old", 30)
	out.down.Store(false)
	p.await("the old pipeline to go", func(s logstashpod.Status) bool {
		_, err := os.Stat(p.path(queuesDir, "old"))
		return of(s, "old").ID == "" && os.IsNotExist(err)
	})
	if !out.has("e", 30) {
		t.Error("It went before every event had arrived")
	}
}

func TestRemovedPipelinesThatFeedEachOtherDrain(t *testing.T) {
	out, in := newSink(t), door(freePort())
	front := define("front", in.input(), out.http(), `output { pipeline { send_to => [back] } }`)
	last := newSink(t)
	back, stays := define("back", "input { pipeline { address => back } }", last.http()), define("stays", door(freePort()).input())
	out.down.Store(true)
	p := newPod(t, front, back, stays).boot()
	p.send(in, "e", 10)
	p.list(stays)
	p.awaitWaiting("front", 10)
	p.awaitClosed(in)
	out.down.Store(false)
	p.await("both to go", func(s logstashpod.Status) bool { return len(s.Pipelines) == 1 })
	if !last.has("e", 10) {
		t.Error("Events are missing")
	}
}

func TestWhatIsLeftOnTheVolumeIsTold(t *testing.T) {
	out, in := newSink(t), door(freePort())
	main, stays := define("main", in.input(), out.openSearch()), define("stays", door(freePort()).input())
	p := newPod(t, main, stays).boot()
	p.send(in, "unfit", 2)
	p.send(in, "e", 1)
	p.awaitDelivery(out, "e", 1)
	p.list(stays)
	p.await("word of the dead letters", func(s logstashpod.Status) bool {
		return of(s, "main").State == logstashpod.Removed && of(s, "main").DeadLetterBytes > 0
	})

	out.down.Store(true)
	p.list(main, stays)
	p.send(in, "f", 4)
	must(t, p.terminate())
	if !strings.Contains(p.log.String(), "pipeline=main events=4") {
		t.Error("A pod that ends with events says so")
	}

	must(t, os.RemoveAll(p.path(keptDir)))
	p.list(stays)
	p.order("1")
	p.boot().await("word of the queue", func(s logstashpod.Status) bool {
		return of(s, "main").State == logstashpod.Stranded && of(s, "main").Waiting == 4 && !s.Drained
	})
	out.down.Store(false)
	p.list(main, stays)
	p.awaitDrained("1")
	if !out.has("f", 4) || of(p.Status(), "main").DeadLetterBytes == 0 {
		t.Errorf("Events are missing, or the dead letters are not told: %+v", p.Status())
	}
}

func TestAQueueIsCountedAfterACrash(t *testing.T) {
	out, in := newSink(t), door(freePort())
	main := define("main", in.input(), out.http())
	main.QueueBytes = 4 << 20
	p := newPod(t, main).boot()
	p.send(in, "e", 5)
	p.await("an empty queue", func(logstashpod.Status) bool {
		return out.has("e", 5) && readQueue(p.path(queuesDir, "main")) == queue{}
	})
	out.down.Store(true)
	// Over several pages, and past the last checkpoint.
	p.send(in, strings.Repeat("x", 100<<10), 25)
	p.await("Logstash to be running", func(s logstashpod.Status) bool { return s.Serving })
	must(t, p.process.cmd.Process.Signal(syscall.SIGKILL))
	if err := <-p.ended; err == nil {
		t.Error("The container ends as if nothing had happened")
	}
	p.ended = nil
	if q := readQueue(p.path(queuesDir, "main")); q.events != 25 || q.err != nil || q.fullPageBytes != 2<<20 {
		t.Errorf("The queue is %+v", q)
	}

	p.write(queuesDir+"/main/checkpoint.head", "damaged")
	if q := (&pipeline{queue: readQueue(p.path(queuesDir, "main"))}); !q.holdsEvents() {
		t.Error("A queue that cannot be read counts as empty")
	}
}
