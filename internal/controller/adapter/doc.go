// Package adapter runs a managed kind on crossplane-runtime's managed reconciler. It
// knows no kind in particular.
//
// The runtime is built for slow cloud APIs. Holdfast needs quick reactions, and few
// writes: each write to a composed resource counts against its composite's circuit
// breaker in Crossplane. So this package overrides the runtime in the ways below.
// Check each of them when crossplane-runtime is upgraded.
//
//   - The resource is never read from a cached copy that may predate the last pass
//     (client.go).
//   - An update of the resource sends only changed metadata (client.go). The whole
//     object would rewrite the spec and take its fields from their owner.
//   - A status that has not changed is not written (client.go). One that only reports
//     progress is held back for a moment (pace.go). Both writers learn of the pass
//     under way from its context.
//   - Every status gets the conditions that kstatus reads (kstatus.go).
//   - Polls are spread out, and queue behind events (poll.go). A poll is recognised by
//     the delay that the runtime asks for.
//   - A namespace with a crowd of changes queues behind the others (fair.go).
//   - A kind may have a pass for the provider that does not lead (standby.go).
//   - The runtime's events for each Update and Delete are dropped, by their reasons
//     (reconciler.go). External clients say what they did themselves.
//   - The runtime gets a manager that has only a client and a scheme (reconciler.go),
//     so that a test can drive a reconciler pass by pass.
package adapter
