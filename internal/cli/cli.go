// Package cli is what the programs share: flag parsing, console output and exit statuses.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/rollcall-list/rollcall/internal/phrase"
)

// A Console is a program's streams. Results go to Stdout; progress and warnings to Stderr.
type Console struct {
	Program string
	Stdin   io.Reader
	Stdout  io.Writer
	Stderr  io.Writer

	// warnings is where a quiet console still writes.
	warnings io.Writer
}

// Quiet returns a console that shows only warnings.
func (c Console) Quiet() Console {
	return Console{Program: c.Program, Stdin: c.Stdin, Stdout: io.Discard, Stderr: io.Discard, warnings: c.Stderr}
}

// IsQuiet reports whether results are discarded.
func (c Console) IsQuiet() bool { return c.warnings != nil }

// Printf writes a result. Like Notef and Warn, it adds the line end and replaces control characters, but keeps line
// breaks: pass a stranger's text through phrase.Printable or %q.
func (c Console) Printf(format string, args ...any) {
	writeLines(c.Stdout, fmt.Sprintf(format, args...))
}

// Notef reports progress.
func (c Console) Notef(format string, args ...any) {
	writeLines(c.Stderr, c.Program+": "+fmt.Sprintf(format, args...))
}

// Warn reports a failure that does not stop the program.
func (c Console) Warn(err error) {
	if c.IsQuiet() {
		c.Stderr = c.warnings
	}
	c.Notef("warning: %v", err)
}

func writeLines(w io.Writer, message string) {
	var b strings.Builder
	for line := range strings.SplitSeq(message, "\n") {
		b.WriteString(phrase.Printable(line))
		b.WriteByte('\n')
	}
	_, _ = io.WriteString(w, b.String())
}

// Main runs a program until it ends or is interrupted, reports its error and returns its exit status.
func Main(program string, run func(context.Context, Console) error) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C kills at once.
	context.AfterFunc(ctx, stop)

	console := Console{Program: program, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	err := run(ctx, console)
	switch {
	case err == nil, errors.Is(err, errHelped):
		return 0
	case ctx.Err() != nil:
		console.Notef("interrupted")
		return 1
	}
	console.Notef("error: %v", err)
	return Status(err)
}

// Version returns the module version that the go command stamped on the program.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
