// Package manual has only tests. They hold README.md, CONTRIBUTING.md, docs/
// and examples/ to the code, and need no cluster.
package manual
