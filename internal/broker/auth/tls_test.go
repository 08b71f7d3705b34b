package auth

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyTheWholeWordProbeMeansTheSystemsAuthorities(t *testing.T) {
	config, err := Properties{"ssl.ca.location": "probe"}.TakeTLS()
	if err != nil || config.RootCAs != nil {
		t.Errorf("probe gives %v", err)
	}
	missing := filepath.Join(t.TempDir(), "ca-probe")
	_, err = Properties{"ssl.ca.location": missing}.TakeTLS()
	if err == nil || !strings.Contains(err.Error(), missing) {
		t.Errorf("%s gives %v", missing, err)
	}
}
