// Package compat checks that the program still does what each release did. It has only tests.
//
// They build the program and drive it from outside, and import no other package of this module,
// so that moving code needs no change here. docs/compatibility.md describes the frozen files.
package compat
