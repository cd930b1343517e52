package main

import (
	"strings"
	"testing"

	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMariaDBBackupSchema(t *testing.T) {
	s3 := func(endpoint, more string) string {
		return `s3: {endpoint: "` + endpoint + `", secretRef: {name: s}, ` + more + "}"
	}
	good, one := s3("https://[fd00::1]:9000/", "bucket: b.1, prefix: prod/eu/"), "only one of s3, azure, gcs and volume"
	checkSchema(t, map[string]schemaCase{
		"Bucket":        {reason: "All else has a default.", spec: "backup: {" + good + "}"},
		"Volume":        {reason: "So has a volume.", spec: "backup: {schedule: '@daily', binlogInterval: 30s, volume: {size: 10Gi}}"},
		"Nowhere":       {reason: "The platform may have a default destination.", spec: "backup: {}"},
		"NoKeys":        {reason: "The node's role is never used.", spec: "backup: {s3: {endpoint: 'https://s3.example', bucket: abc}}", want: "exactly one of secretRef and roleARN"},
		"PrivateKey":    {reason: "It must not be stored.", spec: "backup: {encryption: {recipients: [AGE-SECRET-KEY-1X]}}", want: "never the private one"},
		"Both":          {reason: "One would be ignored.", spec: "backup: {volume: {size: 1Gi}, " + good + "}", want: one},
		"NoScheme":      {reason: "TLS is not guessed.", spec: "backup: {" + s3("s3.example", "bucket: abc") + "}", want: "write http:// or https://"},
		"BucketInURL":   {reason: "It has a field.", spec: "backup: {" + s3("https://s3.example/abc", "bucket: abc") + "}", want: "no bucket, path or password"},
		"PathInBucket":  {reason: "It has a field.", spec: "backup: {" + s3("https://s3.example", "bucket: abc/d") + "}", want: "goes in prefix"},
		"PrefixGoingUp": {reason: "It would leave its directory.", spec: "backup: {" + s3("https://s3.example", "bucket: abc, prefix: a/../b") + "}", want: "such as prod/eu"},
		"SixFields":     {reason: "The first would be read as minutes.", spec: "backup: {schedule: '0 0 3 * * *', " + good + "}", want: "five cron fields"},
		"RetentionUnit": {reason: "A count is not a time.", spec: "backup: {retention: '14', " + good + "}", want: "such as 14d"},
		"ShortInterval": {reason: "The limit is stated.", spec: "backup: {binlogInterval: 1s, " + good + "}", want: "from 5s to 1h"},
		"SizedClaim":    {reason: "An existing claim is not resized.", spec: "backup: {volume: {size: 1Gi, claimName: c}}", want: "set size for a new volume"},
		"TimeWithZone":  {reason: "Any offset will do.", spec: "restoreFrom: {name: a, time: '2027-01-12T10:30:00+01:00', volume: {}}"},
		"TimeNoZone":    {reason: "It could be anywhere's.", spec: "restoreFrom: {name: a, time: '2027-01-12 09:30:00', volume: {}}", want: "date-time"},
		"TimeInLower":   {reason: "The format admits what the function cannot read.", spec: "restoreFrom: {name: a, time: '2027-01-12t09:30:00z', volume: {}}", want: "spec.restoreFrom.time"},
		"RestoreGrant":  {reason: "The default database is the source's.", spec: "restoreFrom: {name: a, volume: {}}, users: [{name: u, grants: [{database: a, access: Owner}]}]"},
	}, "MariaDBClaim", "MariaDBInstance")

	p := plane(t)
	for document := range strings.SplitSeq(controlplane.ReadFile(t, "examples", "mariadb-backup.yaml"), "\n---\n") {
		if err := p.Apply(t.Context(), p.Namespace(t), document); err != nil {
			t.Errorf("The example is refused: %v", err)
		}
	}
}
