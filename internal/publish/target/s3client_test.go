package target

import (
	"errors"
	"net/http"
	"testing"

	smithyhttp "github.com/aws/smithy-go/transport/http"
)

func TestOnlyTheDeadlineEndsTheRetriesOfAStoreInTrouble(t *testing.T) {
	warnings := 0
	retryer := newRetryer(0, func(error) { warnings++ })
	for _, status := range []int{http.StatusInternalServerError, http.StatusTooManyRequests} {
		response := &smithyhttp.Response{Response: &http.Response{StatusCode: status}}
		trouble := &smithyhttp.ResponseError{Response: response}
		for attempt := 1; attempt < 10_000; attempt++ {
			_, quotaErr := retryer.GetRetryToken(t.Context(), trouble)
			_, delayErr := retryer.RetryDelay(attempt, trouble)
			goesOn := retryer.IsErrorRetryable(trouble) && attempt < retryer.MaxAttempts()
			if !goesOn || quotaErr != nil || delayErr != nil {
				t.Fatalf("status %d ends at attempt %d: %v, %v", status, attempt, quotaErr, delayErr)
			}
		}
	}
	if warnings != 1 {
		t.Errorf("got %d warnings, want 1", warnings)
	}
	if _, err := retryer.RetryDelay(s3Attempts, errors.New("connection refused")); err == nil {
		t.Error("an endpoint where nothing listens is tried until the deadline")
	}
}
