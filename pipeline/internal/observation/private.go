package observation

import (
	"net/netip"
	"regexp"
	"slices"

	"github.com/rollcall-list/rollcall/snapshot"
)

// withoutWording returns a copy without the sentences and errors, which deciding never reads.
// Those of older releases can hold private text.
func withoutWording(s *snapshot.Snapshot) *snapshot.Snapshot {
	bare := *s
	bare.Sources, bare.BlockLists = slices.Clone(s.Sources), slices.Clone(s.BlockLists)
	bare.Problems, bare.Servers = slices.Clone(s.Problems), slices.Clone(s.Servers)
	for i := range bare.Sources {
		bare.Sources[i].Error = ""
	}
	for i := range bare.BlockLists {
		bare.BlockLists[i].Error = ""
	}
	for i := range bare.Problems {
		bare.Problems[i].Message = ""
	}
	for i := range bare.Servers {
		server := &bare.Servers[i]
		server.Evidence = ""
		if server.Answered() && slices.ContainsFunc(server.Answer.Cvars, isSecretCvar) {
			answer := *server.Answer
			answer.Cvars = slices.DeleteFunc(slices.Clone(answer.Cvars), isSecretCvar)
			server.Answer = &answer
		}
	}
	return &bare
}

// WithoutNames returns a copy without the names, maps and descriptions of some servers.
func (o Observation) WithoutNames(anonymous map[netip.AddrPort]bool) Observation {
	blank := func(info *snapshot.Info) { info.Name, info.Map, info.Description = "", "", "" }
	o.Sources, o.Servers = slices.Clone(o.Sources), slices.Clone(o.Servers)
	for i, s := range o.Servers {
		if anonymous[s.Address] && s.Answered() {
			o.Servers[i] = &Server{Address: s.Address, Info: new(*s.Info)}
			o.Servers[i].Info.Raw = nil
			blank(&o.Servers[i].Info.Info)
		}
	}
	for i, source := range o.Sources {
		if w := source.Witness; w != nil {
			others := slices.DeleteFunc(slices.Clone(w.Servers), func(t Testimony) bool { return anonymous[t.Address] })
			o.Sources[i].Witness = &Witness{w.GeneratedAt, others}
		}
	}
	if o.Previous != nil && len(anonymous) > 0 {
		o.Previous = new(*o.Previous)
		o.Previous.Servers = slices.Clone(o.Previous.Servers)
		for i := range o.Previous.Servers {
			if s := &o.Previous.Servers[i]; anonymous[s.Address] && s.Answered() {
				s.Answer = &snapshot.Answer{}
				blank(&s.Info)
			}
		}
	}
	return o
}

func isSecretCvar(cvar snapshot.Cvar) bool {
	return SuggestsSecret(cvar.Name) && cvar.Value != "" && cvar.Value != Withheld
}

// Withheld stands for the value of a cvar that may be a secret.
const Withheld = "(withheld)"

var secretName = regexp.MustCompile(`(?i)pass|pw|psw|parol|secret|token|key|auth|rcon|credential|webhook`)

// SuggestsSecret reports whether a cvar's value may be a password, a key or a token.
func SuggestsSecret(cvarName string) bool { return secretName.MatchString(cvarName) }
