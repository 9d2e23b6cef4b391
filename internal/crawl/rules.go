package crawl

import (
	"fmt"
	"io"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/rules"
)

const maxRuleBytes = 1 << 20

// PrintRules prints an embedded rule file, as a start for one of the operator's own.
func PrintRules(cvars bool, console cli.Console) error {
	file := rules.DefaultFile()
	if cvars {
		file = rules.DefaultCvarsFile()
	}
	_, err := io.WriteString(console.Stdout, file)
	return err
}

func (w *wiring) readRules(path string) (set *rules.Set, err error) {
	var warnings []string
	data, err := input.ReadFile(path, maxRuleBytes)
	if err == nil {
		set, warnings, err = rules.Parse(data)
	}
	if err != nil {
		return nil, cli.Usagef("cannot use the rules in %s: %w", phrase.Source(path), input.WithoutPath(err))
	}
	for _, warning := range warnings {
		w.env.Warn(fmt.Errorf("%s: %s", phrase.Source(path), warning))
	}
	return set, nil
}

func (w *wiring) loadRules(o *pipeline.Options) (err error) {
	if w.cfg.Rules != "" {
		if o.Modes, err = w.readRules(w.cfg.Rules); err != nil {
			return err
		}
	}
	if w.cfg.ExtraRules != "" {
		if o.ExtraModes, err = w.readRules(w.cfg.ExtraRules); err != nil {
			return err
		}
	}

	// The operator's own rules should give the client's answer, so they turn cvars off by default.
	useCvars := w.cfg.Rules == "" || w.cfg.CvarRules != ""
	cli.Override(&useCvars, w.cfg.Cvars)
	if path := w.cfg.CvarRules; !useCvars {
		o.Cvars = nil
	} else if path != "" {
		data, err := input.ReadFile(path, maxRuleBytes)
		if err == nil {
			o.Cvars, err = rules.ParseCvars(data)
		}
		if err != nil {
			return cli.Usagef("cannot use the cvar rules in %s: %w", phrase.Source(path), input.WithoutPath(err))
		}
	}
	return nil
}
