package words

import (
	"fmt"
	"strings"
	"testing"
)

func TestSuggest(t *testing.T) {
	valid := []string{"at", "cameras", "lat", "loops", "probes", "rate", "tolls"}
	const choices = "the choices are at, cameras, lat, loops, probes, rate, tolls"
	for word, want := range map[string]string{
		"camera": "did you mean cameras?", "CAMERAS": "did you mean cameras?", "kamaras": "did you mean cameras?",
		"rtae": "did you mean rate?", "tools": "did you mean tolls?", "latitude": "did you mean lat?",
		"weather": choices, "plates": choices, "roads": choices, "attach": choices,
		"x": choices, "": choices, "天気": choices,
	} {
		if got := Suggest(word, valid, "%s"); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}

func TestSuggestCountsWhatItDoesNotList(t *testing.T) {
	var edges []string
	for i := range 5000 {
		edges = append(edges, fmt.Sprintf("edge%04d", i))
	}
	if got := Suggest("bridge", edges, "%q"); !strings.HasSuffix(got, `"edge0066" and 4,933 more`) {
		t.Errorf("got %s", got)
	}
	if got := Suggest("bridge", nil, "%q"); got != "there are none to choose from" {
		t.Errorf("got %s", got)
	}
}
