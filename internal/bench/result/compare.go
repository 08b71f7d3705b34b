package result

import (
	"cmp"
	"fmt"
	"slices"
)

// Case is the repeats of one set of settings on one broker.
type Case struct {
	Name string `json:"name"`
	// Broker is the broker's kind, or its address where two brokers are of one kind.
	Broker  string `json:"broker"`
	Repeats int    `json:"repeats"`
	Invalid int    `json:"invalid"`
	// The counts are sums over the repeats.
	Sent       int64 `json:"sent"`
	Received   int64 `json:"received"`
	Lost       int64 `json:"lost"`
	Duplicated int64 `json:"duplicated"`
	Reordered  int64 `json:"reordered"`

	MessagesPerSecond Spread `json:"messages_per_second"`
	// The latencies are end to end, from the due time.
	P25         Spread `json:"p25_us"`
	P50         Spread `json:"p50_us"`
	P75         Spread `json:"p75_us"`
	P99         Spread `json:"p99_us"`
	Within100ms Spread `json:"within_100ms"`
	Within2s    Spread `json:"within_2s"`

	// WireBytes and PayloadBytes are those of one message. The first is 0 where the broker's client does not tell.
	WireBytes    Spread `json:"-"`
	PayloadBytes Spread `json:"-"`
	// Measured counts the repeats that have figures after their warm-up, which are those that the spreads are of.
	Measured int `json:"-"`

	Runs []*Result `json:"-"`
}

// Spread is a figure over the repeats.
type Spread struct {
	Median float64 `json:"median"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
}

func spreadOf(values []float64) Spread {
	n := len(values)
	if n == 0 {
		return Spread{}
	}
	slices.Sort(values)
	return Spread{Median: (values[(n-1)/2] + values[n/2]) / 2, Min: values[0], Max: values[n-1]}
}

// String gives half the range as a share of the median, or nothing where there is none.
func (s Spread) String() string {
	if s.Max == s.Min || s.Median == 0 {
		return ""
	}
	return fmt.Sprintf("±%.0f%%", 50*(s.Max-s.Min)/s.Median)
}

// Labels names each case, with its broker if they are not all on one.
func Labels(cases []*Case) (labels []string) {
	several := slices.ContainsFunc(cases, func(c *Case) bool { return c.Broker != cases[0].Broker })
	for _, c := range cases {
		if several && c.Name != "" {
			labels = append(labels, c.Name+" on "+c.Broker)
		} else {
			labels = append(labels, cmp.Or(c.Name, c.Broker))
		}
	}
	return labels
}

// CaveatsOf returns the caveats of the cases' runs, each after its case's label.
func CaveatsOf(cases []*Case) (caveats []string) {
	for i, label := range Labels(cases) {
		for _, r := range cases[i].Runs {
			for _, caveat := range r.Caveats() {
				caveats = append(caveats, label+": "+caveat)
			}
		}
	}
	return slices.Compact(caveats)
}

// Compare groups runs by name and broker, in the order in which they first appear.
func Compare(runs []*Result) (cases []*Case) {
	addresses := map[string]map[string]bool{}
	for _, r := range runs {
		if addresses[r.Broker.Kind] == nil {
			addresses[r.Broker.Kind] = map[string]bool{}
		}
		addresses[r.Broker.Kind][r.Broker.Address] = true
	}
	known := map[[2]string]*Case{}
	for _, r := range runs {
		key := [2]string{r.Name, r.Broker.Kind}
		if len(addresses[r.Broker.Kind]) > 1 {
			key[1] = r.Broker.Address
		}
		if known[key] == nil {
			known[key] = &Case{Name: key[0], Broker: key[1]}
			cases = append(cases, known[key])
		}
		known[key].Runs = append(known[key].Runs, r)
	}
	for _, c := range cases {
		c.summarise()
	}
	return cases
}

func (c *Case) summarise() {
	for _, r := range c.Runs {
		c.Repeats++
		c.Sent += r.Sent
		c.Received += r.Received
		c.Lost += r.Lost
		c.Duplicated += r.Duplicated
		c.Reordered += r.Reordered
		if !r.Valid {
			c.Invalid++
		}
		if r.Latency.EndToEndFromDue != nil {
			c.Measured++
		}
	}
	spread := func(figure func(*Result, *Latency) float64) Spread {
		var values []float64
		for _, r := range c.Runs {
			if l := r.Latency.EndToEndFromDue; l != nil {
				values = append(values, figure(r, l))
			}
		}
		return spreadOf(values)
	}
	c.MessagesPerSecond = spread(func(r *Result, _ *Latency) float64 { return r.MessagesPerSecond })
	c.P25 = spread(func(_ *Result, l *Latency) float64 { return float64(l.P25) })
	c.P50 = spread(func(_ *Result, l *Latency) float64 { return float64(l.P50) })
	c.P75 = spread(func(_ *Result, l *Latency) float64 { return float64(l.P75) })
	c.P99 = spread(func(_ *Result, l *Latency) float64 { return float64(l.P99) })
	c.Within100ms = spread(func(r *Result, _ *Latency) float64 { return r.Within100ms })
	c.Within2s = spread(func(r *Result, _ *Latency) float64 { return r.Within2s })
	c.WireBytes = spread(func(r *Result, _ *Latency) float64 { return r.perMessage(r.WireBytesPerSecond) })
	c.PayloadBytes = spread(func(r *Result, _ *Latency) float64 { return r.perMessage(r.PayloadBytesPerSecond) })
}

func (f *Figures) perMessage(perSecond int64) float64 {
	return float64(perSecond) * f.Seconds / float64(max(f.Measured, 1))
}

// Typical returns the repeat with the median p50, of those that have one.
func (c *Case) Typical() *Result {
	p50 := func(r *Result) int64 { return cmp.Or(r.Latency.EndToEndFromDue, &Latency{}).P50 }
	runs := slices.SortedFunc(slices.Values(c.Runs), func(a, b *Result) int { return cmp.Compare(p50(a), p50(b)) })
	if c.Measured > 0 {
		runs = slices.DeleteFunc(runs, func(r *Result) bool { return r.Latency.EndToEndFromDue == nil })
	}
	return runs[len(runs)/2]
}

// Percentiles pools the runs' latencies from the due time. It returns a function that gives any percentile of them,
// and the number of samples.
func Percentiles(runs ...*Result) (at func(percentile float64) (micros int64), samples int64) {
	var histograms []Histogram
	for _, r := range runs {
		for _, s := range r.Raw.Samples {
			histograms = append(histograms, s.FromDue)
		}
	}
	all := sum(fineDigits, histograms...).hdr
	return all.ValueAtPercentile, all.TotalCount()
}
