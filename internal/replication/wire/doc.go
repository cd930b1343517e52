// Package wire is what the provider and the agents of a replicated database say to
// each other: the plan that the provider has recorded, the orders that carry it, and
// the status that an agent reports. All are stored or cross releases, so their JSON
// names never change, even where the Go names have. It knows neither Kubernetes nor SQL.
package wire
