// Package dds is OMG DDS as a broker, on Eclipse Cyclone DDS. A topic has the keyed type in message.idl.
//
// DDS has no server: writers and readers find each other, and messages go straight between them. Cyclone is a C
// library, so all but this file needs cgo and the build tag dds.
package dds

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/wire"
)

// maxDomain is the highest whose UDP ports exist.
const maxDomain = 232

const reliable, bestEffort = "reliable", "best-effort"

// Kind declares DDS to the registry.
var Kind = &broker.Kind{
	Name:       "DDS",
	Schemes:    []string{"dds"},
	CheckTopic: wire.CheckLevels,
	Open:       open,
}

// Config is a DDS domain, and how to take part in it. It implements broker.Broker.
type Config struct {
	network
	bestEffort bool
	warn       func(string)
}

// network is a domain, and the address of this machine's interface on which it is.
type network struct {
	host   netip.Addr
	domain int
}

func open(r broker.Request) (broker.Broker, error) {
	c, err := parse(r.Address)
	if err != nil {
		return nil, broker.Misuse(err)
	}
	if r.Properties.UsesTLS() || r.Properties.UsesSASL() {
		return nil, broker.Misuse(errors.New("DDS has no login and no TLS: leave those flags out"))
	}
	c.warn = r.Settings.Warn
	return c.asBroker()
}

// parse reads dds://HOST[/DOMAIN][?reliability=best-effort].
func parse(address string) (Config, error) {
	var c Config
	u, err := url.Parse(strings.TrimSpace(address))
	if err == nil {
		c.host, err = netip.ParseAddr(strings.Replace(strings.ToLower(u.Host), "localhost", "127.0.0.1", 1))
	}
	if err != nil || !c.host.Is4() || c.host.IsUnspecified() || u.User != nil {
		return c, errors.New("that is no DDS address: write dds://HOST[/DOMAIN], where HOST is localhost " +
			"or the IPv4 address of this machine's interface to the others, and has no port")
	}
	c.domain, err = strconv.Atoi(cmp.Or(strings.Trim(u.Path, "/"), "0"))
	if err != nil || c.domain < 0 || c.domain > maxDomain {
		return c, fmt.Errorf("the path of a DDS address is its domain: use a number from 0 to %d", maxDomain)
	}
	parameters := u.Query()
	reliability := cmp.Or(parameters.Get("reliability"), reliable)
	parameters.Del("reliability")
	if len(parameters) > 0 || reliability != reliable && reliability != bestEffort {
		return c, errors.New("a DDS address takes only ?reliability=reliable or ?reliability=best-effort: " +
			"give Cyclone's other settings in $CYCLONEDDS_URI")
	}
	c.bestEffort = reliability == bestEffort
	return c, nil
}
