package config

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"github.com/rollcall-list/rollcall/internal/phrase"
)

// readDuration leaves a malformed value for checker.inRange to report, because only that knows its key and line.
func readDuration(d *time.Duration, data []byte) error {
	var written string
	if yaml.Unmarshal(data, &written) == nil && written != "" {
		*d, _ = phrase.ParseDuration(written)
	}
	return nil
}

// ranges checks each setting below value against its range tag.
func (c *checker) ranges(key string, value reflect.Value) {
	switch value.Kind() {
	case reflect.Slice:
		for i := range value.Len() {
			c.ranges(fmt.Sprintf("%s[%d]", key, i), value.Index(i))
		}
	case reflect.Map:
		names := value.MapKeys()
		slices.SortFunc(names, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, name := range names {
			c.ranges(key+"."+name.String(), value.MapIndex(name))
		}
	case reflect.Struct:
		for field, member := range value.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			memberKey := strings.Trim(key+"."+name, ".")
			if least, most, ok := strings.Cut(field.Tag.Get("range"), " "); ok {
				c.inRange(memberKey, member, least, most)
			} else {
				c.ranges(memberKey, member)
			}
		}
	}
}

func (c *checker) inRange(key string, setting reflect.Value, least, most string) {
	written, shown := nodeAt(c.file, key), fmt.Sprint(setting.Interface())
	bound := func(text string) float64 {
		number, _ := strconv.ParseFloat(text, 64)
		return number
	}
	switch value := setting.Interface().(type) {
	case int:
		// The YAML library would cut the fraction off.
		c.need(written == nil || written.Type() != ast.FloatType, key, "must be a whole number")
	case time.Duration:
		if written != nil && written.Type() != ast.NullType {
			_, err := phrase.ParseDuration(written.GetToken().Value)
			c.parsed(key, err)
		}
		shown = phrase.Duration(value)
		bound = func(text string) float64 {
			duration, _ := phrase.ParseDuration(text)
			return float64(duration)
		}
	}
	value := setting.Convert(reflect.TypeFor[float64]()).Float()
	c.need(bound(least) <= value && value <= bound(most),
		key, fmt.Sprintf("must be from %s to %s, not %s", least, most, shown))
}
