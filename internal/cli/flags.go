package cli

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/alecthomas/kong"

	"github.com/rollcall-list/rollcall/internal/phrase"
)

var errHelped = errors.New("help was shown")

// Parsed is a command line that has been read.
type Parsed struct {
	Command string
	given   []givenFlag
}

type givenFlag struct{ field, value reflect.Value }

// Parse reads args into a kong grammar. What the grammar holds beforehand is shown in --help as the default.
// Return the error to [Main] as it is: that is also how --help and --version end the program.
func (c Console) Parse(grammar any, description string, args []string) (*Parsed, error) {
	helped := false
	parser, err := kong.New(grammar,
		kong.Name(c.Program),
		kong.Description(description),
		kong.Writers(c.Stdout, c.Stderr),
		kong.Exit(func(int) { helped = true }),
		kong.Vars{"version": c.Program + " " + Version()},
		kong.ConfigureHelp(kong.HelpOptions{FlagsLast: true, WrapUpperBound: 110}),
		kong.TypeMapper(reflect.TypeFor[time.Duration](), kong.MapperFunc(readDuration)),
	)
	if err != nil {
		return nil, err
	}
	for _, flag := range parser.Model.Flags {
		describe(flag)
	}
	context, err := parser.Parse(args)
	if helped {
		return nil, errHelped
	}
	if err != nil {
		// The parser quotes an unexpected argument, which may be a URL with a key.
		return nil, Usagef("%s; see %s --help", phrase.Redact(err.Error()), c.Program)
	}
	parsed := &Parsed{Command: context.Command()}
	for _, step := range context.Path {
		if flag := step.Flag; flag != nil {
			parsed.given = append(parsed.given, givenFlag{flag.Target, reflect.ValueOf(flag.Target.Interface())})
		}
	}
	return parsed, nil
}

// SetAgain puts the flags that were given into the grammar again, so that they win over a file that was read into it.
func (p *Parsed) SetAgain() {
	for _, flag := range p.given {
		flag.field.Set(flag.value)
	}
}

// describe adds a flag's placeholder and default to its help.
func describe(flag *kong.Flag) {
	// Values are not split at commas, because file names and URLs may contain them.
	flag.Tag.Sep = -1
	shown := fmt.Sprint(flag.Target.Interface())
	switch value := flag.Target.Interface().(type) {
	case time.Duration:
		flag.PlaceHolder, shown = "D", phrase.Duration(value)
	case int:
		flag.PlaceHolder = "N"
	}
	if !flag.Target.IsZero() && !flag.IsBool() {
		flag.Help += " Default: " + shown + "."
	}
}

func readDuration(ctx *kong.DecodeContext, target reflect.Value) error {
	var written string
	if err := ctx.Scan.PopValueInto("duration", &written); err != nil {
		return err
	}
	duration, err := phrase.ParseDuration(written)
	target.SetInt(int64(duration))
	return err
}

// Override makes a flag that was given win over the configuration file.
func Override[T any](setting, flag *T) {
	if flag != nil {
		*setting = *flag
	}
}
