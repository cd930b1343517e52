package agent

import (
	"testing"
	"testing/synctest"
)

func TestFrozenZoneFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPod(t)
		p.write("/usr/share/opensearch/data/holdfast-zone", "eu-1b")
		p.write(commitPath, recorded(t, "2.19.1-joined"))
		p.write(ordersPath, "")
		p.mustConfigure()
		p.wantSettings(settings{zoneSetting: "eu-1b"})
	})
}
