package fn_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/fn/fntest"
)

const (
	aKey       = "age1ql3z7hjy54pw3hyww5ayyfg7zqgvc7w3j2elw8zmrj2kg5sfn9aqmcac8p"
	anotherKey = "age1lggyhqrw2nlhcxprm67z43rta597azn8gknawjehu9d9dl0jq3yqqvfafg"
	aDefault   = `{podIdentity: {aws: {}}, backups: {default: {retention: 30d,
		s3: {endpoint: "https://s3.example", bucket: backups, roleARN: "arn:aws:iam::1:role/{namespace}"}}}}`
)

// withVolumes has the StatefulSet resource report one for each ordinal, as a class and a size, and renders.
func withVolumes(w *fntest.World, volumes ...string) {
	var items []string
	for n, v := range volumes {
		class, size, _ := strings.Cut(v, " ")
		items = append(items, fmt.Sprintf("{template: data, ordinal: %d, state: Ready, storageClassName: %s, requested: %s, capacity: %[3]s}", n, class, size))
	}
	w.Patch(setID, "status: {atProvider: {volumes: ["+strings.Join(items, ", ")+"]}}")
	w.Reconcile()
}

func templateOf(w *fntest.World) string {
	s := set(w)
	spec := s.VolumeClaimTemplates[0].Spec
	return fmt.Sprint(*spec.StorageClassName, " ", spec.Resources.Requests.Storage(), " moves=", s.MoveVolumes)
}

func TestAGrownVolumeIsNoErrorAndNoMove(t *testing.T) {
	w := running(t, "replicas: 1, storage: {size: 1Gi, storageClassName: a, autoGrow: {maxSize: 100Gi}}")
	w.Catalog("{engines: {mariadb: {limits: {storageSize: 50Gi}}}}")
	withVolumes(w, "a 4Gi")
	w.Reconcile()
	wantCondition(t, w, "Git still says 1Gi.", accepted, "True")
	equal(t, "Nothing moves.", false, set(w).MoveVolumes)
	equal(t, "The platform's limit holds.", "50Gi", topology(w).StatefulSets[0].MaxVolumeSize.String())
}

func TestASmallerSizeReachesNoVolumeUntilTheDataFits(t *testing.T) {
	w := running(t, "replicas: 1, storage: {size: 4Gi, storageClassName: a}")
	withVolumes(w, "a 4Gi")
	w.Edit(`{"spec": {"storage": {"size": "1Gi"}}}`)
	equal(t, "A new member would get it.", "a 4Gi moves=false", templateOf(w))
	equal(t, "The topology is asked.", "1Gi", topology(w).StatefulSets[0].SmallerVolumeSize.String())
	w.Patch(topologyID, "status: {atProvider: {fitsIn: {"+name+": 2Gi}}}")
	w.Reconcile()
	equal(t, "An answer about another size is none.", "a 4Gi moves=false", templateOf(w))
	w.Patch(topologyID, "status: {atProvider: {fitsIn: {"+name+": 1Gi}}}")
	w.Reconcile()
	equal(t, "It fits.", "a 1Gi moves=true", templateOf(w))
}

func TestANewVersionWaitsForTheStart(t *testing.T) {
	w := running(t, `version: "10.11.18"`)
	before := set(w).Revision
	w.Edit(`{"spec": {"stopped": true, "version": "10.11.19"}}`)
	equal(t, "The topology stops it.", true, topology(w).Stopped)
	equal(t, "All members would start on it at once.", before, set(w).Revision)
	w.Patch(topologyID, "status: {atProvider: {stopPhase: Starting}}")
	w.Edit(`{"spec": {"stopped": false}}`)
	equal(t, "They are not all back.", before, set(w).Revision)
	w.Patch(topologyID, "status: {atProvider: {stopPhase: null}}")
	w.Reconcile()
	equal(t, "Now it rolls.", "10.11.19", topology(w).Version)
}

func TestThePlatformsKeyCoversEveryServiceAndRestartsNone(t *testing.T) {
	w := running(t, "backup: {s3: "+aBucket+", encryption: {recipients: ["+aKey+"]}}")
	before := set(w).Revision
	w.Catalog("{backups: {recipients: [" + anotherKey + "]}}")
	w.Converge()
	equal(t, "A claim cannot leave it out.", []string{anotherKey, aKey}, topology(w).Backup.Recipients)
	equal(t, "Keys travel in the orders.", before, set(w).Revision)

	w.Edit(`{"spec": {"backup": {"encryption": {"recipients": ["` + aKey[:len(aKey)-1] + `q"]}}}}`)
	w.Converge()
	wantCondition(t, w, "Nobody could open backups for a mistyped key.", accepted, "False", "typing error")
	equal(t, "The keys in force stay.", []string{anotherKey, aKey}, topology(w).Backup.Recipients)
}

func TestTheDefaultDestination(t *testing.T) {
	hasToken := func(w *fntest.World) bool {
		return slices.ContainsFunc(pod(w).Volumes, func(v corev1.Volume) bool { return v.Name == "identity-aws" })
	}
	w := applied(t, "")
	w.Catalog(aDefault)
	w.Converge()
	b := topology(w).Backup
	equal(t, "A short claim is backed up, as its namespace.", "30d arn:aws:iam::1:role/shop shop/db/mariadb", b.Retention+" "+b.Identity.Role+" "+b.Path)
	equal(t, "Its pods have a token.", true, hasToken(w))
	w.Catalog("{}")
	w.Converge()
	equal(t, "A catalog does not end a service's backups in silence.", b.Path, topology(w).Backup.Path)
	w.Edit(`{"spec": {"backup": {"enabled": false}}}`)
	w.Converge()
	equal(t, "Its owner can.", true, topology(w).Backup == nil)

	w = running(t, "")
	before := set(w).Revision
	w.Catalog(aDefault)
	w.Converge()
	equal(t, "An older service is left as it is.", true, topology(w).Backup == nil && set(w).Revision == before)
	w.Edit(`{"spec": {"backup": {}}}`)
	w.Converge()
	equal(t, "It asks, and restarts for the token.", true, hasToken(w) && set(w).Revision != before)
}

func TestAPodsIdentityNeedsThePlatformsConsent(t *testing.T) {
	w := applied(t, "backup: {gcs: {bucket: backups}}")
	w.Reconcile()
	wantCondition(t, w, "It is refused.", accepted, "False", "podIdentity.google")
	wantNothing(t, w, "It does not start without its backups.")
}

func TestAMoveToAnotherClassShrinksNothingUnasked(t *testing.T) {
	w := running(t, "replicas: 1, storage: {size: 1Gi, storageClassName: a, autoGrow: {maxSize: 100Gi}}")
	withVolumes(w, "a 80Gi")
	w.Edit(`{"spec": {"storage": {"storageClassName": "b"}}}`)
	w.Edit(`{"spec": {"storage": {"autoGrow": null}}}`)
	w.Reconcile()
	equal(t, "Nobody has said that the data fits in 1Gi.", "b 80Gi moves=true", templateOf(w))
	w.Patch(topologyID, "status: {atProvider: {fitsIn: {"+name+": 1Gi}}}")
	w.Reconcile()
	w.Patch(topologyID, "status: {atProvider: {fitsIn: null}}")
	w.Reconcile()
	equal(t, "Once is enough.", "b 1Gi moves=true", templateOf(w))
}

func TestAServiceThatComesLateToTheDefaultRestartsForItsToken(t *testing.T) {
	w := applied(t, "backup: {enabled: false}")
	w.Catalog(aDefault)
	w.Converge()
	before := set(w).Revision
	w.Edit(`{"spec": {"backup": null}}`)
	w.Converge()
	equal(t, "Its pods have none.", true, topology(w).Backup != nil && set(w).Revision != before)
}

func TestARefusedDestinationRestartsNothing(t *testing.T) {
	const own = `"gcs": {"bucket": "backups"}`
	cases := map[string]struct{ running, edit string }{
		"FromTheDefault": {running: `{}`, edit: own + `, "schedule": "61 * * * *"`},
		"ToTheDefault":   {running: "{" + own + "}", edit: `"gcs": null, "schedule": "61 * * * *"`},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := applied(t, "backup: "+tc.running)
			w.Catalog(strings.Replace(aDefault, "aws: {}", `aws: {}, google: {provider: "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/a/providers/b"}`, 1))
			w.Converge()
			wantCondition(t, w, "It runs.", accepted, "True")
			before := set(w).Revision
			w.Edit(`{"spec": {"backup": {` + tc.edit + `}}}`)
			w.Converge()
			wantCondition(t, w, "The edit is refused.", accepted, "False", "schedule")
			equal(t, "So nothing changes.", before, set(w).Revision)
		})
	}
}

func TestAKeptVolumeMovesWhenItIsUsedAgain(t *testing.T) {
	for what, tc := range map[string]struct{ edit, class, size string }{
		"Class": {edit: `"storageClassName": "b"`, class: "b", size: "4Gi"},
		"Size":  {edit: `"size": "1Gi"`, class: "a", size: "1Gi"},
	} {
		t.Run(what, func(t *testing.T) {
			w := running(t, "replicas: 1, storage: {size: 4Gi, storageClassName: a}")
			const old = "a 4Gi"
			want := tc.class + " " + tc.size
			withVolumes(w, old, old)
			w.Patch(topologyID, "status: {atProvider: {fitsIn: {"+name+": 1Gi}}}")
			w.Edit(`{"spec": {"storage": {` + tc.edit + `}}}`)
			equal(t, "The move begins.", want+" moves=true", templateOf(w))
			w.Patch(topologyID, "status: {atProvider: {fitsIn: null}}")
			withVolumes(w, want, old)
			w.Reconcile()
			equal(t, "It ends without the kept volume.", want+" moves=false", templateOf(w))
			w.Patch(setID, "status: {atProvider: {volumes: null}}")
			w.Reconcile()
			withVolumes(w, want, old)
			w.Edit(`{"spec": {"replicas": 2}}`)
			equal(t, "That moves now, and the other does not grow.", want+" moves=true", templateOf(w))
			withVolumes(w, want, want)
			equal(t, "It is done.", want+" moves=false", templateOf(w))
			withVolumes(w, want, old)
			equal(t, "A volume that was made by hand stays.", want+" moves=false", templateOf(w))
		})
	}
}

func TestAKeptVolumesMoveShrinksNoOtherUnchecked(t *testing.T) {
	w := running(t, "replicas: 2, durability: Strict, storage: {size: 1Gi, storageClassName: a}")
	withVolumes(w, "a 1Gi", "a 1Gi", "a 1Gi")
	w.Edit(`{"spec": {"storage": {"storageClassName": "b"}}}`)
	withVolumes(w, "b 1Gi", "b 1Gi", "a 1Gi")
	withVolumes(w, "b 50Gi", "b 1Gi", "a 1Gi")
	w.Edit(`{"spec": {"replicas": 3}}`)
	equal(t, "Nobody has said that the grown one fits in 1Gi.", "b 50Gi moves=true", templateOf(w))
}
