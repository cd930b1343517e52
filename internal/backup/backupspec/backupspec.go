// Package backupspec is what the function, the provider and the agents agree on
// about backups: where they are kept, and how a schedule and a retention read.
// It knows no engine.
package backupspec

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // The images have no zone files.

	"github.com/robfig/cron/v3"
)

// Where a pod mounts a destination that is a volume.
const (
	BackupDir = "/holdfast/backup"
	// RestoreDir and FollowDir are read-only.
	RestoreDir = "/holdfast/restore"
	FollowDir  = "/holdfast/follow"
)

// TokenDir has a token of the pod's for each cloud whose buckets it opens with no keys.
const TokenDir = "/holdfast/identity"

// DrillSuffix ends the name of a drill's pod, and its label for the engine's name.
const DrillSuffix = "-drill"

// Path returns where in a destination the backups of a service are. Below it is
// a directory for each history: one line of data, from its creation or restore.
// A service writes and expires only in its own, so two that have one name, in
// turn or in two Kubernetes clusters, never touch each other's.
func Path(prefix, namespace, name, engine string) string {
	return path.Join(prefix, namespace, name, engine)
}

// A Schedule says when backups are due.
type Schedule interface {
	// Next returns the first time after t.
	Next(t time.Time) time.Time
}

// ParseSchedule reads five cron fields, or a word such as @daily, in an IANA
// time zone. The empty zone is UTC.
func ParseSchedule(spec, zone string) (Schedule, error) {
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "Local" {
		return nil, fmt.Errorf("the time zone %q is unknown: write one such as Europe/Berlin", zone)
	}
	spec = strings.TrimSpace(spec)
	if strings.Contains(spec, "TZ=") {
		return nil, errors.New("write the time zone in timeZone, not in the schedule")
	}
	parsed, err := cron.ParseStandard(spec)
	if err != nil {
		return nil, fmt.Errorf(`the schedule is not understood (%w): write five fields, such as "0 3 * * *"`, err)
	}
	s, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, errors.New(`@every has no fixed times: write five fields, such as "0 */6 * * *"`)
	}
	s.Location = location
	// The search covers five years, and so a leap day.
	if s.Next(time.Unix(0, 0)).IsZero() {
		return nil, errors.New("the schedule names a day that never comes")
	}
	return s, nil
}

var retention = regexp.MustCompile(`^([1-9][0-9]{0,3})([mhdw])$`)

// ParseRetention reads a number of minutes, hours, days or weeks, such as 14d.
func ParseRetention(text string) (time.Duration, error) {
	m := retention.FindStringSubmatch(text)
	if m == nil {
		return 0, fmt.Errorf("the retention %q is not understood: write a number and m, h, d or w, such as 14d", text)
	}
	n, err := strconv.Atoi(m[1])
	units := map[string]time.Duration{"m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour}
	return time.Duration(n) * units[m[2]], err
}
