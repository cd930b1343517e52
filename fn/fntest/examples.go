package fntest

import (
	"strings"

	"holdfast.dev/holdfast/fn/service"
)

// ClaimExample names the file in examples that has a claim of an engine.
func ClaimExample(e service.Engine) string { return strings.ToLower(string(e.Service)) + "-claim.yaml" }

// ClaimExamples names that file for each engine.
func ClaimExamples(engines []service.Engine) []string {
	var files []string
	for _, e := range engines {
		files = append(files, ClaimExample(e))
	}
	return files
}
