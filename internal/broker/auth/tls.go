package auth

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/tracekit/tracekit/internal/base/bounded"
)

// store is the certificates and the key in a PEM file, a PKCS #12 file or a Java key store.
type store struct {
	certificates [][]byte // DER; with a key, its own comes first
	key          []byte   // PEM
}

// TakeTLS takes out the TLS settings, and reads the files that they name.
func (p Properties) TakeTLS() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	p.Take("ssl.truststore.type") // the content shows it
	p.Take("ssl.keystore.type")

	// librdkafka's "probe" means the system's authorities, as does naming none.
	caPath := cmp.Or(p.Take("ssl.ca.location"), p.Take("ssl.truststore.location"))
	if caPath == "probe" {
		caPath = ""
	}
	trusted, err := load("authority's certificate", []string{caPath}, p.Take("ssl.ca.pem")+p.Take("ssl.truststore.certificates"), p.Take("ssl.truststore.password"), "")
	if err != nil {
		return nil, err
	}
	if trusted != nil {
		config.RootCAs = x509.NewCertPool()
		for _, der := range trusted.certificates {
			certificate, err := x509.ParseCertificate(der)
			if err != nil {
				return nil, fmt.Errorf("the authority's certificate is malformed (%w): export it again", err)
			}
			config.RootCAs.AddCert(certificate)
		}
	}
	if config.Certificates, err = p.identity(); err != nil {
		return nil, err
	}

	algorithm, named := p["ssl.endpoint.identification.algorithm"]
	p.Take("ssl.endpoint.identification.algorithm")
	if strings.EqualFold(p.Take("enable.ssl.certificate.verification"), "false") {
		config.InsecureSkipVerify = true
	} else if named && (algorithm == "" || strings.EqualFold(algorithm, "none")) {
		config.InsecureSkipVerify, config.VerifyConnection = true, verifyAnyHost(config.RootCAs)
	}
	return config, nil
}

// verifyAnyHost checks the chain, but not whom it is for.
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

func (p Properties) identity() ([]tls.Certificate, error) {
	paths := []string{p.Take("ssl.certificate.location"), p.Take("ssl.key.location")}
	inline := p.Take("ssl.certificate.pem") + p.Take("ssl.key.pem") + p.Take("ssl.keystore.certificate.chain") + p.Take("ssl.keystore.key")
	if paths[0] == "" {
		paths[0] = p.Take("ssl.keystore.location")
	}
	ours, err := load("client certificate", paths, inline, p.Take("ssl.keystore.password"), p.Take("ssl.key.password"))
	if ours == nil || err != nil {
		return nil, err
	}
	if ours.key == nil {
		return nil, errors.New("the client certificate comes without its key: give --tls-key or ssl.key.location")
	}
	var chain []byte
	for _, der := range ours.certificates {
		chain = append(chain, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
	}
	pair, err := tls.X509KeyPair(chain, ours.key)
	if err != nil {
		return nil, fmt.Errorf("the client certificate and its key do not go together (%w): check both files", err)
	}
	return []tls.Certificate{pair}, nil
}

// load reads inline PEM and some files or folders. It returns nil if none is given.
func load(what string, paths []string, inline, password, keyPassword string) (*store, error) {
	st, given := new(store), inline != ""
	if err := st.addPEM(inline, cmp.Or(keyPassword, password)); err != nil {
		return nil, fmt.Errorf("cannot use the inline %s: %w", what, err)
	}
	for _, path := range paths {
		if path == "" {
			continue
		}
		files := []string{path}
		if entries, err := os.ReadDir(path); err == nil {
			files = nil
			for _, entry := range entries {
				if extension := filepath.Ext(entry.Name()); extension == ".pem" || extension == ".crt" || extension == ".0" {
					files = append(files, filepath.Join(path, entry.Name()))
				}
			}
		}
		for _, file := range files {
			data, err := bounded.ReadFile(file, what, maxFileBytes)
			if err != nil {
				return nil, err
			}
			if err := st.add(data, password, cmp.Or(keyPassword, password)); err != nil {
				return nil, fmt.Errorf("cannot use %s for the %s: %w", file, what, err)
			}
		}
		given = true
	}
	switch {
	case !given:
		return nil, nil
	case len(st.certificates) == 0:
		return nil, fmt.Errorf("found no %s in %s: give one in PEM, PKCS #12 or JKS", what, cmp.Or(strings.Join(paths, " "), "the properties"))
	}
	return st, nil
}

func (st *store) add(data []byte, password, keyPassword string) error {
	if _, err := x509.ParseCertificate(data); err == nil {
		st.certificates = append(st.certificates, data)
		return nil
	}
	switch {
	case bytes.HasPrefix(data, []byte{0xfe, 0xed, 0xfe, 0xed}):
		return st.addJKS(data, password, keyPassword)
	case bytes.Contains(data, []byte("-----BEGIN")):
		return st.addPEM(string(data), keyPassword)
	}
	return st.addPKCS12(data, password)
}

// pemBlock is looser than package pem, since a properties file joins a block's lines with spaces.
var pemBlock = regexp.MustCompile(`(?s)-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END`)

func (st *store) addPEM(text, password string) error {
	for _, match := range pemBlock.FindAllStringSubmatch(text, -1) {
		if strings.Contains(match[2], "ENCRYPTED") {
			return errors.New("its key is encrypted in OpenSSL's old way: convert it with openssl pkcs8 -topk8")
		}
		block, _ := pem.Decode(fmt.Appendf(nil, "-----BEGIN %[1]s-----\n%[2]s\n-----END %[1]s-----\n", match[1], strings.Join(strings.Fields(match[2]), "")))
		switch {
		case block == nil:
			return fmt.Errorf("its %s is malformed: export it again", strings.ToLower(match[1]))
		case block.Type == "CERTIFICATE":
			st.certificates = append(st.certificates, block.Bytes)
		case block.Type == "ENCRYPTED PRIVATE KEY":
			key, err := pkcs8.ParsePKCS8PrivateKey(block.Bytes, []byte(password))
			if err != nil {
				return errors.New("its key is encrypted, and the password does not open it: check ssl.key.password")
			}
			if err := st.setKey(key); err != nil {
				return err
			}
		case strings.HasSuffix(block.Type, "PRIVATE KEY"):
			st.key = pem.EncodeToMemory(block)
		}
	}
	return nil
}

func (st *store) setKey(key any) error {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	st.key = pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
	return err
}

func (st *store) addPKCS12(data []byte, password string) error {
	certificates, err := pkcs12.DecodeTrustStore(data, password)
	if err != nil {
		key, own, chain, chainErr := pkcs12.DecodeChain(data, password)
		if err = chainErr; err == nil {
			certificates, err = append([]*x509.Certificate{own}, chain...), st.setKey(key)
		}
	}
	switch {
	case errors.Is(err, pkcs12.ErrIncorrectPassword):
		return errStorePassword
	case err != nil:
		return fmt.Errorf("it is not PEM, JKS or a PKCS #12 file that can be read (%w): export it as PEM", err)
	}
	for _, certificate := range certificates {
		st.certificates = append(st.certificates, certificate.Raw)
	}
	return nil
}

var errStorePassword = errors.New("the password does not open it: check ssl.truststore.password, ssl.keystore.password and ssl.key.password")

func (st *store) addJKS(data []byte, password, keyPassword string) error {
	jks := keystore.New(keystore.WithOrderedAliases())
	if err := jks.Load(bytes.NewReader(data), []byte(password)); err != nil {
		return errStorePassword
	}
	for _, alias := range jks.Aliases() {
		if trusted, err := jks.GetTrustedCertificateEntry(alias); err == nil {
			st.certificates = append(st.certificates, trusted.Certificate.Content)
		} else if st.key == nil {
			entry, err := jks.GetPrivateKeyEntry(alias, []byte(keyPassword))
			if err != nil {
				return errStorePassword
			}
			var chain [][]byte
			for _, certificate := range entry.CertificateChain {
				chain = append(chain, certificate.Content)
			}
			st.certificates, st.key = append(chain, st.certificates...), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: entry.PrivateKey})
		}
	}
	return nil
}
