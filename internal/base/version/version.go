// Package version tells which tracekit this is.
package version

// Number is tracekit's version. Manifests record it.
const Number = "0.1.0"
