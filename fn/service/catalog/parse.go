package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service/check"
)

// maxBytes leaves room for each service to keep a copy of the last good one.
const maxBytes = 32 << 10

const (
	hostPattern = `([a-z0-9]([-.a-z0-9]*[a-z0-9])?|\[[0-9a-f:]+\])(:[0-9]+)?`
	pathPattern = `(/[a-z0-9]+([-._]+[a-z0-9]+)*)*`
)

var (
	registryPattern = regexp.MustCompile(`^` + hostPattern + pathPattern + `$`)
	imagePattern    = regexp.MustCompile(`^` + hostPattern + pathPattern + `(:\w[-.\w]{0,127})?(@sha256:[0-9a-f]{64})?$`)
)

// Parse reads the data of the EnvironmentConfig, which has no schema of its
// own. builtins has an entry for each engine.
func Parse(data []byte, builtins map[string]Builtin) (Overrides, error) {
	if len(data) > maxBytes {
		return Overrides{}, fmt.Errorf("data has %d bytes: keep it under %d KiB", len(data), maxBytes>>10)
	}
	var o Overrides
	unknown, err := kjson.UnmarshalStrict(data, &o)
	if err != nil {
		return Overrides{}, explain(err)
	}
	if len(unknown) > 0 {
		return Overrides{}, fmt.Errorf("data has the %w: correct or remove it", unknown[0])
	}

	path := field.NewPath("data")
	errs := o.validate(path)
	for _, name := range slices.Sorted(maps.Keys(o.Engines)) {
		b, ok := builtins[name]
		if !ok {
			errs = append(errs, field.NotSupported(path.Child("engines"), name, slices.Sorted(maps.Keys(builtins))))
			continue
		}
		errs = append(errs, validateEngine(path.Child("engines", name), o.Engines[name], b, o.Over(name, b, ""))...)
		errs = append(errs, o.Engines[name].MemberPatch.validate(path.Child("engines", name, "memberPatch"), name)...)
	}
	if err := check.All(errs); err != nil {
		return Overrides{}, err
	}
	return o, nil
}

// explain rewords the decoder's errors, which speak of Go types.
func explain(err error) error {
	mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case ok && mistyped.Value == "number" && mistyped.Type.Name() == "Version":
		return fmt.Errorf(`%s is a number: add quotes, as in "10.11"`, mistyped.Field)
	case ok:
		return fmt.Errorf("%s cannot be of the type %s: see the catalog's reference", mistyped.Field, mistyped.Value)
	case errors.Is(err, resource.ErrFormatWrong), errors.Is(err, resource.ErrSuffix), errors.Is(err, resource.ErrNumeric):
		return errors.New("a size or an amount is malformed: write them as in 10Gi, 512Mi or 500m")
	}
	return err
}

func (p Platform) validate(path *field.Path) field.ErrorList {
	errs := slices.Concat(
		p.PodPatch.validate(path.Child("podPatch"), "engine"),
		check.Peers(path.Child("scrapers"), p.Scrapers),
		p.Backups.validate(path.Child("backups"), p.PodIdentity),
		p.PodIdentity.validate(path.Child("podIdentity")),
		p.AllowedLabels.validate(path.Child("allowedLabels")),
		p.AllowedAnnotations.validate(path.Child("allowedAnnotations")))
	if p.Scrapers != nil && len(p.Scrapers) == 0 {
		errs = append(errs, field.Required(path.Child("scrapers"), "list at least one, or leave the list out"))
	}
	if p.Registry != "" && !registryPattern.MatchString(p.Registry) {
		errs = append(errs, field.Invalid(path.Child("registry"), p.Registry, "write a host and an optional path, such as registry.example.com/mirror"))
	}
	name := func(path *field.Path, value string, validate func(string) []string) {
		if len(validate(value)) > 0 {
			errs = append(errs, field.Invalid(path, value, "write a name of lower-case letters, digits and dashes"))
		}
	}
	for i, secret := range p.ImagePullSecrets {
		name(path.Child("imagePullSecrets").Index(i), secret, validation.IsDNS1123Subdomain)
	}
	if p.StorageClassName != "" {
		name(path.Child("storageClassName"), p.StorageClassName, validation.IsDNS1123Subdomain)
	}
	if p.SharedStorageClassName != "" {
		name(path.Child("sharedStorageClassName"), p.SharedStorageClassName, validation.IsDNS1123Subdomain)
	}
	if p.ProviderNamespace != "" {
		name(path.Child("providerNamespace"), p.ProviderNamespace, validation.IsDNS1123Label)
	}
	if p.ClusterDomain != "" {
		name(path.Child("clusterDomain"), p.ClusterDomain, validation.IsDNS1123Subdomain)
	}
	return errs
}

func validateEngine(path *field.Path, e Engine, b Builtin, result Catalog) field.ErrorList {
	errs := validateVersions(path.Child("versions"), e.Versions, b)
	if _, ok := result.newest(e.DefaultVersion); !ok && e.DefaultVersion != "" {
		errs = append(errs, field.Invalid(path.Child("defaultVersion"), string(e.DefaultVersion), "write one that covers a listed version"))
	}
	errs = append(errs, atLeast(path.Child("storageSize"), e.StorageSize, "256Mi")...)
	errs = append(errs, validateAmounts(path.Child("resources", "requests"), e.Resources.Requests)...)
	errs = append(errs, validateAmounts(path.Child("resources", "limits"), e.Resources.Limits)...)
	errs = append(errs, check.Resources(path.Child("resources"), e.Resources)...)
	for name, image := range e.Images {
		if _, ok := b.Images[name]; !ok {
			errs = append(errs, field.NotSupported(path.Child("images"), name, slices.Sorted(maps.Keys(b.Images))))
		} else if !imagePattern.MatchString(image) {
			errs = append(errs, field.Invalid(path.Child("images", name), image, "write an image such as "+cmp.Or(b.Images[name], b.Repository)))
		} else if b.Images[name] == "" && isPinned(image) {
			// A pinned variant would start one version of the engine on the data of any other.
			errs = append(errs, field.Invalid(path.Child("images", name), image, "write it with no tag or digest: its tag is each service's version"))
		}
	}

	path = path.Child("limits")
	errs = append(errs, atLeast(path.Child("storageSize"), e.Limits.StorageSize, "256Mi")...)
	errs = append(errs, validateAmounts(path.Child("resources"), e.Limits.Resources)...)
	if e.Limits.Replicas < 0 {
		errs = append(errs, field.Invalid(path.Child("replicas"), e.Limits.Replicas, "write 1 or more"))
	}
	types := []corev1.ServiceType{corev1.ServiceTypeClusterIP, corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer}
	for i, t := range e.Limits.ServiceTypes {
		if !slices.Contains(types, t) {
			errs = append(errs, field.NotSupported(path.Child("serviceTypes").Index(i), t, types))
		}
	}
	return errs
}

func validateVersions(path *field.Path, releases []Release, b Builtin) field.ErrorList {
	var errs field.ErrorList
	if releases != nil && len(releases) == 0 {
		errs = append(errs, field.Required(path, "list at least one, or leave the list out"))
	}
	seen := map[Version]bool{}
	for i, r := range releases {
		at, version := path.Index(i).Child("version"), string(r.Version)
		if err := b.CheckExact(r.Version); err != nil {
			errs = append(errs, field.Invalid(at, version, err.Error()))
		} else if err := b.Check(r.Version); err != nil {
			errs = append(errs, field.Invalid(at, version, err.Error()))
		} else if seen[r.Version] {
			errs = append(errs, field.Duplicate(at, version))
		}
		seen[r.Version] = true
		if r.Image != "" && !imagePattern.MatchString(r.Image) {
			errs = append(errs, field.Invalid(path.Index(i).Child("image"), r.Image, "write an image such as "+b.Repository+":"+version))
		}
	}
	return errs
}

func validateAmounts(path *field.Path, a v1alpha1.Amounts) field.ErrorList {
	return slices.Concat(
		atLeast(path.Child("cpu"), a.CPU, "1m"),
		atLeast(path.Child("memory"), a.Memory, "64Mi"),
		atLeast(path.Child("ephemeral-storage"), a.EphemeralStorage, "64Mi"),
	)
}

func atLeast(path *field.Path, q *resource.Quantity, least string) field.ErrorList {
	if q == nil || q.Cmp(resource.MustParse(least)) >= 0 {
		return nil
	}
	return field.ErrorList{field.Invalid(path, q.String(), "write at least "+least)}
}
