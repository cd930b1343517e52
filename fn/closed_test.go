package fn_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/fntest"
	"holdfast.dev/holdfast/fn/service"
)

const office = "networkPolicy: {allowFrom: [{podSelector: {}}, {ipBlock: {cidr: 192.0.2.0/24}}]}"

// admitted returns whom the members' policy admits to a port, as JSON.
func admitted(t *testing.T, w *fntest.World, policy string, port int32) string {
	t.Helper()
	for _, rule := range fntest.Get[networkingv1.NetworkPolicy](w, policy).Spec.Ingress {
		for _, p := range rule.Ports {
			if p.Port.IntVal != port {
				continue
			}
			if len(rule.From) == 0 {
				return "anyone"
			}
			text, err := json.Marshal(rule.From)
			if err != nil {
				t.Fatal(err)
			}
			return string(text)
		}
	}
	return "nobody"
}

func filterOf(s managed.RoleService) string {
	return fmt.Sprint(s.Type, " ", s.ExternalTrafficPolicy, " ", s.LoadBalancerSourceRanges)
}

func TestAnExternalServiceAdmitsOnlyWhomItLists(t *testing.T) {
	for spec, want := range map[string]string{
		"service: {type: LoadBalancer}, " + office:                                                  "LoadBalancer Local [192.0.2.0/24]",
		"service: {type: LoadBalancer, externalTrafficPolicy: Cluster}, " + office:                  "LoadBalancer Cluster [192.0.2.0/24]",
		"service: {type: NodePort}, " + office:                                                      "NodePort Local []",
		"service: {type: LoadBalancer}, networkPolicy: {allowFrom: [{ipBlock: {cidr: 0.0.0.0/0}}]}": "LoadBalancer Cluster []",
		"service: {type: LoadBalancer}, networkPolicy: {enabled: false}":                            "LoadBalancer Cluster []",
		office: "ClusterIP  []",
	} {
		p := topology(running(t, spec))
		equal(t, spec, []string{want, want}, []string{filterOf(p.PrimaryService), filterOf(p.ReadService)})
	}

	w := running(t, "service: {type: LoadBalancer}, networkPolicy: {allowFrom: [{ipBlock: {cidr: 0.0.0.0/0}}]}")
	equal(t, "To some networks no range has a pod or a node.", "anyone", admitted(t, w, name, 3306))

	w = running(t, "service: {type: LoadBalancer}, "+office)
	before := admitted(t, w, name, 3306)
	w.Edit("spec: {networkPolicy: null}")
	wantCondition(t, w, "Dropping the list opens nothing.", accepted, "False SpecRefused", "spec.networkPolicy.allowFrom")
	equal(t, "It stays in force.", []string{before, "LoadBalancer Local [192.0.2.0/24]"}, []string{admitted(t, w, name, 3306), filterOf(topology(w).PrimaryService)})
}

func TestEveryEngineRefusesAnOpenLoadBalancer(t *testing.T) {
	for file, serviceName := range map[string]string{
		"opensearch-claim.yaml": "catalog-opensearch", "logstash-claim.yaml": "ingest-logstash", "fabricpeer-claim.yaml": "peer0-fabric",
	} {
		w := world(t, file)
		w.Converge()
		filter := func() string {
			s := fntest.Get[corev1.Service](w, serviceName).Spec
			return fmt.Sprint(s.Type, " ", s.ExternalTrafficPolicy, " ", s.LoadBalancerSourceRanges)
		}
		w.Edit("spec: {service: {type: LoadBalancer}, networkPolicy: {allowFrom: [{namespaceSelector: {}}]}}")
		wantCondition(t, w, file, accepted, "False SpecRefused", "use the cidr 0.0.0.0/0 for everyone")
		equal(t, file, "ClusterIP  []", filter())
		w.Edit("spec: {" + office + "}")
		equal(t, file, "LoadBalancer Local [192.0.2.0/24]", filter())
	}
}

func TestAnOpenLoadBalancerThatRunsKeepsItsClients(t *testing.T) {
	w := running(t, "")
	revision := set(w).Revision
	w.Inherit(topologyID, "service: {type: LoadBalancer}")
	wantCondition(t, w, "It is taken.", accepted, "True")
	stillOpen := func(reason string) {
		t.Helper()
		w.Converge()
		wantCondition(t, w, reason, degraded, "True LeftOpen", "admits everyone", "spec.networkPolicy.allowFrom")
		equal(t, reason, []string{"anyone", "LoadBalancer  []", revision}, []string{admitted(t, w, name, 3306), filterOf(topology(w).PrimaryService), set(w).Revision})
	}
	stillOpen("It stays as it was.")
	w.Edit("spec: {service: {type: NodePort}}")
	wantCondition(t, w, "Another type is a new opening.", accepted, "False SpecRefused")
	stillOpen("A refused edit changes nothing.")

	w.Edit("spec: {service: {type: LoadBalancer}, " + office + "}")
	w.Converge()
	wantCondition(t, w, "The owner has decided.", degraded, "False")
	equal(t, "The list holds.", "LoadBalancer Local [192.0.2.0/24]", filterOf(topology(w).PrimaryService))
	w.Edit("spec: {networkPolicy: null}")
	wantCondition(t, w, "There is no way back.", accepted, "False SpecRefused")
}

// Its list may have the nodes' addresses, which were all that the policy saw.
func TestALoadBalancerThatRunsWithAListKeepsItsTrafficPolicy(t *testing.T) {
	w := running(t, "")
	w.Inherit(topologyID, "service: {type: LoadBalancer}, networkPolicy: {allowFrom: [{ipBlock: {cidr: 10.0.0.0/16}}]}")
	w.Edit("spec: {" + office + "}")
	wantCondition(t, w, "The claim says what to do.", degraded, "True LeftOpen", "externalTrafficPolicy to Local")
	equal(t, "The Service is left alone.", "LoadBalancer  []", filterOf(topology(w).PrimaryService))
	w.Edit("spec: {service: {externalTrafficPolicy: Local}}")
	wantCondition(t, w, "That ends it.", degraded, "False")
	equal(t, "The list holds.", "LoadBalancer Local [192.0.2.0/24]", filterOf(topology(w).PrimaryService))
}

func TestMetricsAreForScrapers(t *testing.T) {
	const closed = `[{"podSelector":{}},{"namespaceSelector":{"matchLabels":{"holdfast.dev/scraper":"true"}}}]`
	equal(t, "A new service admits its namespace and those that are labelled.", closed, admitted(t, running(t, "monitoring: {}"), name, 9104))

	w := running(t, "")
	w.Inherit(topologyID, "")
	wantCondition(t, w, "A service that had nothing open is healthy.", degraded, "False")
	w.Edit("spec: {monitoring: {}}")
	equal(t, "It has nothing to keep.", closed, admitted(t, w, name, 9104))

	w.Inherit(topologyID, "")
	equal(t, "One that is scraped keeps its scraper.", `[{"namespaceSelector":{}}]`, admitted(t, w, name, 9104))
	wantCondition(t, w, "The claim says what to do.", degraded, "True LeftOpen", "the catalog's scrapers")
	w.Catalog("{scrapers: [{podSelector: {}}]}")
	w.Reconcile()
	equal(t, "The platform has decided.", `[{"podSelector":{}}]`, admitted(t, w, name, 9104))
	wantCondition(t, w, "That ends it.", degraded, "False")
}

func TestOtherControllersKeysPassAsTheCatalogAllows(t *testing.T) {
	w := running(t, "commonMetadata: {labels: {team: a, app.kubernetes.io/part-of: shop}, annotations: {note: b}}")
	w.Edit("spec: {commonMetadata: {annotations: {sidecar.istio.io/proxyImage: own, io.katacontainers.config.hypervisor.path: /x}}}")
	wantCondition(t, w, "All are named.", accepted, "False SpecRefused", "io.katacontainers.config.hypervisor.path, sidecar.istio.io/proxyImage", "allowedAnnotations")
	w.Catalog("{allowedLabels: ['*'], allowedAnnotations: ['*.istio.io/*']}")
	w.Reconcile()
	wantCondition(t, w, "Each list is for its own kind of key.", accepted, "False SpecRefused", "act on io.katacontainers.config.hypervisor.path:")
	w.Catalog("{allowedAnnotations: ['*']}")
	w.Reconcile()
	equal(t, "What is allowed reaches the pods.", "own", set(w).Template.Annotations["sidecar.istio.io/proxyImage"])
	w.Catalog("{allowedAnnotations: ['[']}")
	w.Reconcile()
	wantCondition(t, w, "A bad pattern is named.", degraded, "True CatalogInvalid", "data.allowedAnnotations[0]")
}

func TestOtherControllersKeysThatRunStay(t *testing.T) {
	const internal = "service.beta.kubernetes.io/azure-load-balancer-internal"
	w := running(t, "")
	w.Inherit(topologyID, "service: {annotations: {"+internal+": 'true'}}, commonMetadata: {labels: {example.com/team: a}}")
	w.Converge()
	wantCondition(t, w, "They are taken.", accepted, "True")
	wantCondition(t, w, "The claim says what to do.", degraded, "True MetadataNotAllowed", internal, "example.com/team", "allowedLabels")

	w.Edit("spec: {service: {annotations: {" + internal + ": 'false'}}}")
	wantCondition(t, w, "Another value is a new request.", accepted, "False SpecRefused", internal)
	equal(t, "Both stay.", []string{"true", "a"}, []string{topology(w).PrimaryService.Annotations[internal], set(w).Template.Labels["example.com/team"]})
}

func bucketAt(endpoint, more string) string {
	return fmt.Sprintf("s3: {endpoint: %q, bucket: backups, secretRef: {name: keys}, %s}", endpoint, more)
}

func TestPlainHTTPStaysInTheCluster(t *testing.T) {
	for endpoint, inside := range map[string]bool{
		"https://s3.example.com": true, "http://s3.storage.svc:8333": true, "http://S3.storage.svc.cluster.local./": true,
		"http://s3.example.com": false, "http://s3": false, "http://s3.storage": false, "http://10.0.0.1:9000": false,
		"http://[fd00::1]": false, "http://s3.storage.svc.example.com": false,
	} {
		for _, field := range []string{"backup: {%s}", "restoreFrom: {name: old, %s}"} {
			running(t, fmt.Sprintf(field, bucketAt(endpoint, "allowPlainHTTP: true")))
			w := applied(t, fmt.Sprintf(field, bucketAt(endpoint, "")))
			w.Reconcile()
			if inside {
				wantCondition(t, w, endpoint, accepted, "True")
				continue
			}
			wantNothing(t, w, endpoint)
			wantCondition(t, w, endpoint, accepted, "False SpecRefused", "allowPlainHTTP")
		}
	}
}

func TestBackupsThatRunOverPlainHTTPGoOn(t *testing.T) {
	const nas = "http://nas.example.com"
	w := running(t, "restoreFrom: {name: old, "+bucketAt(nas, "allowPlainHTTP: true")+"}")
	w.Inherit(topologyID, "backup: {"+bucketAt(nas, "")+"}, restoreFrom: {s3: {allowPlainHTTP: null}}")
	w.Edit("spec: {backup: {retention: 30d}}")
	wantCondition(t, w, "Other edits are taken.", accepted, "True")
	wantCondition(t, w, "The claim says what to do.", degraded, "True LeftOpen", nas, "allowPlainHTTP")

	w.Edit("spec: {backup: {s3: {endpoint: 'http://other.example.com'}}, restoreFrom: {s3: {endpoint: 'http://other.example.com'}}}")
	wantCondition(t, w, "Another server is a new request.", accepted, "False SpecRefused", "spec.backup.s3.endpoint", "spec.restoreFrom.s3.endpoint")
	p := topology(w)
	equal(t, "Both go on.", []string{nas, "30d", nas}, []string{p.Backup.S3.Endpoint, p.Backup.Retention, p.RestoreFrom.S3.Endpoint})

	w.Edit("spec: {backup: {" + bucketAt(nas, "allowPlainHTTP: true") + "}, restoreFrom: null}")
	wantCondition(t, w, "The owner has decided.", degraded, "False")
}

func TestPodsAndVolumesAreUnprunableFromTheStart(t *testing.T) {
	w := running(t, "")
	s := set(w)
	for what, annotations := range map[string]map[string]string{"pods": s.Template.Annotations, "volumes": s.VolumeClaimTemplates[0].Metadata.Annotations} {
		equal(t, what, "Prune=false,Delete=false", annotations[wellknown.AnnotationArgoSync])
	}

	templates := s.VolumeClaimTemplates
	templates[0].Metadata.Annotations = nil
	text, err := json.Marshal(templates)
	if err != nil {
		t.Fatal(err)
	}
	w.Patch(setID, fmt.Sprintf("spec: {forProvider: {volumeClaimTemplates: %s}}", text))
	w.Reconcile()
	equal(t, "A set that runs is not recreated for it.", templates, set(w).VolumeClaimTemplates)
}

func TestStoredOpeningsKeepTheirNames(t *testing.T) {
	equal(t, "A service would lose its clients.", "holdfast.dev/inherited exposure metrics operations metadata plain-http",
		fmt.Sprint(service.AnnotationInherited, " ", service.LegacyExposure, " ", service.LegacyMetrics, " ", service.LegacyOperations, " ", service.LegacyMetadata, " ", service.LegacyPlainHTTP))
}

func TestRevokingTheLastAddressTakesEffect(t *testing.T) {
	listed, open := running(t, "service: {type: LoadBalancer}, "+office), running(t, "")
	open.Inherit(topologyID, "service: {type: LoadBalancer}")
	for _, w := range []*fntest.World{listed, open} {
		w.Edit("spec: {networkPolicy: {allowFrom: [{podSelector: {}}]}}")
		w.Converge()
		wantCondition(t, w, "The claim says that the Service is of no use.", accepted, "False SpecRefused", "admits no address outside")
		equal(t, "Nobody outside gets in.", []string{`[{"podSelector":{}}]`, "LoadBalancer Local [192.0.2.0/32]"},
			[]string{admitted(t, w, name, 3306), filterOf(topology(w).PrimaryService)})
	}
}

func TestADeletedTopologyComesBackWithWhatItsServiceKeptOpen(t *testing.T) {
	const nas = "http://nas.example.com"
	lose := func(w *fntest.World) {
		delete(w.Objects, topologyID)
		maps.DeleteFunc(w.Composed, func(_, id string) bool { return id == topologyID })
		w.Reconcile()
	}
	w := running(t, "restoreFrom: {name: old, "+bucketAt(nas, "allowPlainHTTP: true")+"}")
	w.Inherit(topologyID, "service: {type: LoadBalancer}, commonMetadata: {labels: {example.com/team: a}}, "+
		"backup: {"+bucketAt(nas, "")+"}, restoreFrom: {s3: {allowPlainHTTP: null}}")
	w.Converge()
	before := topology(w)
	lose(w)
	wantCondition(t, w, "It is rendered.", accepted, "True")
	equal(t, "It is as it was.", before, topology(w))

	w = running(t, "")
	w.Edit("spec: {service: {type: LoadBalancer}}")
	lose(w)
	wantCondition(t, w, "A newer service gains nothing by it.", accepted, "False SpecRefused")
}
