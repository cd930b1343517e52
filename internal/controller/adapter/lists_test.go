package adapter

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// slowLists is a stand-in for an API server that takes a second for a list.
type slowLists struct {
	client.Reader

	begun atomic.Int32
}

func (s *slowLists) List(context.Context, client.ObjectList, ...client.ListOption) error {
	s.begun.Add(1)
	time.Sleep(time.Second)
	return nil
}

func TestListsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api := &slowLists{}
		r := limitLists(api)
		for range 2 * maxLists {
			go func() { _ = r.List(t.Context(), nil) }()
		}
		synctest.Wait()
		hurried, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if err := r.List(hurried, nil); !errors.Is(err, context.DeadlineExceeded) || api.begun.Load() != maxLists {
			t.Errorf("%d lists have begun, and one more ended with %v; want %d and a timeout", api.begun.Load(), err, maxLists)
		}
		if time.Sleep(3 * time.Second); api.begun.Load() != 2*maxLists {
			t.Errorf("%d lists ran in the end, want %d", api.begun.Load(), 2*maxLists)
		}
	})
}
