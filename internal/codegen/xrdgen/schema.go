package main

import (
	"strconv"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// explainErrors rewrites parts of a schema so that the API server's errors say what to
// write. Markers cannot express these changes.
func explainErrors(root *extv1.JSONSchemaProps) {
	walk(root, func(s *extv1.JSONSchemaProps) {
		// Drop the stock pattern of a quantity, whose error only quotes the pattern. The CEL
		// rule is stricter.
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

// boundRuleCost makes a size in a list a plain string. Before Kubernetes 1.34, the
// cost of a rule ignores the maxLength of an int-or-string, and the definition would be refused.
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

// cores admits cpu: 0.5, as a pod does. No schema type covers both numbers and
// strings, so the field has no type, and unsatisfiable bounds exclude lists and
// objects. The advice is shown as in askForQuotes.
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
