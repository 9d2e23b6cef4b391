package judge

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

// maxSeatSharers bounds the work for a name and a time that thousands of servers have, such as a stock bot's.
const maxSeatSharers = 16

// A copying is one server found to relay another's roster.
type copying struct {
	mirror, original *dossier
	overlap          overlap
}

// judgeMirrors drops the servers that relay a senior's roster, or a likelier equal's.
func judgeMirrors(candidates []*dossier, hosts hostGroups, t *Thresholds, now time.Time) {
	// A server that is fake already must not cost another its place.
	contenders := slices.DeleteFunc(slices.Clone(candidates), func(r *dossier) bool { return r.Fake != nil || !r.recognisable() })
	var lagging map[*dossier]bool
	precedence := func(a, b *dossier) int {
		if c := bySeniority(a, b, now); c != 0 {
			return c
		}
		return cmp.Or(byLikelihood(a, b, hosts, lagging), cmp.Compare(a.Seen.RoundTrip, b.Seen.RoundTrip), a.Address.Compare(b.Address))
	}

	// Which of a group lag behind can be told only once the group is known, so those in groups are gone through again.
	slices.SortFunc(contenders, precedence)
	lagging = lagsBehind(findCopies(contenders, t))
	contenders = slices.SortedFunc(maps.Keys(lagging), precedence)

	for _, c := range findCopies(contenders, t) {
		// A senior that is out for some other fault must not be locked out as a copy of its own copy.
		if last := c.mirror.standingVerdict(now); last != nil && last.Reason != snapshot.ReasonMirror && c.mirror.SeniorSince.Before(c.original.SeniorSince) {
			continue
		}
		size := c.original.roster().Size
		f := found(weightProof, snapshot.SignalMirror, c.overlap.players, size,
			"shows %d of the %d players of %s, with the same connection times", c.overlap.players, size, c.original.Address)
		c.mirror.note(f)
		if c.mirror.convict(snapshot.ReasonMirror, now, f) {
			c.mirror.Fake.Original = c.original.Address
			c.mirror.loseSeniorityTo(c.original, now)
		}
	}
}

// findCopies compares each server only with the originals before it, never with other copies. That keeps the work linear
// when thousands share a roster, and keeps one server that blends two rosters from linking their owners.
func findCopies(ordered []*dossier, t *Thresholds) (copies []copying) {
	type seatKey struct {
		name   uint32
		period int64
	}
	var (
		sharers = make(map[seatKey][]int, engineSlots/2*len(ordered))
		reach   = (t.MirrorLag + promptLag).Milliseconds()
		period  = 4 * reach
		hits    []int
	)
	for i, r := range ordered {
		roster := r.roster()
		keys := make([]seatKey, len(roster.Seats))
		hits = hits[:0]
		for j, s := range roster.Seats {
			joined := joined(roster, s).UnixMilli()
			keys[j] = seatKey{s.Name, joined / period}
			for near := (joined - reach) / period; near <= (joined+reach)/period; near++ {
				hits = append(hits, sharers[seatKey{s.Name, near}]...)
			}
		}
		if c, ok := firstOriginal(r, ordered, hits, t); ok {
			copies = append(copies, c)
			continue
		}
		for _, key := range keys {
			if len(sharers[key]) < maxSeatSharers {
				sharers[key] = append(sharers[key], i)
			}
		}
	}
	return copies
}

// firstOriginal compares r with the servers that share a fair part of their seats with it. Each hit is an index into ordered.
func firstOriginal(r *dossier, ordered []*dossier, hits []int, t *Thresholds) (copying, bool) {
	slices.Sort(hits)
	for start, end := 0, 0; start < len(hits); start = end {
		for end < len(hits) && hits[end] == hits[start] {
			end++
		}
		// A copy has over half of the seats, but those of bots and common names may be missing from a full index.
		shared, original := end-start, ordered[hits[start]]
		if shared < 2 || 4*(shared+original.bots()) <= len(original.roster().Seats) {
			continue
		}
		if o, ok := relays(r, original, t.MirrorLag); ok && isEnoughOf(r, original, o) {
			return copying{r, original, o}, true
		}
	}
	return copying{}, false
}

// isEnoughOf reports whether the overlap is much of r's own roster too. Otherwise taking two of a server's players would
// make it the copy. Padding is forgiven a junior less than an equal.
func isEnoughOf(r, original *dossier, o overlap) bool {
	return 2*o.players > r.people() || 3*o.players > r.people() && original.SeniorSince.Before(r.SeniorSince)
}

// lagsBehind has an entry for each server of each group: whether its roster is clearly older than the group's freshest.
func lagsBehind(copies []copying) map[*dossier]bool {
	freshest := map[*dossier]time.Duration{}
	for _, c := range copies {
		freshest[c.original] = min(freshest[c.original], c.overlap.lag)
	}
	lagging := map[*dossier]bool{}
	for _, c := range copies {
		lagging[c.original] = -freshest[c.original] > sameLag
		lagging[c.mirror] = c.overlap.lag-freshest[c.original] > sameLag
	}
	return lagging
}

// refuteMirrors clears a remembered mirror when it and its original both show players, and those differ.
// An empty server shows nothing, and a copy that has only grown stale is still one. The records are in order of address.
func refuteMirrors(records []*dossier, t *Thresholds, now time.Time) {
	for _, r := range records {
		last := r.lastVerdict(now)
		if last == nil || r.Fake != nil {
			continue
		}
		i, known := slices.BinarySearchFunc(records, last.Original, func(r *dossier, a netip.AddrPort) int { return r.Address.Compare(a) })
		// By blocking the supposed original, the operator says which of the two is real.
		if known && (records[i].Blocked || playersDiffer(r, records[i], t)) {
			r.note(refuted(snapshot.SignalMirror))
		}
	}
}

func playersDiffer(r, original *dossier, t *Thresholds) bool {
	if r.roster() == nil || original.roster() == nil || r.people() <= 0 || original.people() <= 0 {
		return false
	}
	_, isStaleCopy := relays(r, original, verdictLife)
	return (r.recognisable() || original.recognisable()) && !isStaleCopy && !sharePlayers(r.roster(), original.roster(), t.MirrorLag)
}
