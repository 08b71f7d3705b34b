package auth

import "testing"

func TestRegistryTakesItsCredentials(t *testing.T) {
	p := Properties{
		"schema.registry.url":           "https://r:8081",
		"basic.auth.credentials.source": "USER_INFO",
		"basic.auth.user.info":          "key:a/b+c",
	}
	if got := p.TakeRegistry(); got != "https://key:a%2Fb+c@r:8081" || len(p) != 0 {
		t.Errorf("got %s, leaving %v", got, p)
	}
}
