package fleet

import "testing"

func TestAStoppedTargetIsSkippedAndHaltsNothing(t *testing.T) {
	const stopped = `{version: "10.11", stopped: true}`
	w := newWorld(t)
	w.claims("dev1", "dev2", "dev3")
	w.git("dev2", stopped)
	w.begin(upgrade, "state: Run", "stages: [{name: all, maxConcurrency: 1}]", "targets: {kinds: [MariaDBClaim], allowUnhealthy: true, MINE}")
	w.running("Updating", "dev1")
	w.git("dev1", stopped)
	w.running("Updating", "dev3")
	w.wantWritten("dev1", "dev3")
	w.answer("dev3")
	w.succeeded("1 updated, 2 skipped")
}
