// Package service renders a service from an engine's Description of it, and does all
// that engines have in common. It knows no engine.
package service

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/request"
	"github.com/crossplane/function-sdk-go/response"
	"google.golang.org/protobuf/types/known/durationpb"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service/catalog"
	"holdfast.dev/holdfast/internal/engine"
)

// An Engine is an engine's descriptor, with what only the function needs.
type Engine struct {
	engine.Descriptor

	// Catalog is what it offers when the platform says nothing.
	Catalog catalog.Builtin
	// CheckUpgrade, if set, says why one version cannot follow another. An upgrade that
	// passes still waits for the topology's own checks.
	CheckUpgrade func(from, to catalog.Version) error
	// HasWayBack says that a version which runs may still be reverted, until the record has it. The
	// topology then refuses a revert that comes too late.
	HasWayBack bool
	// AgentsBackUp says that backups pass through Holdfast's agents, and so can be encrypted,
	// drilled and sent to any store.
	AgentsBackUp bool
	// Render describes the service. It may call the methods of c in any order.
	Render func(c *Cluster) Description
}

// A Function serves Crossplane's calls for a set of engines.
type Function struct {
	fnv1.UnimplementedFunctionRunnerServiceServer

	agentImage string
	log        logging.Logger
	engines    []Engine
	builtins   map[string]catalog.Builtin
}

// NewFunction returns a function that renders the given engines' services.
func NewFunction(agentImage string, log logging.Logger, engines ...Engine) *Function {
	f := &Function{agentImage: agentImage, log: log, engines: engines, builtins: map[string]catalog.Builtin{}}
	for _, e := range engines {
		f.builtins[e.Name] = e.Catalog
	}
	return f
}

// RunFunction adds one service's objects and status to what earlier steps of
// the pipeline produced.
func (f *Function) RunFunction(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp, _ := f.Evaluate(req)
	return rsp, nil
}

// Evaluate is RunFunction for a caller in the same process. It also returns each
// refusal behind the condition Accepted, without the remarks on what applies meanwhile.
func (f *Function) Evaluate(req *fnv1.RunFunctionRequest) (rsp *fnv1.RunFunctionResponse, refusals []string) {
	rsp = response.To(req, response.DefaultTTL)
	refused, err := f.run(req, rsp)
	if err != nil {
		// A claim shows conditions, but not the text of a fatal result.
		refused = findings{{reason: reasonCannotRender, message: sentence(err)}}
		setCondition(rsp, wellknown.ConditionAccepted, false, refused)
		setKstatusConditions(rsp, nil, refused)
		response.Fatal(rsp, err)
	}
	f.log.Debug("Rendered", "tag", req.GetMeta().GetTag(), "resources", len(rsp.GetDesired().GetResources()), "conditions", rsp.GetConditions())
	return rsp, refused.messages()
}

func (f *Function) run(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) (refused findings, err error) {
	if request.AdvertisesCapabilities(req) && !request.HasCapability(req, fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES) {
		return nil, errors.New("this Crossplane cannot fetch required resources: upgrade it")
	}
	c, err := f.newCluster(req)
	if err != nil {
		return nil, err
	}
	cluster, placed := c.placement()
	switch {
	case c.Namespace == "":
		c.block(reasonNoClaim, fmt.Errorf("an %s needs a claim: write a %s or a %s", c.xr.Kind, c.engine.Service.ClaimKind(), c.engine.Service.InstanceKind()))
	case cluster == "":
		c.load(f)
		c.assemble(c.engine.Render(c))
	case c.world.serves(remoteKind):
		c.ownObject(remoteKind, c.ObjectName())
	default:
		c.block(reasonSpecRefused, fmt.Errorf("the label %s needs provider-kubernetes 1.0 or later: ask the platform team to install it", wellknown.LabelCluster))
	}

	// Rendering has shown which objects it depends on. If some were not in the
	// request, Crossplane discards this response, fetches them and calls again.
	rsp.Requirements = &fnv1.Requirements{Resources: c.world.asked, Schemas: c.world.askedKinds}
	switch {
	case c.world.incomplete:
		return nil, nil
	case c.err != nil:
		return nil, c.err
	case len(c.blockers) > 0:
		return c.blockers, c.respondBlocked(rsp)
	case cluster != "":
		return c.refusals, c.respondAsHub(rsp, cluster, placed)
	}
	return c.respond(rsp)
}

func (f *Function) newCluster(req *fnv1.RunFunctionRequest) (*Cluster, error) {
	c := &Cluster{raw: unpack(req.GetObserved().GetComposite().GetResource()).Object}
	if err := decode(c.raw, &c.xr); err != nil {
		return nil, fmt.Errorf("cannot read the composite resource: %w", err)
	}
	gvk := c.xr.GroupVersionKind()
	i := slices.IndexFunc(f.engines, func(e Engine) bool {
		return gvk.Kind == e.Service.InstanceKind() || gvk.Kind == e.Service.CompositeKind()
	})
	if i < 0 || gvk.Group != v1alpha1.GroupVersion.Group {
		return nil, fmt.Errorf("this function does not render %s: compose one of Holdfast's Instance kinds instead", gvk.GroupKind())
	}
	c.engine = f.engines[i]
	c.Identity = c.xr.identity(c.engine)
	c.world = newWorld(req)
	return c, nil
}

// respondBlocked answers for a service that cannot be rendered.
func (c *Cluster) respondBlocked(rsp *fnv1.RunFunctionResponse) error {
	setCondition(rsp, wellknown.ConditionAccepted, false, c.blockers)
	c.setBlockedKstatus(rsp)
	if c.world.composed {
		// Crossplane deletes what a response leaves out, unless it is fatal.
		response.Fatal(rsp, errors.New(c.blockers.message()))
		return nil
	}
	// After a response that is not fatal, Crossplane watches the required resources. So
	// the service starts as soon as the blocker is gone.
	setCondition(rsp, wellknown.ConditionProgressing, false, findings{{reason: reasonBlocked, message: "Nothing is created until the condition Accepted is true."}})
	setCondition(rsp, wellknown.ConditionDegraded, false, findings{{reason: reasonBlocked}})
	desiredComposite(rsp).Ready = fnv1.Ready_READY_FALSE
	return c.noteGeneration(desiredComposite(rsp))
}

// respond writes a rendered service into the response.
func (c *Cluster) respond(rsp *fnv1.RunFunctionResponse) (refused findings, err error) {
	composite := desiredComposite(rsp)
	for _, o := range c.objects {
		r, err := o.encode()
		if err != nil {
			return nil, fmt.Errorf("cannot encode %s: %w", o, err)
		}
		rsp.Desired.Resources[o.key] = r
	}

	v := c.summarize()
	if len(v.refused) > 0 {
		setCondition(rsp, wellknown.ConditionAccepted, false, v.refused)
	} else {
		setCondition(rsp, wellknown.ConditionAccepted, true, v.notes.or(reasonAccepted))
	}
	atRest := "Settled"
	if c.isStopped() {
		atRest = wellknown.ReasonStopped
	}
	setCondition(rsp, wellknown.ConditionProgressing, len(v.progressing) > 0, v.progressing.or(atRest))
	c.setDegraded(rsp, v.degraded)
	c.passBackupCurrent(rsp)
	c.setKstatus(rsp, v)
	rsp.Meta.Ttl = durationpb.New(c.nextCall(v))

	status := c.status(v)
	return v.refused, errors.Join(c.err, mergeStatus(composite, c.description.Status), mergeStatus(composite, &status))
}

// desiredComposite returns the composite in the response, making room for it.
func desiredComposite(rsp *fnv1.RunFunctionResponse) *fnv1.Resource {
	if rsp.Desired == nil {
		rsp.Desired = &fnv1.State{}
	}
	if rsp.Desired.Resources == nil {
		rsp.Desired.Resources = map[string]*fnv1.Resource{}
	}
	if rsp.Desired.Composite == nil {
		rsp.Desired.Composite = &fnv1.Resource{}
	}
	return rsp.Desired.Composite
}
