package config

import (
	"errors"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// OneOrMore is a list that may be written without its dash when it has one item.
type OneOrMore[T any] []T

// UnmarshalYAML reads either form.
func (l *OneOrMore[T]) UnmarshalYAML(unmarshal func(any) error) error {
	err := unmarshal((*[]T)(l))
	wrongNode, ok := errors.AsType[*yaml.UnexpectedNodeTypeError](err)
	if ok && wrongNode.Expected == ast.SequenceType {
		*l = make([]T, 1)
		return unmarshal(&(*l)[0])
	}
	return err
}
