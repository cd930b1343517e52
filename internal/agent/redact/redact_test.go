package redact

import (
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	secrets := []string{`p@ss "<w>"/1`, "abcdef", "defghi", "1", "-----BEGIN KEY-----\nfirst-line\nend\n"}
	for text, want := range map[string]string{
		`as it is: p@ss "<w>"/1.`:              "as it is: [hidden].",
		`"p@ss \"<w>\"/1"`:                     `"[hidden]"`,
		`"p@ss \"\u003cw\u003e\"/1"`:           `"[hidden]"`,
		"?p=p%40ss+%22%3Cw%3E%22%2F1":          "?p=[hidden]",
		"//me:p%40ss%20%22%3Cw%3E%22%2F1@host": "//me:[hidden]@host",
		"YWJjZGVm":                             "[hidden]",
		"overlapping: abcdefghi":               "overlapping: [hidden]",
		"-----BEGIN KEY----- first-line end":   "-----BEGIN KEY----- [hidden] end",
		"line 1":                               "line 1",
	} {
		if got := Text(text, secrets...); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("near '", "s3cret", "cret'", "' at line 1")
	f.Add("aa", "aaa", "a\"b\n", "a")
	f.Fuzz(func(t *testing.T, before, secret, other, after string) {
		if strings.Contains(before+secret+after, "[") {
			t.Skip("it could hold the mark itself")
		}
		for _, form := range Forms(secret) {
			got := Text(before+form+after, other, secret)
			for kept := range strings.SplitSeq(got, Hidden) {
				if strings.Contains(kept, form) {
					t.Fatalf("%q is still in %q", form, got)
				}
			}
		}
		if got := Text(before + after); got != before+after {
			t.Fatalf("with no secret, %q became %q", before+after, got)
		}
	})
}
