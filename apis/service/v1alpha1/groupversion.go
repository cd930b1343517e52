// Package v1alpha1 holds what app teams write. Each service has one Go type,
// named after its namespaced kind, from which the XRDs of both that kind and
// the claim are generated.
//
// +kubebuilder:object:generate=true
// +groupName=holdfast.dev
package v1alpha1

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

//go:generate go run ../../../internal/codegen/xrdgen ../../../package/configuration/apis
//go:generate go run ../../../internal/codegen/apiref ../../../package ../../../docs/reference
//go:generate go run ../../../internal/codegen/addonkinds ../../../addons

// GroupVersion is the API group and version of the services.
var GroupVersion = schema.GroupVersion{Group: "holdfast.dev", Version: "v1alpha1"}

// A Service is the stem of the three kinds that one service comes in.
type Service string

// services is filled by each service's own file.
var services []Service

// Services returns every service.
func Services() []Service { return slices.Clone(services) }

// InstanceKind is the namespaced composite resource.
func (s Service) InstanceKind() string { return string(s) + "Instance" }

// ClaimKind is the claim.
func (s Service) ClaimKind() string { return string(s) + "Claim" }

// CompositeKind is the cluster-scoped composite resource behind a claim.
func (s Service) CompositeKind() string { return "X" + string(s) }
