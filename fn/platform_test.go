package fn_test

import (
	"fmt"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/fn/fntest"
)

func TestPodsRunAsTheNamespaceSays(t *testing.T) {
	for annotations, want := range map[string]string{
		"": "999 999 999",
		"openshift.io/sa.scc.uid-range: 1000680000/10000":                                           "1000680000 0 1000680000",
		"openshift.io/sa.scc.uid-range: 5000-5999, openshift.io/sa.scc.supplemental-groups: 7000/9": "5000 0 7000",
		"openshift.io/sa.scc.uid-range: 0/10":                                                       "999 999 999",
	} {
		w := running(t, "")
		before := set(w).Revision
		w.Put("{apiVersion: v1, kind: Namespace, metadata: {name: " + fntest.Namespace + ", annotations: {" + annotations + "}}}")
		w.Reconcile()
		s := pod(w).SecurityContext
		equal(t, annotations, want, fmt.Sprint(*s.RunAsUser, *s.RunAsGroup, *s.FSGroup))
		equal(t, "It restarts nothing.", before, set(w).Revision)
	}
}

func TestPodsKeepTheDefaultAccountsPullSecrets(t *testing.T) {
	w := running(t, "")
	w.Put("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}, imagePullSecrets: [{name: hub}]}")
	w.Reconcile()
	equal(t, "They had them before they had an account.", "db-mariadb [{hub}]", fmt.Sprint(pod(w).ServiceAccountName, " ", pod(w).ImagePullSecrets))
}

func TestEgressIsAllowedOnlyWhereItIsDenied(t *testing.T) {
	const policy = "NetworkPolicy/db-mariadb-egress"
	w := running(t, "")
	for _, tc := range []struct {
		spec string
		want bool
	}{
		{"podSelector: {}, policyTypes: [Ingress]", false},
		{"podSelector: {}, policyTypes: [Ingress, Egress]", true},
		{"podSelector: {matchLabels: {app: other}}, policyTypes: [Egress]", false},
	} {
		w.Put("{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: theirs}, spec: {" + tc.spec + "}}")
		w.Converge()
		equal(t, tc.spec, tc.want, w.Objects[policy] != nil)
	}
	w.Catalog("{egressDenied: true}")
	w.Reconcile()
	equal(t, "DNS, and Holdfast's pods.", 2, len(fntest.Get[networkingv1.NetworkPolicy](w, "db-mariadb-egress").Spec.Egress))
}

func TestThePlatformPatchesMembers(t *testing.T) {
	w := running(t, "")
	before := set(w)
	w.Catalog(`{podPatch: {metadata: {labels: {tier: data, app.kubernetes.io/name: other}}}, engines: {mariadb: {memberPatch: {spec: {containers: [
		{name: shipper, image: "shipper:1"}, {name: mariadb, env: [{name: TZ, value: UTC}]}]}}}}}`)
	w.Reconcile()
	containers, labels := pod(w).Containers, set(w).Template.Labels
	equal(t, "The engine stays first, and whole.", []string{"mariadb", before.Template.Spec.Containers[0].Image, "TZ", "shipper"},
		[]string{containers[0].Name, containers[0].Image, containers[0].Env[0].Name, containers[1].Name})
	equal(t, "Selectors still match.", "data mariadb", labels["tier"]+" "+labels["app.kubernetes.io/name"])
	equal(t, "It restarts nothing.", before.Revision, set(w).Revision)

	for patch, want := range map[string]string{
		"{spec: {contaners: []}}":                 "spec.contaners",
		"{spec: {containers: [{name: mysql}]}}":   `no container "mysql"`,
		"{spec: {containers: [{image: nobody}]}}": "name",
	} {
		w.Catalog("{engines: {mariadb: {memberPatch: " + patch + "}}}")
		w.Reconcile()
		wantCondition(t, w, patch, "Degraded", "True CatalogInvalid", want)
		equal(t, "The last good patch stays.", 2, len(pod(w).Containers))
	}
}

func TestABackupVolumeNeedsAClassThatAllCanMount(t *testing.T) {
	w := running(t, "")
	w.Edit("spec: {backup: {volume: {size: 1Gi}}}")
	wantCondition(t, w, "The default class would leave the members waiting.", accepted, "False SpecRefused", "ReadWriteMany")
	for _, catalog := range []string{"{sharedStorageClassName: nfs}", "{}"} {
		w.Catalog(catalog)
		w.Converge()
		wantCondition(t, w, catalog, accepted, "True")
		equal(t, "A volume keeps its class.", "nfs", *fntest.Get[managed.PersistentVolumeClaim](w, "db-mariadb-backups").Spec.ForProvider.StorageClassName)
	}
}

func TestHowLongAMemberWaitsForItsNode(t *testing.T) {
	for spec, want := range map[string]string{"": "&Duration{Duration:10m0s,}", "replaceMemberAfter: 1h": "&Duration{Duration:1h0m0s,}", "replaceMemberAfter: Never": "nil"} {
		equal(t, spec, want, topology(running(t, spec)).ReplaceAfter.String())
	}
}
