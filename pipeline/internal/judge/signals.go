package judge

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// loadingTime is how long after a map change a server may still be filling up.
const loadingTime = 2 * time.Minute

// examineInfo finds the signals in a server's first answer to A2S_INFO.
func (d *dossier) examineInfo(t *Thresholds) {
	info := d.info()
	if ClaimsTooMany(info) {
		d.noteFact(snapshot.SignalImpossibleCount, info.Players, engineSlots)
	}
	if info.MaxPlayers > t.MaxSlots {
		d.noteFact(snapshot.SignalManySlots, info.MaxPlayers, engineSlots)
	}
	if usesSortTrick(info.Name) {
		d.noteFact(snapshot.SignalSortTrick, int(info.Name[0]), 0)
	}
	if pointsElsewhere(info.Name, d.Address.Addr()) {
		d.noteFact(snapshot.SignalSignpost, 1, 0)
	}
	// Reserved slots are hidden the same way.
	if info.Players > info.MaxPlayers {
		d.noteFact(snapshot.SignalOverfull, info.Players, info.MaxPlayers)
	}
}

// ClaimsTooMany reports whether an answer has more players than the engine holds, which convicts a server by itself.
func ClaimsTooMany(info *observation.Info) bool { return info.Players > engineSlots }

// examineLooks finds the signals that show when a server is asked again.
func (d *dossier) examineLooks() {
	if !d.answered() || len(d.Seen.Looks) < 2 {
		d.carry(snapshot.SignalChanging)
		return
	}
	looks := d.Seen.Looks
	switch changes := changesIn(looks); {
	case changes > 1:
		d.noteSighting(sighting(snapshot.SignalChanging, changes, len(looks)-1))
	case changes == 1:
		d.noteFact(snapshot.SignalChanging, changes, len(looks)-1)
	}
}

func changesIn(looks []observation.Look) (changes int) {
	for i := 1; i < len(looks); i++ {
		if was, is := &looks[i-1].Info, &looks[i].Info; was.Map != is.Map || !sameButForClock(was.Name, is.Name) && !countsDown(was.Name, is.Name) {
			changes++
		}
	}
	return changes
}

// examineRoster finds the signals in a server's player lists.
func (d *dossier) examineRoster() {
	switch {
	case d.roster != nil:
		d.findImpossibleRoster()
		d.findUnlistedPlayers()
		d.findSameTimes()
		d.findStandingTimes()
		d.findRoundTimes()
	case d.answered() && d.info().Players == 0:
		// An empty server has nothing to invent, which refutes them all.
	default:
		d.carry(snapshot.SignalUnlistedPlayers, snapshot.SignalSameTimes, snapshot.SignalFrozenRoster)
		d.memory.Roster, d.memory.RosterSince = d.lastRoster()
	}
}

func (d *dossier) findImpossibleRoster() {
	most := d.roster.Size
	for i := range d.Seen.Looks {
		most = max(most, d.Seen.Looks[i].Info.Players)
	}
	if most > engineSlots && !d.findings.has(snapshot.SignalImpossibleCount) {
		d.noteFact(snapshot.SignalImpossibleCount, most, engineSlots)
	}
}

// justJoined reports whether a time is that of someone who came with a new map. Zero is no time at all.
func justJoined(connected time.Duration) bool { return connected > 0 && connected < loadingTime }

// loading reports whether everybody on the roster has just joined.
func (d *dossier) loading() bool {
	return len(d.roster.Seats) > 0 && justJoined(d.roster.Seats[0].Connected)
}

// onNewMap reports whether a server has another map than in the last crawl, or than seconds ago. One that changes with
// every query has no such excuse.
func (d *dossier) onNewMap() bool {
	looks := d.Seen.Looks
	sinceLastCrawl := d.Before != nil && d.Before.Answer != nil && d.Before.Map != d.answer.Map
	return (sinceLastCrawl || looks[len(looks)-1].Info.Map != d.answer.Map) && changesIn(looks) <= 1
}

func (d *dossier) findUnlistedPlayers() {
	const leastClaim, leastGap = 3, 8
	if claim, listed := d.claimedHumans(), d.roster.Size; claim-listed >= leastGap || listed == 0 && claim >= leastClaim {
		first := d.Seen.Looks[0].Roster
		fillingUp := d.loading() || first != nil && first.Size < listed
		d.noteUnlessNewMap(sighting(snapshot.SignalUnlistedPlayers, listed, claim), fillingUp || d.onNewMap())
	}
}

// nearlyAllPeople reports whether count seats are, after the bots, at least the given number and four in five.
func (d *dossier) nearlyAllPeople(count, least int) bool {
	count -= d.bots
	return count >= least && 5*count >= 4*d.people()
}

func (d *dossier) findSameTimes() {
	if most, connected := mostAtOneTime(d.roster.Seats); d.nearlyAllPeople(most, 3) {
		d.noteUnlessNewMap(sighting(snapshot.SignalSameTimes, most, d.roster.Size), justJoined(connected) || d.onNewMap())
	}
}

func (d *dossier) findRoundTimes() {
	round := 0
	for _, s := range d.roster.Seats {
		if s.Connected%time.Second == 0 {
			round++
		}
	}
	if d.nearlyAllPeople(round, 3) {
		d.noteFact(snapshot.SignalRoundTimes, round, d.roster.Size)
	}
}

// findStandingTimes compares the roster with the earlier ones of this crawl and the last. Times that stand for seconds
// may be a cache's. Times that stand from one crawl to a later one are invented.
func (d *dossier) findStandingTimes() {
	var digests []string
	for i := range d.Seen.Looks {
		if roster := d.Seen.Looks[i].Roster; roster != nil {
			digests = append(digests, digest(roster))
		}
	}
	today := digests[len(digests)-1]
	if today == "" {
		return
	}
	last, since := d.lastRoster()
	wasEmpty := d.Before != nil && d.Before.Answer != nil && d.Before.Players == 0
	d.moved = wasEmpty || last != "" && last != today || slices.ContainsFunc(digests, func(earlier string) bool { return earlier != today })
	if d.moved || last == "" {
		since = d.now
	}
	d.memory.Roster, d.memory.RosterSince = today, since

	// Bots and advertising spectators may have fixed times.
	timed := len(timedSeats(d.roster))
	switch stood := d.now.Sub(since); {
	case d.moved || timed-max(d.bots, idle(d.roster)) < 2:
	case stood >= confirmAfter && (!d.loading() || !d.onNewMap()):
		d.noteSighting(sighting(snapshot.SignalFrozenRoster, timed, int(stood.Minutes())))
	case len(digests) > 1 || last != "":
		d.noteDoubt(snapshot.SignalFrozenTimes, timed, d.roster.Size)
	}
}

func (d *dossier) lastRoster() (digest string, since time.Time) {
	if d.Before == nil {
		return "", time.Time{}
	}
	return d.Before.Memory.Roster, order.NotAfter(d.Before.Memory.RosterSince, d.now)
}

// timedSeats leaves out the players whose time is zero, which some firewalls give to all.
func timedSeats(r *observation.Roster) []observation.Seat {
	if i := slices.IndexFunc(r.Seats, func(s observation.Seat) bool { return s.Connected == 0 }); i >= 0 {
		return r.Seats[:i]
	}
	return r.Seats
}

// digest stands for a roster's people and times, and is empty if it has no times.
func digest(r *observation.Roster) string {
	seats := timedSeats(r)
	if len(seats) == 0 {
		return ""
	}
	times := binary.LittleEndian.AppendUint16(make([]byte, 0, 2+8*engineSlots), r.NamesCheck)
	for _, s := range seats {
		times = binary.LittleEndian.AppendUint64(times, uint64(s.Connected))
	}
	hash := fnv.New64a()
	hash.Write(times)
	return fmt.Sprintf("%012x", hash.Sum64()>>16)
}
