// Command apiref writes the API reference from the generated CRDs and XRDs, so
// that it says what an API server enforces.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

const header = "<!-- Generated from apis/ by `make generate`. Do not edit. -->\n\n"

const index = header + `# API reference

A claim and its instance share a page. ` + "`kubectl explain`" + ` has the same text, and the patterns that are left out here.
A limit in quotes is the message that refuses a mistake. A field that is "required" is so only where its parent is written.
A default that depends on [the catalog](../catalog.md) or on another field is in the description. Crossplane's own
fields, such as ` + "`compositionRef` and `managementPolicies`" + `, are not listed, and [the runbook](../runbook.md) has the conditions.

| Kind | What it is |
|---|---|
`

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: apiref PACKAGE-DIRECTORY OUTPUT-DIRECTORY")
	}
	if err := generate(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func generate(from, to string) error {
	kinds, err := read(filepath.Join(from, "configuration", "apis"), filepath.Join(from, "provider", "crds"))
	if err != nil {
		return err
	}
	pages := map[string]string{"README.md": index}
	for _, k := range kinds {
		file := strings.ToLower(k.stem()) + ".md"
		pages[file] = header + page(k)
		summary, _, _ := strings.Cut(prose(k.schema.Description), ". ")
		pages["README.md"] += fmt.Sprintf("| [%s](%s) | %s. |\n", k.title(), file, strings.TrimSuffix(summary, "."))
	}

	// The page of a kind that is gone must go too.
	old, err := filepath.Glob(filepath.Join(to, "*.md"))
	if err != nil {
		return err
	}
	for _, file := range old {
		if err := os.Remove(file); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	for file, text := range pages {
		if err := os.WriteFile(filepath.Join(to, file), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// A kind is what one page describes.
type kind struct {
	name, apiVersion string
	namespaced       bool
	schema           schema
}

func (k kind) stem() string { return strings.TrimSuffix(k.name, "Instance") }

func (k kind) title() string {
	if k.stem() == k.name {
		return k.name
	}
	return k.stem() + "Claim, " + k.name
}

func read(dirs ...string) ([]kind, error) {
	var kinds []kind
	for _, dir := range dirs {
		files, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			data, err := os.ReadFile(filepath.Join(dir, f.Name()))
			if err != nil {
				return nil, err
			}
			// An XRD has the shape of a CRD, as far as it is read here.
			var d extv1.CustomResourceDefinition
			if err := yaml.Unmarshal(data, &d); err != nil {
				return nil, fmt.Errorf("cannot read %s: %w", f.Name(), err)
			}
			// A claim has its instance's schema.
			if d.Spec.Scope == "LegacyCluster" {
				continue
			}
			v := d.Spec.Versions[0]
			kinds = append(kinds, kind{d.Spec.Names.Kind, d.Spec.Group + "/" + v.Name, d.Spec.Scope == extv1.NamespaceScoped, *v.Schema.OpenAPIV3Schema})
		}
	}
	return kinds, nil
}
