package observation

import (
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

func isSecretCvar(cvar snapshot.Cvar) bool {
	return SuggestsSecret(cvar.Name) && cvar.Value != "" && cvar.Value != Withheld
}

// Withheld stands for the value of a cvar that may be a secret.
const Withheld = "(withheld)"

var secretName = regexp.MustCompile(`(?i)pass|pw|psw|parol|secret|token|key|auth|rcon|credential|webhook`)

// SuggestsSecret reports whether a cvar's value may be a password, a key or a token.
func SuggestsSecret(cvarName string) bool { return secretName.MatchString(cvarName) }
