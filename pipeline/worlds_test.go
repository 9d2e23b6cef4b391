package pipeline

import (
	"context"
	"flag"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/snapshot"
)

var (
	worlds       = flag.Int("worlds", 10, "how many seeds TestLossyWorlds tries")
	socketWorlds = flag.Int("socket-worlds", 1, "how many seeds TestLossyWorldsOverSockets tries")
)

const (
	worldCrawls = 3
	worldLoss   = 0.03 // of the datagrams, each way
)

func lossyWorld(seed uint64) []fleet.Kind {
	kinds := fleet.World(seed, 60, time.Now())
	for _, server := range fleet.Servers(kinds) {
		server.Loss = worldLoss
	}
	return kinds
}

// A scorecard sets the verdicts of hourly crawls beside what the servers really are.
type scorecard struct {
	t  *testing.T
	mu sync.Mutex
	// For each crawl: the fakes that it listed by their kind, and the honest servers that lost every attempt.
	fakesListed   [worldCrawls]map[string]int
	honestSilent  [worldCrawls]int
	fakes, honest int
}

func (c *scorecard) add(seed uint64, crawl int, kinds []fleet.Kind, s *snapshot.Snapshot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entries := map[netip.AddrPort]*snapshot.Server{}
	for i := range s.Servers {
		entries[s.Servers[i].Address] = &s.Servers[i]
	}
	if c.fakesListed[crawl] == nil {
		c.fakesListed[crawl] = map[string]int{}
	}
	for _, kind := range kinds {
		for _, server := range kind.Servers {
			switch entry := entries[server.Address]; {
			case kind.Fate == fleet.Honest && entry.Fake != nil:
				c.t.Errorf("seed %d, crawl %d: dropped one of %s: %s", seed, crawl+1, kind.Name, entry.Evidence)
			case kind.Fate == fleet.Honest && !entry.Listed:
				c.honestSilent[crawl]++
			case kind.Fate == fleet.Fake && entry.Listed:
				c.fakesListed[crawl][kind.Name]++
			case kind.Fate == fleet.Absent && entry.Listed:
				c.t.Errorf("seed %d, crawl %d: listed one of %s", seed, crawl+1, kind.Name)
			}
		}
		if crawl == 0 && kind.Fate == fleet.Fake {
			c.fakes += len(kind.Servers)
		} else if crawl == 0 && kind.Fate == fleet.Honest {
			c.honest += len(kind.Servers)
		}
	}
}

func (c *scorecard) check() {
	for crawl, byKind := range c.fakesListed {
		listed := 0
		for n := range maps.Values(byKind) {
			listed += n
		}
		c.t.Logf("crawl %d: %d of %d honest servers silent; %d of %d fakes listed: %v", crawl+1, c.honestSilent[crawl], c.honest, listed, c.fakes, byKind)
		if crawl > 0 && listed > c.fakes/100 || c.honestSilent[crawl] > max(1, c.honest/100) {
			c.t.Errorf("crawl %d listed over 1%% of the fakes, or missed over 1%% of the honest", crawl+1)
		}
	}
}

func TestLossyWorlds(t *testing.T) {
	card := scorecard{t: t}
	for seed := range uint64(*worlds) {
		synctest.Test(t, func(t *testing.T) {
			s, kinds := newSim(t, seed), lossyWorld(seed)
			s.addWorld(kinds)
			for crawl := range worldCrawls {
				s.crawl(time.Duration(min(crawl, 1)) * time.Hour)
				card.add(seed, crawl, kinds, s.last)
			}
		})
	}
	card.check()
}

func TestLossyWorldsOverSockets(t *testing.T) {
	if !fleet.HasWideLoopback() {
		t.Skip("this system has only one loopback address")
	}
	t.Parallel()
	var (
		card   = scorecard{t: t}
		crawls errgroup.Group
	)
	crawls.SetLimit(4)
	for seed := range uint64(*socketWorlds) {
		crawls.Go(func() error { return crawlOverSockets(t.Context(), seed, &card) })
	}
	if err := crawls.Wait(); err != nil {
		t.Fatal(err)
	}
	card.check()
}

// crawlOverSockets puts the clock of the servers and of the crawler an hour forward between crawls.
func crawlOverSockets(ctx context.Context, seed uint64, card *scorecard) error {
	var hours atomic.Int64
	now := func() time.Time { return time.Now().Add(time.Duration(hours.Load()) * time.Hour) }
	kinds := lossyWorld(seed)
	for _, server := range fleet.Servers(kinds) {
		server.Now = now
	}
	running, err := fleet.Start(seed, fleet.Servers(kinds)...)
	if err != nil {
		return err
	}
	defer running.Close()
	client, err := a2s.NewClient(a2s.Options{Timeout: 400 * time.Millisecond, Attempts: 4})
	if err != nil {
		return err
	}
	defer client.Close()
	o := DefaultOptions()
	o.Prober, o.AllowPrivate, o.Now = client, true, now
	o.Sources = []Source{fixed{Harvest: Harvest{addressesOf(running.Servers), OriginOperator}}}
	for crawl := range worldCrawls {
		if o.Previous, err = Run(ctx, o); err != nil {
			return err
		}
		card.add(seed, crawl, kinds, o.Previous)
		hours.Add(1)
	}
	return nil
}

func TestSavingDatagramsCostsNoVerdictModeOrPlace(t *testing.T) {
	type line struct {
		Address netip.AddrPort
		Reason  snapshot.Reason
		Mode    string
	}
	for seed := range uint64(2) {
		var (
			lists [2][][]line
			sent  [2]int
		)
		for i, askAll := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				s := newSim(t, seed)
				s.addWorld(fleet.World(seed, 60, time.Now()))
				for _, server := range s.servers[:30] {
					server.Rules = append(slices.Clone(server.Rules), [2]string{"zp_version", "4.3"})
				}
				s.options.AskAll = askAll
				for crawl := range worldCrawls {
					s.crawl(time.Duration(crawl) * time.Hour)
					var lines []line
					for _, server := range s.last.Servers {
						if lines = append(lines, line{Address: server.Address, Reason: server.Reason}); server.Listed {
							lines[len(lines)-1].Mode = server.GameMode
						}
					}
					lists[i], sent[i] = append(lists[i], lines), sent[i]+s.seen.Datagrams()
				}
			})
		}
		equal(t, "the lists when nothing is skipped", lists[1], lists[0])
		if sent[0] > sent[1]*3/4 {
			t.Errorf("%d datagrams were sent, against %d when nothing is skipped", sent[0], sent[1])
		}
	}
}
