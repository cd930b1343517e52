package check

import (
	"cmp"
	"strings"

	"filippo.io/age"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/internal/backup/backupspec"
)

// Recipients checks public keys of age. It quotes none, since one may be a private key.
func Recipients(path *field.Path, keys []string) (errs field.ErrorList) {
	for i, key := range keys {
		if _, err := age.ParseX25519Recipient(key); err != nil {
			errs = append(errs, field.Forbidden(path.Index(i), "this is not a public key of age, or has a typing error: copy the line that age-keygen prints, from age1 on"))
		}
	}
	return errs
}

// Schedules checks the time zone and the schedules of a backup.
func Schedules(path *field.Path, b *v1alpha1.Backup) (errs field.ErrorList) {
	if _, err := backupspec.ParseSchedule("@daily", b.TimeZone); err != nil {
		return field.ErrorList{field.Forbidden(path.Child("timeZone"), err.Error())}
	}
	check := func(path *field.Path, schedule string) {
		if _, err := backupspec.ParseSchedule(cmp.Or(schedule, "@daily"), b.TimeZone); err != nil {
			errs = append(errs, field.Invalid(path.Child("schedule"), schedule, err.Error()))
		}
	}
	if check(path, b.Schedule); b.Drill != nil {
		check(path.Child("drill"), b.Drill.Schedule)
	}
	return errs
}

// AzureEndpoint returns the one that is written, or else the public cloud's.
func AzureEndpoint(a *v1alpha1.Azure) string {
	return strings.TrimSuffix(cmp.Or(a.Endpoint, "https://"+a.Account+".blob.core.windows.net"), "/")
}

// GoogleEndpoint is the same for Google.
func GoogleEndpoint(g *v1alpha1.GCS) string {
	return strings.TrimSuffix(cmp.Or(g.Endpoint, "https://storage.googleapis.com"), "/")
}
