//go:build zones

package main

// Windows and small containers have no time zones of their own for --zone, so scripts/dist builds them in.
// Go's own tag for that, timetzdata, would have every package compiled again.
import _ "time/tzdata"
