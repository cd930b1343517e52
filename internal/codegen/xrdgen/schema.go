package main

import (
	"strconv"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// explainErrors makes the changes that markers cannot, all so that the API
// server's message says what to write.
func explainErrors(root *extv1.JSONSchemaProps) {
	walk(root, func(s *extv1.JSONSchemaProps) {
		// A quantity's rule is stricter than the stock pattern, whose message
		// is the pattern.
		if s.XIntOrString && len(s.XValidations) > 0 {
			s.Pattern, s.MaxLength = "", new(int64(32))
		}
		if cpu := s.Properties["cpu"]; cpu.XIntOrString {
			s.Properties["cpu"] = cores(cpu.Description)
		}
	})
	walk(root, func(s *extv1.JSONSchemaProps) {
		if s.Items != nil {
			walk(s.Items.Schema, boundRuleCost)
		}
	})
	fields := root.Properties["spec"].Properties
	fields["version"] = askForQuotes(fields["version"])
}

// boundRuleCost is for a size in a list. Before Kubernetes 1.34 a rule's cost ignores
// the maxLength of what may be an integer, and the definition would be refused.
func boundRuleCost(s *extv1.JSONSchemaProps) {
	if s.XIntOrString && len(s.XValidations) > 0 && strings.HasPrefix(s.XValidations[0].Rule, "type(self) == string") {
		s.Type, s.XIntOrString, s.AnyOf = "string", false, nil
	}
}

// askForQuotes rewrites the schema of a string that looks like a number. YAML
// has made 10.10 into 10.1 before the API server sees it, so a number must be
// refused. A type error would not mention quotes, and would keep CEL rules from
// running. So the field has no type, and the advice is the one value of an enum,
// which is quoted when no alternative fits.
func askForQuotes(s extv1.JSONSchemaProps) extv1.JSONSchemaProps {
	advice := "a version in quotes, such as '10.11'"
	return extv1.JSONSchemaProps{
		Description:            s.Description,
		XPreserveUnknownFields: new(true),
		AnyOf: []extv1.JSONSchemaProps{
			{Enum: []extv1.JSON{{Raw: []byte(strconv.Quote(advice))}}},
			// Whatever is not a string passes maxLength.
			{Not: &extv1.JSONSchemaProps{AnyOf: []extv1.JSONSchemaProps{
				{MaxLength: new(int64(0))},
				{Not: &extv1.JSONSchemaProps{Pattern: s.Pattern}},
			}}},
		},
	}
}

// cores admits cpu: 0.5, as a pod does. No type is both a fraction and a string,
// so bounds that nothing meets rule out the other types. The advice comes as in askForQuotes.
func cores(description string) extv1.JSONSchemaProps {
	sound := extv1.JSONSchemaProps{
		Pattern: `^([0-9]{1,4}([.][0-9]{1,3})?|[0-9]{1,7}m)$`, AllOf: []extv1.JSONSchemaProps{{Pattern: "[1-9]"}},
		Minimum: new(0.0), ExclusiveMinimum: true, Maximum: new(9999.0),
		MinItems: new(int64(1)), MaxItems: new(int64(0)), MinProperties: new(int64(1)), MaxProperties: new(int64(0)),
		Not: &extv1.JSONSchemaProps{Enum: []extv1.JSON{{Raw: []byte("true")}, {Raw: []byte("false")}}},
	}
	return extv1.JSONSchemaProps{
		Description:            description,
		XPreserveUnknownFields: new(true),
		AnyOf: []extv1.JSONSchemaProps{
			{Enum: []extv1.JSON{{Raw: []byte(`"cores above zero, such as 2 or 500m"`)}}},
			{Not: &extv1.JSONSchemaProps{Not: &sound}},
		},
	}
}

func walk(s *extv1.JSONSchemaProps, visit func(*extv1.JSONSchemaProps)) {
	visit(s)
	for name, p := range s.Properties {
		walk(&p, visit)
		s.Properties[name] = p
	}
	if s.Items != nil {
		walk(s.Items.Schema, visit)
	}
}
