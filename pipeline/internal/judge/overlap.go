package judge

import (
	"cmp"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
)

// Rosters are compared by when each player joined, which does not depend on when each server was asked.
const (
	// promptLag covers a server's own cache, the way over the network and times cut to whole seconds.
	promptLag = 3 * time.Second
	// sameLag is how far the players of one stale copy differ in how stale they are.
	sameLag = 1200 * time.Millisecond
	// sameMoment is how close together bots join. Players who joined together are one piece of evidence, not several.
	sameMoment = 750 * time.Millisecond

	// A moment at which someone joined is worth two points, or one if their nickname is common.
	// A match that is both prompt and even needs fewer than one that is only either.
	leastPoints, leastLoosePoints = 4, 6
)

// An overlap is the part of a roster that another server shows too.
type overlap struct {
	players int
	// lag is how much later the players seem to have joined there.
	lag time.Duration
}

// A match is a seat whose name is also on the other roster, with a join time that is lag earlier.
type match struct {
	observation.Seat
	lag        time.Duration
	otherScore int32
}

// matches returns the players that two rosters share, in the order of r's seats.
func matches(r, original *observation.Roster, maxLag time.Duration) (seen []match) {
	for _, s := range r.Seats {
		best := match{lag: max(maxLag, promptLag) + 1}
		for _, other := range original.Seats {
			if other.Name != s.Name {
				continue
			}
			if lag := joined(r, s).Sub(joined(original, other)); lag.Abs() < best.lag.Abs() {
				best = match{s, lag, other.Score}
			}
		}
		if best.lag.Abs() <= max(maxLag, promptLag) {
			seen = append(seen, best)
		}
	}
	return seen
}

// relays reports whether d shows most of original's roster, beyond what bots and chance explain.
func relays(d, original *dossier, maxLag time.Duration) (overlap, bool) {
	seen := matches(d.roster, original.roster, maxLag)
	convincing := func(from, to time.Duration, least int) (overlap, bool) {
		var shared []match
		var seats []observation.Seat
		for _, s := range seen {
			if from <= s.lag && s.lag <= to {
				shared, seats = append(shared, s), append(seats, s.Seat)
			}
		}
		ok := 2*len(seats) > original.people() && len(seats)-min(d.bots, original.bots) >= 2 && points(seats) >= least &&
			!restartedTogether(d.roster, original.roster, shared, maxLag)
		return overlap{players: len(seats)}, ok
	}
	if len(seen) == 0 {
		return overlap{}, false
	}

	lag := commonestLag(seen)
	least := leastLoosePoints
	if lag.Abs() <= promptLag {
		least = leastPoints
	}
	even, isEven := convincing(lag, lag+sameLag, least)
	if prompt, ok := convincing(-promptLag, promptLag, leastLoosePoints); ok && prompt.players > even.players {
		return prompt, true
	}
	even.lag = lag
	return even, isEven
}

// restartedTogether reports whether the players that two servers share may be undeclared bots, which got the same names
// and times because both servers started at once. Such bots join in one run, or at least before the people.
func restartedTogether(a, b *observation.Roster, shared []match, maxLag time.Duration) bool {
	const quickRun, slowRun = 5 * time.Second, 31 * time.Second
	var (
		longestGap          time.Duration
		otherScores, scored int
	)
	for i, s := range shared {
		if i > 0 {
			longestGap = max(longestGap, shared[i-1].Connected-s.Connected)
		}
		if s.Score != s.otherScore {
			otherScores++
		}
		if s.Score != 0 {
			scored++
		}
	}
	// People also join in one run, after a map change. A copy of those has their scores too.
	switch othersToo := len(a.Seats) != len(shared) || len(b.Seats) != len(shared); {
	case longestGap <= quickRun:
		return othersToo || otherScores > 0 || scored == 0
	case longestGap <= slowRun && (2*otherScores > len(shared) || scored == 0 && othersToo):
		return true
	}
	// Each needs people of its own, and all of those came after the shared ones. Someone who has just joined does not
	// count, because a stale copy cannot know of them yet.
	ownPeopleCameLater := func(r *observation.Roster) bool {
		first := slices.IndexFunc(r.Seats, func(seat observation.Seat) bool {
			return !slices.ContainsFunc(shared, func(s match) bool { return s.Name == seat.Name })
		})
		return first >= len(shared) && r.Seats[first].Connected > min(maxLag, loadingTime)
	}
	return ownPeopleCameLater(a) && ownPeopleCameLater(b)
}

// commonestLag returns the start of the span of sameLag that holds the most matches.
func commonestLag(seen []match) (lag time.Duration) {
	byLag := slices.SortedFunc(slices.Values(seen), func(a, b match) int { return cmp.Compare(a.lag, b.lag) })
	most, start := 0, 0
	for i, s := range byLag {
		for s.lag-byLag[start].lag > sameLag {
			start++
		}
		if i-start+1 > most {
			most, lag = i-start+1, byLag[start].lag
		}
	}
	return lag
}

// points weighs seats, which are in the order of joining.
func points(seats []observation.Seat) (sum int) {
	for start, end := 0, 0; start < len(seats); start = end {
		worth := 1
		for ; end < len(seats) && seats[start].Connected-seats[end].Connected < sameMoment; end++ {
			if !seats[end].Common {
				worth = 2
			}
		}
		sum += worth
	}
	return sum
}

// recognisable reports whether a copy of the server's roster could be known for one.
func (d *dossier) recognisable() bool {
	return d.roster != nil && points(d.roster.Seats) >= leastPoints
}
