package agent

import (
	"slices"
	"strings"
	"testing"
)

func TestARowIndexFitsEveryTable(t *testing.T) {
	t.Parallel()
	column := func(name, kind, length, bytes string) row {
		return row{"COLUMN_NAME": name, "DATA_TYPE": kind, "length": length, "bytes": bytes}
	}
	text := column("t", "text", "65535", "65535")
	for reason, c := range map[string]struct {
		columns []row
		want    string
	}{
		"Numbers come first, and names are quoted.": {[]row{column("a`b", "varchar", "10", "40"), column("n", "int", "", "")}, "`n`, `a``b`(10)"},
		"A long string is cut.":                     {[]row{text}, "`t`(190)"},
		"Short ones leave their room to the long.":  {[]row{text, text, column("c", "char", "5", "20")}, "`c`(5), `t`(135), `t`(135)"},
		"A TINYTEXT's length is in bytes.":          {[]row{column("t", "tinytext", "255", "255")}, "`t`(63)"},
		"Some columns cannot be indexed.":           {[]row{column("p", "multipoint", "", ""), column("c", "char", "0", "0")}, ""},
		"Only so many can.":                         {slices.Repeat([]row{text}, 100), strings.Repeat("`t`(17), ", 13) + "`t`(18), `t`(18), `t`(18)"},
	} {
		if got := rowIndexParts(c.columns); got != c.want {
			t.Errorf("%s Got %s.", reason, got)
		}
	}
}
