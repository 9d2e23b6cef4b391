package config

import (
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/policy"
	"github.com/rollcall-list/rollcall/internal/web"
)

const (
	maxSources   = 100
	maxLists     = 100
	maxWitnesses = 10
	maxMessage   = 1000
)

// A list's name becomes a file name and part of a URL.
var listName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

var repositoryName = regexp.MustCompile(`^([\w-]+/[\w.-]*\w[\w.-]*)?$`)

var cvarBlock = regexp.MustCompile(`^\s*[^\s=*]+\s*(=.*)?$`)

// CheckFlags checks the settings again after flags have changed them.
func (c *Config) CheckFlags() error {
	check := checker{c.firstProblem()}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Config]()) {
		err := checkRange(reflect.ValueOf(*c).FieldByIndex(field.Index), field.Tag)
		check.need(err == nil, field.Tag.Get("yaml"), fmt.Sprint(err))
	}
	if wrong := check.first; wrong != nil {
		key, _, _ := strings.Cut(wrong.key, "[")
		asFlag := strings.NewReplacer(
			"_", "-", "masters", "master", "witnesses", "witness", "targets", "target", "site.", "")
		return cli.Usagef("--%s %s", asFlag.Replace(key), wrong.complaint)
	}
	return nil
}

// checkRange checks a number or a duration against its range tag, if it has one.
func checkRange(setting reflect.Value, tag reflect.StructTag) error {
	least, most, ok := strings.Cut(tag.Get("range"), " ")
	if !ok {
		return nil
	}
	number := func(v reflect.Value) float64 { return v.Convert(reflect.TypeFor[float64]()).Float() }
	bound := func(text string) float64 {
		v := reflect.New(setting.Type()).Elem()
		_ = set(v, text) // A test tries every tag.
		return number(v)
	}
	if bound(least) <= number(setting) && number(setting) <= bound(most) {
		return nil
	}
	return fmt.Errorf("must be from %s to %s", least, most)
}

type problem struct{ key, complaint string }

// A checker keeps the first problem that its checks find.
type checker struct{ first *problem }

func (c *checker) need(ok bool, key, complaint string) {
	if !ok && c.first == nil {
		c.first = &problem{key, complaint}
	}
}

func (c *checker) parsed(key string, err error) {
	if err != nil {
		c.need(false, key, "is wrong: "+err.Error())
	}
}

func (c *checker) atMost(key string, count, limit int, things string) {
	c.need(count <= limit, key, fmt.Sprintf("may have at most %d %s", limit, things))
}

func (c *checker) url(key, value string) {
	u, err := url.Parse(value)
	c.need(value == "" || err == nil && web.IsURL(value) && u.Host != "" && u.User == nil && u.RawQuery == "",
		key, "must be an http:// or https:// address with no password or query")
}

func (c *checker) country(key, value string) {
	c.need(nextclient.ValidCountry(value),
		key, fmt.Sprintf("must be a two-letter country code such as DE, not %q", value))
}

func (c *checker) mode(key, value string) {
	c.need(nextclient.ValidMode(value),
		key, fmt.Sprintf("must be a mode's identifier such as Zombie or GunGame, not %q", value))
}

func (c *Config) firstProblem() *problem {
	var check checker
	c.checkSources(&check)
	c.checkOperator(&check)
	c.checkOutput(&check)
	return check.first
}

func (c *Config) checkSources(check *checker) {
	check.atMost("seeds", len(c.Seeds), maxSources, "sources")
	check.atMost("masters", len(c.Masters), maxSources, "masters")
	check.atMost("witnesses", len(c.Witnesses), maxWitnesses, "witnesses")
	for i, seeds := range c.Seeds {
		check.need(seeds != "", fmt.Sprintf("seeds[%d]", i), "must be a file, a URL or -")
	}
	for i, master := range c.Masters {
		_, err := address.Parse(master)
		check.parsed(fmt.Sprintf("masters[%d]", i), err)
	}
	check.need(len(c.MasterFilter) <= 512 && !strings.Contains(c.MasterFilter, "\x00"),
		"master_filter", "must be at most 512 bytes of text")
	if c.Issues != nil {
		check.need(repositoryName.MatchString(c.Issues.Repository), "issues.repository", "must be OWNER/NAME")
		check.need(!strings.Contains(c.Issues.Label, ","), "issues.label", "must be one label, with no comma in it")
	}
	for i, witness := range c.Witnesses {
		check.need(witness != "" && witness != "-", fmt.Sprintf("witnesses[%d]", i), "must be a URL or a file")
	}
}

func (c *Config) checkOperator(check *checker) {
	for i, block := range c.Block {
		key := fmt.Sprintf("block[%d]", i)
		kinds := []string{block.Address, block.Name, block.Description, block.Cvar, block.List}
		given := slices.DeleteFunc(kinds, func(s string) bool { return s == "" })
		check.need(len(given) == 1, key, "needs exactly one of address, name, description, cvar and list")
		check.need(block.Cvar == "" || cvarBlock.MatchString(block.Cvar),
			key+".cvar", "must be a cvar's whole name, alone or as NAME=PATTERN")
		if block.Address != "" {
			_, err := address.ParseRange(block.Address)
			check.parsed(key+".address", err)
		}
	}
	for i, server := range c.Servers {
		key := fmt.Sprintf("servers[%d]", i)
		r, err := address.ParseRange(server.Address)
		check.parsed(key+".address", err)
		check.need(!r.Prefix.IsValid() || !server.NamesServer(),
			key, "needs the address of one server for pin or top, since a network names no port to list")
		if server.Country != "" {
			check.country(key+".country", server.Country)
		}
		if server.GameMode != "" {
			check.mode(key+".game_mode", server.GameMode)
		}
	}
}

func (c *Config) checkOutput(check *checker) {
	check.need(c.Order == policy.OrderPlayers || c.Order == policy.OrderSeeds,
		"order", fmt.Sprintf("must be players or seeds, not %.40q", c.Order))
	check.need(c.Out != "", "out", "must name a directory")
	check.atMost("lists", len(c.Lists), maxLists, "lists")
	folded := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.Lists)) {
		key, list := "lists."+name, c.Lists[name]
		check.need(listName.MatchString(name), key, "needs a name of at most 64 ASCII letters, digits, - and _")
		check.need(!folded[strings.ToLower(name)],
			key, "differs from another list only in case, which Windows and macOS cannot store")
		folded[strings.ToLower(name)] = true
		for _, country := range list.Countries {
			check.country(key+".countries", country)
		}
		for _, mode := range list.Modes {
			check.mode(key+".modes", mode)
		}
	}
	form, err := url.Parse(c.Site.SignUp)
	check.need(c.Site.SignUp == "" || err == nil && web.IsURL(c.Site.SignUp) && form.Host != "" && form.User == nil,
		"site.sign_up", "must be an http:// or https:// address with no password")
	check.atMost("site.message", utf8.RuneCountInString(c.Site.Message), maxMessage, "characters")
	check.url("site.repository", c.Site.Repository)
	check.url("site.public_url", c.Site.PublicURL)
	for i := range c.Targets {
		c.Targets[i].check(check, fmt.Sprintf("targets[%d]", i))
	}
}
