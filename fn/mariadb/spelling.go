package mariadb

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// bare is the value of a setting that is written with none. No text can be it.
const bare = "\x00"

// modifier matches what mariadbd takes in front of a name, any number of times.
var modifier = regexp.MustCompile(`^(loose|skip|enable|disable|maximum|autoset|plugin)_`)

// A reading is a line as mariadbd understands it.
type reading struct {
	// name is the full name, or the family's, of a setting that Holdfast restricts. It is
	// empty for any other.
	name, value string
}

// read undoes the prefixes and the abbreviation of a name.
func read(written, value string) (reading, error) {
	var indirect string
	for name := written; !slices.Contains(harmless, name); {
		full, err := complete(name)
		if err != nil {
			return reading{}, err
		}
		if full != "" && indirect != "" {
			return reading{}, fmt.Errorf("Holdfast must know the value of %s: write it without %s", full, indirect) //nolint:staticcheck // A name.
		}
		if full != "" {
			return reading{name: full, value: value}, nil
		}
		prefix := modifier.FindString(name)
		switch prefix {
		case "":
			return reading{}, nil
		case "skip_", "disable_":
			value = onOff(canonical(value) == "off")
		case "enable_":
			value = onOff(canonical(value) != "off")
		case "maximum_", "autoset_":
			indirect = prefix
		}
		name = name[len(prefix):]
	}
	return reading{}, nil
}

// complete returns the entry of the tables that a name stands for, if any.
func complete(name string) (string, error) {
	if slices.Contains(guardedNames, name) {
		return name, nil
	}
	var longer []string
	var family string
	for _, entry := range guardedNames {
		if strings.HasPrefix(entry, name) {
			longer = append(longer, entry)
		} else if stem, ok := strings.CutSuffix(entry, "*"); ok && strings.HasPrefix(name, stem) && len(entry) > len(family) {
			family = entry
		}
	}
	switch {
	case len(longer) > 1:
		return "", fmt.Errorf("this is the start of both %s and %s: write the full name", longer[0], longer[1])
	case len(longer) == 1:
		return longer[0], nil
	case slices.ContainsFunc(harmless, func(full string) bool { return strings.HasPrefix(full, name) }):
		return "", nil
	}
	return family, nil
}

// canonical gives the ways to write one value a single spelling.
func canonical(value string) string {
	value = strings.ToLower(value)
	switch value {
	case bare, "1", "true":
		return "on"
	case "0", "false":
		return "off"
	}
	return value
}

// negation matches a name whose value the server takes for true unless it is 0.
var negation = regexp.MustCompile(`^(loose_)*(skip|disable|enable)_`)

// lines returns a setting as the option file has it.
func lines(name, value string) string {
	switch isSwitch := negation.MatchString(name) || name == "ansi"; {
	case value == bare, isSwitch && value == "", name == "ansi" && canonical(value) == "on":
		return name + "\n"
	case isSwitch && canonical(value) == "off":
		value = "0"
	}
	var b strings.Builder
	for _, v := range strings.Split(value, bare) {
		fmt.Fprintf(&b, "%s=%s\n", name, quote(v))
	}
	return b.String()
}

// The server reads a size up to the first letter of its unit.
var size = regexp.MustCompile(`^(\d+[KMGTkmgt])[A-Za-z]*$`)

// forSetGlobal rewrites an option file's value that SET GLOBAL would not take.
func forSetGlobal(value string) string {
	switch {
	case value == bare:
		return "1"
	case strings.EqualFold(value, "true"), strings.EqualFold(value, "false"):
		return strings.ToUpper(canonical(value))
	}
	return size.ReplaceAllString(value, "$1")
}
