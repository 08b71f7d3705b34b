package kafka

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// madeUpAWS hides any real settings, and keeps the SDK from every metadata address. STS is served on loopback.
func madeUpAWS(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ROLE</AccessKeyId>
			<SecretAccessKey>third</SecretAccessKey><SessionToken>%s</SessionToken>
			<Expiration>2100-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`, r.FormValue("RoleArn"))
	}))
	t.Cleanup(sts.Close)
	credentials := filepath.Join(t.TempDir(), "credentials")
	profiles := "[default]\naws_access_key_id=USUAL\naws_secret_access_key=first\n" +
		"[other]\naws_access_key_id=OTHER\naws_secret_access_key=sec/ond+\naws_session_token=a+b/c==\n[empty]\n"
	if err := os.WriteFile(credentials, []byte(profiles), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ENDPOINT_URL_STS", sts.URL)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", credentials)
	t.Setenv("AWS_CONFIG_FILE", credentials+".missing")
}

const mskHost = "b-1.roads.abc123.c2.kafka.eu-west-1.amazonaws.com"

// logInToMSK returns what a client with some properties would send.
func logInToMSK(t *testing.T, properties string) (payload map[string]string, err error) {
	config, ignored, err := read(t, "security.protocol=SASL_SSL\n"+properties)
	if err != nil || len(ignored) > 0 {
		t.Fatalf("%v, ignoring %v", err, ignored)
	}
	mechanism, _ := config.Plain().(Config).mechanism()
	if mechanism.Name() != "AWS_MSK_IAM" {
		t.Fatalf("the mechanism is %s", mechanism.Name())
	}
	_, sent, err := mechanism.Authenticate(t.Context(), mskHost+":9098")
	if err != nil {
		return nil, config.explainConnect(mskHost, err)
	}
	err = json.Unmarshal(sent, &payload)
	return payload, err
}

func TestIAMsSignatureIsThatOfAWSsOwnSigner(t *testing.T) {
	madeUpAWS(t)
	const jaas = "sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required "
	const role = "arn:aws:iam::123456789012:role/replay"
	for properties, keys := range map[string]aws.Credentials{
		"sasl.mechanism=aws-msk-iam": {AccessKeyID: "USUAL", SecretAccessKey: "first"},
		"sasl.mechanism=AWS_MSK_IAM\nsasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMClientCallbackHandler\n" +
			jaas + `awsProfileName="other";`: {AccessKeyID: "OTHER", SecretAccessKey: "sec/ond+", SessionToken: "a+b/c=="},
		"sasl.mechanism=OAUTHBEARER\nsasl.login.callback.handler.class=software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler\n" +
			jaas + `awsRoleArn="` + role + `";`: {AccessKeyID: "ROLE", SecretAccessKey: "third", SessionToken: role},
	} {
		payload, err := logInToMSK(t, properties)
		if err != nil {
			t.Fatal(err)
		}
		at, _ := time.Parse("20060102T150405Z", payload["x-amz-date"])
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet,
			"https://"+mskHost+"/?Action=kafka-cluster:Connect&X-Amz-Expires=900", nil)
		emptyBody := fmt.Sprintf("%x", sha256.Sum256(nil))
		signed, _, err := v4.NewSigner().PresignHTTP(t.Context(), keys, request, emptyBody, "kafka-cluster", "eu-west-1", at)
		address, _ := url.Parse(signed)
		if err != nil || address.Query().Get("X-Amz-Signature") == "" {
			t.Fatalf("AWS's signer gives %q, %v", signed, err)
		}
		for name, want := range address.Query() {
			if got := payload[strings.ToLower(name)]; got != want[0] {
				t.Errorf("%s: %s is %q, and AWS's signer gives %q", keys.AccessKeyID, name, got, want[0])
			}
		}
	}
	for _, profile := range []string{"missing", "empty"} {
		_, err := logInToMSK(t, "sasl.mechanism=AWS_MSK_IAM\n"+jaas+"awsProfileName="+profile+";")
		if !strings.HasPrefix(fmt.Sprint(err), "there are no AWS credentials") {
			t.Errorf("the profile %s gives %v", profile, err)
		}
	}
}
