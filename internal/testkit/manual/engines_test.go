package manual

import (
	"os"
	"path"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/fntest"
)

// An engine needs no entry in runbooks or bases. By default its runbook page is named
// after it, and its guide's fragments are merged into its example of a claim.
func init() {
	for _, e := range fn.Engines() {
		if runbooks[e.Name] == nil {
			runbooks[e.Name] = []string{"docs/runbook-" + e.Name + ".md"}
			if _, hasBackups := e.Actions[wellknown.ActionBackup]; hasBackups {
				runbooks[e.Name] = append(runbooks[e.Name], backupsRunbook)
			}
		}
		if bases[e.Name] == "" {
			example, _ := os.ReadFile(path.Join(root, "examples", fntest.ClaimExample(e))) // checkFragment reports a missing base.
			bases[e.Name] = string(example)
		}
	}
}
