package source

import (
	"errors"
	"fmt"
)

const (
	// maxComplaints is how many bad lines of one input are named.
	maxComplaints = 20
	// maxBadLines ends the reading of something that is evidently no list.
	maxBadLines = 10_000
	// maxTitleLines is the most lines above the first address that pass for a title. More are a damaged list.
	maxTitleLines = 8
)

var (
	errNoAddress = errors.New("this line has no address; write one as 203.0.113.5:27015")
	errDiscreet  = errors.New("some or all of this line is not understood")
)

// complaints collects what is wrong with the lines of one input.
type complaints struct {
	input string
	// discreet leaves out the lines' own text: a service may echo the key that it was sent.
	discreet bool
	first    []error
	// count includes sectionTitles, and topLines, which are the other lines of mere words above the first address.
	count, sectionTitles, topLines int
}

// add returns an error when there are too many to go on.
func (c *complaints) add(line int, err error) error {
	if c.discreet {
		err = errDiscreet
	}
	if c.count++; c.count <= maxComplaints {
		c.first = append(c.first, fmt.Errorf("%s:%d: %w", c.input, line, err))
	}
	if c.count > maxBadLines {
		return fmt.Errorf("%w of %d unreadable lines", errTooMany, maxBadLines)
	}
	return nil
}

// unreadable counts the lines that may have cost an address, which titles have not.
func (c *complaints) unreadable() int {
	if c.topLines > maxTitleLines {
		return c.count - c.sectionTitles
	}
	return c.count - c.sectionTitles - c.topLines
}

// warnOfFirst names the first bad lines.
func (c *complaints) warnOfFirst(warn func(error)) {
	for _, err := range c.first {
		warn(err)
	}
}

// warnOfAll names the first bad lines, and counts the rest.
func (c *complaints) warnOfAll(warn func(error)) {
	c.warnOfFirst(warn)
	if c.count > maxComplaints {
		warn(fmt.Errorf("%s: %d more lines are unreadable", c.input, c.count-maxComplaints))
	}
}
