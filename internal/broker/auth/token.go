package auth

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const (
	// issuerTimeout is shorter than the wait for a broker, so that a silent issuer is not taken for a silent broker.
	issuerTimeout = 4 * time.Second
	// assumedLifetime is for an issuer that does not say how long its tokens last.
	assumedLifetime = 10 * time.Second
)

// Token returns a bearer token that is valid now. Any goroutine may call it.
type Token = func(context.Context) (string, error)

// tokenSyntax is from RFC 6750.
var tokenSyntax = regexp.MustCompile(`^[\w.~+/-]+=*$`)

// tokenFile reads a file each time that a token is needed, since whoever writes the file renews it.
// The last token serves while the file is empty, as it is in the middle of a renewal, and as a pipe is once read.
func tokenFile(path string) Token {
	var mu sync.Mutex
	var last string
	return func(context.Context) (string, error) {
		mu.Lock()
		defer mu.Unlock()
		text, err := readText(path, "token file")
		if err != nil {
			return "", err
		}
		token := cmp.Or(strings.TrimSpace(text), last)
		if !tokenSyntax.MatchString(token) {
			return "", fmt.Errorf("%s holds no token: write just the token into it, without quotes or \"Bearer\"", path)
		}
		last = token
		return token, nil
	}
}

// Issuer is a token endpoint of OAuth 2, and a client's credentials for it.
type Issuer struct {
	// URL may also be file:PATH, as it may for Kafka's Java client.
	URL                    string
	ClientID, ClientSecret string
	// Scope has names with spaces between them.
	Scope string
	// TLS is nil for the system's authorities.
	TLS *tls.Config
	// caFlag names the flag that would set TLS, if that is not --token-ca.
	caFlag string
}

// Token checks the settings without touching the network, and returns the source of the issuer's tokens.
func (i Issuer) Token() (Token, error) {
	if path, isFile := strings.CutPrefix(i.URL, "file:"); isFile {
		return tokenFile(strings.TrimPrefix(path, "//")), nil
	}
	address, err := url.Parse(i.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the token endpoint is not a URL: write https://HOST/PATH")
	}
	if i.ClientID == "" || i.ClientSecret == "" {
		return nil, errors.New("a token endpoint needs a client's id and secret: " +
			"give the id as --user, and the secret in --password-file or $TRACEKIT_PASSWORD")
	}
	source := &issuedTokens{
		host:   address.Host,
		caFlag: cmp.Or(i.caFlag, "--token-ca"),
		client: &http.Client{Transport: newTransport(i.TLS)},
		grant: &clientcredentials.Config{
			TokenURL: i.URL, ClientID: i.ClientID, ClientSecret: i.ClientSecret, Scopes: strings.Fields(i.Scope),
		},
	}
	return source.get, nil
}

func newTransport(secure *tls.Config) *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = secure
	return transport
}

// issuedTokens shares one token among all connections. It asks for the next when three quarters of that one's
// life are over. While the issuer is away, the old one serves for another eighth and no longer, since a token
// that expires on its way to the broker is refused like a wrong one.
type issuedTokens struct {
	host   string
	caFlag string
	client *http.Client
	grant  *clientcredentials.Config

	mu                sync.Mutex
	token             string
	renewAt, retireAt time.Time
}

func (t *issuedTokens) get(ctx context.Context) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Now().Before(t.renewAt) {
		return t.token, nil
	}
	err := t.renew(ctx)
	left := time.Until(t.retireAt)
	switch {
	case err == nil:
	case left > 0: // The issuer may be back before this token expires.
		t.renewAt = time.Now().Add(left / 4)
	default:
		return "", t.explain(err)
	}
	return t.token, nil
}

func (t *issuedTokens) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, t.client), issuerTimeout)
	defer cancel()
	issued, err := t.grant.Token(ctx)
	if err != nil {
		return err
	}
	now := time.Now()
	t.token = issued.AccessToken
	lifetime := assumedLifetime
	if !issued.Expiry.IsZero() {
		lifetime = issued.Expiry.Sub(now)
	}
	t.renewAt = now.Add(lifetime / 4 * 3)
	t.retireAt = now.Add(lifetime / 8 * 7)
	return nil
}

// explain names only the endpoint's host, since the rest of its URL may hold a secret.
func (t *issuedTokens) explain(err error) error {
	remedy := "check its URL and that it runs"
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if errors.As(err, new(*tls.CertificateVerificationError)) {
		remedy = "name the authority that signed its certificate with " + t.caFlag
	}
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		said := strings.Fields(refusal.Response.Status + " " + refusal.ErrorCode + " " + refusal.ErrorDescription)
		err = fmt.Errorf("%.300s", strings.ReplaceAll(strings.Join(said, " "), t.grant.ClientSecret, "***"))
		if refusal.Response.StatusCode < http.StatusInternalServerError {
			remedy = "check its URL, the client's id and secret, and the scope"
		}
	}
	return fmt.Errorf("the token endpoint at %s gave no token for the client %q (%w): %s",
		t.host, t.grant.ClientID, err, remedy)
}
