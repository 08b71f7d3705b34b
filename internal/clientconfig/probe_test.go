package clientconfig

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyTheWholeWordProbeMeansTheSystemsAuthorities(t *testing.T) {
	config, err := Settings{"ssl.ca.location": "probe"}.tls()
	if err != nil || config.RootCAs != nil {
		t.Errorf("probe gives %v", err)
	}
	missing := filepath.Join(t.TempDir(), "ca-probe")
	_, err = Settings{"ssl.ca.location": missing}.tls()
	if err == nil || !strings.Contains(err.Error(), missing) {
		t.Errorf("%s gives %v", missing, err)
	}
}
