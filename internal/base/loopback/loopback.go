// Package loopback keeps what listens on this machine, unless the user names a host.
package loopback

import "strings"

// Complete turns PORT and :PORT into an address on loopback, and returns HOST:PORT as it is.
func Complete(address string) string {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	return address
}
