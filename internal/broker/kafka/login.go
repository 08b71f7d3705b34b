package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/tracekit/tracekit/internal/broker/auth"
)

const (
	oauthBearer = "OAUTHBEARER"
	mskIAM      = "AWS_MSK_IAM"
)

// credentialsError says why there is nothing to log in with. The broker has no part in it.
type credentialsError struct{ err error }

func (e credentialsError) Error() string { return e.err.Error() }
func (e credentialsError) Unwrap() error { return e.err }

// Temporary makes franz-go's producer wait for the issuer, as it waits for a broker, and not fail its records.
func (credentialsError) Temporary() bool { return true }

// mechanismName returns the mechanism as Kafka writes it, or "" if there is no login.
func (c Config) mechanismName() string {
	name := strings.ToUpper(c.Mechanism)
	switch {
	case name == "" && c.Token != nil:
		return oauthBearer
	case name == "AWS-MSK-IAM":
		return mskIAM
	}
	return name
}

// mechanism returns nil if there is no login.
func (c Config) mechanism() (sasl.Mechanism, error) {
	var mechanism sasl.Mechanism
	switch c.mechanismName() {
	case "":
		if c.User != "" {
			return nil, errors.New("a user needs a SASL mechanism: add --sasl plain, scram-sha-256 or scram-sha-512")
		}
		return nil, nil
	case oauthBearer:
		if c.Token == nil {
			return nil, errors.New("OAUTHBEARER needs a source of tokens: set Token")
		}
		return oauth.Oauth(c.bearer), nil
	case mskIAM:
		return cmp.Or(c.iam, defaultIAM).mechanism(), nil
	case "PLAIN":
		mechanism = plain.Auth{User: c.User, Pass: c.Password}.AsMechanism()
	case "SCRAM-SHA-256":
		mechanism = scram.Auth{User: c.User, Pass: c.Password}.AsSha256Mechanism()
	case "SCRAM-SHA-512":
		mechanism = scram.Auth{User: c.User, Pass: c.Password}.AsSha512Mechanism()
	default:
		return nil, fmt.Errorf("the SASL mechanism %q is not supported: "+
			"use PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or AWS_MSK_IAM", c.Mechanism)
	}
	if c.User == "" || c.Password == "" {
		return nil, errors.New("SASL needs a user and a password: " +
			"give --user, and --password-file or $TRACEKIT_PASSWORD")
	}
	return mechanism, nil
}

// bearer is called for each new connection, and whenever a broker wants one to log in again.
func (c Config) bearer(ctx context.Context) (oauth.Auth, error) {
	token, err := c.Token(ctx)
	if err != nil {
		return oauth.Auth{}, credentialsError{err}
	}
	return oauth.Auth{Token: token, Extensions: c.TokenExtensions}, nil
}

// refusedLogin is the error for a broker that does not let us in.
func (c Config) refusedLogin(err error) error {
	switch name := c.mechanismName(); name {
	case oauthBearer:
		return fmt.Errorf("the broker refused the token (%w): check its audience, scope and expiry", err)
	case mskIAM:
		return fmt.Errorf("the broker refused the AWS credentials (%w): allow them kafka-cluster:Connect", err)
	default:
		return fmt.Errorf("the broker refused the password of user %q under %s: check both", c.User, name)
	}
}

// takeLogin takes out the properties of SASL.
func (c *Config) takeLogin(p auth.Properties) error {
	c.Mechanism = p.Take("sasl.mechanism")
	// AWS's library for Java can wrap the same signature in a token. MSK takes both forms on one port.
	if strings.Contains(p["sasl.login.callback.handler.class"], "IAMOAuthBearer") && c.mechanismName() == oauthBearer {
		c.Mechanism = mskIAM
	}
	switch c.mechanismName() {
	case "":
		return errors.New("SASL is on, but no mechanism is named, and Kafka's default of GSSAPI is not supported: " +
			"give --sasl or sasl.mechanism")
	case oauthBearer:
		login, err := p.TakeOAuth()
		c.Token, c.TokenExtensions = login.Token, login.Extensions
		return err
	case mskIAM:
		c.iam = takeIAM(p)
		return nil
	}
	hasJAAS := p["sasl.jaas.config"] != ""
	jaas := p.TakeJAAS()
	c.User = cmp.Or(p.Take("sasl.username"), jaas["username"])
	c.Password = cmp.Or(p.Take("sasl.password"), jaas["password"])
	if hasJAAS && (c.User == "" || c.Password == "") {
		return errors.New(`sasl.jaas.config lacks username="..." or password="...": ` +
			"keep it on one line or end each line with a backslash")
	}
	return nil
}
