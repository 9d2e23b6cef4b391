// verdict.js draws one server's card: its verdict, the evidence, its facts and its busy hours.

const verdictLink = (find) => viewLink({ view: "owners", find });
const addressLink = (address) => el("a.mono", { ...verdictLink(address), "data-key": `to ${address}` }, address);
const serverName = (server) => clean(server.name).trim();
const serverLabel = (server) => (hasSign(server) && server.reason === "ok" ? words().doubted : reasonWords(server.reason)).label;
const verdictsAge = (time) => el("span.age", `${words().verdictsOf(dateTime(time))} (`, timeAgo(time), ").");

// A link to a server is known by its address, so the focus follows the server and not its position, which is item.
const serverLinkAttributes = ({ address }, item = "") => ({ ...verdictLink(address), "data-key": `server ${address}`, "data-item": item });

// portCount is the number of known ports on its IP address, if that is known.
function verdictCard(server, portCount = 0) {
  const w = words();
  return el(`article.card.verdict.${serverTone(server)}`,
    el("header",
      el("div", el("h3", el("bdi", serverName(server) || server.address)), serverName(server) && el("span.address", server.address)),
      el("span.pill", server.place ? w.listedAt(number(server.place)) : w.notListed),
      server.place && el("span.actions", joinButtons(server)),
    ),
    !(hasSign(server) && server.reason === "ok") && why(reasonWords(server.reason), reasonTone(server.reason)),
    hasSign(server) && why(w.doubted, "warn"),
    evidenceBlock(server),
    el("dl.facts", facts(server).filter(([, value]) => value).map(fact)),
    server.busy && busyChart(server.busy),
    nextSteps(server),
    mirrorList(server),
    el("footer",
      otherFindings(server),
      portCount > 1 && el("a", { ...verdictLink(server.ip), "data-key": "ports" }, w.allPorts(count(portCount, w.portCount), server.ip)),
    ),
  );
}

const why = ({ label, why }, tone) => el(`p.why.${tone}`, el("strong", `${label}.`), " ", why);

const reasonPill = (reason, size) => el(`span.pill.${reasonTone(reason)}`, `${reasonWords(reason).label} · ${number(size)}`);

const joinButtons = ({ address }) => [
  el("button.quiet.square", { type: "button", "data-copy": address, "data-key": `copy ${address}`, ...labelled(words().copyAddress(address)) }, icon("copy")),
  el("a.button.quiet.square", { href: `steam://connect/${address}`, "data-key": `connect ${address}`, ...labelled(words().connect(address)) }, icon("play")),
];

function evidenceBlock(server) {
  const w = words();
  const other = server.original ?? decidingSignals(server).find((signal) => signal.original)?.original;
  const otherIs = { mirror: w.original, redirect: w.redirectsTo }[server.reason] ?? w.otherServer;
  const lines = [
    ...evidenceLines(server),
    other && [`${otherIs} `, addressLink(other)],
    server.confirmed && server.crawl - server.confirmed >= MINUTE && w.confirmedAt(dateTime(server.confirmed)),
  ].filter(Boolean);
  return lines.length && el("blockquote", lines.map((line) => el("p", line)));
}

// otherFindings folds away what needs no action: signals that decide nothing, and the crawler's own sentence.
function otherFindings(server) {
  const w = words();
  const idle = server.signals.filter((signal) => signalWords(signal) && !decidingSignals(server).includes(signal));
  const sentence = !isQuoted(server) && crawlerSentence(server);
  return (idle.length || sentence) && disclosure(`findings ${server.address}`, w.detailsTitle, el("div.findings",
    idle.length && [el("p", server.exempt ? w.exempt : w.otherSignals), el("ul", idle.map((signal) => el("li", signalText(signal))))],
    sentence && el("p", `${w.crawlerSays} `, sentence),
  ));
}

const whyUnseen = ({ reason }) => (NOT_ASKED_REASONS.includes(reason) ? words().notAsked : words().never);

const fact = ([name, value]) => el(name === words().changed ? "div.wide" : "div", el("dt", name), el("dd", value));

function facts(server) {
  const w = words();
  return [
    [w.players, hasSign(server) ? w.notCounted : server.humans !== null && `${server.humans}/${server.slots}`],
    [w.map, server.map && el("bdi", server.map)],
    [w.mode, modeName(server.mode)],
    [w.country, countryName(server.country)],
    [w.uptime, server.uptime !== null && percent(server.uptime)],
    [w.lastSeen, server.lastSeen ? timeAgo(server.lastSeen) : whyUnseen(server)],
    [w.firstSeen, server.firstSeen && timeAgo(server.firstSeen)],
    [w.joining, own(w.handshakes, server.handshake) ?? server.handshake],
    [w.namedBy, server.sources?.join(", ")],
    [w.changed, server.changes.some((change) => change.from) && changeLines(server)],
  ];
}

function mirrorList({ mirrors, mirrorCount, address }) {
  const w = words();
  return mirrorCount && el("section.mirrors",
    el("h4", w.mirrorsTitle(number(mirrorCount))),
    el("p.note", w.mirrorsNote),
    el("p.links",
      mirrors.map(addressLink),
      mirrorCount > mirrors.length && el("a", { ...viewLink({ view: "reasons", reason: "mirror", match: address }), "data-key": "mirrors" }, w.showAll(number(mirrorCount))),
    ),
  );
}
