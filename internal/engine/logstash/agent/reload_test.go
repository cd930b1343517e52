//go:build linux

package agent

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

func TestAnEditReloadsItsPipelineByteForByte(t *testing.T) {
	out, in := newSink(t), door(freePort())
	first, other := define("main", in.input(), out.http()), define("other", door(freePort()).input(), out.http())
	p := newPod(t, first, other).boot()
	p.awaitRunning(first, other)
	before := p.entries()

	const awkward = "'a' \\\"b\\\" \\n\r\n\t#{c} %{d} }{ 日本語 \U0001F600 $(e) `f`"
	second := define("main", "# ${UNSET} is no variable here\r", in.input(), `filter { mutate { add_field => { "note" => "`+awkward+`" } } }`, out.http(), "# no line end")
	p.list(second, other)
	p.awaitRunning(second)
	p.send(in, "e", 1)
	p.awaitDelivery(out, "e", 1)

	after := p.entries()
	if text, err := os.ReadFile(after[0].Path); err != nil || string(text) != string(second.Text) {
		t.Errorf("Logstash reads %q, %v", text, err)
	}
	if e, _ := out.events.Load("e0"); e.(map[string]any)["note"] != awkward {
		t.Errorf("The event is %q", e)
	}
	if p.starts() != 1 || before[1] != after[1] {
		t.Errorf("An edit touches nothing else: %d starts, and %+v became %+v", p.starts(), before[1], after[1])
	}
}

func TestABrokenEditShowsItsErrorAndTheLastRevisionRuns(t *testing.T) {
	for name, tc := range map[string]struct{ text, want string }{
		"Syntax":   {"output { http { url = 1 } }", `"=>" at line 2, column 21`},
		"Plugin":   {"output { nowhere {} }", "Couldn't find any output plugin named 'nowhere'"},
		"Setting":  {"output { http { uri => 1 } }", "Unknown setting 'uri' for http"},
		"Variable": {`output { http { url => "${UNSET}" } }`, "Cannot evaluate `${UNSET}`"},
		"Output":   {`output { opensearch { cacert => "/none" } }`, "no certificate in /none"},
		"Input":    {`input { pipeline { address => a1 } pipeline { address => a1 } }`, "already bound"},
	} {
		t.Run(name, func(t *testing.T) {
			out, in := newSink(t), door(freePort())
			good, bad := define("main", in.input(), out.http()), define("main", in.input(), tc.text)
			p := newPod(t, good)
			p.write(logstashpod.HomeDir+"/VERSION", "8.19.20")
			p.boot().awaitRunning(good)
			fallenBack := func(s logstashpod.Status) bool {
				st := of(s, "main")
				return s.Serving && st.State == logstashpod.Running && st.Revision == good.Revision && st.Faulty == bad.Revision && strings.Contains(st.Error, tc.want)
			}
			p.list(bad)
			p.await("the error", fallenBack)
			if why := of(p.Status(), "main").Error; strings.Contains(why, "127.0.0.1") || saysNothing.MatchString(why) {
				t.Errorf("The error quotes the pipeline, or is padded: %s", why)
			}

			must(t, p.terminate())
			p.boot().await("a new container to fall back too", fallenBack)

			// Logstash would not start a pipeline again that it takes to be unchanged.
			p.list(good)
			p.awaitRunning(good)
			p.send(in, "e", 3)
			p.awaitDelivery(out, "e", 3)
		})
	}
}

func TestAPipelineThatNeverRanHoldsUpNoOther(t *testing.T) {
	out := newSink(t)
	good, bad := define("main", door(freePort()).input(), out.http()), define("new", "input {")
	p := newPod(t, good, bad).boot()
	p.await("the error", func(s logstashpod.Status) bool {
		return s.Serving && of(s, "new").State == logstashpod.Failed && of(s, "new").Error != ""
	})
	mended := define("new", door(freePort()).input(), out.http())
	p.list(good, mended)
	p.awaitRunning(good, mended)
}

func TestAFailureThatPassesNeedsNoEdit(t *testing.T) {
	out, in := newSink(t), door(freePort())
	holder := define("holder", "input { pipeline { address => shared } }", out.http())
	first, second := define("main", in.input(), out.http()), define("main", in.input(), "input { pipeline { address => shared } }", out.http())
	p := newPod(t, holder, first).boot()
	p.awaitRunning(holder, first)
	p.list(holder, second)
	p.await("the error", func(s logstashpod.Status) bool { return strings.Contains(of(s, "main").Error, "already bound") })
	p.list(second)
	p.awaitRunning(second)
}

func TestAnInputThatCannotListenIsReported(t *testing.T) {
	in := door(freePort())
	taken, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", int(in)))
	must(t, err)
	main := define("main", in.input(), newSink(t).http())
	p := newPod(t, main).boot()
	p.await("the error", func(s logstashpod.Status) bool {
		return strings.Contains(of(s, "main").Error, "address already in use")
	})
	must(t, taken.Close())
	p.awaitRunning(main)
}

func TestAnOutputThatIsDownCanBeReplaced(t *testing.T) {
	dead, out, in := newSink(t), newSink(t), door(freePort())
	dead.down.Store(true)
	first, second := define("main", in.input(), dead.openSearch()), define("main", in.input(), out.openSearch())
	p := newPod(t, first).boot()
	p.send(in, "e", 200)
	p.awaitRunning(first)
	p.list(second)
	p.awaitRunning(second)
	p.awaitDelivery(out, "e", 200)
}

func TestAPipelineThatIsSlowToStartIsWaitedFor(t *testing.T) {
	out, in := newSink(t), door(freePort())
	out.down.Store(true)
	first := define("main", in.input(), out.http())
	p := newPod(t, first).boot()
	p.send(in, "e", 5)
	p.awaitRunning(first)

	// The output's start lasts as long as this pipe stays open.
	must(t, syscall.Mkfifo(p.path("pipe"), 0o600))
	p.list(define("main", in.input(), `output { opensearch { cacert => "`+p.path("pipe")+`" } }`))
	pipe, err := os.OpenFile(p.path("pipe"), os.O_WRONLY, 0)
	must(t, err)
	time.Sleep((stopPatience + 10) * p.Second)
	if st := of(p.Status(), "main"); p.starts() != 1 || st.State != logstashpod.Reloading {
		t.Errorf("Logstash started %d times, and the pipeline is %+v", p.starts(), st)
	}
	out.down.Store(false)
	must(t, errors.Join(os.Remove(p.path("pipe")), pipe.Close()))
	p.awaitDelivery(out, "e", 5)
}

func TestAQueueFollowsItsShareWithoutARestart(t *testing.T) {
	out, in := newSink(t), door(freePort())
	out.down.Store(true)
	main := define("main", in.input(), out.openSearch())
	p := newPod(t, main).boot()
	p.send(in, "e", 5)
	p.awaitRunning(main)

	main.QueueBytes *= 2
	other := define("other", door(freePort()).input(), out.http())
	p.list(main, other)
	p.awaitRunning(main, other)
	if got := p.entries()[0].QueueSize; got != "16384kb" {
		t.Errorf("A reload would hang while the output is down, and the queue has room. Its size is %s", got)
	}
	out.down.Store(false)
	p.await("the new size", func(logstashpod.Status) bool { return p.entries()[0].QueueSize == "32768kb" })
	p.send(in, "f", 5)
	p.awaitDelivery(out, "f", 5)
	if !out.has("e", 5) || p.starts() != 1 {
		t.Errorf("Logstash started %d times, or events are missing", p.starts())
	}
}

func TestAQueueTakesItsShareOnceThereIsRoom(t *testing.T) {
	main := define("main", door(freePort()).input(), newSink(t).http())
	p := newPod(t, main)
	var free atomic.Int64
	free.Store(10 << 20)
	p.freeBytes = func(string) (int64, error) { return free.Load(), nil }
	p.boot().awaitRunning(main)
	cramped := p.entries()[0]
	free.Store(12 << 20)
	time.Sleep(5 * p.Second)
	if got := p.entries()[0]; got != cramped || got.QueueSize != "9216kb" {
		t.Errorf("A little more room is worth no reload: %+v became %+v", cramped, got)
	}
	free.Store(20 << 20)
	p.await("the whole share", func(logstashpod.Status) bool { return p.entries()[0].QueueSize == "16384kb" })
}

func TestAPipelineWhoseInputEndsIsEmptiedAndNotRepeated(t *testing.T) {
	out := newSink(t)
	out.down.Store(true)
	once := define("once", `input { generator { count => 300 message => "e0" } }`, out.http())
	p := newPod(t, once).boot()
	p.await("the input to end", func(s logstashpod.Status) bool {
		return of(s, "once").State == logstashpod.Finished || of(s, "once").Error != ""
	})
	out.down.Store(false)
	p.await("an empty queue", func(s logstashpod.Status) bool {
		return s.Serving && of(s, "once") == logstashpod.PipelineStatus{ID: "once", State: logstashpod.Finished, Revision: once.Revision} &&
			readQueue(p.path(queuesDir, "once")) == queue{} && out.has("e", 1)
	})
}

func TestTheOpenSearchOutputIsInstalledInACopy(t *testing.T) {
	out := newSink(t)
	main := define("main", door(freePort()).input(), `filter { mutate { add_field => { "a" => "${OPENSEARCH_PASSWORD}${KEY}" } } }`, out.openSearch())
	p := newPod(t, main)
	p.write(logstashpod.HomeDir+"/Gemfile", "")
	p.write(logstashpod.OpenSearchDir+"/password", "first")
	p.write(logstashpod.VariablesDir+"/00/KEY", "value")
	p.boot().awaitRunning(main)
	if gems, _ := os.ReadFile(p.path(logstashpod.HomeDir, "Gemfile")); len(gems) > 0 {
		t.Errorf("The image is read-only, and its Gemfile has %q", gems)
	}

	if gems, _ := os.ReadFile(p.path(copyDir, "Gemfile")); string(gems) != `gem "logstash-output-opensearch", "2.1.1"`+"\n" {
		t.Errorf("The version is not pinned: %q", gems)
	}
	code, err := os.ReadFile(p.path(copyDir, "vendor/bundle/jruby/3.4.0/gems/logstash-output-opensearch-2.1.1-java/lib/logstash/outputs/opensearch/template_manager.rb"))
	if err != nil || !strings.Contains(string(code), "File.exist?(") {
		t.Errorf("The output calls what Ruby has dropped: %q, %v", code, err)
	}

	before := p.entries()[0].Path
	p.write(logstashpod.OpenSearchDir+"/ca.crt", "another")
	p.await("a new CA to reload the pipeline", func(logstashpod.Status) bool { return p.entries()[0].Path != before })
	p.write(logstashpod.OpenSearchDir+"/password", "second")
	p.await("word of the new password", func(s logstashpod.Status) bool { return s.OldVariables })
}

func TestALogstashThatExitsSaysWhy(t *testing.T) {
	p := newPod(t, define("main", "input {}"))
	p.write(logstashpod.SettingsDir+"/"+logstashpod.SettingsFile, `{"pipelin.workers": 2}`)
	err := <-p.boot().ended
	p.ended = nil
	if said, _ := os.ReadFile(p.path("/dev/termination-log")); err == nil || !strings.HasPrefix(string(said), logstashpod.ExitPrefix) || !strings.Contains(string(said), `"pipelin.workers" doesn't exist`) {
		t.Errorf("The container ends with %v, and says %q", err, said)
	}
}
