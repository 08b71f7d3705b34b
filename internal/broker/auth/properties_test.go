package auth

import (
	"fmt"
	"strings"
	"testing"
)

func TestRegistryTakesItsCredentials(t *testing.T) {
	p := Properties{
		"schema.registry.url":           "https://r:8081",
		"basic.auth.credentials.source": "USER_INFO",
		"basic.auth.user.info":          "key:a/b+c",
	}
	if got, err := new(Access).TakeRegistry(p); err != nil || got.URL != "https://key:a%2Fb+c@r:8081" || len(p) != 0 {
		t.Errorf("got %s and %v, leaving %v", got.URL, err, p)
	}
}

func FuzzJAAS(f *testing.F) {
	f.Add("me", `p"a\ss; username="other"`)
	f.Fuzz(func(t *testing.T, user, password string) {
		quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
		line := fmt.Sprintf(`Module required username="%s" password="%s";`, quote(user), quote(password))
		got := Properties{"sasl.jaas.config": line}.TakeJAAS()
		if got["username"] != user || got["password"] != password || len(got) != 2 {
			t.Errorf("got %q", got)
		}
	})
}
