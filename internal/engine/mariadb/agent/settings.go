package agent

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// settingsFor returns the ordered settings as a member is to have them.
func settingsFor(o protocol.Orders, name, startingMode string) map[string]string {
	settings := map[string]string{"sql_mode": startingMode}
	maps.Copy(settings, o.Settings)
	maps.DeleteFunc(settings, func(name, _ string) bool { return mariadbpod.IsAgents(name) })
	settings["sql_mode"] = substituting(settings["sql_mode"])
	if o.Plan.Primary.Name != name {
		// Any session may turn it off for itself, which the log does not say. The
		// applier must take whatever the primary took.
		settings["innodb_strict_mode"] = "OFF"
	}
	return settings
}

// applySettings sets the variables that need no restart, before the server is
// given a role and whenever they change.
func (s *session) applySettings(o protocol.Orders) {
	settings := settingsFor(o, s.self.Name, s.upkeep.sqlMode)
	if maps.Equal(s.housekeeping.settings, settings) {
		return
	}
	errs := []error{checkPlugins(s.conn)}
	for name := range s.housekeeping.settings {
		if _, wanted := settings[name]; !wanted && mariadbpod.IsLive(name) {
			errs = append(errs, about("setting", name, s.exec("SET GLOBAL "+identifier(name)+" = DEFAULT")))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if !mariadbpod.IsLive(name) {
			errs = append(errs, fmt.Errorf("setting %q: this member's agent cannot set it; restart the members", name))
			continue
		}
		errs = append(errs, about("setting", name, s.exec("SET GLOBAL "+identifier(name)+" = ?", sqlValue(settings[name]))))
	}
	s.housekeeping.settings = settings
	s.Update(func(status *wire.Status) {
		if status.SettingsError = ""; errors.Join(errs...) != nil {
			status.SettingsError = errors.Join(errs...).Error()
		}
	})
}

var (
	sized   = regexp.MustCompile(`^(\d+)([KMGTkmgt]?)$`)
	decimal = regexp.MustCompile(`^\d*\.\d+$`)
)

// sqlValue types an option file's value for SET, which takes no number in
// quotes and no suffix.
func sqlValue(text string) any {
	if m := sized.FindStringSubmatch(text); m != nil {
		shift := 0
		if m[2] != "" {
			shift = 10 * (1 + strings.Index("KMGT", strings.ToUpper(m[2])))
		}
		if n, err := strconv.ParseUint(m[1], 10, 64-shift); err == nil {
			return n << shift
		}
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && decimal.MatchString(text) {
		return f
	}
	return text
}
