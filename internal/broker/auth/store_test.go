package auth

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"math/big"
	"testing"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newCertificate() (*x509.Certificate, *ecdsa.PrivateKey) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	return must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)))), key
}

func TestAStoreMayListTheAuthorityBeforeTheKeysCertificate(t *testing.T) {
	authority, _ := newCertificate()
	own, key := newCertificate()
	file := writeTemp(t, string(must(pkcs12.Modern.Encode(key, authority, []*x509.Certificate{own}, "secret"))))
	config, err := Properties{"ssl.keystore.location": file, "ssl.keystore.password": "secret"}.TakeTLS()
	if err != nil {
		t.Fatal(err)
	}
	if chain := config.Certificates[0].Certificate; len(chain) != 2 || !bytes.Equal(chain[0], own.Raw) || !bytes.Equal(chain[1], authority.Raw) {
		t.Error("the chain is not the key's certificate, and then the authority's")
	}
}

func TestAJKSTrustStoreNeedsNoPasswordButNotAWrongOne(t *testing.T) {
	authority, _ := newCertificate()
	jks := keystore.New()
	var stored bytes.Buffer
	entry := keystore.TrustedCertificateEntry{Certificate: keystore.Certificate{Type: "X509", Content: authority.Raw}}
	if err := errors.Join(jks.SetTrustedCertificateEntry("ca", entry), jks.Store(&stored, []byte("changeit"))); err != nil {
		t.Fatal(err)
	}
	want := x509.NewCertPool()
	want.AddCert(authority)
	for password, opens := range map[string]bool{"": true, "changeit": true, "other": false} {
		config, err := Properties{"ssl.truststore.location": writeTemp(t, stored.String()), "ssl.truststore.password": password}.TakeTLS()
		if opens != (err == nil) || opens && !config.RootCAs.Equal(want) {
			t.Errorf("with %q: %v", password, err)
		}
	}
	for _, size := range []int{4, 12, stored.Len() / 2, stored.Len() - 1} {
		if _, err := (Properties{"ssl.truststore.location": writeTemp(t, stored.String()[:size])}).TakeTLS(); err == nil {
			t.Fatalf("its first %d bytes are taken for a store", size)
		}
	}
}
