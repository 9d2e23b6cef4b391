package observation

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Older releases stored private text: a URL's path in a source's name, and a block list's comments in the evidence.
// This file keeps it from passing into a new snapshot or recording.

// WithPublicNames returns a snapshot in which each URL that names a source or a block list is replaced by its host.
// It returns s itself if there is none.
func WithPublicNames(s *snapshot.Snapshot) *snapshot.Snapshot {
	if s == nil || !slices.ContainsFunc(s.Sources, func(source snapshot.Source) bool { return isURL(source.Name) }) &&
		!slices.ContainsFunc(s.Servers, func(server snapshot.Server) bool { return isURL(server.BlockedBy) }) {
		return s
	}
	public := *s
	public.Sources, public.Servers = slices.Clone(s.Sources), slices.Clone(s.Servers)
	taken, renamed := phrase.Names{}, map[string]string{}
	for i, source := range s.Sources {
		renamed[source.Name] = taken.Next(publicName(source.Name))
		public.Sources[i].Name = renamed[source.Name]
	}
	for i := range public.Servers {
		server := &public.Servers[i]
		server.BlockedBy, server.Sources = publicName(server.BlockedBy), slices.Clone(server.Sources)
		for n, name := range server.Sources {
			server.Sources[n] = renamed[name]
		}
	}
	return &public
}

func sourcesWithPublicNames(sources []Source) []Source {
	taken := phrase.Names{}
	for i := range sources {
		sources[i].Name = taken.Next(publicName(sources[i].Name))
	}
	return sources
}

func isURL(name string) bool { return strings.Contains(name, "://") }

func publicName(name string) string {
	if name = phrase.WithoutNumber(name); isURL(name) {
		return phrase.Source(name)
	}
	return name
}

// withoutWording returns a copy without the sentences and errors, which deciding never reads.
func withoutWording(s *snapshot.Snapshot) *snapshot.Snapshot {
	bare := *s
	bare.Sources, bare.Servers = slices.Clone(s.Sources), slices.Clone(s.Servers)
	for i := range bare.Sources {
		bare.Sources[i].Error = ""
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
