package judge

import (
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
)

// Rosters are compared by when each player joined, which does not depend on when each server was asked.
const (
	// promptLag covers a server's own cache, the way over the network, and times that are cut to whole seconds.
	promptLag = 3 * time.Second
	// sameRun is the longest gap between bots that a server adds one by one.
	sameRun = 5 * time.Second
	// An overlap needs leastPoints to count as a copy, and not as a coincidence.
	leastPoints = 4
)

func (c *court) reach() time.Duration { return max(c.MirrorLag, promptLag) }

func (s *suspect) joined(seat observation.Seat) time.Time { return s.roster.At.Add(-seat.Connected) }

// matchesBetween pairs the people of two servers who have one nickname and joined at about one moment.
// The shift is how much later they seem to have joined s, which is how stale a copy is.
func (c *court) matchesBetween(s, original *suspect) (matches []match) {
	for place, person := range s.people {
		for other, theirs := range original.people {
			if person.Name != theirs.Name {
				continue
			}
			if shift := s.joined(person).Sub(original.joined(theirs)); shift.Abs() <= c.reach() {
				matches = append(matches, match{place, other, shift})
			}
		}
	}
	return matches
}

// An overlap is the people that a server has in common with an original.
type overlap struct {
	s, original *suspect
	// ours and theirs mark them on each of the two.
	ours, theirs seatSet
	lag          time.Duration
	// sameScores holds, once each, the scores above zero that a player has on both.
	sameScores []int32
	// otherScores counts the players whose score differs between the two.
	otherScores int
}

func (c *court) overlap(s, original *suspect) overlap {
	o := overlap{s: s, original: original}
	matches, _ := agreeing(c.matchesBetween(s, original))
	for _, m := range matches {
		if o.ours.has(m.place) || o.theirs.has(m.other) {
			continue
		}
		o.ours, o.theirs, o.lag = o.ours|1<<m.place, o.theirs|1<<m.other, m.shift
		if score := s.people[m.place].Score; score != original.people[m.other].Score {
			o.otherScores++
		} else if score != 0 && !slices.Contains(o.sameScores, score) {
			o.sameScores = append(o.sameScores, score)
		}
	}
	return o
}

// points gives one for each shared score, and one for each separate moment of joining.
// Spectators have no score or a fixed one, and bots join in one run.
func (o overlap) points() int { return len(o.sameScores) + o.arrivals(sameRun) }

// arrivals counts the shared people who joined more than gap after the one before. It leaves out likely
// spectators, who have no score after an hour.
func (o overlap) arrivals(gap time.Duration) (count int) {
	previous := time.Duration(-1)
	for place, person := range o.s.people {
		if o.ours.has(place) && (person.Score != 0 || person.Connected < time.Hour) {
			if previous < 0 || previous-person.Connected > gap {
				count++
			}
			previous = person.Connected
		}
	}
	return count
}

// variedScores reports whether the shared players have different scores on the original, as spectators do not.
func (o overlap) variedScores() bool {
	var scores []int32
	for place, person := range o.original.people {
		if o.theirs.has(place) {
			scores = append(scores, person.Score)
		}
	}
	return len(slices.Compact(scores)) > 1
}

// ownersBots reports whether the shared players are hidden bots or spectators that two servers of one owner have.
// Those came before everybody else, and the servers differ otherwise: in the scores, or in having people of their own.
// A stale copy differs in those ways too, but its people have scores and came minutes apart.
func (o overlap) ownersBots() bool {
	shared := o.ours.size()
	first := firstSeats(shared)
	hasOwn := func(s *suspect) bool { return len(s.people) > shared }
	return o.ours == first && o.theirs == first && (!o.variedScores() || o.arrivals(loadingTime) < leastPoints) &&
		(2*o.otherScores > shared || hasOwn(o.original) && (hasOwn(o.s) || !o.variedScores()))
}

// isCopy reports whether s shows the original's people.
func (o overlap) isCopy() bool {
	shared, own := o.ours.size(), len(o.s.people)
	// A copier may add invented players to hide the overlap. So a third is enough if the original has had people.
	// Between other servers it is not, or else taking a few of a server's people would make that server the copy.
	enough := 2*shared >= own || 3*shared >= own && o.original.HadPeople
	return enough && o.points() >= leastPoints && !o.ownersBots()
}
