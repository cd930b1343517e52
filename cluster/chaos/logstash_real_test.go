//go:build chaos

package chaos

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	. "holdfast.dev/holdfast/cluster/testbed"
)

// The stand-in has no Ruby, whose rules for a temporary directory plugins such as s3 depend on.
func TestLogstashHasATemporaryDirectoryAndAReadOnlyRoot(t *testing.T) {
	if os.Getenv("LAB_LOGSTASH_IMAGE") == "" {
		t.Skip("it needs a real Logstash in LAB_LOGSTASH_IMAGE")
	}
	sink, l := NewSink(t), For(t).Logstash("LogstashClaim")
	const probe = `filter { ruby { code => "require 'tmpdir'; require 'tempfile'
		ruby = Tempfile.create { |f| f.write('abc') }; jvm = java.io.File.createTempFile('probe', nil).delete
		root = begin File.write('/usr/share/logstash/probe', ''); rescue SystemCallError, IOError => e; e.message[/Read-only/]; end
		event.set('note', [Dir.mktmpdir { 'dir' }, ruby, jvm, root].join(' '))" } }`
	l.Create(t, "replicas: 1, pipelines: ["+Pipeline("main", HTTPInput, probe, sink.Output())+"]")
	l.AwaitApplied(t)
	events := l.Send(t, 0, 1)
	l.Await(t, "the event", sink.Has(events))
	if got, want := sink.Note(events[0]), "dir 3 true Read-only"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	l.Await(t, "the health report", func() error {
		var report string
		if err := l.API(t).Do(t.Context(), http.MethodGet, "/_health_report", "", &report); err != nil || !strings.Contains(report, `"state":"RUNNING"`) {
			return fmt.Errorf("%s: %v", report, fmt.Sprint(err))
		}
		return nil
	})
}
