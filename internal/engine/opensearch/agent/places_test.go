package agent

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"holdfast.dev/holdfast/internal/backup/store/storetest"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

var share = opensearchpod.Place{Access: opensearchpod.Access{Dir: "/share"}, Path: "ns/db"}

func TestTheReportListsHistoriesThatHoldOrMayHoldABackup(t *testing.T) {
	p := newPod(t)
	p.Places.Backup = share
	repository := func(history, contents string, files ...string) {
		dir := "/share/ns/db/" + history + "/"
		p.write(dir+"index.latest", "\x00\x00\x00\x00\x00\x00\x01\x02")
		p.write(dir+"index-258", contents)
		for _, file := range files {
			p.write(dir+file, "")
		}
	}
	repository("20260101-000000-whole", `{"snapshots": [{"name": "20260102-000000", "state": 1}, {"name": "20260103-000000", "state": 3}, {"name": "by-hand", "state": 1}]}`)
	repository("20260201-000000-partial", `{"snapshots": [{"name": "20260202-000000", "state": 3}]}`, "snap-x.dat")
	repository("20260301-000000-damaged", `{"snapsh`, "snap-x.dat")
	p.write("/share/ns/db/20260401-000000-begun/tests-x/master.dat", "")
	p.write("/share/ns/db/notes/snap-x.dat", "")
	if err := p.Prepare(t.Context()); err != nil {
		t.Fatal(err)
	}
	const want = `{"hasData":false,"backup":{"histories":[{"name":"20260101-000000-whole","last":"20260102-000000"},{"name":"20260301-000000-damaged"}]}}`
	if got := p.read(terminationLog); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTheReportFitsATerminationMessage(t *testing.T) {
	p := newPod(t)
	p.Places = opensearchpod.Places{Backup: share, Restore: share}
	for year := 2000; year < 2100; year++ {
		dir := fmt.Sprintf("/share/ns/db/%d0101-000000-0123456789abcdef/", year)
		p.write(dir+"index.latest", string(make([]byte, 8)))
		p.write(dir+"index-0", `{"snapshots": [{"name": "20260102-000000", "state": 1}]}`)
	}
	if err := p.Prepare(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := p.read(terminationLog); len(got) > 4096 || !json.Valid([]byte(got)) || !strings.Contains(got, "20990101") {
		t.Errorf("the report has %d bytes: %s", len(got), got)
	}
}

func TestAPlaceThatCannotBeReadIsNotEmpty(t *testing.T) {
	for want, place := range map[string]opensearchpod.Place{"volume": share, "no Secret keys": {Access: opensearchpod.Access{Secret: "keys"}}} {
		if got := newPod(t).survey(t.Context(), opensearchpod.BackupRepository, place); !strings.Contains(got.Error, want) {
			t.Errorf("got %+v, want an error with %q", got, want)
		}
	}
}

func TestABucketsKeysReachTheKeystoreOnlyWithThePlugin(t *testing.T) {
	p := newPod(t)
	p.Places.Backup.Secret = "keys"
	dir := opensearchpod.BucketDir(opensearchpod.BackupRepository)
	p.write(dir+"/AWS_ACCESS_KEY_ID", "\ufeffid\r\n")
	p.write(dir+"/AWS_SECRET_ACCESS_KEY", "secret\n")
	p.mustConfigure()

	p.write(opensearchpod.HomeDir+"/plugins/repository-s3/plugin-descriptor.properties", "")
	p.write(toolPath, "#!/bin/sh\n# A stand-in, which records the values.\nshift 3\nwhile [ $# -gt 0 ]; do echo \"$1=$(cat \"$2\"; echo .)\"; shift 2; done | sort >\"$OPENSEARCH_PATH_CONF/opensearch.keystore\"")
	p.mustConfigure()
	if got, want := p.read(keystorePath), "s3.client.holdfast-backup.access_key=id.\ns3.client.holdfast-backup.secret_key=secret.\n"; got != want {
		t.Errorf("the keystore has %q, want %q", got, want)
	}
	if _, err := os.Stat(p.path(opensearchpod.ConfigDir, "bucket-keys")); err == nil {
		t.Error("a copy of the keys is left")
	}
}

func TestTheOwnersRepositoriesStayAllowed(t *testing.T) {
	for _, own := range []any{"/a, /b", []any{"/a", "/b"}} {
		s := settings{"path.repo": own}
		Pod{Places: opensearchpod.Places{Backup: share}}.allowRepositories(s)
		if got := fmt.Sprint(s["path.repo"]); got != "[/share /a /b]" {
			t.Errorf("%q gives %s", own, got)
		}
	}
}

func TestTheReportHasWhatEachStoresStandInHoldsAndWhere(t *testing.T) {
	for regions, vendor := range map[string]storetest.Vendor{
		``: storetest.Amazon("s3.eu-west-1.amazonaws.com"),
		`,"regions":{"https://s3.amazonaws.com/backups":"eu-west-1"}`:          storetest.Amazon("s3.amazonaws.com", "s3.eu-west-1.amazonaws.com"),
		`,"regions":{"https://storage.googleapis.com/backups":"EUROPE-WEST1"}`: storetest.Google(),
	} {
		standIn, p := storetest.Start(t, vendor), newPod(t)
		if err := standIn.Open(t).Put(t.Context(), "20260101-000000-a/snap-x.dat", strings.NewReader("x")); err != nil {
			t.Fatal(err)
		}
		l, dir := standIn.Location(), opensearchpod.BucketDir(opensearchpod.RestoreRepository)
		p.dial, p.Places.Restore = standIn.Dial, opensearchpod.Place{Path: l.Path, Endpoint: l.S3.Endpoint, Bucket: l.S3.Name}
		p.write(dir+"/AWS_ACCESS_KEY_ID", l.S3.AccessKeyID)
		p.write(dir+"/AWS_SECRET_ACCESS_KEY", l.S3.SecretAccessKey)
		p.write(dir+"/"+opensearchpod.CAFile, l.S3.CA)
		if err := p.Prepare(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got, want := p.read(terminationLog), `{"hasData":false,"restore":{"histories":[{"name":"20260101-000000-a"}]}`+regions+"}"; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
