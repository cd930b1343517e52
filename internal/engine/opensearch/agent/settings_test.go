package agent

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

const writtenPath = opensearchpod.ConfigDir + "/" + opensearchpod.SettingsFile

// wantSettings checks some of the settings that were written. Nil is for one that must be absent.
func (p testPod) wantSettings(want settings) {
	p.t.Helper()
	var got settings
	if err := yaml.Unmarshal([]byte(p.read(writtenPath)), &got); err != nil {
		p.t.Fatal(err)
	}
	for name, value := range want {
		if diff := cmp.Diff(value, got[name]); diff != "" {
			p.t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}

func TestSettings(t *testing.T) {
	const awareness = "cluster.routing.allocation.awareness.attributes"
	for reason, c := range map[string]struct {
		given, maps string
		want        settings
	}{
		"a node is known by its pod, and has a zone where there are none": {want: settings{
			"node.name": "logs-0", "node.attr.holdfast_member": "logs-0", "node.attr.holdfast_pod": "uid-0",
			"network.publish_host": "10.0.0.7", zoneSetting: "none", awareness: "zone",
		}},
		"the owner may change a default":     {given: awareness + ": []", want: settings{awareness: []any{}}},
		"no roles is not the default roles":  {given: "node.roles: []", want: settings{"node.roles": []any{}}},
		"text stays text":                    {given: `a: "no\nb: 010"` + "\nc: '010'", want: settings{"a": "no\nb: 010", "b": nil, "c": "010"}},
		"a host with too few maps uses none": {maps: "65530\n", want: settings{"node.store.allow_mmap": false}},
		"a host with enough maps uses them":  {maps: "262144\n", want: settings{"node.store.allow_mmap": true}},
		"nothing given turns TLS off": {
			given: "plugins.security.ssl.http.enabled: false", want: settings{"plugins.security.ssl.http.enabled": true},
		},
	} {
		t.Run(reason, func(t *testing.T) {
			p := newPod(t)
			p.write(settingsPath, c.given)
			p.write("/proc/sys/vm/max_map_count", c.maps)
			p.mustConfigure()
			p.wantSettings(c.want)
		})
	}
}

func TestALargeNumberKeepsItsDigits(t *testing.T) {
	const line = "script.max_size_in_bytes: 9007199254740993\n"
	p := newPod(t)
	p.write(settingsPath, line)
	p.mustConfigure()
	if got := p.read(writtenPath); !strings.Contains(got, line) {
		t.Errorf("no %q in:\n%s", line, got)
	}
}

// Or an owner's setting would be accepted and then silently overridden.
func TestTheLauncherOverridesOnlyWhatIsReserved(t *testing.T) {
	p := newPod(t)
	for _, fixed := range []settings{securitySettings(), p.nodeSettings(opensearchpod.Orders{Bootstrap: []string{"a"}})} {
		for name := range fixed {
			if !opensearchpod.IsReserved(name) {
				t.Errorf("%s is not reserved", name)
			}
		}
	}
	for name := range p.defaultSettings() {
		if opensearchpod.IsReserved(name) {
			t.Errorf("the default %s is reserved", name)
		}
	}
}
