// evidence.js words a verdict from its codes and numbers, in the reader's language.

const LISTED_REASONS = ["ok", "witnessed", "grace", "pinned"];
const SILENT_REASONS = ["silent", "witnessed", "grace", "pinned"];
const FAKE_REASONS = ["impossible", "redirect", "mirror", "farm", "fake"];
const NOT_ASKED_REASONS = ["not-asked", "blocked", "not-public", "low-port", "too-many-ports"];

const FIRST_CHANGES = 4;

const isListed = (reason) => LISTED_REASONS.includes(reason);
const reasonTone = (reason) => (reason === "ok" ? "good" : isListed(reason) ? "warn" : "bad");
const serverTone = (server) => (hasSign(server) ? "warn" : reasonTone(server.reason));
const hasSign = (server) => Boolean(server.doubted) && isListed(server.reason);

// decidingSignals returns a listed server's signs, or a fake's proofs. A fake that names no grounds rests on all.
function decidingSignals(server) {
  if (hasSign(server)) return server.signals;
  if (!FAKE_REASONS.includes(server.reason)) return [];
  return server.signals.filter(({ code }) => !server.grounds.length || server.grounds.includes(code));
}

// signalWords returns {says, remedy}, or undefined for a code of another release.
const signalWords = ({ code }) => own(SIGNALS, code)?.[locale.language];
const signalText = (signal) => signalWords(signal)?.says(number(signal.count), number(signal.of ?? 0), signal);

const crawlerSentence = (server) => server.evidence && el("span", { lang: "en" }, server.evidence);

// isQuoted reports whether the page needs the crawler's English sentence, because it cannot word the whole verdict.
function isQuoted(server) {
  if (FAKE_REASONS.includes(server.reason) || hasSign(server)) {
    const signals = decidingSignals(server);
    if (!signals.length || !signals.every(signalWords)) return true;
  }
  if (server.reason === "blocked") return !server.blockedBy && !server.blockReason;
  // Only the sentence has the name of a witness.
  return server.reason === "witnessed" || !own(words().reasons, server.reason);
}

function evidenceLines(server) {
  const w = words();
  const { reason, lastSeen, game } = server;
  const answered = reason === "witnessed" ? w.witnessSaw : w.lastAnswered;
  return [
    ...decidingSignals(server).map(signalText),
    SILENT_REASONS.includes(reason) && lastSeen && answered(dateTime(lastSeen)),
    game && `${w.games[gameKind(game)].says} ${w.gameReport(game.folder, game.appID, game.protocol)}`,
    ...(reason === "blocked" ? blockLines(server) : []),
    isQuoted(server) && crawlerSentence(server),
  ].filter(Boolean);
}

function blockLines({ blockedBy, blockReason }) {
  const w = words();
  const entry = /^entry (\d+)$/.exec(blockedBy);
  return [
    entry ? w.blockedByEntry(entry[1]) : blockedBy && [`${w.blockedBy} `, el("bdi", blockedBy)],
    blockReason && [`${w.blockReason} `, el("bdi", blockReason)],
  ];
}

// gameKind says why a Counter-Strike 1.6 client cannot join a server. It returns a key of the words' games.
function gameKind({ folder, appID, protocol }) {
  const [counterStrikeApp, counterStrikeSourceApp] = [10, 240];
  const [oldestGoldSrc, currentGoldSrc, xash3D] = [36, 48, 49];
  if (appID === counterStrikeSourceApp) return "source";
  if (!["cstrike", ""].includes(folder.toLowerCase()) || ![counterStrikeApp, 0].includes(appID)) return "otherGame";
  // The crawler refuses the current protocol only where the version is that of Xash3D, which has no Steam app.
  if (protocol === xash3D || (protocol === currentGoldSrc && appID === 0 && folder)) return "xash3D";
  return protocol >= oldestGoldSrc && protocol < currentGoldSrc ? "oldEngine" : "otherEngine";
}

// recentChanges returns a server's changes of the last day, or else its latest one, the newest first.
function recentChanges({ changes, crawl }) {
  return changes.filter((change, index) => crawl - change.at <= DAY || index === changes.length - 1).reverse();
}

// changeLines has a line for each of those changes. A server that changes at every crawl has the older ones folded away.
function changeLines(server) {
  const w = words();
  const label = (reason) => reasonWords(reason).label;
  const lines = recentChanges(server).map(({ at, from, to }) =>
    el("span.change", timeAgo(at), ` · ${from ? label(from) : w.newAddress} → ${label(to)}`),
  );
  const older = lines.splice(FIRST_CHANGES);
  return [lines, older.length && disclosure(`changes ${server.address}`, w.andMore(number(older.length)), older)];
}
