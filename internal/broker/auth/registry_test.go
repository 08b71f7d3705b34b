package auth

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

// tlsServer has a certificate that is its own authority. That and its key are in the files ca and key.
type tlsServer struct {
	*httptest.Server
	ca, key string
}

func newTLSServer(t *testing.T, handle http.HandlerFunc, clientAuth ...tls.ClientAuthType) tlsServer {
	server := httptest.NewUnstartedServer(handle)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	for _, demand := range clientAuth {
		server.TLS = &tls.Config{ClientAuth: demand}
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	key, _ := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return tlsServer{server, writeTemp(t, string(ca)), writeTemp(t, string(encodeKey(key)))}
}

// serveRegistry lets the token "writer" register, and "reader" only look up. It has the schema of just one topic.
func serveRegistry(w http.ResponseWriter, r *http.Request) {
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") + r.Header.Get("target-sr-cluster")
	registers := strings.HasSuffix(r.URL.Path, "/versions")
	switch {
	case token != "writer" && token != "reader":
		http.Error(w, `{"error_code":401,"message":"who?"}`, http.StatusUnauthorized)
	case registers && token == "writer":
		fmt.Fprint(w, `{"id":1}`)
	case registers:
		http.Error(w, `{"error_code":40301,"message":"denied"}`, http.StatusForbidden)
	case r.URL.Path == "/subjects/known-value":
		fmt.Fprint(w, `{"subject":"known-value","version":3,"id":2,"schema":"{}"}`)
	default:
		http.Error(w, `{"error_code":40401,"message":"no subject"}`, http.StatusNotFound)
	}
}

func TestGettingIntoARegistry(t *testing.T) {
	server := newTLSServer(t, serveRegistry, tls.RequireAnyClientCert)
	elsewhere := httptest.NewServer(http.HandlerFunc(serveRegistry))
	defer elsewhere.Close()
	redirecting := httptest.NewServer(http.RedirectHandler(elsewhere.URL+"/subjects/known-value", http.StatusTemporaryRedirect))
	defer redirecting.Close()
	ca := "schema.registry.ssl.truststore.location=" + server.ca + "\n"
	secure := ca + "schema.registry.ssl.certificate.location=" + server.ca + "\nschema.registry.ssl.key.location=" + server.key + "\n"
	file := func(text string) Access { return Access{ConfigFile: writeTemp(t, text)} }
	writer := writeTemp(t, "writer\n")
	issuer := newTLSServer(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token":"writer"}`)
	})
	issued := "bearer.auth.client.id=me\nbearer.auth.client.secret=hunter2\nbearer.auth.issuer.endpoint.url=" + issuer.URL
	for name, c := range map[string]struct {
		access      Access
		topic, want string
	}{
		"flags":                  {Access{RegistryCA: server.ca, RegistryCert: server.ca, RegistryKey: server.key, RegistryTokenFile: writer}, "new", "1 <nil>"},
		"a fixed token":          {file(secure + "bearer.auth.credentials.source=STATIC_TOKEN\nbearer.auth.token=writer"), "new", "1 <nil>"},
		"a logical cluster":      {file(secure + "schema.registry.bearer.auth.token=wri\nbearer.auth.logical.cluster=ter"), "new", "1 <nil>"},
		"a private issuer":       {file(secure + issued), "new", "1 <nil>"},
		"an unknown issuer":      {file(issued), "new", "--registry-ca"},
		"Kafka's token":          {file(secure + "bearer.auth.credentials.source=SASL_OAUTHBEARER_INHERIT\nsasl.oauthbearer.token.endpoint.url=file:" + writer), "new", "1 <nil>"},
		"denied, so it looks up": {file(secure + "bearer.auth.token=reader"), "known", "2 <nil>"},
		"told to look up":        {file(secure + "bearer.auth.token=writer\nauto.register.schemas=false"), "known", "2 <nil>"},
		"nothing to look up":     {file(secure + "bearer.auth.token=reader"), "new", "have the one from tracekit info --schema avro registered"},
		"a wrong token":          {file(secure + "bearer.auth.token=hunter2"), "known", "(status 401: who?): check its user and password, or its token"},
		"no token file":          {Access{RegistryTokenFile: writer + "x"}, "new", "since there is no token file"},
		"no authority":           {Access{CAFile: server.ca}, "new", "--registry-ca"},
		"a redirect":             {file("bearer.auth.token=writer\nschema.registry.url=" + redirecting.URL), "known", "status 401"},
	} {
		p, _ := c.access.Properties()
		p["schema.registry.url"] = cmp.Or(p["schema.registry.url"], server.URL)
		registry, err := c.access.TakeRegistry(p)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		settings := wire.Settings{Format: wire.Avro, Table: new(schema.Manifest).Descriptor(schema.Loops)}
		if got := fmt.Sprintln(registry.ID(t.Context(), c.topic, settings)); !strings.Contains(got, c.want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestMistypedPropertiesOfTheRegistryAreLeftToBeNamed(t *testing.T) {
	p := Properties{"schema.registry.url": "http://127.0.0.1:1", "bearer.auth.tokn": "x", "schema.registry.ssl.truststor.location": "x"}
	if _, err := new(Access).TakeRegistry(p); err != nil || len(p) != 2 || p["bearer.auth.tokn"] == "" {
		t.Errorf("%v are left: %v", p, err)
	}
}
