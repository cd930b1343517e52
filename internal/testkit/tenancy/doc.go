// Package tenancy holds the tests that tenants stay apart and that secrets stay in
// Secrets. They run the whole function and the whole provider, and take their
// cases from the schemas, so a new field or kind is tried with no change here.
package tenancy
