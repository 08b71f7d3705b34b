package sumo

import (
	"strings"
	"testing"
)

func TestMapInputs(t *testing.T) {
	for args, want := range map[string]string{
		"-n a --scale 2":               "-n net-file:a --scale 2",
		"--routes=a,b +a c":            "--routes=route-files:a,route-files:b +a additional-files:c",
		"--fcd-output n --begin -1 -r": "--fcd-output n --begin -1 -r",
		"--load-state= r":              "--load-state= r",
	} {
		got := MapInputs(strings.Fields(args), func(option, path string) string { return option + ":" + path })
		if strings.Join(got, " ") != want {
			t.Errorf("%s becomes %s, want %s", args, got, want)
		}
	}
}
