package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	fakediscovery "k8s.io/client-go/discovery/fake"
	"k8s.io/client-go/kubernetes/scheme"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"holdfast.dev/holdfast/cluster/packages"
)

func TestASurveyNamesWhatIsWrong(t *testing.T) {
	tools := t.TempDir()
	t.Setenv("PATH", tools)
	if err := os.WriteFile(filepath.Join(tools, "kubectl"), nil, 0o700); err != nil { //nolint:gosec // It must look like a program.
		t.Fatal(err)
	}
	if err := pkgv1.AddToScheme(scheme.Scheme); err != nil {
		t.Fatal(err)
	}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n"}, Status: corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{OperatingSystem: "linux", Architecture: "arm64"}}}
	class := &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "c", Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}}}
	other := &pkgv1.Configuration{ObjectMeta: metav1.ObjectMeta{Name: "old-configuration-holdfast"}}
	other.Spec.Package = "registry.example.com/old/configuration-holdfast:v0.1.0"
	for want, tc := range map[string]struct {
		kubernetes string
		objects    []client.Object
	}{
		"{[arm64] true } <nil>":           {"v1.31.0-eks-a737599", []client.Object{node, class}},
		"needs 1.31 or later":             {"v1.30.9+k3s1", []client.Object{class}},
		"no default storage class":        {"v1.34.3", nil},
		"Holdfast from registry.example.": {"v1.34.3", []client.Object{class, other}},
	} {
		c := &Cluster{
			kube:      fake.NewClientBuilder().WithObjects(tc.objects...).Build(),
			discovery: &fakediscovery.FakeDiscovery{Fake: &clienttesting.Fake{}, FakedServerVersion: &version.Info{GitVersion: tc.kubernetes}},
		}
		if got := fmt.Sprint(c.Survey(t.Context(), packages.Options{Registry: "registry.example.com/team"})); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
