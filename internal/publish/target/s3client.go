package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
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
	// s3Attempts is for failures that may be the operator's, such as an endpoint where nothing listens. They take 6 s.
	s3Attempts     = 6
	s3FirstBackoff = 200 * time.Millisecond
	s3AnswerWithin = time.Minute
	// R2 and MinIO take this for any bucket, and AWS answers it with the right one.
	fallbackRegion = "us-east-1"
)

func newS3Client(ctx context.Context, t config.Target, warn func(error)) (*s3.Client, error) {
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
			return nil, errors.New("no credentials: " +
				"set the environment variables that the target's access_key_env and secret_key_env name")
		}
		keys := credentials.NewStaticCredentialsProvider(access, secret, "")
		options = append(options, awsconfig.WithCredentialsProvider(keys))
	}
	cfg, err := awsconfig.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return nil, fmt.Errorf("cannot load the AWS configuration: %w", err)
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return nil, fmt.Errorf("no credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "+
			"or use a profile or a role, as docs/setup.md shows (the SDK says: %w)", err)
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
		o.Retryer = newRetryer(cfg.RetryMaxAttempts, warn)
	}), nil
}

// newRetryer keeps trying a store that says it is in trouble, until the target's deadline. maxAttempts is the
// operator's AWS_MAX_ATTEMPTS, or zero.
func newRetryer(maxAttempts int, warn func(error)) aws.Retryer {
	var warned sync.Once
	backoff := func(attempt int, err error) (time.Duration, error) {
		if attempt >= s3Attempts {
			status := httpStatus(err)
			if !inTrouble(status) {
				return 0, err
			}
			warned.Do(func() { warn(fmt.Errorf("the store keeps answering %d; trying until the timeout", status)) })
		}
		return s3FirstBackoff << min(max(attempt-1, 0), 5), nil
	}
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = cmp.Or(maxAttempts, math.MaxInt32)
		o.Backoff = retry.BackoffDelayerFunc(backoff)
		// Requests that run side by side would use the SDK's quota of retries up in seconds.
		o.RateLimiter = ratelimit.None
		// R2 says 429 to a second write of one key within a second.
		tooMany := retry.RetryableHTTPStatusCode{Codes: map[int]struct{}{http.StatusTooManyRequests: {}}}
		o.Retryables = append(o.Retryables, tooMany)
	})
}

func inTrouble(status int) bool { return status >= 500 || status == http.StatusTooManyRequests }

func errorCode(err error) string {
	if apiErr, ok := errors.AsType[smithy.APIError](err); ok {
		return apiErr.ErrorCode()
	}
	return ""
}

// answerOf returns the status and header of the answer behind an error, if there was one.
func answerOf(err error) (int, http.Header) {
	failed, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if ok && failed.Response != nil && failed.Response.Response != nil {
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
		cause = fmt.Sprintf("the store answers %d %s (%s)",
			httpStatus(err), apiErr.ErrorCode(), strings.TrimSuffix(apiErr.ErrorMessage(), "."))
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
	case "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException",
		"InvalidRegion", "InvalidRegionName":
		region := phrase.Printable(header.Get("X-Amz-Bucket-Region"))
		return fmt.Sprintf("the region %s is wrong: set AWS_REGION, or the target's region, to %s",
			b.client.Options().Region, cmp.Or(region, "the bucket's own (auto for R2)"))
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
		}[verb] + "; docs/setup.md has the policy"
	case verb == "write" && b.conditional.Load() &&
		(status == http.StatusBadRequest || status == http.StatusPreconditionFailed):
		return "if the store has no conditional writes, set the target's conditional_writes to false"
	case inTrouble(status):
		return "try again later"
	}
	return "check the endpoint, the region and the network"
}
