package secret

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	metadatafake "k8s.io/client-go/metadata/fake"
	clienttesting "k8s.io/client-go/testing"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/kube"
)

func TestFollow(t *testing.T) {
	in := func(namespace, name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: namespace, Name: name, ResourceVersion: "2"}
	}
	events := watch.NewFakeWithChanSize(3, false)
	events.Modify(&metav1.PartialObjectMetadata{ObjectMeta: in("a", "unrelated")})
	events.Delete(&metav1.PartialObjectMetadata{ObjectMeta: in("b", "db")})
	events.Error(&kerrors.NewResourceExpired("too old").ErrStatus)

	server := metadatafake.NewSimpleMetadataClient(metadatafake.NewTestScheme())
	server.PrependWatchReactor("secrets", clienttesting.DefaultWatchReactor(events, nil))
	server.PrependReactor("list", "secrets", func(clienttesting.Action) (bool, runtime.Object, error) {
		return true, &metav1.List{ListMeta: metav1.ListMeta{ResourceVersion: "1"}}, nil
	})

	var woken []string
	err := watcher[*v1alpha1.Credentials]{
		secrets: server.Resource(corev1.SchemeGroupVersion.WithResource("secrets")),
		resources: fake.NewClientBuilder().WithScheme(kube.NewScheme()).WithObjects(
			&v1alpha1.Credentials{ObjectMeta: in("a", "db")},
			&v1alpha1.Credentials{ObjectMeta: in("b", "db")},
		).Build(),
		empty: &v1alpha1.CredentialsList{},
		names: func(mg *v1alpha1.Credentials) []string { return []string{mg.Name} },
		wake:  func(r ctrl.Request) { woken = append(woken, r.String()) },
	}.follow(t.Context())

	if !kerrors.IsResourceExpired(err) {
		t.Errorf("A watch that has lost its place must end, to be started again: got %v", err)
	}
	if diff := cmp.Diff([]string{"a/db", "b/db", "b/db"}, woken); diff != "" {
		t.Errorf("A start wakes everything, and an event only the resources that name the Secret.\n-want +got:\n%s", diff)
	}
}
