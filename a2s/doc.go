// Package a2s asks GoldSrc and Source game servers about themselves: A2S_INFO, A2S_PLAYER and A2S_RULES, and the
// first step of joining a GoldSrc server.
//
// A [Client] asks any number of servers at once over a dozen shared sockets. Call [Client.Info] to learn whether a
// server is there, then [Client.Details] for its players and rules, and [Client.Handshake]. The client answers
// challenges, retries, keeps to its rates and joins split replies in all five forms. [ParseInfo], [ParsePlayers],
// [ParseRules] and [ParseHandshake] read whole replies that were obtained some other way.
//
// Servers are not trusted. Every string is valid UTF-8 unless its comment says otherwise, but it may hold control
// characters. A datagram from an address that is not being asked is dropped, and so is one that cannot be read. A
// reply may be 256 KiB, also when unpacked, and a client holds at most 50 MiB of replies beyond 4 KiB for each query.
//
// The names that docs/library.md shows keep working in later releases.
package a2s
