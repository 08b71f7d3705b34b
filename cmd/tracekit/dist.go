//go:build dist

package main

// Windows and small containers have no time zones of their own, and the containers no certificate authorities either.
// So scripts/dist builds both in. The system's own still come first.
// Go's tag for the zones, timetzdata, would have every package compiled again.
import (
	_ "time/tzdata"

	_ "golang.org/x/crypto/x509roots/fallback"
)
