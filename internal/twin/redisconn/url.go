package redisconn

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// ErrURL means that a text is no Redis URL. It never quotes the text, which may hold a password.
var ErrURL = errors.New("not a Redis URL")

// ignoredOptions tune the pools, retries and timeouts of go-redis, whose URLs people reuse.
// They are accepted and have no effect on a client that sends one command at a time.
var ignoredOptions = strings.Fields(`
	protocol disable_identity identity_suffix context_timeout_enabled read_buffer_size write_buffer_size
	max_retries min_retry_backoff max_retry_backoff dialer_retries dialer_retry_timeout
	dial_timeout read_timeout write_timeout
	pool_fifo pool_size pool_timeout min_idle_conns max_idle_conns max_active_conns max_concurrent_dials
	pipeline_pool_size pipeline_min_idle_conns pipeline_read_buffer_size pipeline_write_buffer_size
	conn_max_idle_time idle_timeout conn_max_lifetime max_conn_age conn_max_lifetime_jitter
	conn_max_lifetime_reap_interval`)

// server is what a URL says.
type server struct {
	network, address string
	host             string
	tls              *tls.Config // nil for none
	user, password   string
	// emptyPassword asks for a login as the user, although the password is empty.
	emptyPassword bool
	database      int
	clientName    string
}

// parseURL reads redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], the same with rediss for TLS, or unix:///PATH.
func parseURL(text string) (*server, error) {
	u, err := url.Parse(text)
	if err != nil {
		return nil, ErrURL
	}
	s := &server{user: u.User.Username()}
	s.password, _ = u.User.Password()
	var database string
	switch {
	case u.Scheme == "redis", u.Scheme == "rediss":
		s.host = cmp.Or(u.Hostname(), "localhost")
		s.network, s.address = "tcp", net.JoinHostPort(s.host, cmp.Or(u.Port(), "6379"))
		database = strings.Trim(u.Path, "/")
	case u.Scheme == "unix" && u.Path != "":
		s.network, s.address = "unix", u.Path
	default:
		return nil, ErrURL
	}
	if u.Scheme == "rediss" {
		// A cluster names its nodes by IP address, so each of them is verified against the URL's host.
		s.tls = &tls.Config{ServerName: s.host}
	}

	for name, values := range u.Query() {
		value := values[len(values)-1]
		switch {
		case name == "db":
			database = cmp.Or(value, database)
		case name == "client_name":
			s.clientName = value
		case name == "auth_empty_password":
			s.emptyPassword, err = strconv.ParseBool(cmp.Or(value, "false"))
		case name == "skip_verify" && s.tls != nil:
			s.tls.InsecureSkipVerify, err = strconv.ParseBool(cmp.Or(value, "false"))
		case !slices.Contains(ignoredOptions, name):
			return nil, fmt.Errorf("%w, as it has an option that is not known", ErrURL)
		}
		if err != nil {
			return nil, fmt.Errorf("%w, as its option %s is neither true nor false", ErrURL, name)
		}
	}
	s.database, err = strconv.Atoi(cmp.Or(database, "0"))
	if err != nil || s.database < 0 {
		return nil, fmt.Errorf("%w, as its database is no number", ErrURL)
	}
	return s, nil
}
