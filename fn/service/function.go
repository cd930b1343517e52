// Package service renders what every engine's service has in common, and runs
// an engine's own rendering in between. It knows no engine.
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
)

// An Engine is what one kind of service adds to this package.
type Engine struct {
	// Name is part of every object's name, and names the engine's container.
	Name string
	// Service gives the kinds that it renders.
	Service v1alpha1.Service
	// TopologyKind is the kind of its own managed resource.
	TopologyKind string
	// Port is the Services' default port.
	Port int32
	// Actions are the tokens that its topology takes, with their arguments.
	Actions map[wellknown.Action][]string
	// Catalog is what it offers when the platform says nothing.
	Catalog catalog.Builtin
	// CheckUpgrade, if set, says why one version cannot follow another. An
	// upgrade that passes is then held until the topology has cleared it.
	CheckUpgrade func(from, to catalog.Version) error
	// Render adds the service's objects to c, its topology among them. It
	// returns the fields of the status that are the engine's own.
	Render func(c *Cluster) (status any)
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
	rsp := response.To(req, response.DefaultTTL)
	if err := f.run(req, rsp); err != nil {
		// A claim shows conditions, but not the text of a fatal result.
		setCondition(rsp, wellknown.ConditionAccepted, false, findings{{reasonCannotRender, sentence(err)}})
		setKstatusConditions(rsp, nil, findings{{reasonCannotRender, sentence(err)}})
		response.Fatal(rsp, err)
	}
	f.log.Debug("Rendered", "tag", req.GetMeta().GetTag(), "resources", len(rsp.GetDesired().GetResources()), "conditions", rsp.GetConditions())
	return rsp, nil
}

func (f *Function) run(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) error {
	if request.AdvertisesCapabilities(req) && !request.HasCapability(req, fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES) {
		return errors.New("this Crossplane cannot fetch required resources: upgrade it")
	}
	c, err := f.newCluster(req)
	if err != nil {
		return err
	}
	var status any
	if c.Namespace == "" {
		c.block(reasonNoClaim, fmt.Errorf("an %s needs a claim: write a %s or a %s", c.xr.Kind, c.engine.Service.ClaimKind(), c.engine.Service.InstanceKind()))
	} else {
		c.load(f)
		status = c.engine.Render(c)
		c.blockIfPoolUnknown()
		c.protectFromPruning()
		c.patchMembers()
		c.annotateLegacyDefaults()
	}

	// Rendering has shown which objects it depends on. If some were not in the
	// request, Crossplane discards this response, fetches them and calls again.
	rsp.Requirements = &fnv1.Requirements{Resources: c.world.asked, Schemas: c.world.askedKinds}
	switch {
	case c.world.incomplete:
		return nil
	case c.err != nil:
		return c.err
	case len(c.blockers) > 0:
		return c.respondBlocked(rsp)
	}
	return c.respond(rsp, status)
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
	// A response that is not fatal has the obstacles watched, so the service
	// starts as soon as they go.
	setCondition(rsp, wellknown.ConditionProgressing, false, findings{{reasonBlocked, "Nothing is created until the condition Accepted is true."}})
	setCondition(rsp, wellknown.ConditionDegraded, false, findings{{reason: reasonBlocked}})
	desiredComposite(rsp).Ready = fnv1.Ready_READY_FALSE
	return c.noteGeneration(desiredComposite(rsp))
}

// respond writes a rendered service into the response.
func (c *Cluster) respond(rsp *fnv1.RunFunctionResponse, engineStatus any) error {
	if err := c.annotateInForce(); err != nil {
		return err
	}
	composite := desiredComposite(rsp)
	for _, o := range c.objects {
		r, err := o.encode()
		if err != nil {
			return fmt.Errorf("cannot encode %s: %w", o, err)
		}
		rsp.Desired.Resources[o.key] = r
	}

	v := c.summarize()
	if len(v.refused) > 0 {
		setCondition(rsp, wellknown.ConditionAccepted, false, v.refused)
	} else {
		setCondition(rsp, wellknown.ConditionAccepted, true, v.notes.or(reasonAccepted))
	}
	setCondition(rsp, wellknown.ConditionProgressing, len(v.progressing) > 0, v.progressing.or("Settled"))
	c.setDegraded(rsp, v.degraded)
	c.passBackupCurrent(rsp)
	c.setKstatus(rsp, v)
	rsp.Meta.Ttl = durationpb.New(c.nextCall(v))

	status, err := c.status(v)
	if err != nil {
		return err
	}
	return errors.Join(c.err, mergeStatus(composite, engineStatus), mergeStatus(composite, &status))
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
