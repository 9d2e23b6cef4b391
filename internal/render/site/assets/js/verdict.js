// verdict.js draws one server's card: its verdict, the evidence, its facts and its busy hours.

const verdictLink = (find) => viewLink({ view: "owners", find });
const addressLink = (address) => el("a.mono", { ...verdictLink(address), "data-key": `to ${address}` }, address);
const serverName = (server) => clean(server.name).trim();
const serverLabel = (server) => (hasSign(server) && server.reason === "ok" ? words().doubted : reasonWords(server.reason)).label;
const lock = (server) => server.password && el("span", { role: "img", ...labelled(words().password) }, icon("lock"));
const verdictsAge = (time) => el("span.age", `${words().verdictsOf(dateTime(time))} (`, timeAgo(time), ").");

// A link's data-key is its server's address, so the focus follows a server that moves. item is its position.
const serverLinkAttributes = ({ address }, item = "") => ({ ...verdictLink(address), "data-key": `server ${address}`, "data-item": item });

// portCount is the number of known ports on its IP address, if that is known.
function verdictCard(server, portCount = 0) {
  const w = words();
  // The list publishes nothing but the address and the reason of these.
  const anonymous = server.reason === "opted-out" || (server.reason === "blocked" && !server.name && !server.map);
  const name = serverName(server);
  return el(`article.card.verdict.${serverTone(server)}`,
    el("header",
      el("div", el("h3", el("bdi", name || server.address)), el("span.address", name && server.address, lock(server))),
      el("span.pill", server.place ? w.listedAt(number(server.place)) : w.notListed),
      server.place && el("span.actions", joinButtons(server)),
    ),
    !(hasSign(server) && server.reason === "ok") && why(reasonWords(server.reason), reasonTone(server.reason)),
    hasSign(server) && why(w.doubted, "warn", !server.placement && w.doubted.rank),
    own(w.placements, server.placement) && why(w.placements[server.placement], "plain"),
    evidenceBlock(server),
    !anonymous && el("dl.facts", facts(server).filter(([, value]) => value).map(fact)),
    server.busy && busyChart(server.busy),
    nextSteps(server),
    server.place && tagsBlock(server),
    mirrorList(server),
    el("footer",
      otherFindings(server),
      portCount > 1 && el("a", { ...verdictLink(server.ip), "data-key": "ports" }, w.allPorts(count(portCount, w.portCount), server.ip)),
    ),
  );
}

const why = ({ label, why }, tone, more) =>
  el(`p.why.${tone}`, el("strong", `${label}.`), " ", why, more && ` ${more}`);

const joinButtons = ({ address }) => [
  el("button.quiet.square", { type: "button", "data-copy": address, "data-key": `copy ${address}`, ...labelled(words().copyAddress(address)) }, icon("copy")),
  el("a.button.quiet.square", { href: `steam://connect/${address}`, "data-key": `connect ${address}`, ...labelled(words().connect(address)) }, icon("play")),
];

function evidenceBlock(server) {
  const w = words();
  const target = server.reason === "redirect" && server.signals[0]?.original;
  const lines = [
    ...evidenceLines(server),
    target && [`${w.redirectsTo} `, addressLink(target)],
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
