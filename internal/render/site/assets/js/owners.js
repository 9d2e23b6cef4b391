// owners.js is the look-up: from an address or a name to verdicts.

// More matches of a name than this are a table, not cards.
const MOST_CARDS = 3;
const FIRST_MATCHES = 100;
// An IP address shows this many ports at first, which is all of them on any real host.
const FIRST_PORTS = 1000;
const MORE_MATCHES = 1000;

function startOwners() {
  byId("lookup").addEventListener("submit", (event) => {
    event.preventDefault();
    // An owner who waits for the next crawl and asks again gets that crawl's verdict.
    refresh(MINUTE);
    // Only the address goes into the address bar, and not a password that was pasted with it.
    goTo({ find: findAddress(byId("find").value)?.text ?? byId("find").value.trim() });
  });
}

function drawOwners() {
  const query = state.find.trim();
  const address = findAddress(query);
  let file, cards;
  if (!query) cards = [wayIn(words().wayInTitle)];
  else if (address && !isIP(address.ip)) cards = [notice(words().notAnIP(address.ip), words().notAnIPWhy)];
  else {
    file = address ? needHosts(hostFileOf(address.ip)) : needAllHosts();
    cards = !file.data ? [] : address ? addressCards(file.data.servers, address) : nameCards(file.data.servers, query);
  }
  byId("view-owners").classList.toggle("asked", Boolean(query));
  setContent(byId("found"), file?.data ? verdictsAge(file.data.time) : file && !file.failure && words().loading);
  byId("verdicts").replaceChildren(...cards.filter(Boolean));
  return file;
}

function addressCards(servers, { ip, port, text }) {
  const w = words();
  const ports = servers.filter((server) => server.ip === ip).sort((a, b) => a.port - b.port);
  const asked = port === null ? ports : ports.filter((server) => server.port === port);
  if (asked.length === 1) return [verdictCard(asked[0], ports.length)];

  const table = ports.length > 0 && portsCard(ip, ports);
  if (asked.length) return [table];
  if (port !== null && !isPort(port)) return [notice(w.notAPort(port), w.notAPortWhy), table];
  if (table) return [notice(w.unknownPort(port), w.unknownPortWhy), table, wayIn(w.rightPortTitle)];
  if (!isPublic(ip)) return [notice(w.notPublic(ip), w.notPublicWhy)];
  return [wayIn(w.unknownAddress(text), w.unknownAddressWhy)];
}

function nameCards(servers, query) {
  const whole = fold(query);
  const found = search(servers, query).map((server) => ({ server, exact: fold(server.name).trim() === whole }))
    .sort((a, b) => b.exact - a.exact || (a.server.place || Infinity) - (b.server.place || Infinity) || 0)
    .map(({ server }) => server);
  if (!found.length) return [wayIn(words().unknownName, words().unknownNameWhy)];
  if (found.length <= MOST_CARDS) return found.map((server) => verdictCard(server));
  return [el("article.card.matches", el("h3", count(found.length, words().matchCount)), matchTable(found, "address", FIRST_MATCHES))];
}

const notice = (title, why) => el("article.card.notice", el("h3", title), el("p.why", why));

function portsCard(ip, ports) {
  // A farm's ports share their evidence and their remedy.
  const farm = ports.find((server) => server.reason === "farm");
  return el("article.card.matches.bad",
    el("h3", `${ip} · ${count(ports.length, words().portCount)}`),
    el("p.pills", tally(ports, (server) => server.reason).map(([reason, size]) => reasonPill(reason, size))),
    farm && [why(reasonWords(farm.reason), "bad"), evidenceBlock(farm), nextSteps(farm)],
    matchTable(ports, "port", FIRST_PORTS),
  );
}

// matchTable has a line for each server, which starts with its "port" or its "address".
function matchTable(servers, lead, first) {
  const w = words();
  const shown = servers.slice(0, opened.get("matches") ?? first);
  const row = (server, index) =>
    el("tr",
      el("td.lead", el("a", serverLinkAttributes(server, itemKey("matches", index)), String(server[lead]))),
      el("td.name", el("bdi", server.name.trim() || "–")),
      el("td.claim", server.slots && `${server.players}/${server.slots}`),
      el(`td.outcome.${serverTone(server)}`, server.reason === "ok" && !hasSign(server) ? w.listedAt(number(server.place)) : serverLabel(server)),
    );
  return [
    el(`table.by-${lead}`, el("thead", el("tr", el("th", w[lead]), el("th", w.server), el("th.claim", w.claim), el("th", w.verdict))), el("tbody", shown.map(row))),
    shown.length < servers.length && moreButton("matches", shown.length, MORE_MATCHES, w.showMore),
  ];
}
