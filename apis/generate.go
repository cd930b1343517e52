// Package apis holds Holdfast's API types and the commands that generate their
// deep copies, managed-resource methods and CRDs.
package apis

//go:generate go tool controller-gen object paths=./...
//go:generate go tool controller-gen crd:generateEmbeddedObjectMeta=true paths=./managed/... paths=./fleet/... output:crd:artifacts:config=../package/provider/crds
//go:generate go run ../internal/codegen/tidycrds ../package/provider/crds
//go:generate go tool angryjet generate-methodsets ./managed/...
