// Package catalog holds what the platform decides for every service: versions,
// images, defaults and limits. It knows no engine; each brings its own Builtin.
package catalog

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
)

// Name is the name of the EnvironmentConfig whose data is the Overrides.
const Name = "holdfast"

// Kind is its kind.
var Kind = schema.GroupVersionKind{Group: "apiextensions.crossplane.io", Version: "v1beta1", Kind: "EnvironmentConfig"}

// Overrides are what the platform writes. Everything in them is optional.
type Overrides struct {
	Platform `json:",inline"`

	Engines map[string]Engine `json:"engines,omitempty"`
}

// Platform holds the settings that all engines share.
type Platform struct {
	// Registry replaces the registry of every built-in image.
	Registry string `json:"registry,omitempty"`
	// ImagePullSecrets are looked for in each service's own namespace.
	ImagePullSecrets []string `json:"imagePullSecrets,omitempty"`
	// StorageClassName is for new services that name none.
	StorageClassName  string `json:"storageClassName,omitempty"`
	ProviderNamespace string `json:"providerNamespace,omitempty"`
	ClusterDomain     string `json:"clusterDomain,omitempty"`
	// Scrapers may read metrics.
	Scrapers []networkingv1.NetworkPolicyPeer `json:"scrapers,omitempty"`
	// EgressDenied says that something other than a NetworkPolicy denies egress by default.
	EgressDenied bool `json:"egressDenied,omitempty"`
	// PodPatch changes every pod of every service.
	PodPatch PodPatch `json:"podPatch,omitzero"`
	// SharedStorageClassName is for new backup volumes that name none. It must give ReadWriteMany.
	SharedStorageClassName string `json:"sharedStorageClassName,omitempty"`
	// Backups are the keys and the default destination of SQL databases' backups.
	Backups Backups `json:"backups,omitzero"`
	// PodIdentity lists the clouds whose buckets members may open with their own ServiceAccount.
	PodIdentity PodIdentity `json:"podIdentity,omitzero"`
	// AllowedLabels and AllowedAnnotations are the keys of other controllers that a service may set.
	AllowedLabels      Keys `json:"allowedLabels,omitempty"`
	AllowedAnnotations Keys `json:"allowedAnnotations,omitempty"`
}

// Engine holds the settings of one engine.
type Engine struct {
	// DefaultVersion is the constraint of a new service that has none.
	DefaultVersion Version `json:"defaultVersion,omitempty"`
	// Versions replace the built-in list.
	Versions    []Release          `json:"versions,omitempty"`
	Resources   v1alpha1.Resources `json:"resources,omitzero"`
	StorageSize *resource.Quantity `json:"storageSize,omitempty"`
	Limits      Limits             `json:"limits,omitzero"`
	// MemberPatch changes the members' pods, after PodPatch.
	MemberPatch PodPatch `json:"memberPatch,omitzero"`
	// Images are those of the programs that run beside the engine, by name. An image with
	// no tag or digest gets the engine's version as its tag. An empty built-in entry
	// stands for a variant of the engine's image that only the platform can supply.
	Images map[string]string `json:"images,omitempty"`
}

// Requests returns resources that have no limits. It panics on a bad quantity.
func Requests(cpu, memory string) v1alpha1.Resources {
	return v1alpha1.Resources{Requests: v1alpha1.Amounts{CPU: new(resource.MustParse(cpu)), Memory: new(resource.MustParse(memory))}}
}

// Limits are the most that a service may ask for. An absent one is no limit.
type Limits struct {
	Replicas    int32              `json:"replicas,omitempty"`
	StorageSize *resource.Quantity `json:"storageSize,omitempty"`
	// Resources bound each member's requests and limits.
	Resources    v1alpha1.Amounts     `json:"resources,omitzero"`
	ServiceTypes []corev1.ServiceType `json:"serviceTypes,omitempty"`
}

// A Release is an exact version and its image.
type Release struct {
	Version Version `json:"version"`
	Image   string  `json:"image,omitempty"`
}

// A Builtin is what an engine offers when the platform says nothing.
type Builtin struct {
	Engine

	// Repository has the official image of each version, under that tag.
	Repository string
	// TagSuffix follows the version in that tag.
	TagSuffix string
	// TwoNumbers says that the engine's versions have no third.
	TwoNumbers bool
	// Check says why Holdfast cannot keep its promises on a version.
	Check func(Version) error
}

// A Catalog is what is on offer for one engine, with every default filled in.
type Catalog struct {
	Platform
	Engine

	AgentImage string

	// upstream are the repositories that are built in.
	upstream []string
}

// Only returns the overrides that bear on one engine.
func (o Overrides) Only(engine string) Overrides {
	e, ok := o.Engines[engine]
	o.Engines = nil
	if ok {
		o.Engines = map[string]Engine{engine: e}
	}
	return o
}

// Over returns an engine's catalog, with the overrides laid over what is built
// in. Its versions are in ascending order.
func (o Overrides) Over(engine string, b Builtin, agentImage string) Catalog {
	c := Catalog{Platform: o.Platform, Engine: o.Engines[engine], AgentImage: mirror(o.Registry, agentImage)}
	c.ProviderNamespace = cmp.Or(c.ProviderNamespace, "crossplane-system")
	c.ClusterDomain = cmp.Or(c.ClusterDomain, "cluster.local")
	c.StorageSize = cmp.Or(c.StorageSize, b.StorageSize)
	c.Resources = cmp.Or(c.Resources, b.Resources)

	own := c.Images
	c.upstream = []string{b.Repository, mirror(o.Registry, b.Repository)}
	c.Images = map[string]string{}
	for name, image := range b.Images {
		c.Images[name] = cmp.Or(own[name], mirror(o.Registry, image))
		c.upstream = append(c.upstream, repository(image), repository(mirror(o.Registry, image)))
	}

	if c.Versions == nil {
		c.Versions = b.Versions
	}
	c.Versions = slices.SortedFunc(slices.Values(c.Versions), func(a, b Release) int { return a.Version.Compare(b.Version) })
	for i, r := range c.Versions {
		c.Versions[i].Image = cmp.Or(r.Image, mirror(o.Registry, b.Repository+":"+string(r.Version)+b.TagSuffix))
	}
	// If the platform's list lacks the built-in default, leave it empty, which means the newest.
	if _, ok := c.newest(b.DefaultVersion); ok {
		c.DefaultVersion = cmp.Or(c.DefaultVersion, b.DefaultVersion)
	}
	return c
}

// Image returns the image of a program that runs beside a version of the engine.
func (c Catalog) Image(name string, v Version) string { return Tagged(c.Images[name], v) }

// Tagged gives an image a version as its tag, unless it has a tag or a digest.
func Tagged(image string, v Version) string {
	if isPinned(image) {
		return image
	}
	return image + ":" + string(v)
}

// HasRepositoryOf reports whether a listed version's image differs from this one
// in no more than its tag or digest.
func (c Catalog) HasRepositoryOf(image string) bool {
	return slices.ContainsFunc(c.Versions, func(r Release) bool { return repository(r.Image) == repository(image) })
}

// IsUpstream reports whether an image is a built-in one, and not the platform's own.
func (c Catalog) IsUpstream(image string) bool { return slices.Contains(c.upstream, repository(image)) }

var tagOrDigest = regexp.MustCompile(`(:[-\w.]+)?(@\w+:\w+)?$`)

func repository(image string) string { return tagOrDigest.ReplaceAllString(image, "") }

func isPinned(image string) bool { return strings.Contains(path.Base(image), ":") }

// mirror moves an image to a registry, keeping its path.
func mirror(registry, image string) string {
	if registry == "" || image == "" || strings.HasPrefix(image, registry+"/") {
		return image
	}
	host, rest, hasSlash := strings.Cut(image, "/")
	isRegistry := strings.ContainsAny(host, ".:") || host == "localhost"
	if hasSlash && isRegistry {
		image = rest
	}
	return registry + "/" + image
}
