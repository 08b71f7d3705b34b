package auth

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/tracekit/tracekit/internal/base/bounded"
)

// storeSource says where certificates, and perhaps a key, are to be found.
type storeSource struct {
	what   string   // how errors name it
	paths  []string // files or folders, of which any may be empty
	inline string   // PEM
	// password opens a file, and also its key unless there is a keyPassword.
	password, keyPassword string
}

// store is the certificates and the key from PEM files, PKCS #12 files or Java key stores.
type store struct {
	certificates [][]byte // DER
	key          []byte   // PEM
}

var errStorePassword = errors.New("the password does not open it: " +
	"check ssl.truststore.password, ssl.keystore.password and ssl.key.password")

// load returns nil if the source names nothing.
func (s storeSource) load() (*store, error) {
	paths := slices.DeleteFunc(slices.Clone(s.paths), func(path string) bool { return path == "" })
	if len(paths) == 0 && s.inline == "" {
		return nil, nil
	}
	keyPassword := cmp.Or(s.keyPassword, s.password)
	st := new(store)
	if err := st.addPEM(s.inline, keyPassword); err != nil {
		return nil, fmt.Errorf("cannot use the inline %s: %w", s.what, err)
	}
	for _, file := range expandFolders(paths) {
		data, err := bounded.ReadFile(file, s.what, maxFileBytes)
		if err != nil {
			return nil, err
		}
		if err := st.add(data, s.password, keyPassword); err != nil {
			return nil, fmt.Errorf("cannot use %s for the %s: %w", file, s.what, err)
		}
	}
	if len(st.certificates) == 0 {
		where := cmp.Or(strings.Join(paths, " "), "the properties")
		return nil, fmt.Errorf("found no %s in %s: give one in PEM, PKCS #12 or JKS", s.what, where)
	}
	return st, nil
}

// expandFolders puts the certificate files of each folder in its place.
func expandFolders(paths []string) (files []string) {
	for _, path := range paths {
		entries, err := os.ReadDir(path)
		if err != nil { // It is a file, or else reading it as one will say what is wrong.
			files = append(files, path)
			continue
		}
		for _, entry := range entries {
			// OpenSSL's hashed names end in .0.
			if slices.Contains([]string{".pem", ".crt", ".0"}, filepath.Ext(entry.Name())) {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
	}
	return files
}

var jksMagic = []byte{0xfe, 0xed, 0xfe, 0xed}

// add tells a file's format by its content.
func (st *store) add(data []byte, password, keyPassword string) error {
	if _, err := x509.ParseCertificate(data); err == nil {
		st.certificates = append(st.certificates, data)
		return nil
	}
	switch {
	case bytes.HasPrefix(data, jksMagic):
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
		label, body := match[1], match[2]
		if strings.Contains(body, "ENCRYPTED") {
			return errors.New("its key is encrypted in OpenSSL's old way: convert it with openssl pkcs8 -topk8")
		}
		body = strings.Join(strings.Fields(body), "")
		block, _ := pem.Decode(fmt.Appendf(nil, "-----BEGIN %[1]s-----\n%[2]s\n-----END %[1]s-----\n", label, body))
		switch {
		case block == nil:
			return fmt.Errorf("its %s is malformed: export it again", strings.ToLower(label))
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
	if err != nil {
		return err
	}
	st.key = encodeKey(der)
	return nil
}

func encodeKey(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
}

// addPKCS12 takes either a trust store, or a key with its chain.
func (st *store) addPKCS12(data []byte, password string) error {
	if certificates, err := pkcs12.DecodeTrustStore(data, password); err == nil {
		st.addCertificates(certificates...)
		return nil
	}
	key, own, chain, err := pkcs12.DecodeChain(data, password)
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return errStorePassword
	}
	if err != nil {
		return fmt.Errorf("it is not PEM, JKS or a PKCS #12 file that can be read (%w): export it as PEM", err)
	}
	st.addCertificates(own)
	st.addCertificates(chain...)
	return st.setKey(key)
}

func (st *store) addCertificates(certificates ...*x509.Certificate) {
	for _, certificate := range certificates {
		st.certificates = append(st.certificates, certificate.Raw)
	}
}

// addJKS takes all the trusted certificates, and the first key.
func (st *store) addJKS(data []byte, password, keyPassword string) error {
	if password == "" {
		data = withoutPassword(data)
	}
	jks := keystore.New(keystore.WithOrderedAliases())
	if err := jks.Load(bytes.NewReader(data), []byte(password)); err != nil {
		return errStorePassword
	}
	for _, alias := range jks.Aliases() {
		if trusted, err := jks.GetTrustedCertificateEntry(alias); err == nil {
			st.certificates = append(st.certificates, trusted.Certificate.Content)
			continue
		}
		if st.key != nil {
			continue
		}
		entry, err := jks.GetPrivateKeyEntry(alias, []byte(keyPassword))
		if err != nil {
			return errStorePassword
		}
		var chain [][]byte
		for _, certificate := range entry.CertificateChain {
			chain = append(chain, certificate.Content)
		}
		st.certificates = append(chain, st.certificates...)
		st.key = encodeKey(entry.PrivateKey)
	}
	return nil
}

// withoutPassword gives a JKS file the checksum that it would have under an empty password. The password guards only
// the checksum and not the certificates, so Java skips the check if it is given none. Our library cannot skip it.
func withoutPassword(jks []byte) []byte {
	const salt = "Mighty Aphrodite" // The format prescribes these words.
	body := jks[:max(0, len(jks)-sha1.Size)]
	checksum := sha1.Sum(slices.Concat([]byte(salt), body))
	return slices.Concat(body, checksum[:])
}
