package main

import (
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// takeWhatPodsTake widens a pod template's schema, which is stricter than the
// API server is with its own kinds.
func takeWhatPodsTake(template *extv1.JSONSchemaProps) {
	if _, ok := template.Properties["spec"].Properties["initContainers"]; !ok {
		return
	}
	walk(template, func(s *extv1.JSONSchemaProps) {
		if _, isMetadata := s.Properties["finalizers"]; isMetadata {
			s.Properties["generateName"] = extv1.JSONSchemaProps{Type: "string", Description: "Not used."}
			s.Properties["creationTimestamp"] = extv1.JSONSchemaProps{Type: "string", Format: "date-time", Pattern: timePattern, Description: "Not used."}
		}
		if s.XIntOrString && s.Pattern != "" {
			takeFractions(s)
		}
		for name, p := range s.Properties {
			if slices.Contains([]string{"env", "ports", "imagePullSecrets", "hostAliases"}, name) {
				// Their keys may repeat.
				p.XListType, p.XListMapKeys = new("atomic"), nil
				s.Properties[name] = p
			}
		}
	})
}

// takeFractions admits cpu: 0.5. No schema type covers both numbers and strings, so
// the field has no type, and unsatisfiable bounds exclude lists and objects.
func takeFractions(s *extv1.JSONSchemaProps) {
	*s = extv1.JSONSchemaProps{
		XPreserveUnknownFields: new(true),
		Pattern:                quantityPattern,
		MinItems:               new(int64(1)), MaxItems: new(int64(0)),
		MinProperties: new(int64(1)), MaxProperties: new(int64(0)),
		Not: &extv1.JSONSchemaProps{Enum: []extv1.JSON{{Raw: []byte("true")}, {Raw: []byte("false")}}},
	}
}

// takeNulls admits the empty fields that charts leave in a set's spec. A create
// drops them, but a server-side apply does not.
func takeNulls(spec *extv1.JSONSchemaProps) {
	if _, ok := spec.Properties["podManagementPolicy"]; !ok {
		return
	}
	walk(spec, func(s *extv1.JSONSchemaProps) {
		for name, p := range s.Properties {
			if p.Default == nil && !slices.Contains(s.Required, name) {
				p.Nullable = true
				s.Properties[name] = p
			}
		}
		if values := s.AdditionalProperties; values != nil && values.Schema != nil {
			values.Schema.Nullable = true
		}
	})
}

// takeEmptyDataSource leaves the judgement to the API server. Kubernetes 1.31 takes a claim
// template with `dataSource: {}`.
func takeEmptyDataSource(s *extv1.JSONSchemaProps) {
	if source, ok := s.Properties["dataSource"]; ok {
		source.Required = nil
		s.Properties["dataSource"] = source
	}
}
