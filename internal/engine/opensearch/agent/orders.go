package agent

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// patience is how long a node with data waits for the provider.
const patience = 5 * time.Second

// zoneFile holds the zone of the last orders, on the volume.
const zoneFile = opensearchpod.DataDir + "/holdfast-zone"

// awaitOrders returns the orders to start by. Those of a node with data never
// hold a bootstrap list.
func (p Pod) awaitOrders(ctx context.Context) (opensearchpod.Orders, error) {
	hasData := p.inspectVolume().HasData
	wait := ctx
	if hasData {
		var cancel context.CancelFunc
		wait, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}

	var orders opensearchpod.Orders
	err := p.await(wait, "start orders from Holdfast's provider", func() (err error) {
		orders, err = p.readOrders()
		return err
	})
	if ctx.Err() != nil {
		return orders, ctx.Err()
	}
	// A zone that was never noted, or cannot be read, is no reason to stay down.
	remembered, _ := os.ReadFile(p.path(zoneFile))
	if err != nil {
		p.Log.Info("Starting without orders, on the data that is here", "zone", string(remembered))
		return opensearchpod.Orders{Zone: string(remembered)}, nil
	}

	if orders.Zone != string(remembered) {
		// Nor is a full disk.
		if err := os.WriteFile(p.path(zoneFile), []byte(orders.Zone), 0o660); err != nil {
			p.Log.Warn("Cannot note the zone on the volume", "error", err)
		}
	}
	if hasData {
		orders.Bootstrap = nil
	}
	return orders, nil
}

func (p Pod) readOrders() (opensearchpod.Orders, error) {
	var orders opensearchpod.Orders
	text, err := os.ReadFile(p.path(opensearchpod.OrdersDir, opensearchpod.OrdersFile))
	if err != nil {
		return orders, err
	}
	if len(text) == 0 {
		return orders, errors.New("the pod has no annotation " + opensearchpod.OrdersAnnotation)
	}
	err = json.Unmarshal(text, &orders)
	return orders, err
}
