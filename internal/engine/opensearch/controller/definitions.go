package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/opensearch/definition"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

const (
	// driftInterval is how often the definitions are compared with the cluster's.
	driftInterval = time.Minute
	// roundRetry is the pause after a round that ended early.
	roundRetry = 2 * time.Second
)

// Rounds is what has been done about the definitions since the provider started.
type Rounds struct {
	Running bool
	// The rest is of the last round, which was for Declared.
	Declared []definition.Definition
	Ledger   definition.Ledger
	Failure  string
	Ended    time.Time
}

// A roundRunner runs one round at a time, outside the workers. It is apart from the
// jobRunner, so that a long snapshot holds up no definition.
type roundRunner struct {
	life context.Context
	wake func()

	mu     sync.Mutex
	rounds Rounds
}

func (r *roundRunner) snapshot() Rounds {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.rounds
}

func (r *roundRunner) start(round definition.Round, node jobConnection) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rounds.Running = true
	go func() {
		defer node.Close()
		ledger, err := round.Run(r.life, node)
		ended := Rounds{Declared: round.Declared, Ledger: ledger, Ended: time.Now()}
		if err != nil {
			ended.Failure = rest.Cause(err)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.rounds = ended
		r.wake()
	}()
}

func (e engine) startRound(ctx context.Context, mg *v1alpha1.OpenSearchTopology, c *topology.Cluster, round definition.Round, through string) error {
	for _, d := range round.Declared {
		if d.SecretName == "" {
			continue
		}
		// The round refuses a placeholder whose Secret is missing.
		found := &corev1.Secret{}
		if err := c.Live.Get(ctx, client.ObjectKey{Namespace: c.Key.Namespace, Name: d.SecretName}, found); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("cannot read Secret %s: %w", d.SecretName, err)
		}
		round.Secrets = found.Data
	}
	m, _ := c.Member(through)
	cluster := e.hub.Of(c.Key)
	round.Key = cluster.admin[corev1.TLSPrivateKeyKey]
	// The round outlasts this pass.
	events, subject := c.Events, mg.DeepCopy()
	round.Corrected = func(id definition.ID) {
		events.Event(subject, event.Normal("CorrectedDefinition", fmt.Sprintf("Wrote %s again, because the cluster had something else.", id)))
	}
	cluster.rounds.start(round, rest.New(restAddress(m.IP), cluster.config))
	return nil
}

// lastRoundIsCurrent reports whether the last round was for what is declared now.
func (s Snapshot) lastRoundIsCurrent() bool {
	return !s.Rounds.Ended.IsZero() && slices.Equal(s.Rounds.Declared, s.Declared)
}

// define keeps the declared definitions. They hold nothing else up, so it never waits.
func (s Snapshot) define() Decision {
	m := s.Recorded
	isOpen := s.View != nil && s.View.hasUsers() && m.UUID != "" && m.Restore == nil
	if !isOpen || s.Rounds.Running {
		return Decision{}
	}
	m.Definitions = m.Definitions.With(s.Declared)
	if s.lastRoundIsCurrent() {
		m.Definitions = s.Rounds.Ledger
	}
	if !slices.Equal(m.Definitions, s.Recorded.Definitions) {
		return save("RecordDefinitions", m)
	}
	through := s.where(member.up)
	if len(m.Definitions) == 0 || len(through) == 0 || s.untilNextRound() > 0 {
		return Decision{}
	}
	return Decision{Name: "CompareDefinitions", Action: Action{Round: &definition.Round{Declared: s.Declared, Ledger: m.Definitions}, Through: through[0].Name}}
}

func (s Snapshot) untilNextRound() time.Duration {
	switch {
	case !s.lastRoundIsCurrent():
		return 0
	case s.Rounds.Failure != "":
		return s.Rounds.Ended.Add(roundRetry).Sub(s.Now)
	}
	return s.Rounds.Ended.Add(driftInterval).Sub(s.Now)
}

// pendingDefinition names one that the cluster has neither taken nor refused.
func (s Snapshot) pendingDefinition() *condition.Finding {
	pending := s.Recorded.Definitions.Pending(s.Declared)
	switch {
	case len(pending) == 0:
		return nil
	case s.Rounds.Failure != "":
		return condition.Findingf("Defining", "Waiting to apply %s to the cluster: %s.", pending[0], s.Rounds.Failure)
	}
	return condition.Findingf("Defining", "Waiting to apply %s to the cluster.", pending[0])
}

func (s Snapshot) refusedDefinitions() condition.Findings {
	var fs condition.Findings
	pending := s.Recorded.Definitions.Pending(s.Declared)
	for _, e := range s.Recorded.Definitions {
		if e.Refusal == "" || slices.Contains(pending, e.ID) {
			continue
		}
		verb := "write"
		if e.IsRemoved() {
			verb = "delete"
		}
		fs.Addf("DefinitionRefused", "Cannot %s %s: %s.", verb, e.ID, strings.TrimSuffix(e.Refusal, "."))
	}
	return fs
}
