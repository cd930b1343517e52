package opensearch_test

import (
	"fmt"
	"reflect"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"holdfast.dev/holdfast/fn/fntest"
)

func template(w *fntest.World, part string) corev1.PodTemplateSpec {
	return fntest.Get[appsv1.Deployment](w, name+"-"+part).Spec.Template
}

func TestCompanionsComeAndGo(t *testing.T) {
	w := applied(t, "dashboards: {}, monitoring: {}")
	w.Reconcile()
	equal(t, "They wait for a cluster.", []string{}, parts(w, "Deployment"))
	w.Converge()
	w.Converge()
	equal(t, "Then they start.", []string{"dashboards", "metrics"}, parts(w, "Deployment"))
	wantCondition(t, w, "The claim waits for their pods.", progressing, "True CompanionStarting")

	var admitted []string
	for _, rule := range fntest.Get[networkingv1.NetworkPolicy](w, name).Spec.Ingress {
		if labels := rule.From[0].PodSelector.MatchLabels; len(labels) > 0 && len(rule.Ports) == 1 {
			admitted = append(admitted, selected(w, labels)...)
		}
	}
	equal(t, "They reach the REST API whatever allowFrom says.", []string{"dashboards", "metrics"}, admitted)

	for _, part := range parts(w, "Deployment") {
		w.Patch("Deployment/"+name+"-"+part, `status: {observedGeneration: 1, updatedReplicas: 1, availableReplicas: 1,
  conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}`)
	}
	w.Reconcile()
	wantCondition(t, w, "A Deployment that is done calls itself Progressing.", progressing, "False")

	edit(w, "dashboards: {enabled: false}, monitoring: null")
	equal(t, "They go.", []string{}, parts(w, "Deployment"))
	equal(t, "So do their users.", []string{"", "admin"}, parts(w, "OpenSearchUser"))
}

func TestDashboardsRestarts(t *testing.T) {
	const certificates = "CertificateSet/" + name
	issued := func(w *fntest.World, stage, server, own string) {
		w.Patch(certificates, "status: {atProvider: {caStage: "+stage+", certificates: ["+
			"{secretName: "+name+"-server-tls, notAfter: '"+server+"-01-01T00:00:00Z'}, "+
			"{secretName: "+name+"-dashboards-tls, notAfter: '"+own+"-01-01T00:00:00Z'}]}}")
	}
	patch := func(id, patch string) func(*fntest.World) { return func(w *fntest.World) { w.Patch(id, patch) } }
	cases := map[string]struct {
		reason string
		then   func(*fntest.World)
		want   bool
	}{
		"Rebuilt":        {"Its index is gone.", patch(topologyID, "status: {atProvider: {clusterUUID: second}}"), true},
		"StatusLost":     {"The cluster is the same.", func(w *fntest.World) { w.Patch(topologyID, "status: null"); w.Patch(certificates, "status: null") }, false},
		"Upgrading":      {"It refuses older nodes.", func(w *fntest.World) { edit(w, `version: "3"`); clearVersion(w, "3.5.0") }, false},
		"Upgraded":       {"It follows the nodes.", patch(topologyID, "status: {atProvider: {version: 3.5.0}}"), true},
		"Setting":        {"It reads its file once.", func(w *fntest.World) { edit(w, "dashboards: {config: {server.name: a}}") }, true},
		"NewCA":          {"It reads the CAs once.", func(w *fntest.World) { issued(w, "Trusting", "2030", "2030") }, true},
		"OwnCertificate": {"And its certificate.", func(w *fntest.World) { issued(w, "Steady", "2030", "2031") }, true},
		"NodesRenewed":   {"It trusts their CA.", func(w *fntest.World) { issued(w, "Steady", "2031", "2030") }, false},
		"Passwords": {"And its password.", func(w *fntest.World) {
			w.Edit("metadata: {annotations: {holdfast.dev/rotate-passwords: now}}")
			w.Finish()
		}, true},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := running(t, `version: "2.19", dashboards: {}`)
			issued(w, "Steady", "2030", "2030")
			w.Reconcile()
			before := template(w, "dashboards")
			tc.then(w)
			w.Reconcile()
			equal(t, tc.reason, tc.want, !reflect.DeepEqual(before, template(w, "dashboards")))
		})
	}
}

func TestDashboardsSettings(t *testing.T) {
	w := running(t, "dashboards: {config: {server.basePath: /d}}")
	edit(w, `dashboards: {config: {opensearch.ssl.verificationMode: none, server: x, server.name: "${HOLDFAST_PASSWORD}"}}`)
	wantCondition(t, w, "Each is named.", accepted, "False", "config[opensearch.ssl.verificationMode]", "config[server]", "config[server.name]")
	got := readFile(t, w, volume(template(w, "dashboards").Spec, "config"), "opensearch_dashboards.yml")
	equal(t, "Only the sound one is in the file.", []any{"/d", nil, nil, nil},
		[]any{got["server.basePath"], got["opensearch.ssl.verificationMode"], got["server"], got["server.name"]})
}

func TestOnlyNamedScrapersReachTheExporterFromElsewhere(t *testing.T) {
	w := running(t, "monitoring: {}")
	fromElsewhere := func() bool {
		return fntest.Get[networkingv1.NetworkPolicy](w, name+"-metrics").Spec.Ingress[0].From[0].NamespaceSelector != nil
	}
	equal(t, "By default no other namespace does.", false, fromElsewhere())
	w.Catalog("{scrapers: [{namespaceSelector: {matchLabels: {name: monitoring}}}]}")
	w.Reconcile()
	equal(t, "The platform's do.", true, fromElsewhere())
}

func TestServiceMonitor(t *testing.T) {
	w := running(t, "monitoring: {}")
	equal(t, "Without the kind there is the exporter alone.", []any{[]string{"metrics"}, []string{}, "KindNotInstalled", true},
		[]any{parts(w, "Deployment"), parts(w, "ServiceMonitor"), status(w).ServiceMonitor, w.Ready()})

	w.Kinds = []string{"ServiceMonitor"}
	w.Reconcile()
	equal(t, "It is made once the kind is there.", []any{[]string{""}, "Created"}, []any{parts(w, "ServiceMonitor"), status(w).ServiceMonitor})
	w.Reconcile()
	equal(t, "From then on Crossplane need fetch no schema.", 0, len(w.Response.GetRequirements().GetSchemas()))
}

func TestDashboardsListensOnTheClustersFamily(t *testing.T) {
	w := running(t, "dashboards: {}")
	w.Patch("Service/"+name+"-members", "spec: {ipFamilies: [IPv6]}")
	w.Reconcile()
	pod := fntest.Get[appsv1.Deployment](w, name+"-dashboards").Spec.Template.Spec
	fntest.Equal(t, "0.0.0.0 would take no client.", "::", readFile(t, w, volume(pod, "config"), "opensearch_dashboards.yml")["server.host"])
}

func TestACompanionGetsItsAccountWhenItNextRestarts(t *testing.T) {
	w := running(t, "dashboards: {}")
	account := func() string {
		return fntest.Get[appsv1.Deployment](w, name+"-dashboards").Spec.Template.Spec.ServiceAccountName
	}
	w.Patch("Deployment/"+name+"-dashboards",
		"spec: {template: {metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: null}}, spec: {serviceAccountName: null}}}")
	w.Reconcile()
	fntest.Equal(t, "A new Holdfast restarts no pod.", "", account())
	w.Edit("metadata: {annotations: {holdfast.dev/restart: now}}")
	fntest.Equal(t, "This does.", name, account())
}

func TestTheMakersImageKeepsItsUser(t *testing.T) {
	w := running(t, "")
	runsAs := func() string {
		pod := set(w, "nodes").Template.Spec
		return fmt.Sprint(*pod.SecurityContext.RunAsUser, " ", pod.ServiceAccountName)
	}
	w.Put("{apiVersion: v1, kind: Namespace, metadata: {name: " + fntest.Namespace + ", annotations: {openshift.io/sa.scc.uid-range: 5000/10}}}")
	w.Reconcile()
	fntest.Equal(t, "It would not start as another, and the default account may have the exception.", "1000 ", runsAs())
	fntest.WantCondition(t, w, "The claim says why.", "Accepted", "True", "only as the user 1000")
	w.Catalog("{engines: {opensearch: {versions: [{version: 3.5.0, image: registry.example.com/any-user:3.5.0}]}}}")
	w.Reconcile()
	fntest.Equal(t, "The platform's image takes any.", "5000 "+name, runsAs())
}
