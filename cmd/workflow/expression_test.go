package main

import (
	"regexp"
	"strconv"
	"strings"
)

// An expressionContext holds the values that a workflow's expressions can name, such as "vars.AWS_REGION".
type expressionContext map[string]string

var (
	expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)
	comparison = regexp.MustCompile(`^(\S+) ([=!])= (\S+)$`)
)

func (c expressionContext) expand(s string) string {
	return expression.ReplaceAllStringFunc(s, func(match string) string {
		return c.value(expression.FindStringSubmatch(match)[1])
	})
}

func (c expressionContext) value(s string) string {
	// As on GitHub, both operators give the operand that decides.
	for _, operator := range []string{" || ", " && "} {
		if a, b, ok := strings.Cut(s, operator); ok {
			if value := c.value(a); (value != "" && value != "false") == (operator == " || ") {
				return value
			}
			return c.value(b)
		}
	}
	switch parts := comparison.FindStringSubmatch(s); {
	case parts != nil:
		return strconv.FormatBool((c.value(parts[1]) == c.value(parts[3])) == (parts[2] == "="))
	case s == "!cancelled()", s == "true":
		return "true"
	case strings.HasPrefix(s, "'"):
		return strings.Trim(s, "'")
	case strings.ContainsAny(s, " ()!"):
		panic("this runner does not know the expression " + s)
	}
	return c[s]
}
