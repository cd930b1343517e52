package catalog

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

var builtin = Builtin{
	Repository: "docker.io/maker/engine",
	Engine: Engine{
		DefaultVersion: "1",
		Versions:       []Release{{Version: "1.10.0"}, {Version: "2.0.0"}, {Version: "1.1.0"}, {Version: "1.9.0"}},
		Images:         map[string]string{"ui": "docker.io/maker/ui"},
	},
	Check: func(v Version) error {
		if v.Compare("1") < 0 {
			return errors.New("write 1.0.0 or later")
		}
		return nil
	},
}

func parse(t *testing.T, data string) (Overrides, error) {
	t.Helper()
	b, err := yaml.YAMLToJSON([]byte(data))
	if err != nil {
		t.Fatal(err)
	}
	return Parse(b, map[string]Builtin{"e": builtin})
}

func TestParse(t *testing.T) {
	cases := map[string]struct{ data, want string }{
		"NoData":          {data: "null"},
		"Digest":          {data: "engines: {e: {versions: [{version: 1.0.0, image: 'r.example.com:5000/a/b:1@sha256:" + strings.Repeat("a", 64) + "'}]}}"},
		"Misspelt":        {data: "engines: {e: {limit: {}}}", want: `unknown field "engines.e.limit": correct or remove it`},
		"UnknownEngine":   {data: "engines: {f: {}}", want: `supported values: "e"`},
		"Unquoted":        {data: "engines: {e: {defaultVersion: 1.10}}", want: "defaultVersion is a number: add quotes"},
		"WrongType":       {data: "imagePullSecrets: pull", want: "imagePullSecrets cannot be of the type string"},
		"RegistryAsURL":   {data: "registry: https://r.example.com", want: "write a host and an optional path"},
		"BadSecret":       {data: "imagePullSecrets: [A_B]", want: "data.imagePullSecrets[0]"},
		"BadNamespace":    {data: "providerNamespace: a.b", want: "data.providerNamespace"},
		"BadScraper":      {data: "scrapers: [{}]", want: "write podSelector"},
		"NoScrapers":      {data: "scrapers: []", want: "list at least one"},
		"NoVersions":      {data: "engines: {e: {versions: []}}", want: "list at least one"},
		"Series":          {data: `engines: {e: {versions: [{version: "1.1"}]}}`, want: "all three numbers"},
		"Twice":           {data: "engines: {e: {versions: [{version: 1.1.0}, {version: 1.1.0}]}}", want: "Duplicate"},
		"Unsupported":     {data: "engines: {e: {versions: [{version: 0.9.0}]}}", want: "write 1.0.0 or later"},
		"BadImage":        {data: "engines: {e: {versions: [{version: 1.1.0, image: a b}]}}", want: "such as docker.io/maker/engine:1.1.0"},
		"UnknownImage":    {data: "engines: {e: {images: {web: a/b}}}", want: `supported values: "ui"`},
		"BadUIImage":      {data: "engines: {e: {images: {ui: a b}}}", want: "such as docker.io/maker/ui"},
		"DefaultUnlisted": {data: `engines: {e: {defaultVersion: "3"}}`, want: "covers a listed version"},
		"SizeInGB":        {data: "engines: {e: {storageSize: 1GB}}", want: "as in 10Gi"},
		"SizeInMilli":     {data: "engines: {e: {limits: {storageSize: 100m}}}", want: "write at least 256Mi"},
		"AboveLimit":      {data: "engines: {e: {resources: {requests: {cpu: 2}, limits: {cpu: 1}}}}", want: "write at most the limit"},
		"BadType":         {data: "engines: {e: {limits: {serviceTypes: [Ingress]}}}", want: "supported values"},
		"PrivateKey":      {data: "backups: {recipients: [AGE-SECRET-KEY-1X]}", want: "not a public key"},
		"SharedRole":      {data: "{podIdentity: {aws: {}}, backups: {default: {s3: {endpoint: 'https://s3.example', bucket: abc, roleARN: 'arn:all'}}}}", want: "can read each other's"},
		"UntrustedCloud":  {data: "backups: {default: {gcs: {bucket: abc}}}", want: "add its cloud to podIdentity"},
		"DefaultNowhere":  {data: "backups: {default: {retention: 3d}}", want: "write one of s3, azure and gcs"},
		"PlainIssuer":     {data: "podIdentity: {aws: {tokenService: 'http://sts.example'}}", want: "https://"},
		"Large":           {data: "registry: " + strings.Repeat("a", maxBytes), want: "under 32 KiB"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := parse(t, tc.data)
			otherError := err != nil && !strings.Contains(err.Error(), tc.want)
			if (err == nil) != (tc.want == "") || otherError {
				t.Errorf("got %v, want %q", err, tc.want)
			}
		})
	}
}

func TestResolve(t *testing.T) {
	cases := map[string]struct {
		reason, data string
		constraint   Version
		was          Release
		want         string // The image, or the error.
	}{
		"Default":     {reason: "Versions are ordered by number.", want: "docker.io/maker/engine:1.10.0"},
		"Series":      {reason: "1.1 does not cover 1.10.", constraint: "1.1", want: "docker.io/maker/engine:1.1.0"},
		"OwnDefault":  {reason: "The platform chooses.", data: `engines: {e: {defaultVersion: "2"}}`, want: "docker.io/maker/engine:2.0.0"},
		"DefaultGone": {reason: "Without the built-in default it is the newest.", data: "engines: {e: {versions: [{version: 3.0.0}, {version: 2.5.0}]}}", want: "docker.io/maker/engine:3.0.0"},
		"Replaced":    {reason: "A list replaces the built-in one.", data: "engines: {e: {versions: [{version: 3.0.0}]}}", constraint: "1", want: `spec.version "1" is not on offer: write one of "3.0.0"`},
		"Mirror":      {reason: "A built-in image moves.", data: "registry: m.example.com/hub", want: "m.example.com/hub/maker/engine:1.10.0"},
		"OwnImage":    {reason: "The platform's does not.", data: "{registry: m.example.com, engines: {e: {versions: [{version: 1.0.0, image: q.io/x}]}}}", want: "q.io/x"},
		"Relisted":    {reason: "A running version follows its entry.", data: "registry: m.example.com", was: Release{Version: "1.1.0", Image: "old"}, want: "m.example.com/maker/engine:1.1.0"},
		"Unlisted":    {reason: "Without one it keeps its image.", was: Release{Version: "1.2.0", Image: "old"}, want: "old"},
		"NoImage":     {reason: "Another version is no stand-in.", was: Release{Version: "1.2.0"}, want: "the data was written by version 1.2.0, for which there is no image: ask the platform team to offer it"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			o, err := parse(t, tc.data)
			if err != nil {
				t.Fatal(err)
			}
			r, err := o.Over("e", builtin, "").Resolve(tc.constraint, "", History{Current: tc.was, Minimum: tc.was})
			got := r.Image
			if err != nil {
				got = err.Error()
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestAgentImageFollowsTheRegistry(t *testing.T) {
	for image, want := range map[string]string{
		"r.example.com/team/agent:v1":     "m.example.com/hub/team/agent:v1",
		"localhost/agent:v1":              "m.example.com/hub/agent:v1",
		"team/agent:v1":                   "m.example.com/hub/team/agent:v1",
		"m.example.com/hub/team/agent:v1": "m.example.com/hub/team/agent:v1",
	} {
		if got := (Overrides{Platform: Platform{Registry: "m.example.com/hub"}}).Over("e", builtin, image).AgentImage; got != want {
			t.Errorf("%s: got %s, want %s", image, got, want)
		}
	}
}

func TestImage(t *testing.T) {
	digest := "r.example.com/ui@sha256:" + strings.Repeat("a", 64)
	for data, want := range map[string]string{
		"null":                         "docker.io/maker/ui:1.9.0",
		"registry: r.example.com:5000": "r.example.com:5000/maker/ui:1.9.0",
		"engines: {e: {images: {ui: 'r.example.com:5000/ui'}}}":                           "r.example.com:5000/ui:1.9.0",
		"{registry: m.example.com, engines: {e: {images: {ui: 'own.example.com/ui:7'}}}}": "own.example.com/ui:7",
		"engines: {e: {images: {ui: '" + digest + "'}}}":                                  digest,
	} {
		o, err := parse(t, data)
		if got := o.Over("e", builtin, "").Image("ui", "1.9.0"); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", data, got, err, want)
		}
	}
}
