package judge

import (
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

// A SecondLook says what to ask one server again.
type SecondLook struct {
	Address netip.AddrPort
	// Info stands for A2S_INFO and, if the server claims any, its players.
	Info, Rules, Handshake bool
}

// SecondLooks returns the servers for which another answer can change a verdict or a place, given the answers so far.
func SecondLooks(subjects []Subject, t *Thresholds, now time.Time, infoOnly bool) (looks []SecondLook) {
	in := investigate(subjects, t, now)
	inCrowd, tied := map[*dossier]bool{}, map[*dossier]bool{}
	if !infoOnly {
		for _, group := range in.namesakes {
			for _, d := range group {
				inCrowd[d] = true
			}
		}
		for _, d := range in.ties {
			tied[d] = true
		}
	}
	for _, d := range in.all {
		if !d.answered() {
			continue
		}
		// Giving its rules makes one of two equals the likelier original.
		look := SecondLook{Address: d.Address, Rules: tied[d] && d.Seen.Rules == nil && !d.Seen.RulesLost}
		if d.convictable() {
			look.Info = d.needsAnotherLook(inCrowd[d] || !infoOnly && d.findings.has(snapshot.SignalCrowdedHost))
		}
		look.Handshake = !d.Exempt && (d.needsAnotherHandshake() || tied[d] && len(d.Seen.Handshakes) == 1 && d.silentToHandshake())
		if look.Info || look.Rules || look.Handshake {
			looks = append(looks, look)
		}
	}
	return looks
}

// needsAnotherLook reports whether a server may be one whose name, map or times are not what they should be seconds later.
func (d *dossier) needsAnotherLook(inCrowd bool) bool {
	switch looks := d.Seen.Looks; {
	case d.findings.has(snapshot.SignalFrozenRoster, snapshot.SignalCannedChallenge):
		return false
	case len(looks) > 1:
		// One change is a new map. Only a third look tells that from a server that changes all the time.
		return len(looks) == 2 && changesIn(looks) == 1
	case len(d.findings.atLeast(weightSign)) > 0:
		return true
	case d.Before == nil || d.Before.Answer == nil:
		return inCrowd
	}
	return !d.keptName() || inCrowd && d.Before.Map != d.answer.Map
}

func (d *dossier) needsAnotherHandshake() bool {
	if len(d.Seen.Handshakes) == 0 {
		return false
	}
	if redirect, ok := d.findings.get(snapshot.SignalRedirect); ok {
		return !redirect.confirmed || !redirect.Seen.Equal(d.now)
	}
	// Silence costs a server its place for a whole crawl, so one that answered last time gets another chance.
	return len(d.Seen.Handshakes) == 1 && d.convictable() && d.findings.has(snapshot.SignalNoHandshake) &&
		d.Before != nil && d.Before.Handshake != "" && d.Before.Handshake != snapshot.HandshakeSilent
}
