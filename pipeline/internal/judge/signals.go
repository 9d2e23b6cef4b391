package judge

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"slices"
	"time"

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

// noteWhileLoading notes a signal that a new map explains. It neither confirms nor refutes what the last crawl found.
func (d *dossier) noteWhileLoading(code snapshot.SignalCode, count, of int) {
	if d.carry(code); !d.findings.has(code) {
		d.noteDoubt(code, count, of)
	}
}

func (d *dossier) findUnlistedPlayers() {
	const leastClaim, leastGap = 3, 8
	switch claim, listed := d.claimedHumans(), d.roster.Size; {
	case claim-listed < leastGap && (listed > 0 || claim < leastClaim):
	case d.loading():
		d.noteWhileLoading(snapshot.SignalUnlistedPlayers, listed, claim)
	default:
		d.noteSighting(sighting(snapshot.SignalUnlistedPlayers, listed, claim))
	}
}

// nearlyAllPeople reports whether count seats are, after the bots, at least the given number and four in five.
func (d *dossier) nearlyAllPeople(count, least int) bool {
	count -= d.bots
	return count >= least && 5*count >= 4*d.people()
}

func (d *dossier) findSameTimes() {
	switch most, connected := mostAtOneTime(d.roster.Seats); {
	case !d.nearlyAllPeople(most, 3):
	case justJoined(connected):
		d.noteWhileLoading(snapshot.SignalSameTimes, most, d.roster.Size)
	default:
		d.noteSighting(sighting(snapshot.SignalSameTimes, most, d.roster.Size))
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
	d.moved = last != "" && last != today || slices.ContainsFunc(digests, func(earlier string) bool { return earlier != today })
	if d.moved || last == "" {
		since = d.now
	}
	d.memory.Roster, d.memory.RosterSince = today, since

	timed := len(timedSeats(d.roster))
	switch stood := d.now.Sub(since); {
	case d.moved || timed-d.bots < 2:
	case stood >= confirmAfter && !d.loading():
		d.noteSighting(sighting(snapshot.SignalFrozenRoster, timed, int(stood.Minutes())))
	case len(digests) > 1 || last != "":
		d.noteDoubt(snapshot.SignalFrozenTimes, timed, d.roster.Size)
	}
}

func (d *dossier) lastRoster() (digest string, since time.Time) {
	if d.Before == nil {
		return "", time.Time{}
	}
	return d.Before.Memory.Roster, d.notAfterNow(d.Before.Memory.RosterSince)
}

// timedSeats leaves out the players whose time is zero, which some firewalls give to all.
func timedSeats(r *observation.Roster) []observation.Seat {
	if i := slices.IndexFunc(r.Seats, func(s observation.Seat) bool { return s.Connected == 0 }); i >= 0 {
		return r.Seats[:i]
	}
	return r.Seats
}

// digest stands for a roster's times, and is empty if it has none. It is published, so no name goes into it.
func digest(r *observation.Roster) string {
	seats := timedSeats(r)
	if len(seats) == 0 {
		return ""
	}
	times := make([]byte, 0, 8*engineSlots)
	for _, s := range seats {
		times = binary.LittleEndian.AppendUint64(times, uint64(s.Connected))
	}
	hash := fnv.New64a()
	hash.Write(times)
	return fmt.Sprintf("%012x", hash.Sum64()>>16)
}
