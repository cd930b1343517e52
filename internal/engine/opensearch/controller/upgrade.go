package controller

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/disruption"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// Settings that OpenSearch 3 does not know.
var (
	removedIndexSettings = []string{
		"index.knn.space_type", "index.knn.algo_param.m", "index.knn.algo_param.ef_construction", "index.store.hybrid.mmap.extensions",
	}
	// The index management plugin sets these itself, so they are not the owner's to remove.
	obsoleteSettings = []string{
		"plugins.index_state_management.metadata_migration.status", "plugins.index_state_management.template_migration.control",
		"opendistro.index_state_management.metadata_migration.status", "opendistro.index_state_management.template_migration.control",
	}
)

const (
	// archived starts the name under which a node keeps a setting that it does not know.
	archived         = "archived."
	settingStoreType = "index.store.type"
)

func major(version string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(semver.Major("v"+version), "v"))
	return n
}

func older(a, b string) bool { return semver.Compare("v"+a, "v"+b) < 0 }

func (s Snapshot) upgradeAsked() bool { return s.UpgradeTo != "" && s.UpgradeTo != s.Spec.Version }

// upgrading reports whether a node has yet to restart on the templates' version.
func (s Snapshot) upgrading() bool {
	return s.some(func(m member) bool {
		behind := m.Joined && older(m.Version, s.Spec.Version) && s.outdated(m)
		willRestart := !m.Leaving || m.Mark.Action == disruption.Restart
		return behind && willRestart
	})
}

func (s Snapshot) outdated(m member) bool {
	return !slices.ContainsFunc(s.Spec.StatefulSets, func(set v1alpha1.MemberSet) bool { return set.Name == m.Set && set.Revision == m.Revision })
}

// awaitsVersion reports whether the templates are about to get a new version.
func (s Snapshot) awaitsVersion() bool {
	if !s.upgradeAsked() {
		return false
	}
	preflightComing := s.View != nil && s.View.Indices == nil
	return s.Recorded.Cleared == s.UpgradeTo || preflightComing
}

// yieldsToUpgrade reports whether a member's disruption would slip into an upgrade.
func (s Snapshot) yieldsToUpgrade(m member) bool {
	switch {
	case m.Mark.Action == disruption.Remove:
		return s.awaitsVersion() || s.upgrading()
	case !m.up():
		return false
	}
	// The members above one that changes its volume are not marked before it has.
	again := !older(m.Version, s.Spec.Version) && !m.changesVolume()
	secondRestart := again && s.upgrading()
	return s.awaitsVersion() || secondRestart
}

// preflight records that a version may enter the templates.
func (s Snapshot) preflight() Decision {
	m := s.Recorded
	switch {
	case s.upgradeAsked() && m.Cleared != s.UpgradeTo:
		if b := s.preflightBlock(); b != nil {
			return wait(b.Guard, "Waiting to upgrade to %s: %s", s.UpgradeTo, b.Why)
		}
		m.Cleared = s.UpgradeTo
		return save("ClearUpgrade", m).WithEvent("The preflight for version %s has passed.", s.UpgradeTo)
	case m.Cleared != "" && m.Cleared != s.UpgradeTo && m.Cleared != s.Spec.Version:
		m.Cleared = ""
		return save("ForgetUpgrade", m)
	}
	return Decision{}
}

// dropObsoleteSettings keeps them from being archived, after which the server
// would refuse every change of settings.
func (s Snapshot) dropObsoleteSettings() Decision {
	if s.View == nil {
		return Decision{}
	}
	drop := rest.Values{}
	for name := range s.View.Settings.Persistent {
		plain, isArchived := strings.CutPrefix(name, archived)
		unknownToServer := isArchived || max(major(s.UpgradeTo), major(s.Spec.Version)) >= 3
		if slices.Contains(obsoleteSettings, plain) && unknownToServer {
			drop[name] = ""
		}
	}
	if len(drop) == 0 {
		return Decision{}
	}
	return s.send("DropObsoleteSettings", Command{Settings: &rest.Settings{Persistent: drop}})
}

func (s Snapshot) preflightBlock() *disruption.Block {
	guards := []disruption.Guard[Snapshot]{
		{Name: "NoOtherUpgradeIsUnderWay", Holds: noOtherUpgradeIsUnderWay},
		{Name: "NoMemberIsBeingRemoved", Holds: noMemberIsBeingRemoved},
	}
	// Within a major version there is nothing to check, and the upgrade may be a repair.
	if major(s.UpgradeTo) != major(s.Spec.Version) && !s.unformed() {
		guards = append(guards, []disruption.Guard[Snapshot]{
			{Name: "TheClusterIsWhole", Holds: theClusterIsWhole},
			{Name: "EveryIndexCanBeUpgraded", Holds: everyIndexCanBeUpgraded},
			{Name: "NoRemovedSettingIsInUse", Holds: noRemovedSettingIsInUse},
		}...)
	}
	return disruption.Check(guards, s)
}

func noOtherUpgradeIsUnderWay(s Snapshot) (bool, string) {
	return !s.upgrading(), fmt.Sprintf("the upgrade to %s has not finished.", s.Spec.Version)
}

func noMemberIsBeingRemoved(s Snapshot) (bool, string) {
	if op := s.Record.Operation; op != nil && op.Kind == string(disruption.Remove) {
		return false, op.Pod + " is being removed."
	}
	return true, ""
}

func theClusterIsWhole(s Snapshot) (bool, string) {
	if s.View == nil {
		return false, s.whyNoView() + "."
	}
	if absent := s.where(func(m member) bool { return !m.Joined && !m.Leaving }); len(absent) > 0 {
		return false, s.whyNotUp(absent[0])
	}
	// A node that restarts by itself gets the new version, so the old must be 2.19 everywhere.
	if behind := s.where(func(m member) bool { return m.Joined && older(m.Version, s.Spec.Version) && !m.Leaving }); len(behind) > 0 {
		return false, fmt.Sprintf("%s runs %s, not %s.", behind[0].Name, behind[0].Version, s.Spec.Version)
	}
	if sh, red := s.View.red(); red {
		return false, fmt.Sprintf("index %q has a shard with no started copy. Recover, restore or delete it.", sh.Index)
	}
	return s.View.Indices != nil, "the indices have yet to be read."
}

func everyIndexCanBeUpgraded(s Snapshot) (bool, string) {
	to := major(s.UpgradeTo)
	for _, name := range slices.Sorted(maps.Keys(s.View.Indices)) {
		index := s.View.Indices[name]
		if to >= 3 && index.CreatedBy() < to-1 {
			return false, fmt.Sprintf("index %q was created before version %d, and no node would start with it. Reindex or delete it.", name, to-1)
		}
		if to != 3 {
			continue
		}
		if index.Settings[settingStoreType] == "remote_snapshot" {
			return false, fmt.Sprintf("index %q is a searchable snapshot, which needs a node of the role warm. Delete it.", name)
		}
		for _, setting := range removedIndexSettings {
			if _, set := index.Settings[setting]; set {
				return false, fmt.Sprintf("index %q has the setting %s, which is removed. Reindex it without that setting.", name, setting)
			}
		}
	}
	return true, ""
}

func noRemovedSettingIsInUse(s Snapshot) (bool, string) {
	for _, values := range []rest.Values{s.View.Settings.Persistent, s.View.Settings.Transient} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			goneIn3 := opensearchpod.IsRemovedIn3(name) || slices.Contains(obsoleteSettings, name)
			removed := major(s.UpgradeTo) == 3 && goneIn3
			if strings.HasPrefix(name, archived) || removed {
				return false, fmt.Sprintf("the cluster setting %s is removed. Set it to null.", name)
			}
		}
	}
	return true, ""
}

// newest is the newest version that may have touched data. A node upgrades its
// volume before it joins.
func (s Snapshot) newest() string {
	var newest string
	for _, m := range s.members {
		if m.Ran && m.Image == s.Spec.Image && older(newest, s.Spec.Version) {
			newest = s.Spec.Version
		}
		if m.Joined && older(newest, m.Version) {
			newest = m.Version
		}
	}
	return newest
}
