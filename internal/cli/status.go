package cli

import (
	"errors"
	"fmt"
	"os"
)

// The documented exit statuses, besides 0.
const (
	StatusFailed  = 1
	StatusUsage   = 2
	StatusRefused = 3
)

type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

// Usagef returns an error for wrong flags or configuration.
func Usagef(format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), StatusUsage}
}

// Refusef returns an error for a guard's refusal.
func Refusef(format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), StatusRefused}
}

// Status returns the exit status for an error.
func Status(err error) int {
	if known, ok := errors.AsType[statusError](err); ok {
		return known.status
	}
	return StatusFailed
}

// HowToForce completes "If the change is real, ..." for the place where the program runs.
func HowToForce() string {
	if inActions() {
		return `start the workflow by hand with "force" ticked (it passes --force)`
	}
	return "run again with --force"
}

// HowToStartOver says how to give up the history in a snapshot file.
func HowToStartOver(path string) string {
	if inActions() {
		return fmt.Sprintf(`start the workflow by hand with "start_over" ticked, to give up the history in %s`, path)
	}
	return fmt.Sprintf("move or delete %s to start over without its history", path)
}

func inActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }
