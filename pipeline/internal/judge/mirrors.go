package judge

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A copying is one server found to be a copy of another.
type copying struct {
	mirror, original *dossier
	signal           snapshot.Signal
	// lag is how much older the mirror's roster is.
	lag time.Duration
}

// convictMirrors drops the servers that are a second address of a senior or a likelier equal, or that relay its roster.
func (in *inquiry) convictMirrors(dossiers []*dossier) {
	for _, d := range dossiers {
		if last, ok := d.lastCopy(); ok && !in.clearedOfCopying(d, last) {
			d.carry(last.Code)
		}
	}
	contenders := order.Filter(dossiers, func(d *dossier) bool { return d.answered() && !d.provenFake() })
	in.noteCopies(in.findSameEngines(contenders))
	in.noteCopies(in.findRelayedRosters(order.Filter(contenders, func(d *dossier) bool { return !d.copying && d.recognisable() })))
	for _, d := range dossiers {
		d.convictOnProof(snapshot.ReasonMirror, snapshot.SignalSameEngine)
		d.convictOnProof(snapshot.ReasonMirror, snapshot.SignalMirror)
	}
}

// provenFake reports whether a proof other than copying drops the server. Such a server must not cost another its place.
func (d *dossier) provenFake() bool {
	return d.conviction != nil || !d.Exempt && d.findings.has(snapshot.SignalFrozenRoster, snapshot.SignalCannedChallenge)
}

// precedence puts first the server that stays when one copies the other. lagging holds those with a stale roster.
func (in *inquiry) precedence(lagging map[*dossier]bool) func(a, b *dossier) int {
	byFreshness := func(a, b *dossier) int {
		return cmp.Or(order.TrueFirst(!lagging[a], !lagging[b]), order.TrueFirst(a.Seen.Rules != nil, b.Seen.Rules != nil))
	}
	return func(a, b *dossier) int {
		if c := bySeniority(a, b); c != 0 {
			return c
		}
		return cmp.Or(
			in.byLikelihood(a, b, byFreshness),
			// An exempt server is listed either way, so it loses a tie, and the other stays too.
			order.TrueFirst(!a.Exempt, !b.Exempt),
			cmp.Compare(a.Seen.RoundTrip, b.Seen.RoundTrip),
			a.Address.Compare(b.Address),
		)
	}
}

func (in *inquiry) findRelayedRosters(contenders []*dossier) []copying {
	// Which of a group lag behind can be told only once the group is known. So the groups are found first, and then
	// gone through again in order of precedence.
	slices.SortStableFunc(contenders, bySeniority)
	lagging := lagsBehind(findCopies(contenders, in.MirrorLag))
	return findCopies(slices.SortedFunc(maps.Keys(lagging), in.precedence(lagging)), in.MirrorLag)
}

// lagsBehind has an entry for each server of each group: whether its roster is clearly older than the group's freshest.
func lagsBehind(copies []copying) map[*dossier]bool {
	freshest := map[*dossier]time.Duration{}
	for _, c := range copies {
		freshest[c.original] = min(freshest[c.original], c.lag)
	}
	lagging := map[*dossier]bool{}
	for _, c := range copies {
		lagging[c.original] = -freshest[c.original] > sameLag
		lagging[c.mirror] = c.lag-freshest[c.original] > sameLag
	}
	return lagging
}

func (in *inquiry) noteCopies(copies []copying) {
	guesses := map[*dossier]bool{}
	for _, c := range copies {
		if d := c.mirror; bySeniority(d, c.original) == 0 {
			in.ties = append(in.ties, d, c.original)
			_, copiedBefore := d.lastCopy()
			guesses[d] = !copiedBefore && (d.Seen.RulesLost || d.silentToHandshake())
		}
	}
	for _, c := range copies {
		c.original.findings = slices.DeleteFunc(c.original.findings, c.original.earlierGuess)
		d := c.mirror
		// A senior that is out for some other fault must not be locked out as a copy of its own copy.
		if d.lastVerdict != nil && d.lastVerdict.Reason != snapshot.ReasonMirror && d.SeniorSince.Before(c.original.SeniorSince) {
			continue
		}
		d.findings = slices.DeleteFunc(d.findings, func(f finding) bool { return isCopy(f.Sighting) })
		d.noteSighting(snapshot.Sighting{Signal: c.signal, Other: c.original.Address.String(), LagSeconds: int(c.lag.Abs().Seconds()), Guessed: guesses[d]})
		d.copying, d.guessed = true, guesses[d]
	}
}

// earlierGuess reports whether a finding is the last crawl's guess that the server is a copy, which today has not repeated.
func (d *dossier) earlierGuess(f finding) bool { return f.Guessed && !d.copying }

func isCopy(s snapshot.Sighting) bool {
	return s.Code == snapshot.SignalMirror || s.Code == snapshot.SignalSameEngine
}

// lastCopy returns the last crawl's sighting of the server as a copy of another.
func (d *dossier) lastCopy() (snapshot.Sighting, bool) {
	if i := slices.IndexFunc(d.lastSightings, isCopy); i >= 0 {
		return d.lastSightings[i], true
	}
	return snapshot.Sighting{}, false
}

// clearedOfCopying reports whether a remembered mirror has stopped being one. An empty server or a lost packet shows
// nothing either way, and a copy that has only grown stale is still a copy.
func (in *inquiry) clearedOfCopying(d *dossier, last snapshot.Sighting) bool {
	address, _ := netip.ParseAddrPort(last.Other)
	original := in.find(address)
	switch {
	case original != nil && original.Blocked:
		// By blocking the supposed original, the operator says which of the two is real.
		return true
	case time.Duration(last.LagSeconds)*time.Second > max(in.MirrorLag, promptLag):
		return true
	case !d.answered():
		return false
	case original == nil || original.Gone:
		// It takes its original's place if it shows life: people who move or, while it is empty, a challenge.
		return last.Code == snapshot.SignalSameEngine || d.moved && d.people() > 0 || d.answer.Players == 0 && d.challenge() != 0
	case !original.answered():
		return false
	case original.provenFake():
		return true
	case last.Code == snapshot.SignalSameEngine:
		return otherEngines(d, original)
	}
	return playersDiffer(d, original, in.MirrorLag)
}

func playersDiffer(d, original *dossier, maxLag time.Duration) bool {
	if d.roster == nil || original.roster == nil || d.people() <= 0 || original.people() <= 0 {
		return false
	}
	_, isStaleCopy := relays(d, original, evidenceLife)
	shared := matches(d.roster, original.roster, maxLag)
	sharePeople := slices.ContainsFunc(shared, func(m match) bool { return !m.Common }) &&
		(len(shared) < 3 || !restartedTogether(d.roster, original.roster, shared, maxLag))
	return (d.recognisable() || original.recognisable()) && !isStaleCopy && !sharePeople
}
