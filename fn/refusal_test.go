package fn_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crossplane/function-sdk-go/logging"
	networkingv1 "k8s.io/api/networking/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/fntest"
)

// Each case is refused twice: in a new claim, where it stops the creation, and as
// an edit, where it changes nothing and holds up nothing.
func TestRefusals(t *testing.T) {
	const (
		limits = "{engines: {mariadb: {limits: {replicas: 5, storageSize: 20Gi, resources: {cpu: 2, memory: 4Gi}, serviceTypes: [ClusterIP, NodePort]}}}}"
		start  = `replicas: 1, storage: {size: 1Gi}, resources: {requests: {memory: 1Gi}}, config: {max_connections: 50},
			commonMetadata: {labels: {team: a}}, service: {type: NodePort}, networkPolicy: {allowFrom: [{ipBlock: {cidr: 10.0.0.0/8}}]},
			mounts: [{name: m, mountPath: /mnt/m, secretName: s}], databases: [{name: app}], users: [{name: u}]`
	)
	large := make([]string, 10)
	for i := range large {
		large[i] = fmt.Sprintf("x%d: %s", i, strings.Repeat("a", 3900))
	}
	cases := map[string]struct{ reason, spec, want string }{
		"Replicas":     {reason: "The platform limits it.", spec: "replicas: 7", want: "spec.replicas: Invalid value: 7: write at most 5"},
		"Size":         {reason: "The platform limits it.", spec: "storage: {size: 1Ti}", want: "write at most 20Gi"},
		"Request":      {reason: "The platform limits it.", spec: "resources: {requests: {memory: 8Gi}}", want: "write at most 4Gi"},
		"Limit":        {reason: "The platform limits it.", spec: "resources: {limits: {cpu: 4}}", want: "spec.resources.limits.cpu"},
		"ServiceType":  {reason: "The platform limits it.", spec: "service: {type: LoadBalancer}", want: "write one of [ClusterIP NodePort]"},
		"OpenNodePort": {reason: "It would admit everyone.", spec: "service: {type: NodePort}, networkPolicy: null", want: "0.0.0.0/0 for everyone"},
		"ForeignLabel": {reason: "It would get a cloud identity.", spec: "commonMetadata: {labels: {aadpodidbinding: admin}}", want: "allowedLabels"},
		"ForeignName":  {reason: "It would take a DNS name.", spec: "service: {annotations: {external-dns.alpha.kubernetes.io/hostname: a.org}}", want: "allowedAnnotations"},
		"AboveLimit":   {reason: "No pod could be created.", spec: "resources: {requests: {memory: 2Gi}, limits: {memory: 1Gi}}", want: "write at most the limit, 1Gi"},
		"TinyLimit":    {reason: "The server would be killed.", spec: "resources: {requests: {memory: 64Mi}, limits: {memory: 128Mi}}", want: "write at least 256Mi"},
		"OwnLabel":     {reason: "It would steer another's Service.", spec: "commonMetadata: {labels: {app.kubernetes.io/instance: other}}", want: "choose another"},
		"RoleLabel":    {reason: "The provider writes it.", spec: "commonMetadata: {labels: {holdfast.dev/role: primary}}", want: "choose another"},
		"FarAffinity":  {reason: "It would keep other tenants off the node.", spec: "scheduling: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: k, namespaceSelector: {}}]}}}", want: "remove namespaces"},
		"BadLabel":     {reason: "Every object would be invalid.", spec: `commonMetadata: {labels: {team: "a b"}}`, want: "spec.commonMetadata.labels"},
		"Released":     {reason: "It would open the gate.", spec: "commonMetadata: {annotations: {holdfast.dev/released: restart}}", want: "choose another"},
		"ExternalName": {reason: "It would aim the resources at other objects.", spec: "commonMetadata: {annotations: {crossplane.io/external-name: x}}", want: "choose another"},
		"ServiceOwner": {reason: "The provider writes it.", spec: "service: {annotations: {holdfast.dev/owner: x}}", want: "spec.service.annotations"},
		"BadRange":     {reason: "Crossplane would skip the policy.", spec: "networkPolicy: {allowFrom: [{ipBlock: {cidr: 10.0.0.1}}]}", want: "such as 10.1.0.0/16"},
		"BadException": {reason: "Crossplane would skip the policy.", spec: "networkPolicy: {allowFrom: [{ipBlock: {cidr: 10.0.0.0/8, except: [11.0.0.0/16]}}]}", want: "inside 10.0.0.0/8"},
		"EmptyPeer":    {reason: "Crossplane would skip the policy.", spec: "networkPolicy: {allowFrom: [{}]}", want: "write podSelector"},
		"OwnSecret":    {reason: "A Secret cannot be copied onto itself.", spec: "tls: {secretName: db-mariadb-server-tls}", want: "another name"},
		"MemberSecret": {reason: "The member certificate is not for clients.", spec: "tls: {secretName: db-mariadb-member-tls}", want: "another name"},
		"ShadowEnv":    {reason: "The agent would take another's name.", spec: "env: [{name: HOLDFAST_POD_NAME, value: x}]", want: "Holdfast sets this variable"},
		"MountInside":  {reason: "It would hide the certificate.", spec: "mounts: [{name: m, mountPath: /holdfast/tls/member/x, secretName: s}]", want: "choose another mountPath"},
		"MountAbove":   {reason: "It would hide the data.", spec: "mounts: [{name: m, mountPath: /var, secretName: s}]", want: "the members use /var/lib/mysql"},
		"SystemDB":     {reason: "The owner would own the grant tables.", spec: "databases: [{name: app}, {name: MYSQL}]", want: "system database"},
		"SystemUser":   {reason: "The account is taken.", spec: "users: [{name: u}, {name: PUBLIC}]", want: "reserved"},
		"PrefixUser":   {reason: "The account is Holdfast's.", spec: "users: [{name: u}, {name: holdfast_x}]", want: "reserved"},
		"Unlisted":     {reason: "A grant reaches listed databases only.", spec: "users: [{name: u, grants: [{database: mysql, access: Owner}]}]", want: "add it to spec.databases"},
		"Protected":    {reason: "It breaks a guarantee.", spec: "config: {loose-sync-binlog: 0}", want: "spec.config[loose-sync-binlog]"},
		"BadValue":     {reason: "The setting keeps its value.", spec: "config: {max_connections: [1]}", want: "write a string, a number or a boolean"},
		"BadName":      {reason: "A name is no line.", spec: `config: {"!include /x": 1}`, want: "write the name of a setting"},
		"TwoSpellings": {reason: "One would silently lose.", spec: "config: {max-connections: 1, max_connections: 2}", want: "the same setting as max-connections"},
		"PageSize":     {reason: "It would be fixed, and wrong.", spec: "config: {innodb_page_size: 3k}", want: "write one of 16k, 32k, 4k, 64k, 8k"},
		"LargeConfig":  {reason: "It would not fit in an annotation.", spec: "config: {" + strings.Join(large, ", ") + "}", want: "under 32 KiB"},
	}
	for caseName, tc := range cases {
		t.Run(caseName+"/New", func(t *testing.T) {
			w := applied(t, tc.spec)
			w.Catalog(limits)
			w.Reconcile()
			wantNothing(t, w, tc.reason)
			wantCondition(t, w, tc.reason, accepted, "False SpecRefused", tc.want)
		})
		t.Run(caseName+"/Edit", func(t *testing.T) {
			w := applied(t, start)
			w.Catalog(limits)
			w.Converge()
			wantSet, wantTopology, wantApplied := set(w), topology(w), status(w).Applied
			wantPolicy := fntest.Get[networkingv1.NetworkPolicy](w, name).Spec

			w.Edit("spec: {" + tc.spec + "}")
			w.Edit("{metadata: {annotations: {holdfast.dev/switchover: now}}, spec: {paused: true}}")
			w.Converge()
			wantCondition(t, w, tc.reason, accepted, "False SpecRefused", tc.want)
			equal(t, "The members stay as they are.", wantSet, set(w))
			equal(t, "The policy stays as it is.", wantPolicy, fntest.Get[networkingv1.NetworkPolicy](w, name).Spec)
			equal(t, "A spec that is partly refused is not live.", wantApplied, status(w).Applied)
			equal(t, "Clients can still work.", true, w.Ready())

			got := topology(w)
			equal(t, "Other edits go through.", true, got.Paused)
			equal(t, "Tokens go through.", "now", got.Tokens[wellknown.ActionSwitchover].Value)
			got.Paused, got.Tokens = false, nil
			equal(t, "The rest of the topology stays as it is.", wantTopology, got)
		})
	}
}

func TestDefaultDatabaseOfASystemName(t *testing.T) {
	w := applied(t, "")
	w.Apply("{apiVersion: holdfast.dev/v1alpha1, kind: MariaDBClaim, metadata: {name: mysql}, spec: {}}")
	w.Reconcile()
	wantNothing(t, w, "The owner would own the grant tables.")
	wantCondition(t, w, "The claim says what to write.", accepted, "False", "databases: [{name: app}]")
}

// A FleetUpdate shows these for an edit that it never writes, where nothing "stays in force".
func TestEvaluateGivesEachRefusalWithoutItsRemark(t *testing.T) {
	w := running(t, "")
	w.Edit(`spec: {version: "999", config: {sync_binlog: 0}}`)
	wantCondition(t, w, "The claim has the remarks.", accepted, "False", "stays in force", "stays as it was")

	req := w.Request()
	w.Fetch(req, w.Response.GetRequirements())
	_, refusals := fn.New(agentImage, logging.NewNopLogger()).Evaluate(req)
	if len(refusals) != 2 || strings.Contains(strings.Join(refusals, " "), "stays") {
		t.Errorf("got %q, want the two refusals alone", refusals)
	}
}
