package mariadb

import (
	"reflect"
	"strings"
	"testing"
)

func TestAnyLineEndsGiveTheSameSettings(t *testing.T) {
	const file = "[mysqld]\n# limits\nmax_connections = 300\n"
	want, _ := readMyCnf(file, "10.11")
	for _, end := range []string{"\r\n", "\r"} {
		if got, _ := readMyCnf(strings.ReplaceAll(file, "\n", end), "10.11"); len(got) != 1 || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, want %+v", end, got, want)
		}
	}
}
