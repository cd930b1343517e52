package main

import (
	"fmt"
	"math"
	"slices"
)

// limits words a field's bounds and rules, and those of a list's items.
func limits(s schema) []string {
	all := slices.Concat(
		bounds(number(s.Minimum), number(s.Maximum), ""),
		bounds(s.MinLength, s.MaxLength, " characters"),
		bounds(s.MinItems, s.MaxItems, " items"),
		bounds(s.MinProperties, s.MaxProperties, " keys"),
		rules(s),
	)
	if s.Items != nil {
		for _, limit := range limits(*s.Items.Schema) {
			all = append(all, "each: "+limit)
		}
	}
	return all
}

// number leaves out the bounds that only keep a value inside its Go type.
func number(f *float64) *int64 {
	if f == nil || *f == math.MinInt32 || *f == math.MaxInt32 {
		return nil
	}
	return new(int64(*f))
}

func bounds(least, most *int64, unit string) []string {
	switch {
	case least != nil && most != nil:
		return []string{fmt.Sprintf("%d to %d%s", *least, *most, unit)}
	case least != nil:
		return []string{fmt.Sprintf("%d or more%s", *least, unit)}
	case most != nil:
		return []string{fmt.Sprintf("up to %d%s", *most, unit)}
	}
	return nil
}

// rules returns what each CEL rule tells whoever breaks it.
func rules(s schema) []string {
	var messages []string
	for _, r := range s.XValidations {
		if r.Message == "" {
			messages = append(messages, "`"+r.Rule+"` must hold")
		} else {
			messages = append(messages, `"`+prose(r.Message)+`"`)
		}
	}
	return slices.Compact(messages)
}
