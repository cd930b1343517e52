package adapter

import (
	"context"

	"golang.org/x/sync/semaphore"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// maxLists is how many uncached lists one kind has under way. The API server
// charges a list as many requests, so a few dozen at once fill the provider's
// share of it, and a failover's writes queue behind them.
const maxLists = 2

type fewLists struct {
	client.Reader

	turns *semaphore.Weighted
}

func limitLists(r client.Reader) client.Reader {
	return fewLists{Reader: r, turns: semaphore.NewWeighted(maxLists)}
}

func (r fewLists) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	if err := r.turns.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.turns.Release(1)
	return r.Reader.List(ctx, list, opts...)
}
