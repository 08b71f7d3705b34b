package kafka

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
	"github.com/twmb/franz-go/pkg/sasl"
	mskauth "github.com/twmb/franz-go/pkg/sasl/aws"

	"github.com/tracekit/tracekit/internal/broker/auth"
)

const (
	// credentialsTimeout is shorter than the wait for a broker, so that the error names the credentials.
	credentialsTimeout = 4 * time.Second
	// renewalLead keeps a connection from starting with credentials that are about to expire.
	renewalLead = time.Minute
)

// iam is a login to Amazon MSK. The AWS SDK finds and renews the credentials, and franz-go signs with them.
type iam struct {
	// All of these may be empty.
	profile, role, session, externalID, stsRegion string

	load     sync.Once
	provider aws.CredentialsProvider
	loadErr  error
}

// defaultIAM takes the credentials that AWS's own tools would.
var defaultIAM = new(iam)

// takeIAM takes out the properties of AWS's library for Java.
func takeIAM(p auth.Properties) *iam {
	p.Take("sasl.client.callback.handler.class")
	p.Take("sasl.login.callback.handler.class")
	jaas := p.TakeJAAS()
	return &iam{
		profile:    jaas["awsProfileName"],
		role:       jaas["awsRoleArn"],
		session:    jaas["awsRoleSessionName"],
		externalID: jaas["awsRoleExternalId"],
		stsRegion:  jaas["awsStsRegion"],
	}
}

func (i *iam) mechanism() sasl.Mechanism {
	return mskauth.ManagedStreamingIAM(func(ctx context.Context) (mskauth.Auth, error) {
		keys, err := i.retrieve(ctx)
		if err != nil {
			err = fmt.Errorf("there are no AWS credentials for MSK (%w): "+
				"set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", err)
			return mskauth.Auth{}, credentialsError{err}
		}
		return mskauth.Auth{
			AccessKey: keys.AccessKeyID, SecretKey: keys.SecretAccessKey, SessionToken: keys.SessionToken,
			UserAgent: "tracekit",
		}, nil
	})
}

func (i *iam) retrieve(ctx context.Context) (aws.Credentials, error) {
	ctx, cancel := context.WithTimeout(ctx, credentialsTimeout)
	defer cancel()
	i.load.Do(func() { i.provider, i.loadErr = i.newProvider(ctx) })
	if i.loadErr != nil {
		return aws.Credentials{}, i.loadErr
	}
	return i.provider.Retrieve(ctx)
}

func (i *iam) newProvider(ctx context.Context) (aws.CredentialsProvider, error) {
	renewEarly := func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = renewalLead }
	settings, err := config.LoadDefaultConfig(ctx,
		config.WithSharedConfigProfile(i.profile), config.WithDefaultRegion("us-east-1"),
		config.WithCredentialsCacheOptions(renewEarly), config.WithLogger(logging.Nop{}))
	if err != nil || i.role == "" {
		return settings.Credentials, err
	}
	settings.Region = cmp.Or(i.stsRegion, settings.Region)
	role := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(settings), i.role, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = cmp.Or(i.session, "tracekit")
		if i.externalID != "" {
			o.ExternalID = &i.externalID
		}
	})
	return aws.NewCredentialsCache(role, renewEarly), nil
}
