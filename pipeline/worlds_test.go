package pipeline

import (
	"context"
	"flag"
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
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

var (
	worlds       = flag.Int("worlds", 2, "how many seeds TestLossyWorlds tries")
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
	t      *testing.T
	mu     sync.Mutex
	crawls [worldCrawls]score
}

// A score is that of one crawl of all worlds. Each tally counts servers by their kind.
type score struct {
	honest, fakes int
	// neverHeard are honest servers that have lost every attempt so far.
	neverHeard int
	// signed are honest servers with a sign that their set-up does not earn.
	signed phrase.Tally
	// listed are fakes that a proof should drop, and counted those of any kind with people.
	listed, counted, inTop phrase.Tally
}

func (c *scorecard) add(seed uint64, crawl int, kinds []fleet.Kind, s *snapshot.Snapshot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	places, score := map[netip.AddrPort]int{}, &c.crawls[crawl]
	for i := range s.Servers {
		places[s.Servers[i].Address] = i
	}
	if score.signed == nil {
		score.signed, score.listed, score.counted, score.inTop = phrase.Tally{}, phrase.Tally{}, phrase.Tally{}, phrase.Tally{}
	}
	busy, twinsWithPeople := 0, 0
	for _, kind := range kinds {
		for _, server := range kind.Servers {
			place, known := places[server.Address]
			if !known {
				c.t.Errorf("seed %d, crawl %d: the snapshot lacks one of %s", seed, crawl+1, kind.Name)
				continue
			}
			switch entry := &s.Servers[place]; {
			case s.GeneratedAt.Before(server.Opens):
			case kind.Fate == fleet.Absent && entry.Listed:
				c.t.Errorf("seed %d, crawl %d: listed one of %s", seed, crawl+1, kind.Name)
			case kind.Fate == fleet.Fake, kind.Fate == fleet.Hollow:
				score.addFake(kind, entry, place)
			case kind.Fate == fleet.Absent:
			case !entry.Answered():
				score.neverHeard++
			case !entry.Listed:
				c.t.Errorf("seed %d, crawl %d: dropped one of %s: %s", seed, crawl+1, kind.Name, entry.Evidence)
			default:
				if score.honest++; kind.Fate == fleet.Honest && entry.Doubted {
					score.signed[kind.Name]++
				}
				if entry.Humans > 0 && kind.Fate == fleet.Twin {
					twinsWithPeople++
				} else if entry.Humans > 0 {
					busy++
				}
			}
		}
	}
	// One lost roster can leave both of a pair with their claim.
	if busy < 100 || twinsWithPeople < 9 || twinsWithPeople > 11 {
		c.t.Errorf("seed %d, crawl %d: %d honest servers have people, and %d of ten pairs of twins", seed, crawl+1, busy, twinsWithPeople)
	}
}

func (s *score) addFake(kind fleet.Kind, entry *snapshot.Server, place int) {
	if s.fakes++; kind.Fate == fleet.Fake && entry.Listed {
		s.listed[kind.Name]++
	}
	if entry.Listed && entry.Humans > 0 {
		s.counted[kind.Name]++
	}
	if place < 50 {
		s.inTop[kind.Name]++
	}
}

// check allows for what lost packets must cause: a server that loses all three attempts at a query is unknown.
func (c *scorecard) check() {
	total := func(tally phrase.Tally) (sum int) {
		for _, n := range tally {
			sum += n
		}
		return sum
	}
	for crawl, s := range c.crawls {
		c.t.Logf("crawl %d: %d honest servers listed, %d never heard, with a needless sign: %s",
			crawl+1, s.honest, s.neverHeard, s.signed)
		c.t.Logf("crawl %d: of %d fakes, %d escape their proof, %d count people, %d are in the top 50",
			crawl+1, s.fakes, total(s.listed), total(s.counted), total(s.inTop))
		if s.neverHeard+total(s.signed) > max(1, s.honest/500) {
			c.t.Errorf("crawl %d missed or doubted over 0.2%% of the honest", crawl+1)
		}
		if most := max(1, s.fakes/500); crawl > 0 && max(total(s.listed), total(s.counted), total(s.inTop)) > most {
			c.t.Errorf("crawl %d let over 0.2%% of the fakes pass: listed %s; counted %s; top %s", crawl+1, s.listed, s.counted, s.inTop)
		}
	}
}

// Without loss, every fate is exact.
func TestNoFakeIsAtTheTopOrCounted(t *testing.T) {
	card := scorecard{t: t}
	for seed := range uint64(*worlds) {
		synctest.Test(t, func(t *testing.T) {
			s, kinds := newSim(t, seed), fleet.World(seed, 60, time.Now())
			s.addWorld(kinds)
			for crawl := range worldCrawls {
				s.crawl(time.Duration(min(crawl, 1)) * time.Hour)
				card.add(seed, crawl, kinds, s.last)
			}
		})
	}
	for crawl, s := range card.crawls {
		if len(s.signed) > 0 || crawl > 0 && len(s.listed)+len(s.counted)+len(s.inTop) > 0 {
			t.Errorf("crawl %d: honest with a sign: %s; fakes listed: %s; counted: %s; at the top: %s",
				crawl+1, s.signed, s.listed, s.counted, s.inTop)
		}
	}
}

var intervals = []time.Duration{15 * time.Minute, time.Hour, 6 * time.Hour}

func TestLossyWorlds(t *testing.T) {
	t.Parallel()
	for _, interval := range intervals {
		t.Run(interval.String(), func(t *testing.T) {
			card := scorecard{t: t}
			for seed := range uint64(*worlds) {
				synctest.Test(t, func(t *testing.T) {
					s, kinds := newSim(t, seed), lossyWorld(seed)
					s.addWorld(kinds)
					// The attacks begin half an hour in, which must come after the first crawl and before the second.
					time.Sleep(max(40*time.Minute-interval, 0))
					for crawl := range worldCrawls {
						s.crawl(time.Duration(min(crawl, 1)) * interval)
						card.add(seed, crawl, kinds, s.last)
					}
				})
			}
			card.check()
		})
	}
}

func TestLossyWorldsOverSockets(t *testing.T) {
	if !fleet.HasWideLoopback() {
		t.Skip("this system has only one loopback address")
	}
	// It is not parallel, because the other worlds would keep the processor from it, and so change its round trips.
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
	o.Sources = []Source{fixed{Harvest: Harvest{Addresses: addressesOf(running.Servers), Origin: OriginOperator}}}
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
	t.Parallel()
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
				// A large host is asked a second later if questions are skipped, and nobody must leave meanwhile.
				for _, server := range s.servers {
					server.Turnover = false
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
					lists[i], sent[i] = append(lists[i], lines), sent[i]+s.Log.Datagrams
				}
			})
		}
		equal(t, "the lists when nothing is skipped", lists[1], lists[0])
		if sent[0] > sent[1]*3/4 {
			t.Errorf("%d datagrams were sent, against %d when nothing is skipped", sent[0], sent[1])
		}
	}
}
