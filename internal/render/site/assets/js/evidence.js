// evidence.js words a verdict from its codes and numbers, in the reader's language.

const LISTED_REASONS = ["ok", "witnessed", "grace", "pinned"];
const SILENT_REASONS = ["silent", "witnessed", "grace", "pinned"];
const FAKE_REASONS = ["impossible", "redirect", "mirror", "farm", "fake"];
const NOT_ASKED_REASONS = ["not-asked", "blocked", "not-public", "low-port", "too-many-ports"];
// Only the crawler's sentence has the operator's reason for a block, or the name of a witness.
const QUOTED_REASONS = ["blocked", "witnessed"];

// The signals that are true of many honest servers, and by themselves cost a server nothing.
const CIRCUMSTANCES = ["overfull", "crowded-host", "shared-name", "repeated-names", "sort-trick-host", "convicted-host", "no-life"];

const isListed = (reason) => LISTED_REASONS.includes(reason);
const reasonTone = (reason) => (reason === "ok" ? "good" : isListed(reason) ? "warn" : "bad");

// A fake that names no grounds rests on all its signals.
const isGround = (server, { code }) => FAKE_REASONS.includes(server.reason) && (!server.grounds.length || server.grounds.includes(code));
const lowersRank = (server, { code }) => server.reason === "ok" && !server.exempt && !CIRCUMSTANCES.includes(code);
const groundsOf = (server) => server.signals.filter((signal) => isGround(server, signal));

// A signal that a later release added shows as its code and numbers.
const signalText = ({ code, n, of }) => `${own(words().signals, code)?.(number(n), number(of)) ?? `${code}: ${n}${of ? `/${of}` : ""}`}.`;

const crawlerSentence = (server) => server.evidence && el("span", { lang: "en" }, server.evidence);

// isQuoted reports whether the page needs the crawler's English sentence, because it has no codes to word.
function isQuoted(server) {
  if (FAKE_REASONS.includes(server.reason)) return !groundsOf(server).length;
  return QUOTED_REASONS.includes(server.reason) || !own(words().reasons, server.reason);
}

function evidenceLines(server) {
  const w = words();
  const { reason, lastSeen, game } = server;
  const answered = reason === "witnessed" ? w.witnessSaw : w.lastAnswered;
  return [
    ...groundsOf(server).map(signalText),
    SILENT_REASONS.includes(reason) && lastSeen && answered(dateTime(lastSeen)),
    game && w.otherGame(game.folder, game.appID, game.protocol),
    isQuoted(server) && crawlerSentence(server),
  ].filter(Boolean);
}
