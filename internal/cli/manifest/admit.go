package manifest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/internal/cli/exit"
)

// A Validator admits objects with the API server's own code and the packages'
// schemas. Admission policies, which need a cluster, are not among them.
type Validator struct {
	// Namespace is for the objects that name none.
	Namespace string

	kinds map[string]*kind
}

type kind struct {
	namespaced bool
	schema     *structural.Structural
	values     validation.SchemaValidator
	rules      map[string]*cel.Validator
}

func (v *Validator) kind(d Document) (*kind, error) {
	name := d.GetAPIVersion() + "/" + d.GetKind()
	if k, ok := v.kinds[name]; ok {
		return k, nil
	}
	crd, err := d.definition()
	if err != nil {
		return nil, err
	}
	version := crd.Spec.Versions[0]
	props := &apiextensions.JSONSchemaProps{}
	if err := extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, props, nil); err != nil {
		return nil, err
	}
	k := &kind{rules: map[string]*cel.Validator{}, namespaced: crd.Spec.Scope == extv1.NamespaceScoped}
	k.schema, err = structural.NewStructural(props)
	if err != nil {
		return nil, err
	}
	k.values, _, err = validation.NewSchemaValidator(props)
	if err != nil {
		return nil, err
	}
	if v.kinds == nil {
		v.kinds = map[string]*kind{}
	}
	v.kinds[name] = k
	return k, nil
}

// Admit fills in d's defaults, or says all that is wrong with it.
func (v *Validator) Admit(ctx context.Context, d Document) error {
	k, err := v.kind(d)
	if err != nil {
		return err
	}
	faults := k.decode(d)
	if len(faults) == 0 {
		d.SetNamespace(cmp.Or(d.GetNamespace(), v.Namespace))
		if !k.namespaced {
			d.SetNamespace("")
		}
		for _, err := range k.validate(ctx, d) {
			faults = append(faults, strings.TrimPrefix(err.Error(), "<nil>: "))
		}
	}
	if len(faults) == 0 {
		return nil
	}
	slices.Sort(faults)
	return exit.Refused.Errorf("%s is not valid:\n* %s", d, strings.Join(faults, "\n* "))
}

// decode prunes and defaults d as the API server does under strict field validation,
// which kubectl asks for.
func (k *kind) decode(d Document) (faults []string) {
	_, _, unknown, err := objectmeta.GetObjectMetaWithOptions(d.Object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return []string{"metadata: " + err.Error()}
	}
	unknown = append(unknown, pruning.PruneWithOptions(d.Object, k.schema, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	for _, path := range unknown {
		faults = append(faults, fmt.Sprintf("unknown field %q%s", path, k.fieldsBeside(path)))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(d.Object, k.schema)
	defaulting.Default(d.Object, k.schema)
	return faults
}

// fieldsBeside lists what may be written where a path is unknown.
func (k *kind) fieldsBeside(path string) string {
	s, steps := *k.schema, strings.Split(path, ".")
	for _, step := range steps[:len(steps)-1] {
		name, _, indexed := strings.Cut(step, "[")
		s = s.Properties[name]
		if indexed && s.Items != nil {
			s = *s.Items
		}
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Properties)), v1alpha1.IsCrossplaneField)
	if len(names) == 0 || steps[0] == "metadata" {
		return ""
	}
	return ": the fields there are " + strings.Join(names, ", ")
}

func (k *kind) validate(ctx context.Context, d Document) field.ErrorList {
	errs := slices.Concat(
		apivalidation.ValidateObjectMetaAccessor(d, k.namespaced, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata")),
		validation.ValidateCustomResource(nil, d.Object, k.values),
		listtype.ValidateListSetsAndMaps(nil, k.schema, d.Object),
	)
	// Like the API server, it runs no rule on values of the wrong shape.
	blocking := []field.ErrorType{field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid}
	if slices.ContainsFunc(errs, func(err *field.Error) bool { return slices.Contains(blocking, err.Type) }) {
		return errs
	}
	broken, _ := k.rulesFor(d).Validate(ctx, nil, k.schema, d.Object, nil, celconfig.RuntimeCELCostBudget)
	return append(errs, broken...)
}
