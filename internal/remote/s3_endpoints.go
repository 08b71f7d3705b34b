package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/encoding/httpbinding"
)

// s3Endpoints are the settings that decide where a bucket is.
type s3Endpoints struct {
	custom          string // the URL of a server other than AWS's, or empty
	region          string
	fips, dualStack bool
}

// endpointsOf reads the settings as the SDK's clients do: the environment's come before the profile's.
func endpointsOf(ctx context.Context, settings aws.Config) s3Endpoints {
	var env config.EnvConfig
	var profile config.SharedConfig
	for _, source := range settings.ConfigSources {
		switch source := source.(type) {
		case config.EnvConfig:
			env = source
		case config.SharedConfig:
			profile = source
		}
	}
	e := s3Endpoints{
		region:    settings.Region,
		fips:      cmp.Or(env.UseFIPSEndpoint, profile.UseFIPSEndpoint) == aws.FIPSEndpointStateEnabled,
		dualStack: cmp.Or(env.UseDualStackEndpoint, profile.UseDualStackEndpoint) == aws.DualStackEndpointStateEnabled,
	}
	if plain := strings.TrimSuffix(strings.TrimPrefix(e.region, "fips-"), "-fips"); plain != e.region {
		e.region = plain
		e.fips = true
	}
	if e.region == "aws-global" {
		e.region = "us-east-1"
	}
	if !aws.ToBool(cmp.Or(env.IgnoreConfiguredEndpoints, profile.IgnoreConfiguredEndpoints)) {
		profileS3, _, _ := profile.GetServiceBaseEndpoint(ctx, "S3") // It only looks in a map.
		e.custom = cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), env.BaseEndpoint, profileS3, profile.BaseEndpoint)
	}
	return e
}

// domains has those of AWS's partitions other than amazonaws.com, by how their regions' names begin.
var domains = map[string]string{
	"cn-": "amazonaws.com.cn", "eusc-": "amazonaws.eu", "eu-isoe-": "cloud.adc-e.uk",
	"us-iso-": "c2s.ic.gov", "us-isob-": "sc2s.sgov.gov", "us-isof-": "csp.hci.ic.gov",
}

var (
	// subdomain matches the buckets whose name can stand in a host's. A dot would not fit AWS's certificate.
	subdomain = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{1,61}[a-z0-9]$`)
	// directoryBucket matches a bucket of S3 Express, whose name holds its zone.
	directoryBucket = regexp.MustCompile(`^.+--(.+)--x-s3$`)
	regionName      = regexp.MustCompile(`^[A-Za-z0-9.-]+$`)
	// awsRegion is stricter, since a region that a server names goes into the name of a host.
	awsRegion = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)
)

// serviceOf returns the name that a bucket's requests are signed for.
func serviceOf(bucket string) string {
	if directoryBucket.MatchString(bucket) {
		return "s3express"
	}
	return "s3"
}

// objectURL turns s3://BUCKET/KEY into the address to send requests to.
func (e s3Endpoints) objectURL(object *url.URL) (*url.URL, error) {
	bucket := object.Host
	address, err := url.Parse(e.custom)
	switch {
	case strings.HasPrefix(bucket, "arn:"):
		return nil, finalError{errors.New("an ARN cannot stand for a bucket here: use the access point's alias")}
	case err != nil || e.custom != "" && address.Host == "":
		return nil, finalError{errors.New("the S3 endpoint is no URL: write AWS_ENDPOINT_URL as https://HOST[:PORT]")}
	case e.custom != "" && directoryBucket.MatchString(bucket) && net.ParseIP(address.Hostname()) == nil:
		address.Host = bucket + "." + address.Host
		address.Path = strings.TrimSuffix(address.Path, "/")
	case e.custom != "":
		address.Path = strings.TrimSuffix(address.Path, "/") + "/" + bucket
	case !regionName.MatchString(e.region):
		return nil, finalError{fmt.Errorf("%q is no AWS region: check AWS_REGION and ~/.aws", e.region)}
	case subdomain.MatchString(bucket):
		address = &url.URL{Scheme: "https", Host: bucket + "." + e.host(bucket)}
	default:
		address = &url.URL{Scheme: "https", Host: e.host(bucket), Path: "/" + bucket}
	}
	address.Path += object.Path
	address.RawPath = httpbinding.EscapePath(address.Path, false)
	return address, nil
}

// host returns the name of AWS's server for a bucket.
func (e s3Endpoints) host(bucket string) string {
	name := serviceOf(bucket)
	if e.fips {
		name += "-fips"
	}
	if match := directoryBucket.FindStringSubmatch(bucket); match != nil {
		name += "-" + match[1]
	}
	if e.dualStack {
		name += ".dualstack"
	}
	for start, domain := range domains {
		if strings.HasPrefix(e.region, start) {
			return name + "." + e.region + "." + domain
		}
	}
	return name + "." + e.region + ".amazonaws.com"
}
