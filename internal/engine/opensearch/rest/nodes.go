package rest

import (
	"context"
	"strconv"
	"strings"
)

// NodeInfo is what a node says of itself.
type NodeInfo struct {
	Version string   `json:"version"`
	Roles   []string `json:"roles"`
}

// RollCall asks every node, and returns by ID those that answer in time.
func (c *Client) RollCall(ctx context.Context) (map[string]NodeInfo, error) {
	var r struct {
		Nodes map[string]NodeInfo `json:"nodes"`
	}
	if err := c.get(ctx, "/_nodes/_all/process?timeout=3s&filter_path=nodes.*.version,nodes.*.roles", &r); err != nil {
		return nil, err
	}
	if len(r.Nodes) == 0 {
		return nil, incomplete("it names no node")
	}
	for id, info := range r.Nodes {
		// A build from source adds -SNAPSHOT.
		info.Version, _, _ = strings.Cut(info.Version, "-")
		r.Nodes[id] = info
	}
	return r.Nodes, nil
}

// A Disk is a data node's, in bytes.
type Disk struct{ Shards, Used, Free int64 }

// Disks returns the disks by node name. A node that did not answer is left out.
func (c *Client) Disks(ctx context.Context) (map[string]Disk, error) {
	var rows []struct {
		Node   string `json:"node"`
		Shards string `json:"disk.indices"`
		Used   string `json:"disk.used"`
		Free   string `json:"disk.avail"`
	}
	if err := c.get(ctx, "/_cat/allocation?format=json&bytes=b&h=node,disk.indices,disk.used,disk.avail&"+managerWait, &rows); err != nil {
		return nil, err
	}
	disks := map[string]Disk{}
	for _, row := range rows {
		shards, err1 := strconv.ParseInt(row.Shards, 10, 64)
		free, err2 := strconv.ParseInt(row.Free, 10, 64)
		if err1 == nil && err2 == nil {
			used, _ := strconv.ParseInt(row.Used, 10, 64) // It comes with the free room.
			disks[row.Node] = Disk{Shards: shards, Used: used, Free: free}
		}
	}
	return disks, nil
}
