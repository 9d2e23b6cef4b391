package config

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/web"
)

const (
	maxSources   = 100
	maxLists     = 100
	maxWitnesses = 10
)

// A list's name becomes a file name and part of a URL.
var listName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

var cvarBlock = regexp.MustCompile(`^\s*[^\s=*]+\s*(=.*)?$`)

// CheckFlags checks the settings again after flags have changed them.
func (c *Config) CheckFlags() error {
	if wrong := c.firstProblem(nil); wrong != nil {
		key, _, _ := strings.Cut(wrong.key, "[")
		flag := strings.NewReplacer("_", "-", "masters", "master", "witnesses", "witness", "targets", "target", "site.", "").Replace(key)
		return cli.Usagef("--%s %s", flag, wrong.complaint)
	}
	return nil
}

type problem struct{ key, complaint string }

// A checker keeps the first problem that it is told of.
type checker struct {
	first *problem
	// file is what the settings were read from, or nil.
	file ast.Node
}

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

func between[T int | float64 | time.Duration](c *checker, key string, value, least, most T) {
	// The YAML library would cut the fraction off.
	_, isWhole := any(value).(int)
	_, hasFraction := nodeAt(c.file, key).(*ast.FloatNode)
	c.need(!isWhole || !hasFraction, key, "must be a whole number")
	c.need(least <= value && value <= most, key, fmt.Sprintf("must be from %v to %v, not %v", least, most, value))
}

func (c *checker) url(key, value string) {
	u, err := url.Parse(value)
	c.need(value == "" || err == nil && web.IsURL(value) && u.Host != "" && u.User == nil && u.RawQuery == "",
		key, "must be an http:// or https:// address with no password or query")
}

func (c *checker) country(key, value string) {
	c.need(nextclient.ValidCountry(value), key, fmt.Sprintf("must be a two-letter country code such as DE, not %q", value))
}

func (c *checker) mode(key, value string) {
	c.need(nextclient.ValidMode(value), key, fmt.Sprintf("must be a mode's identifier such as Zombie or GunGame, not %q", value))
}

func (c *Config) firstProblem(file ast.Node) *problem {
	check := checker{file: file}
	c.checkCrawl(&check)
	c.checkOperator(&check)
	c.checkOutput(&check)
	return check.first
}

func (c *Config) checkCrawl(check *checker) {
	check.need(len(c.Seeds) <= maxSources, "seeds", fmt.Sprintf("may name at most %d sources", maxSources))
	check.need(len(c.Masters) <= maxSources, "masters", fmt.Sprintf("may name at most %d masters", maxSources))
	for i, seeds := range c.Seeds {
		check.need(seeds != "", fmt.Sprintf("seeds[%d]", i), "must be a file, a URL or -")
	}
	for i, master := range c.Masters {
		_, err := address.Parse(master)
		check.parsed(fmt.Sprintf("masters[%d]", i), err)
	}
	check.need(len(c.MasterFilter) <= 512 && !strings.Contains(c.MasterFilter, "\x00"), "master_filter", "must be at most 512 bytes of text")
	between(check, "source_timeout", c.SourceTimeout.Duration, 0, time.Hour)
	check.need(len(c.Witnesses) <= maxWitnesses, "witnesses", fmt.Sprintf("may name at most %d witnesses", maxWitnesses))
	for i, witness := range c.Witnesses {
		check.need(witness != "" && witness != "-", fmt.Sprintf("witnesses[%d]", i), "must be a URL or a file")
	}
	between(check, "witness_max_age", c.WitnessMaxAge.Duration, time.Second, 30*day)

	between(check, "rate", c.Rate, 0, 10_000_000)
	between(check, "host_rate", c.HostRate, 0, 10_000_000)
	between(check, "concurrency", c.Concurrency, 1, 1_000_000)
	between(check, "timeout", c.Timeout.Duration, time.Millisecond, 10*time.Minute)
	between(check, "attempts", c.Attempts, 1, 100)
	between(check, "socket_buffer", c.SocketBuffer, 64<<10, 256<<20)

	between(check, "grace", c.Grace.Duration, 0, 365*day)
	between(check, "forget_after", c.ForgetAfter.Duration, 0, 365*day)
	between(check, "guard_ratio", c.GuardRatio, 0, 1)

	between(check, "fakes.farm_ports", c.Fakes.FarmPorts, 2, 65536)
	between(check, "fakes.crowded_ports", c.Fakes.CrowdedPorts, 2, 65536)
	between(check, "fakes.namesakes", c.Fakes.Namesakes, 2, 1_000_000)
	between(check, "fakes.max_slots", c.Fakes.MaxSlots, 32, 255)
	between(check, "fakes.mirror_lag", c.Fakes.MirrorLag.Duration, 0, 10*time.Minute)
	between(check, "fakes.recheck_after", c.Fakes.RecheckAfter.Duration, time.Second, time.Minute)
}

func (c *Config) checkOperator(check *checker) {
	for i, block := range c.Block {
		key := fmt.Sprintf("block[%d]", i)
		given := slices.DeleteFunc([]string{block.Address, block.Name, block.Description, block.Cvar, block.List}, func(s string) bool { return s == "" })
		check.need(len(given) == 1, key, "needs exactly one of address, name, description, cvar and list")
		check.need(block.Cvar == "" || cvarBlock.MatchString(block.Cvar), key+".cvar", "must be a cvar's whole name, alone or as NAME=PATTERN")
		if block.Address != "" {
			_, err := address.ParseRange(block.Address)
			check.parsed(key+".address", err)
		}
	}
	for i, server := range c.Servers {
		key := fmt.Sprintf("servers[%d]", i)
		r, err := address.ParseRange(server.Address)
		check.parsed(key+".address", err)
		check.need(!r.Prefix.IsValid() || !server.Pin, key+".pin", "needs the address of one server, since a network names no port to list")
		if server.Country != "" {
			check.country(key+".country", server.Country)
		}
		if server.GameMode != "" {
			check.mode(key+".game_mode", server.GameMode)
		}
	}
}

func (c *Config) checkOutput(check *checker) {
	check.need(c.Order == OrderPlayers || c.Order == OrderSeeds, "order", fmt.Sprintf("must be %s or %s, not %.40q", OrderPlayers, OrderSeeds, c.Order))
	check.need(c.Out != "", "out", "must name a directory")
	check.need(len(c.Lists) <= maxLists, "lists", fmt.Sprintf("may hold at most %d lists", maxLists))
	folded := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.Lists)) {
		key, list := "lists."+name, c.Lists[name]
		check.need(listName.MatchString(name), key, "needs a name of at most 64 ASCII letters, digits, - and _")
		check.need(!folded[strings.ToLower(name)], key, "differs from another list only in case, which Windows and macOS cannot store")
		folded[strings.ToLower(name)] = true
		for _, country := range list.Countries {
			check.country(key+".countries", country)
		}
		for _, mode := range list.Modes {
			check.mode(key+".modes", mode)
		}
		between(check, key+".min_players", list.MinPlayers, 0, 32)
		between(check, key+".limit", list.Limit, 0, 1_000_000)
	}
	check.url("site.repository", c.Site.Repository)
	check.url("site.public_url", c.Site.PublicURL)
	between(check, "site.stale_after", c.Site.StaleAfter.Duration, time.Minute, 365*day)
	between(check, "max_age", c.MaxAge.Duration, 0, 3650*day)
	between(check, "min_servers", c.MinServers, 0, 1_000_000)
	for i := range c.Targets {
		c.Targets[i].check(check, fmt.Sprintf("targets[%d]", i))
	}
}
