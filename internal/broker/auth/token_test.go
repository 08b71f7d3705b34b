package auth

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/oauth2/clientcredentials"
)

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func writeTemp(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestATokenIsRenewedEarlyAndOutlastsAShortOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, isDown := time.Now(), false
		issue := func(*http.Request) (*http.Response, error) {
			status, body := 200, fmt.Sprintf(`{"access_token":"at%.0f","expires_in":100}`, time.Since(began).Seconds())
			if isDown {
				status, body = 503, `{"error":"down","error_description":"hunter2 is no use now"}`
			}
			header := http.Header{"Content-Type": {"application/json"}}
			return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body))}, nil
		}
		tokens := &issuedTokens{
			client: &http.Client{Transport: roundTripFunc(issue)},
			grant:  &clientcredentials.Config{TokenURL: "https://issuer.invalid", ClientSecret: "hunter2"},
		}
		for _, step := range []struct {
			second int
			isDown bool
			want   string
		}{{0, false, "at0"}, {74, false, "at0"}, {76, false, "at76"}, {163, true, "at76"}, {164, true, "(down *** is no use now)"}, {178, false, "at178"}} {
			time.Sleep(time.Duration(step.second)*time.Second - time.Since(began))
			isDown = step.isDown
			if got := fmt.Sprintln(tokens.get(t.Context())); !strings.Contains(got, step.want+" <nil>") && !strings.Contains(got, step.want+":") {
				t.Errorf("at %d s: %s", step.second, got)
			}
		}
	})
}

func TestTokenFilesAsPeopleSaveThem(t *testing.T) {
	for content, want := range map[string]string{
		"a.b-c_d.":                "a.b-c_d. <nil>",
		"\ufeff a.b \r\n\r\n":     "a.b <nil>",
		"\xff\xfea\x00.\x00b\x00": "a.b <nil>",
		"":                        "holds no token",
		"Bearer hunter2":          "holds no token",
		`{"token":"hunter2"}`:     "holds no token",
	} {
		got := fmt.Sprintln(tokenFile(writeTemp(t, content))(t.Context()))
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%q gives %s", content, got)
		}
	}
}

func TestOAuthUnderEveryName(t *testing.T) {
	server := newTLSServer(t, func(w http.ResponseWriter, r *http.Request) {
		id, secret, _ := r.BasicAuth()
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"%s:%s:%s"}`, id, secret, r.FormValue("scope"))
	})
	fillIn := strings.NewReplacer("$URL", "sasl.oauthbearer.token.endpoint.url="+server.URL, "$CA", server.ca).Replace
	for name, access := range map[string]*Access{
		"flags": {
			TokenURL: server.URL, User: "me", PasswordFile: writeTemp(t, "secret\n"), Scope: "a b", TokenCA: server.ca,
			TokenExtensions: "pool=7, cluster=x",
		},
		"JAAS": {ConfigFile: writeTemp(t, fillIn("$URL\nsasl.jaas.config=Module required clientId='me' clientSecret='secret' "+
			`scope="a b" extension_pool="7" extension_cluster=x ssl.truststore.location="$CA";`))},
		"Java 4.1": {ConfigFile: writeTemp(t, fillIn("$URL\nsasl.oauthbearer.client.credentials.client.id=me\n"+
			"sasl.oauthbearer.client.credentials.client.secret=secret\nsasl.oauthbearer.scope=a b\n"+
			`sasl.jaas.config=Module required extension_pool="7" extension_cluster=x ssl.truststore.location="$CA";`))},
		"librdkafka": {ConfigFile: writeTemp(t, fillIn("$URL\nsasl.oauthbearer.method=oidc\nsasl.oauthbearer.client.id=me\n"+
			"sasl.oauthbearer.client.secret=secret\nsasl.oauthbearer.scope=a b\nsasl.oauthbearer.extensions=pool=7,cluster=x\n"+
			"https.ca.location=$CA"))},
	} {
		p, _ := access.Properties()
		login, err := p.TakeOAuth()
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		p.Take("sasl.mechanism")
		p.Take("security.protocol")
		token, err := login.Token(t.Context())
		if token != "me:secret:a b" || fmt.Sprint(login.Extensions) != "map[cluster:x pool:7]" || len(p) != 0 {
			t.Errorf("%s gives %q, %v and %v, and leaves %v", name, token, login.Extensions, err, p)
		}
	}
	untrusted, _ := Issuer{URL: server.URL, ClientID: "me", ClientSecret: "secret"}.Token()
	if _, err := untrusted(t.Context()); !strings.Contains(fmt.Sprint(err), "--token-ca") {
		t.Errorf("without the authority: %v", err)
	}
}

func TestTheLastTokenServesWhileItsFileIsEmpty(t *testing.T) {
	path := writeTemp(t, "")
	token := tokenFile(path)
	for _, step := range []struct{ text, want string }{{"", ""}, {"one\n", "one"}, {"", "one"}, {"two", "two"}} {
		if err := os.WriteFile(path, []byte(step.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := token(t.Context()); got != step.want || (err != nil) != (step.want == "") {
			t.Errorf("after %q: got %q, %v", step.text, got, err)
		}
	}
}
