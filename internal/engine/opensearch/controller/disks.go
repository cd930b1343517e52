package controller

import (
	"context"
	"slices"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/agent/volumestats"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

const (
	// measurePause is the longest between two looks at disks that may have to grow.
	measurePause = 2 * time.Second
	// aboveLowWatermark is the share of a disk in which the server, by default, places no shard.
	aboveLowWatermark = 0.15
)

func (s Snapshot) needsDisks() bool {
	return slices.ContainsFunc(s.Spec.StatefulSets, func(set v1alpha1.MemberSet) bool {
		return set.MaxVolumeSize != nil || set.SmallerVolumeSize != nil
	})
}

// measure returns the disks by node name. No agent runs beside the server to do that.
func (w *watcher) measure(ctx context.Context, node api) map[string]volumestats.Usage {
	ctx, cancel := context.WithTimeout(ctx, stampTimeout)
	defer cancel()
	disks, err := node.Disks(ctx)
	if err != nil {
		return nil
	}
	usage, meters := map[string]volumestats.Usage{}, map[string]*volumestats.Meter{}
	for name, d := range disks {
		if meters[name] = w.meters[name]; meters[name] == nil {
			meters[name] = &volumestats.Meter{}
		}
		usage[name] = meters[name].Note(time.Now(), d.Used, d.Free)
	}
	w.meters = meters
	return usage
}

func (s Snapshot) disks() topology.Disks {
	d := topology.Disks{Usage: map[string]volumestats.Usage{}, Reserved: aboveLowWatermark}
	for _, m := range s.members {
		if u, measured := s.Usage[m.Name]; measured {
			d.Usage[m.Name] = u
		} else if m.Joined && !m.holdsShards() {
			// The server lists only data nodes. Any other holds just the cluster's state.
			d.Usage[m.Name] = volumestats.Usage{Free: 1}
		}
	}
	return d
}

// isProved reports whether a member works, in a cluster that has every copy that its data nodes could hold.
func (s Snapshot) isProved(pod topology.Member) bool {
	if s.View == nil {
		return false
	}
	_, red := s.View.red()
	_, lacksCopy := s.View.find(func(sh rest.Shard) bool {
		active := count(sh, func(c rest.Copy) bool { return c.Active() && !c.SearchOnly })
		return active < min(wantedCopies(sh), len(s.dataStayers()))
	})
	return s.member(pod.Name).up() && !red && !lacksCopy && !s.View.recovering()
}
