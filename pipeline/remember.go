package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	uptimeHalfLife = 7 * day
	// maxWatch is the most that one crawl vouches for. Nobody knows what a server did while the crawler was down.
	maxWatch = 12 * time.Hour
)

// remember joins today's answer or silence to a server's history, and gives the verdict that those alone decide.
func remember(r *record, o *Options, now time.Time) {
	if r.known() {
		recall(r, now)
		if !r.barred {
			r.Uptime = watch(r.before.Uptime, now.Sub(o.Previous.GeneratedAt), r.before.MissingSince.IsZero(), r.answered())
		}
	}
	switch {
	case r.barred:
	case r.answered():
		noteAnswer(r, now)
	default:
		noteSilence(r, o.Grace, now)
	}
}

// recall starts from the last snapshot as if the server were missing today.
// No time is left in the future, where a clock that jumped back would leave it for ever.
func recall(r *record, now time.Time) {
	before := r.before
	r.Answer, r.Uptime = before.Answer, before.Uptime
	r.GameMode, r.CvarMode, r.Country = before.GameMode, before.CvarMode, before.Country
	r.FirstSeen, r.LastSeen = notAfter(before.FirstSeen, now), notAfter(before.LastSeen, now)
	r.LastOK, r.SeniorSince = notAfter(before.LastOK, now), notAfter(before.SeniorSince, now)
	r.MissingSince = notAfter(cmp.Or(before.MissingSince, now), now)
}

func notAfter(t, now time.Time) time.Time {
	if t.After(now) {
		return now
	}
	return t
}

func noteAnswer(r *record, now time.Time) {
	info := r.info()
	r.Answer = &snapshot.Answer{
		Name: info.Name, Map: info.Map, Description: info.Description,
		Players: info.Players, MaxPlayers: info.MaxPlayers, Bots: info.Bots, Password: info.Password,
		Folder: info.Folder, Protocol: info.Protocol, AppID: info.AppID,
	}
	r.FirstSeen, r.LastSeen, r.MissingSince = cmp.Or(r.FirstSeen, now), now, time.Time{}
	if !r.fit {
		r.leaveOut(unfit(info))
		return
	}
	r.list(snapshot.ReasonOK, "It answered as a Counter-Strike 1.6 server.")
	r.Humans = r.humans()
	if info.Players <= engineSlots {
		r.SeniorSince = cmp.Or(r.SeniorSince, now)
	}
}

func noteSilence(r *record, grace time.Duration, now time.Time) {
	silence := "It did not answer"
	switch {
	case errors.Is(r.silence, a2s.ErrBanned):
		silence = "It replied only that the crawler's address is banned"
	case r.silence != nil && r.silence.Error() != a2s.ErrNoReply.Error():
		silence = fmt.Sprintf("It did not answer (%v)", r.silence)
	}
	switch {
	case r.override.Pin:
		r.list(snapshot.ReasonPinned, silence+", but the operator has pinned it.")
	case r.known() && r.before.Listed && now.Sub(r.MissingSince) < grace:
		r.list(snapshot.ReasonGrace, fmt.Sprintf("%s, and stays listed until %s.", silence, phrase.Time(r.MissingSince.Add(grace))))
	case r.known():
		r.leaveOut(snapshot.ReasonSilent, fmt.Sprintf("%s; it last did at %s.", silence, phrase.Time(r.LastSeen)))
	default:
		r.leaveOut(snapshot.ReasonSilent, silence+".")
	}
}

// watch adds the time between two crawls to an uptime record. Each end speaks for half of it.
func watch(u snapshot.Uptime, elapsed time.Duration, wasUp, isUp bool) snapshot.Uptime {
	elapsed = max(elapsed, 0)
	fade := math.Exp2(-float64(elapsed) / float64(uptimeHalfLife))
	span := min(elapsed, maxWatch).Seconds()
	up := 0.0
	for _, end := range []bool{wasUp, isUp} {
		if end {
			up += span / 2
		}
	}
	return snapshot.Uptime{
		UpSeconds:      int64(math.Round(float64(u.UpSeconds)*fade + up)),
		WatchedSeconds: int64(math.Round(float64(u.WatchedSeconds)*fade + span)),
	}
}
