package dds

import (
	"fmt"
	"strings"
	"testing"
)

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"dds://localhost":                            "127.0.0.1 0 false <nil>",
		"DDS://LocalHost/7/":                         "127.0.0.1 7 false <nil>",
		"dds://10.0.0.5/232?reliability=best-effort": "10.0.0.5 232 true <nil>",
		"dds://":                           "no DDS address",
		"dds://7":                          "no DDS address",
		"dds://0.0.0.0":                    "no DDS address",
		"dds://localhost:7400":             "has no port",
		"dds://me:hunter2@localhost":       "no DDS address",
		"dds://localhost/233":              "from 0 to 232",
		"dds://localhost/probes":           "from 0 to 232",
		"dds://localhost?reliability=some": "takes only",
		"dds://localhost?peers=a":          "CYCLONEDDS_URI",
	} {
		c, err := parse(address)
		if got := fmt.Sprintln(c.host, c.domain, c.bestEffort, err); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s gives %s", address, got)
		}
	}
}
