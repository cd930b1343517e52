package user

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/egress"
	"holdfast.dev/holdfast/internal/controller/podstatus"
	"holdfast.dev/holdfast/internal/controller/workload/secret"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// A hung node is given little time, for another may answer.
const (
	greetingTimeout = 5 * time.Second
	nodesToTry      = 3
)

// awayError says why a cluster cannot be asked. It is observed state, and no failure.
type awayError string

func (e awayError) Error() string { return string(e) }

func away(format string, args ...any) error { return awayError(fmt.Sprintf(format, args...)) }

func (n node) away(err error) error { return away("Waiting for %s: %s.", n.name, rest.Cause(err)) }

// connect returns a ready member that is in the recorded cluster.
func (e *external) connect(ctx context.Context, t *v1alpha1.OpenSearchTopology) (node, error) {
	pods := &corev1.PodList{}
	if err := e.Client.List(ctx, pods, client.InNamespace(t.Namespace), client.HasLabels{wellknown.LabelStatefulSet}); err != nil {
		return node{}, fmt.Errorf("cannot list pods: %w", err)
	}
	members := slices.DeleteFunc(pods.Items, func(p corev1.Pod) bool { return !isMember(t, &p) || !serves(&p) })
	slices.SortFunc(members, func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	if len(members) == 0 {
		return node{}, away("Waiting for a node of %s to be ready.", t.Name)
	}

	spec := t.Spec.ForProvider
	secrets, err := secret.Read(ctx, e.Live, t.Namespace, []string{spec.AdminSecretName, spec.ServerSecretName})
	if err != nil {
		return node{}, err
	}
	data := func(name string) map[string][]byte { return cmp.Or(secrets[name], &corev1.Secret{}).Data }
	config, err := rest.TLS(data(spec.AdminSecretName), data(spec.ServerSecretName))
	if err != nil {
		return node{}, away("Waiting for the certificates of %s: %v.", t.Name, err)
	}

	var first error
	for _, p := range members[:min(len(members), nodesToTry)] {
		n := newNode(p.Name, e.address(&p), config)
		if err = n.isIn(ctx, t.Status.AtProvider.ClusterUUID); err == nil {
			return n, nil
		}
		n.Close()
		first = cmp.Or(first, err)
	}
	return node{}, first
}

func (n node) isIn(ctx context.Context, uuid string) error {
	ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	switch got, err := n.clusterUUID(ctx); {
	case err != nil:
		return n.away(err)
	case got != uuid:
		return away("Waiting for %s: it is not in the cluster %s.", n.name, uuid)
	}
	return nil
}

func isMember(t *v1alpha1.OpenSearchTopology, p client.Object) bool {
	return slices.ContainsFunc(t.Spec.ForProvider.StatefulSets, func(s v1alpha1.MemberSet) bool {
		return s.Name == p.GetLabels()[wellknown.LabelStatefulSet]
	})
}

func serves(p *corev1.Pod) bool {
	return p.DeletionTimestamp == nil && egress.PodIP(p) != "" && podstatus.Ready(p)
}

// look reads what the cluster holds for mg, but for the password.
func (e *external) look(ctx context.Context, mg *v1alpha1.OpenSearchUser) (s snapshot, err error) {
	s = snapshot{name: mg.Name, spec: mg.Spec.ForProvider, policy: policyOf(mg), refused: map[step]string{}}
	if s.roles, err = e.node.roles(ctx); err != nil {
		return s, e.node.away(err)
	}
	if s.account, err = e.node.account(ctx, s.spec.Username); err != nil {
		return s, e.node.away(err)
	}
	if holder := s.holder(); holder == "" || holder == s.name {
		return s, nil
	}
	// Anyone with the security API can write a mark, so it may be no name at all.
	all := &v1alpha1.OpenSearchUserList{}
	if err := e.Live.List(ctx, all, client.InNamespace(mg.Namespace)); err != nil {
		return s, fmt.Errorf("cannot list OpenSearchUsers: %w", err)
	}
	s.holderExists = slices.ContainsFunc(all.Items, func(o v1alpha1.OpenSearchUser) bool { return o.Name == s.holder() && sameUser(&o, mg) })
	return s, nil
}

func sameUser(a, b *v1alpha1.OpenSearchUser) bool {
	return a.Spec.ForProvider.Topology == b.Spec.ForProvider.Topology && a.Spec.ForProvider.Username == b.Spec.ForProvider.Username
}

// withPassword adds the wanted password, and whether the cluster has it.
func (e *external) withPassword(ctx context.Context, namespace string, s snapshot) (snapshot, error) {
	ref := s.spec.PasswordSecretRef
	secrets, err := secret.Read(ctx, e.Live, namespace, []string{ref.Name})
	if err != nil {
		return s, err
	}
	s.password, s.noPassword = passwordIn(secrets[ref.Name], ref)
	// A password is never tried on someone else's user.
	if s.password == "" || s.account == nil || s.holder() != s.name {
		return s, nil
	}
	if s.signsIn, err = e.node.signsIn(ctx, s.spec.Username, s.password); err != nil {
		return s, e.node.away(err)
	}
	return s, nil
}

func passwordIn(from *corev1.Secret, ref v1alpha1.SecretKeyRef) (string, *condition.Finding) {
	key := cmp.Or(ref.Key, wellknown.KeyPassword)
	wait := func(format string) (string, *condition.Finding) {
		return "", condition.Findingf("WaitingForPassword", format, ref.Name, key)
	}
	if from == nil {
		return wait("Waiting for Secret %q: create it in this namespace, with the key %q.")
	}
	switch password := bytes.TrimRight(from.Data[key], "\r\n"); {
	case len(password) == 0:
		return wait("In Secret %q the key %q is missing or empty: give it a value.")
	case !utf8.Valid(password):
		return wait("In Secret %q the key %q is not UTF-8 text: give it another value.")
	default:
		return string(password), nil
	}
}
