package frozen

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const fixture = `{"from":1,"to":2,"seats":[{"up":true,"old":true}]}`

type seat struct {
	Up  bool `json:"up"`
	Old bool `json:"old"`
}

type plan[S any] struct {
	From  int `json:"from"`
	To    int `json:"to"`
	Seats []S `json:"seats"`
}

func check[T any](files []string, meanings ...T) error {
	var texts [][]byte
	for _, f := range files {
		texts = append(texts, []byte(f))
	}
	return Format[T]{Read: func(b []byte) (v T, err error) { err = json.Unmarshal(b, &v); return v, err }}.check(texts, meanings)
}

func withSeat[S any](s S) plan[S] { return plan[S]{From: 1, To: 2, Seats: []S{s}} }

func TestEveryChangeOfAFormatIsFound(t *testing.T) {
	type dropped struct {
		Up bool `json:"up"`
	}
	type renamed struct {
		Up  bool `json:"up"`
		Old bool `json:"OLD"`
	}
	type retyped struct {
		Up  bool   `json:"up"`
		Old string `json:"old"`
	}
	type flipped struct {
		Up  bool `json:"old"`
		Old bool `json:"up"`
	}
	type grown struct {
		Up   bool   `json:"up"`
		Old  bool   `json:"old"`
		Zone string `json:"zone,omitempty"`
	}
	type swapped struct {
		From  int    `json:"to"`
		To    int    `json:"from"`
		Seats []seat `json:"seats"`
	}
	one, whole := []string{fixture}, seat{true, true}
	two := []string{fixture, `{"from":1,"to":2,"seats":[{"zone":"a"}]}`}
	for name, tc := range map[string]struct {
		reason string
		got    error
		want   string
	}{
		"Same":     {"Nothing has changed.", check(one, withSeat(whole)), "<nil>"},
		"Dropped":  {"It still decodes.", check(one, withSeat(dropped{true})), "without $.seats[0].old"},
		"Renamed":  {"Go reads any case, and others may not.", check(one, withSeat(renamed{true, true})), "without $.seats[0].old"},
		"Retyped":  {"It does not decode.", check(one, withSeat(retyped{true, "yes"})), "cannot be read"},
		"Swapped":  {"It is written as it was read.", check(one, swapped{1, 2, []seat{whole}}), "changed its meaning"},
		"Flipped":  {"Both flags are set.", check(one, withSeat(flipped{true, true})), `flipped.Up is stored as "old"`},
		"Grown":    {"Nothing would guard the field.", check(one, withSeat(grown{Up: true, Old: true})), "no fixture sets frozen.grown.Zone"},
		"Followed": {"A later fixture has the field.", check(two, withSeat(grown{Up: true, Old: true}), withSeat(grown{Zone: "a"})), "<nil>"},
		"Orphan":   {"A fixture cannot be given up.", check(two, withSeat(whole)), "2.json is opened by no test"},
		"Missing":  {"A new one is shown, not written.", check(nil, withSeat(whole)), "to hold:\n" + fixture},
	} {
		if got := fmt.Sprint(tc.got); !strings.Contains(got, tc.want) {
			t.Errorf("%s: %s\ngot %s, want %q", name, tc.reason, got, tc.want)
		}
	}
}
