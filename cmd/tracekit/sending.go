package main

import (
	"maps"

	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/setting"
	"github.com/tracekit/tracekit/replay"
)

// sending holds the flags that replay and a live capture share.
type sending struct {
	out     *console
	options replay.Options
	to      destination
	setters setting.Setters
}

func newSending(out *console) *sending {
	s := &sending{out: out, options: setting.DefaultOptions(), to: newDestination(out)}
	s.options.Warn = out.warn
	s.setters = setting.Replay(&s.options)
	maps.Copy(s.setters, setting.Broker(&s.to.settings))
	return s
}

func (s *sending) flags(names ...string) func(*pflag.FlagSet) {
	return settingFlags(s.setters, names...)
}

func (s *sending) brokerFlags(flags *pflag.FlagSet) {
	flags.Var(addressFlag(&s.to.address), "to", broker.AddressForms()+"HOST; - prints JSON lines")
	s.flags(tuningSettings...)(flags)
	s.to.accessFlags(flags)
	registryFlags(s.to.settings.Access)(flags)
}

// resolve reads the files that the flags name, and checks all that needs no dataset or broker.
func (s *sending) resolve() error {
	if err := s.to.resolve(&s.options); err != nil {
		return err
	}
	return usage(s.options.Check())
}
