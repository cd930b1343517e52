package screen

import "testing"

func TestATableDropsSpareColumnsOnlyToFit(t *testing.T) {
	rows := [][]Cell{{Plain("search-manager-0"), Plain("node-17"), Plain("data ingest search")}}
	for width, want := range map[int]string{
		39: "MEMBER            NODE     ROLE\nsearch-manager-0  node-17  data ingest\n                           search\n",
		38: "MEMBER            ROLE\nsearch-manager-0  data ingest search\n",
	} {
		p := &Page{Width: width}
		p.Table([]string{"MEMBER", "NODE", "ROLE"}, rows, "NODE")
		if p.String() != want {
			t.Errorf("in %d columns, got:\n%swant:\n%s", width, p, want)
		}
	}
}
