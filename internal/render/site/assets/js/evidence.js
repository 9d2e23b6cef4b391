// evidence.js words a verdict from its codes and numbers, in the reader's language.
// site.go adds FINDINGS to the script. It is the table of package findings.

const LISTED_REASONS = ["ok", "witnessed", "grace", "pinned"];
const SILENT_REASONS = ["silent", "witnessed", "grace", "pinned"];
const FAKE_REASONS = ["impossible", "redirect", "mirror", "farm", "fake"];
const NOT_ASKED_REASONS = ["not-asked", "blocked", "not-public", "low-port", "too-many-ports"];

const FIRST_CHANGES = 4;

const isListed = (reason) => LISTED_REASONS.includes(reason);
const reasonTone = (reason) => (reason === "ok" ? "good" : isListed(reason) ? "warn" : "bad");
const serverTone = (server) => (hasSign(server) ? "warn" : reasonTone(server.reason));
const hasSign = (server) => Boolean(server.doubted) && isListed(server.reason);

// decidingSignals returns a listed server's signs, or a fake's proof.
const decidingSignals = (server) => (hasSign(server) || FAKE_REASONS.includes(server.reason) ? server.signals : []);

// signalWords returns {says, saysOfZero, remedy}, or undefined for a code of another release.
const signalWords = ({ code }) => (own(FINDINGS.signs, code) ?? own(FINDINGS.proofs, code))?.[locale.language];

// gameWords returns {says, remedy} for a server of another game. The crawler's evidence starts with the English entry.
const gameWords = ({ game, evidence }) =>
  game && Object.values(FINDINGS.games).find(({ en }) => evidence?.startsWith(en.says))?.[locale.language];

// fillIn replaces the names in braces with texts or elements.
const fillIn = (sentence, values) => sentence.split(/\{(\w+)\}/).map((part, i) => (i % 2 ? values[part] : part));

function signalText(signal) {
  const { count, of = 0, original } = signal;
  const { says, saysOfZero = says } = signalWords(signal);
  const values = { count: number(count), of: number(of), ofMinutes: duration(of) };
  return fillIn(count && of ? says : saysOfZero, { ...values, original: original ? addressLink(original) : "?" });
}

function gameText(server) {
  const { folder, appID, protocol } = server.game;
  const values = { folder: el("bdi", `"${folder}"`), app: String(appID), protocol: String(protocol) };
  return [gameWords(server)?.says, " ", fillIn(FINDINGS.gameReport[locale.language].says, values)];
}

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
  const { reason, lastSeen, graceUntil } = server;
  const answered = reason === "witnessed" ? w.witnessSaw : w.lastAnswered;
  return [
    ...decidingSignals(server).filter(signalWords).map(signalText),
    hasSign(server) && !server.signals.length && reason === "witnessed" && w.witnessDoubts,
    server.banned && w.banned.says,
    SILENT_REASONS.includes(reason) && lastSeen && answered(dateTime(lastSeen)),
    graceUntil && w.leavesAt(dateTime(graceUntil)),
    server.game && gameText(server),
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
