// verdict.js draws one server's card: its verdict, the evidence, its facts and its busy hours.

const verdictLink = (find) => viewLink({ view: "owners", find });
const addressLink = (address) => el("a.mono", { ...verdictLink(address), "data-key": `to ${address}` }, address);
const serverName = (server) => clean(server.name).trim();

// portCount is the number of known ports on its IP address, if that is known.
function verdictCard(server, portCount = 0) {
  const w = words();
  return el(`article.card.verdict.${reasonTone(server.reason)}`,
    el("header",
      el("div", el("h3", el("bdi", serverName(server) || server.address)), serverName(server) && el("span.address", server.address)),
      el("span.pill", server.place ? w.listedAt(number(server.place)) : w.notListed),
      server.place && el("span.actions", joinButtons(server)),
    ),
    why(server.reason),
    evidenceBlock(server),
    el("dl.facts", facts(server).filter(([, value]) => value).map(([name, value]) => el("div", el("dt", name), el("dd", value)))),
    busyChart(server.busy),
    nextSteps(server),
    mirrorList(server),
    el("footer",
      otherFindings(server),
      portCount > 1 && el("a", { ...verdictLink(server.ip), "data-key": "ports" }, w.allPorts(count(portCount, w.portCount), server.ip)),
    ),
  );
}

const why = (reason) => el(`p.why.${reasonTone(reason)}`, el("strong", `${reasonWords(reason).label}.`), " ", reasonWords(reason).why);

const reasonPill = (reason, size) => el(`span.pill.${reasonTone(reason)}`, `${reasonWords(reason).label} · ${number(size)}`);

const joinButtons = ({ address }) => [
  el("button.quiet.square", { type: "button", "data-copy": address, "data-key": `copy ${address}`, ...labelled(words().copyAddress(address)) }, icon("copy")),
  el("a.button.quiet.square", { href: `steam://connect/${address}`, "data-key": `connect ${address}`, ...labelled(words().connect(address)) }, icon("play")),
];

function evidenceBlock(server) {
  const lines = [
    ...evidenceLines(server),
    server.other && [`${server.reason === "mirror" ? words().original : words().redirectsTo} `, addressLink(server.other)],
    server.confirmed && server.confirmed < server.crawl && words().confirmedAt(dateTime(server.confirmed)),
  ].filter(Boolean);
  return lines.length && el("blockquote", lines.map((line) => el("p", line)));
}

// otherFindings folds away what needs no action: signals that decide nothing, and the crawler's own sentence.
function otherFindings(server) {
  const w = words();
  const idle = server.signals.filter((signal) => !isGround(server, signal) && !lowersRank(server, signal));
  const sentence = !isQuoted(server) && crawlerSentence(server);
  return (idle.length || sentence) && disclosure(`findings ${server.address}`, w.detailsTitle, el("div.findings",
    idle.length && [el("p", server.exempt ? w.exempt : server.reason === "ok" ? w.circumstances : w.otherSignals), el("ul", idle.map((signal) => el("li", signalText(signal))))],
    sentence && el("p", `${w.crawlerSays} `, sentence),
  ));
}

const whyUnseen = ({ reason }) => (NOT_ASKED_REASONS.includes(reason) ? words().notAsked : words().never);

function facts(server) {
  const w = words();
  return [
    [w.players, server.humans !== null && `${server.humans}/${server.slots}`],
    [w.map, server.map && el("bdi", server.map)],
    [w.mode, modeName(server.mode)],
    [w.country, countryName(server.country)],
    [w.uptime, server.uptime !== null && percent(server.uptime)],
    [w.lastSeen, server.lastSeen ? timeAgo(server.lastSeen) : whyUnseen(server)],
    [w.firstSeen, server.firstSeen && timeAgo(server.firstSeen)],
    [w.changed, server.was && server.since && [timeAgo(server.since), `; ${w.was(reasonWords(server.was).label)}`]],
    [w.joining, own(w.handshakes, server.handshake) ?? server.handshake],
    [w.namedBy, server.sources],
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
