package mariadb

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

// A verdict says what to do with one of the owner's settings.
type verdict struct {
	// name and value are what the members get. With no name they get nothing.
	name, value string
	// ignoredBecause says why the setting has no effect.
	ignoredBecause string
}

const requireTLS = "require_secure_transport"

// immutableSettings determine the layout of the data files, so they cannot change once
// there is data. Each maps the spellings of a value to a canonical one. The empty
// spelling gives the default.
var immutableSettings = map[string]map[string]string{
	"lower_case_table_names": {"": "0", "0": "0", "1": "1"},
	"innodb_page_size": {
		"": "16k", "4k": "4k", "8k": "8k", "16k": "16k", "32k": "32k", "64k": "64k",
		"4096": "4k", "8192": "8k", "16384": "16k", "32768": "32k", "65536": "64k",
	},
}

// checked settings are passed on if their value passes a check.
var checked = map[string]func(name, value string) (verdict, error){
	"lower_case_table_names":      checkImmutable,
	"innodb_page_size":            checkImmutable,
	"innodb_flush_method":         checkFlushMethod,
	"expire_logs_days":            checkLogAge(24 * 60 * 60),
	mariadbpod.SettingLogAge:      checkLogAge(1),
	mariadbpod.SettingEvents:      checkEvents,
	mariadbpod.SettingInitConnect: anyValue,
	mariadbpod.SettingPlugins:     checkPlugins,
	"plugin_load":                 checkPlugins,
}

// guardedNames are the entries of all the tables.
var guardedNames = func() []string {
	names := append(slices.Collect(maps.Keys(checked)), requireTLS)
	for _, group := range pinned {
		names = slices.AppendSeq(names, maps.Keys(group.values))
	}
	for _, group := range ignored {
		names = append(names, group.names...)
	}
	return slices.Sorted(slices.Values(names))
}()

// checkSetting takes a name in lower case, with underscores.
func checkSetting(written, value string, tlsRequired bool) (verdict, error) {
	r, err := read(written, value)
	switch isOff := canonical(r.value) == "off"; {
	case err != nil:
		return verdict{}, err
	case r.name == "":
		return verdict{name: written, value: value}, nil
	case checked[r.name] != nil:
		return checked[r.name](r.name, r.value)
	case r.name == requireTLS && isOff == tlsRequired:
		return verdict{}, fmt.Errorf("spec.tls.required is %t, and decides this: change that, or remove this", tlsRequired)
	case r.name == "log_bin" && isOff:
		return verdict{}, errors.New("replicas and restores need the binary log: remove it")
	}
	for _, group := range pinned {
		if values, ok := group.values[r.name]; ok {
			return verdict{}, checkPinned(strings.Fields(values), r.value, group.reason)
		}
	}
	for _, group := range ignored {
		if slices.Contains(group.names, r.name) {
			return verdict{ignoredBecause: group.reason}, nil
		}
	}
	return verdict{}, nil
}

func checkPinned(values []string, value, reason string) error {
	switch {
	case slices.Contains(values, canonical(value)):
		return nil
	case len(values) == 0:
		return fmt.Errorf("%s: remove it", reason)
	}
	// Show ON and OFF as 1 and 0, which suit a number as well as a boolean.
	shown := strings.NewReplacer("ON", "1", "OFF", "0")
	if value := strings.ToUpper(values[0]); value == "ON" || value == "OFF" {
		return fmt.Errorf("%s: write %s, or remove it", reason, shown.Replace(value))
	}
	return fmt.Errorf("%s: write %s, or remove it", reason, strings.ToUpper(values[0]))
}

func anyValue(name, value string) (verdict, error) { //nolint:unparam // The table sets the signature.
	return verdict{name: name, value: value}, nil
}

func checkImmutable(name, value string) (verdict, error) {
	value = forSetGlobal(value)
	if value == "ON" {
		value = "1"
	}
	if values := immutableSettings[name]; value == "" || values[strings.ToLower(value)] == "" {
		return verdict{}, fmt.Errorf("write one of %s", strings.Join(slices.Compact(slices.Sorted(maps.Values(values))), ", "))
	}
	return verdict{name: name, value: value}, nil
}

func checkFlushMethod(name, value string) (verdict, error) {
	if !slices.Contains([]string{"o_direct", "o_dsync", "fsync"}, canonical(value)) {
		return verdict{}, errors.New("only O_DIRECT, O_DSYNC and fsync keep acknowledged writes through a power cut: write one of them")
	}
	return verdict{name: name, value: value}, nil
}

func checkLogAge(unit float64) func(name, value string) (verdict, error) {
	const longest = 1 << 32
	return func(_, value string) (verdict, error) {
		n, err := strconv.ParseFloat(value, 64)
		inRange := n >= 0 && n*unit < longest
		if err != nil || !inRange {
			return verdict{}, errors.New("write a number, or 0 to keep the logs for as long as they fit")
		}
		return verdict{name: mariadbpod.SettingLogAge, value: strconv.Itoa(int(n * unit))}, nil
	}
}

func checkEvents(name, value string) (verdict, error) {
	switch canonical(value) {
	case "on":
		return verdict{}, nil
	case "off", "disabled":
		return verdict{name: name, value: "OFF"}, nil
	}
	return verdict{}, errors.New("write ON or OFF")
}

var pluginEntry = regexp.MustCompile(`^(?:\w+=)?(\w+)(?:\.so)?$`)

func checkPlugins(_, value string) (verdict, error) {
	var entries []string
	var errs []error
	for _, entry := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(";:, "+bare, r) }) {
		switch m := pluginEntry.FindStringSubmatch(entry); {
		case m == nil:
			errs = append(errs, fmt.Errorf("write %q as the name of a library in the image, such as server_audit", entry))
		case refusedPlugins[m[1]] != "":
			errs = append(errs, fmt.Errorf("remove %s: %s", m[1], refusedPlugins[m[1]]))
		case !strings.HasPrefix(m[1], "semisync_"): // Those are built in.
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 || len(errs) > 0 {
		return verdict{}, errors.Join(errs...)
	}
	return verdict{name: mariadbpod.SettingPlugins, value: strings.Join(entries, bare)}, nil
}
