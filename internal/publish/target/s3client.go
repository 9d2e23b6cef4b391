package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/phrase"
)

const (
	// The SDK's own three attempts are over in a tenth of a second. These outlast six seconds of trouble.
	s3Attempts     = 6
	s3FirstBackoff = 200 * time.Millisecond
	s3AnswerWithin = time.Minute
	// R2 and MinIO take this for any bucket, and AWS answers it with the right one.
	fallbackRegion = "us-east-1"
)

func newS3Client(ctx context.Context, t config.Target) (*s3.Client, error) {
	options := []func(*awsconfig.LoadOptions) error{
		awsconfig.WithRegion(t.Region),
		awsconfig.WithDefaultRegion(fallbackRegion),
		awsconfig.WithSharedConfigProfile(t.Profile),
		awsconfig.WithLogger(logging.Nop{}),
		awsconfig.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(func(transport *http.Transport) {
			transport.ResponseHeaderTimeout = s3AnswerWithin
		})),
	}
	if t.AccessKeyEnv != "" {
		access, secret := os.Getenv(t.AccessKeyEnv), os.Getenv(t.SecretKeyEnv)
		if access == "" || secret == "" {
			// The names are not shown, in case the keys themselves were written there.
			return nil, errors.New("no credentials: set the environment variables that the target's access_key_env and secret_key_env name")
		}
		options = append(options, awsconfig.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(access, secret, "")))
	}
	cfg, err := awsconfig.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return nil, fmt.Errorf("cannot load the AWS configuration: %w", err)
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return nil, fmt.Errorf("no credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or use a profile or a role, as docs/setup-s3.md shows (the SDK says: %w)", err)
	}
	return s3.NewFromConfig(cfg, func(o *s3.Options) {
		if t.Endpoint != "" {
			o.BaseEndpoint = &t.Endpoint
		}
		// A server of one's own seldom has a name for each bucket, and R2 and B2 take either style.
		o.UsePathStyle = o.BaseEndpoint != nil
		if t.PathStyle != nil {
			o.UsePathStyle = *t.PathStyle
		}
		// The default sends aws-chunked bodies over HTTPS, which other stores refuse or store as they come.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.Retryer = retry.NewStandard(func(r *retry.StandardOptions) {
			r.MaxAttempts = cmp.Or(cfg.RetryMaxAttempts, s3Attempts)
			r.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) {
				return s3FirstBackoff << min(max(attempt-1, 0), 6), nil
			})
			// R2 says 429 to a second write of one key within a second.
			r.Retryables = append(r.Retryables, retry.RetryableHTTPStatusCode{Codes: map[int]struct{}{http.StatusTooManyRequests: {}}})
		})
	}), nil
}

func errorCode(err error) string {
	if apiErr, ok := errors.AsType[smithy.APIError](err); ok {
		return apiErr.ErrorCode()
	}
	return ""
}

// answerOf returns the status and header of the answer behind an error, if there was one.
func answerOf(err error) (int, http.Header) {
	if failed, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failed.Response != nil && failed.Response.Response != nil {
		return failed.Response.StatusCode, failed.Response.Header
	}
	return 0, nil
}

func httpStatus(err error) int {
	status, _ := answerOf(err)
	return status
}

// explain words a failed request with its remedy. It passes nil through.
func (b *bucket) explain(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	cause := err.Error()
	if apiErr, ok := errors.AsType[smithy.APIError](err); ok {
		cause = fmt.Sprintf("the store answers %d %s (%s)", httpStatus(err), apiErr.ErrorCode(), strings.TrimSuffix(apiErr.ErrorMessage(), "."))
	} else if sendErr, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		cause = sendErr.Err.Error()
	}
	return fmt.Errorf("cannot %s %s: %s; %s", verb, name, phrase.Printable(phrase.Cut(cause, 400)), b.remedy(verb, err))
}

func (b *bucket) remedy(verb string, err error) string {
	status, header := answerOf(err)
	switch errorCode(err) {
	case "NoSuchBucket":
		return fmt.Sprintf("create the bucket %s, or correct its name or the endpoint", b.name)
	case "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException", "InvalidRegion", "InvalidRegionName":
		region := phrase.Printable(header.Get("X-Amz-Bucket-Region"))
		return fmt.Sprintf("the region %s is wrong: set AWS_REGION, or the target's region, to %s", b.client.Options().Region, cmp.Or(region, "the bucket's own (auto for R2)"))
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken", "Unauthorized":
		return "check the access key and its secret, and that they belong to this endpoint"
	case "RequestTimeTooSkewed":
		return "set this machine's clock"
	}
	switch {
	case status == http.StatusForbidden:
		return "allow these credentials " + map[string]string{
			"read":   "s3:GetObject, and s3:ListBucket, without which a missing file is a 403 too",
			"write":  "s3:PutObject",
			"remove": "s3:DeleteObject",
		}[verb] + "; docs/setup-s3.md has the policy"
	case (status == http.StatusBadRequest || status == http.StatusPreconditionFailed) && verb == "write" && b.conditional.Load():
		return "if the store has no conditional writes, set the target's conditional_writes to false"
	case status >= 500, status == http.StatusTooManyRequests:
		return "try again later"
	}
	return "check the endpoint, the region and the network"
}
