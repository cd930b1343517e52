//go:build clients

package clients

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"holdfast.dev/holdfast/cluster/packages"
	. "holdfast.dev/holdfast/cluster/testbed"
)

// registry is the lab's open one, which the nodes ask in place of the public ones.
const registry = "10.99.0.1:5000"

func push(t *testing.T, name, program string, more ...v1.Layer) {
	t.Helper()
	config := v1.Config{Entrypoint: []string{"/" + filepath.Base(program)}, User: "101"}
	image := Got(packages.Image(runtime.GOARCH, config, append(more, Got(packages.ProgramLayer(program))(t))...))(t)
	Must(t, crane.Push(image, registry+"/"+name, crane.WithContext(t.Context())))
}

// installStockFunction packages the real function-patch-and-transform, which make has built.
func installStockFunction(t *testing.T, b *Bed) {
	t.Helper()
	const name = "function-patch-and-transform"
	meta := Got(crane.Layer(map[string][]byte{"package.yaml": []byte("apiVersion: meta.pkg.crossplane.io/v1\nkind: Function\nmetadata: {name: " + name + "}\n")}))(t)
	push(t, "crossplane-contrib/"+name+":v0.11.3", filepath.Join(os.Getenv("HOLDFAST_CACHE"), "stock-function", "bin", name), meta)
	Must(t, b.Apply(t.Context(), `{apiVersion: pkg.crossplane.io/v1beta1, kind: ImageConfig, metadata: {name: stock-functions}, spec: {
		matchImages: [{prefix: xpkg.crossplane.io/crossplane-contrib}], rewriteImage: {prefix: "`+registry+`/crossplane-contrib"}}}`))
	applyExamples(t, b, "composition/function.yaml")
	Got(b.Kubectl(t.Context(), "", "wait", "function/"+name, "--for=condition=Healthy", "--timeout", Patience.String()))(t)
}

// applyExamples tries each until its kind is served, and takes it away after the test.
func applyExamples(t *testing.T, b *Bed, names ...string) {
	t.Helper()
	for _, name := range names {
		manifest := Got(Example(name))(t)
		Must(t, Eventually(t.Context(), func() error { return b.Apply(t.Context(), manifest) }))
		t.Cleanup(func() { Got(b.Kubectl(context.WithoutCancel(t.Context()), manifest, "delete", "-f", "-"))(t) })
	}
}

func TestTheExampleCompositionsRunWithTheStockFunction(t *testing.T) {
	if testing.Short() {
		t.Skip("the function takes minutes to compile")
	}
	b := For(t)
	installStockFunction(t, b)
	ready := func(t *testing.T, ref string) {
		t.Helper()
		awaitPrinted(t, b, "True", "get", ref, "-o", `jsonpath={.status.conditions[?(@.type=="Ready")].status}`)
	}

	t.Run("Shop", func(t *testing.T) {
		applyExamples(t, b, "platform-api/definition.yaml", "platform-api/composition.yaml", "platform-api/shop.yaml")
		ready(t, "shop/books")
		awaitPrinted(t, b, "books-mariadb", "get", "shop/books", "-o", "jsonpath={.status.binding.name}")
		m := b.MariaDB("MariaDBInstance", "books")
		if got := Got(m.Query(t.Context(), "SELECT DATABASE()"))(t); got != "shop" {
			t.Errorf("the Secret opens %q", got)
		}
	})

	t.Run("Website", func(t *testing.T) {
		web := filepath.Join(t.TempDir(), "web")
		if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", web, "./testdata/web").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		push(t, "nginxinc/nginx-unprivileged:1.27", web)
		applyExamples(t, b, "composition/definition.yaml", "composition/composition.yaml", "composition/website.yaml")
		ready(t, "website/docs")
		awaitPrinted(t, b, "2", "get", "website/docs", "-o", "jsonpath={.status.readyReplicas}")
		pods := []string{"get", "pods", "-l", "website=docs", "-o", "jsonpath={.items[*].metadata.uid}"}
		before := Got(b.Kubectl(t.Context(), "", pods...))(t)
		Got(b.Kubectl(t.Context(), "", "patch", "website/docs", "--type=merge", "-p", `{"spec": {"cacheSize": "2Gi", "contentSize": "3Gi"}}`))(t)
		awaitPrinted(t, b, "2Gi 2Gi 3Gi", "get", "pvc", "cache-docs-0", "cache-docs-1", "docs", "-o", "jsonpath={.items[*].status.capacity.storage}")
		awaitPrinted(t, b, before, pods...)
	})
}
