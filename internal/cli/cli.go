// Package cli is the manner that the programs share: their streams, their voice and their exit statuses.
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

	"github.com/alecthomas/kong"

	"github.com/rollcall-list/rollcall/internal/phrase"
)

// A Console is a program's streams. Results go to Stdout; progress and warnings to Stderr.
type Console struct {
	Program string
	Stdin   io.Reader
	Stdout  io.Writer
	Stderr  io.Writer
}

// Printf writes a result. Like Notef and Warn, it adds the line end and disarms control characters, but keeps line
// breaks: pass a stranger's text through phrase.Printable or %q.
func (c Console) Printf(format string, args ...any) {
	writeLines(c.Stdout, fmt.Sprintf(format, args...))
}

// Notef reports progress.
func (c Console) Notef(format string, args ...any) {
	writeLines(c.Stderr, c.Program+": "+fmt.Sprintf(format, args...))
}

// Warn reports a failure that the program outlives.
func (c Console) Warn(err error) { c.Notef("warning: %v", err) }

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

	console := Console{program, os.Stdin, os.Stdout, os.Stderr}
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

var errHelped = errors.New("help was shown")

// Parse reads args into a kong grammar and returns the chosen command. Return its error to Main as it is:
// that is also how --help and --version end the program.
func (c Console) Parse(grammar any, description string, args []string) (command string, err error) {
	helped := false
	parser, err := kong.New(grammar,
		kong.Name(c.Program),
		kong.Description(description),
		kong.Writers(c.Stdout, c.Stderr),
		kong.Exit(func(int) { helped = true }),
		helpDefaults(),
		kong.Vars{"version": c.Program + " " + Version()},
		kong.ConfigureHelp(kong.HelpOptions{FlagsLast: true, WrapUpperBound: 110}),
	)
	if err != nil {
		return "", err
	}
	parsed, err := parser.Parse(args)
	if helped {
		return "", errHelped
	}
	if err != nil {
		// An argument that lost its flag is quoted back, and may be a URL with a key.
		return "", Usagef("%s; see %s --help", phrase.Redact(err.Error()), c.Program)
	}
	return parsed.Command(), nil
}

// Override makes a flag that was given win over the configuration file.
func Override[T any](setting, flag *T) {
	if flag != nil {
		*setting = *flag
	}
}

// Version returns the module version that the go command stamped on the program.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
