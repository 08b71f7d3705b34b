package auth

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// TakeTLS takes out the TLS settings, and reads the files that they name.
func (p Properties) TakeTLS() (*tls.Config, error) {
	// A store's content shows its type.
	p.Take("ssl.truststore.type")
	p.Take("ssl.keystore.type")
	roots, err := p.takeAuthorities()
	if err != nil {
		return nil, err
	}
	certificates, err := p.takeClientCertificate()
	if err != nil {
		return nil, err
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots, Certificates: certificates}

	// To Java, an algorithm that is given and empty turns the check of the host's name off.
	const hostCheck = "ssl.endpoint.identification.algorithm"
	algorithm, given := p[hostCheck]
	p.Take(hostCheck)
	verification := p.Take("enable.ssl.certificate.verification")
	switch {
	case strings.EqualFold(verification, "false"):
		config.InsecureSkipVerify = true
	case given && (algorithm == "" || strings.EqualFold(algorithm, "none")):
		config.InsecureSkipVerify = true
		config.VerifyConnection = verifyAnyHost(roots)
	}
	return config, nil
}

// verifyAnyHost checks a certificate's chain, but not whom it is for.
func verifyAnyHost(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		if _, err := state.PeerCertificates[0].Verify(options); err != nil {
			return &tls.CertificateVerificationError{Err: err}
		}
		return nil
	}
}

// takeJoined takes out several properties, and returns their values as one text.
func (p Properties) takeJoined(keys ...string) string {
	var text strings.Builder
	for _, key := range keys {
		text.WriteString(p.Take(key))
	}
	return text.String()
}

// takeAuthorities returns nil for the system's own.
func (p Properties) takeAuthorities() (*x509.CertPool, error) {
	librdkafkaPath := p.Take("ssl.ca.location")
	javaPath := p.Take("ssl.truststore.location")
	path := cmp.Or(librdkafkaPath, javaPath)
	if path == "probe" { // This is librdkafka's word for the system's authorities.
		path = ""
	}
	source := storeSource{
		what:     "authority's certificate",
		paths:    []string{path},
		inline:   p.takeJoined("ssl.ca.pem", "ssl.truststore.certificates"),
		password: p.Take("ssl.truststore.password"),
	}
	trusted, err := source.load()
	if trusted == nil || err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	for _, der := range trusted.certificates {
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			return nil, fmt.Errorf("the authority's certificate is malformed (%w): export it again", err)
		}
		roots.AddCert(certificate)
	}
	return roots, nil
}

// takeClientCertificate returns one certificate with its key, or none.
func (p Properties) takeClientCertificate() ([]tls.Certificate, error) {
	path := p.Take("ssl.certificate.location")
	if path == "" {
		path = p.Take("ssl.keystore.location")
	}
	source := storeSource{
		what:  "client certificate",
		paths: []string{path, p.Take("ssl.key.location")},
		inline: p.takeJoined("ssl.certificate.pem", "ssl.key.pem",
			"ssl.keystore.certificate.chain", "ssl.keystore.key"),
		password:    p.Take("ssl.keystore.password"),
		keyPassword: p.Take("ssl.key.password"),
	}
	ours, err := source.load()
	if ours == nil || err != nil {
		return nil, err
	}
	if ours.key == nil {
		return nil, errors.New("the client certificate comes without its key: give --tls-key or ssl.key.location")
	}
	pair, err := ours.keyPair()
	if err != nil {
		return nil, fmt.Errorf("the client certificate and its key do not go together (%w): check both files", err)
	}
	return []tls.Certificate{pair}, nil
}

// keyPair puts the key's own certificate first, since a store may list an authority before it.
func (st *store) keyPair() (tls.Certificate, error) {
	var firstErr error
	for i, own := range st.certificates {
		pair, err := tls.X509KeyPair(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own}), st.key)
		if err == nil {
			pair.Certificate = slices.Concat(pair.Certificate, st.certificates[:i], st.certificates[i+1:])
			return pair, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return tls.Certificate{}, firstErr
}
