package fn_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/fn/fntest"
	"holdfast.dev/holdfast/internal/record"
)

const aBucket = `{"endpoint": "https://s3.example/", "bucket": "backups", "prefix": "prod/", "secretRef": {"name": "keys"}}`

func TestABucketRestartsNothingAndAVolumeDoes(t *testing.T) {
	w := running(t, "")
	plain := set(w)
	w.Edit(`{"spec": {"backup": {"s3": ` + aBucket + `}}}`)
	w.Converge()
	equal(t, "The agents are told of a bucket, so the pods stay as they are.", plain, set(w))
	equal(t, "The path is the service's own.", &managed.BackupPolicy{
		Schedule: "0 3 * * *", Retention: "14d",
		Destination: managed.Destination{
			Path: "prod/" + fntest.Get[managed.StatefulSet](w, name).Namespace + "/db/mariadb",
			S3:   &managed.S3Bucket{Endpoint: "https://s3.example", Bucket: "backups", SecretName: "keys"},

			OwnKeySecretName: name + "-backup-key",
		},
	}, topology(w).Backup)

	w.Edit(`{"spec": {"storage": {"reclaimPolicy": "Delete"}, "backup": {"s3": null, "volume": {"size": "5Gi", "storageClassName": "shared"}}, "restoreFrom": {"name": "db", "volume": {}}}}`)
	w.Converge()
	claim := fntest.Get[managed.PersistentVolumeClaim](w, name+"-backups").Spec.ForProvider
	equal(t, "Backups outlive the service.", "Retain [ReadWriteMany] 5Gi", fmt.Sprint(claim.ReclaimPolicy, " ", claim.AccessModes, " ", claim.Resources.Requests.Storage()))
	equal(t, "The members restart to mount it.", false, set(w).Revision == plain.Revision)
	equal(t, "One claim is one volume.", len(plain.Template.Spec.Volumes)+1, len(pod(w).Volumes))
	var mounts []string
	for _, m := range pod(w).Containers[0].VolumeMounts {
		if m.Name == "backup" {
			mounts = append(mounts, fmt.Sprint(m.MountPath, " ", m.ReadOnly))
		}
	}
	equal(t, "A restore only reads.", []string{"/holdfast/backup false", "/holdfast/restore true"}, mounts)
}

func TestABadScheduleKeepsTheOneThatRuns(t *testing.T) {
	for edit, want := range map[string]string{`"schedule": "0 25 * * *"`: "spec.backup.schedule", `"timeZone": "Berlin"`: "spec.backup.timeZone"} {
		w := running(t, "backup: {schedule: '@hourly', s3: "+aBucket+"}")
		before := topology(w).Backup
		w.Edit(`{"spec": {"backup": {` + edit + `}}}`)
		w.Converge()
		wantCondition(t, w, "It is refused.", accepted, "False", want)
		equal(t, "Backups go on.", before, topology(w).Backup)
	}
	w := applied(t, "backup: {schedule: '0 0 31 4 *', s3: "+aBucket+"}")
	w.Reconcile()
	wantNothing(t, w, "A new service does not start without the backups that it asks for.")
}

func TestBackupCurrentReachesTheClaim(t *testing.T) {
	w := running(t, "backup: {s3: "+aBucket+"}")
	w.Say(topologyID, "BackupCurrent", "False", "BackupLate", "A backup was due.")
	w.Reconcile()
	wantCondition(t, w, "The topology's condition is passed on.", "BackupCurrent", "False BackupLate: A backup was due.")
	equal(t, "Clients can still do their job.", true, w.Ready())
}

func TestTheDefaultDatabaseIsTheOneThatHasTheData(t *testing.T) {
	restoreFrom := `"restoreFrom": {"name": "ledger", "s3": ` + aBucket + `}`
	for reason, tc := range map[string]struct{ first, then, want string }{
		"It stays when restoreFrom goes.":        {restoreFrom, `"restoreFrom": null`, "ledger"},
		"One that comes too late moves nothing.": {"", restoreFrom, "db"},
	} {
		w := running(t, tc.first)
		formed, err := record.Record{Version: topology(w).Version, Engine: json.RawMessage("{}")}.Encode()
		if err != nil {
			t.Fatal(err)
		}
		w.Patch(recordID, fmt.Sprintf(`{"data": {%q: %q}}`, record.Key, formed[record.Key]))
		w.Patch(topologyID, "status: {atProvider: {recorded: {hasData: true}}}")
		w.Edit(`{"spec": {` + tc.then + `}}`)
		w.Reconcile()
		equal(t, reason, []managed.MariaDBDatabase{{Name: tc.want}}, topology(w).Databases)
		equal(t, reason, true, strings.HasSuffix(fntest.Get[managed.Credentials](w, name).Spec.ForProvider.Binding.Path, tc.want))
	}
}
