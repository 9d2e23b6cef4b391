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
    // Each look-up reloads data that is over a minute old, so that it finds a newer crawl.
    refresh(MINUTE);
    goTo({ find: byId("find").value.trim() });
  });
}

function drawOwners() {
  const query = state.find.trim();
  const address = findAddress(query);
  // Before a look-up, the overview gives the age of the data.
  const file = !query ? needOverview() : address ? needHosts(hostFileOf(address.ip)) : needAllHosts();
  const cards = !query ? [wayIn(words().wayInTitle)] : file.data ? foundCards(file.data.servers, query, address) : [];
  byId("view-owners").classList.toggle("asked", Boolean(query));
  setContent(byId("found"), file.data ? verdictsAge(file.data.time) : query && !file.failure && words().loading);
  byId("verdicts").replaceChildren(...cards.filter(Boolean));
  return file;
}

// An address in a query may be the server's own, or part of its name.
function foundCards(servers, query, address) {
  if (!address) return nameCards(search(servers, query), query);
  const isAsked = pastedServerTest(query);
  const naming = servers.filter((server) => hasAddressInName(server, address.ip) && !isAsked(server));
  const named = withWords(servers, query).filter((server) => naming.includes(server));
  // A name must not take the place of the server that a console line leads to.
  if (named.length && fold(query) !== address.text && !/connect[\s/"]+\d/i.test(query)) {
    return [...nameCards(named, query), ...(servers.some(isAsked) ? addressCards(servers, address) : [])];
  }
  return [
    ...addressCards(servers, address),
    naming.length && el("article.card.matches", el("h3", words().inTheirName(address.ip)), matchTable(naming, "address", FIRST_MATCHES)),
  ];
}

const hasAddressInName = ({ name }, ip) => name.match(/\d{1,3}(?:\.\d{1,3}){3}/g)?.some((text) => ipNumber(text) === ipNumber(ip));

function addressCards(servers, { ip, port, text }) {
  const w = words();
  if (!isIP(ip)) return [notice(w.notAnIP(ip), w.notAnIPWhy)];
  const ports = servers.filter((server) => server.ip === ip).sort((a, b) => a.port - b.port);
  const asked = port === null ? ports : ports.filter((server) => server.port === port);
  if (asked.length === 1) return [verdictCard(asked[0], ports.length)];

  const table = ports.length > 0 && portsCard(ip, ports);
  if (asked.length) return [table];
  if (port !== null && !isPort(port)) return [notice(w.notAPort(port), w.notAPortWhy), table];
  if (table) return [notice(w.unknownPort(port), w.unknownPortWhy), table, wayIn(w.rightPortTitle, "", { port, text })];
  if (!isPublic(ip)) return [notice(w.notPublic(ip), w.notPublicWhy)];
  return [wayIn(w.unknownAddress(text), w.unknownAddressWhy, { port, text })];
}

// nameCards puts a server of exactly that name first, and the others in list order.
function nameCards(servers, query) {
  const whole = fold(query);
  const found = servers.map((server) => ({ server, exact: fold(server.name).trim() === whole }))
    .sort((a, b) => b.exact - a.exact || (a.server.place || Infinity) - (b.server.place || Infinity) || 0)
    .map(({ server }) => server);
  if (!found.length) return [wayIn(words().unknownName, words().unknownNameWhy, findHostName(query))];
  if (found.length <= MOST_CARDS) return found.map((server) => verdictCard(server));
  return [el("article.card.matches", el("h3", count(found.length, words().matchCount)), matchTable(found, "address", FIRST_MATCHES))];
}

const notice = (title, why) => el("article.card.notice", el("h3", title), el("p.why", why));

// portsCard sums up all ports of an IP address, and has the listed ones first.
function portsCard(ip, ports) {
  const w = words();
  const [listed, leftOut] = [true, false].map((wanted) => ports.filter((server) => isListed(server.reason) === wanted));
  // A farm's ports share their evidence and their remedy. Both are folded away if the host has other ports.
  const farm = ports.filter((server) => server.reason === "farm");
  const aboutFarm = farm.length && el("div.about-farm.bad", why(reasonWords("farm"), "bad"), evidenceBlock(farm[0]), nextSteps(farm[0]));
  const byLabel = [...groupBy([...listed, ...leftOut], serverLabel)];
  return el("article.card.matches",
    el("h3", `${ip} · ${count(ports.length, w.portCount)}`),
    el("p.summary", w.portSummary(number(listed.length), number(leftOut.length))),
    el("p.pills", byLabel.map(([label, servers]) => pill(serverTone(servers[0]), label, servers.length))),
    farm.length === ports.length ? aboutFarm : aboutFarm && disclosure("farm", w.aboutFarmPorts, aboutFarm),
    matchTable([...listed, ...leftOut], "port", FIRST_PORTS),
  );
}

// matchTable has a line for each server, which starts with its "port" or its "address".
function matchTable(servers, lead, first) {
  const w = words();
  const shown = servers.slice(0, opened.get(lead) ?? first);
  const row = (server, index) =>
    el("tr",
      el("td.lead", el("a", serverLinkAttributes(server, itemKey(lead, index)), String(server[lead]))),
      el("td.name", el("bdi", server.name.trim() || "–")),
      el("td.claim", server.slots && `${server.players}/${server.slots}`),
      el(`td.outcome.${serverTone(server)}`, server.reason === "ok" && !hasSign(server) ? w.listedAt(number(server.place)) : serverLabel(server)),
    );
  return [
    el(`table.by-${lead}`, el("thead", el("tr", el("th", w[lead]), el("th", w.server), el("th.claim", w.claim), el("th", w.verdict))), el("tbody", shown.map(row))),
    shown.length < servers.length && moreButton(lead, shown.length, MORE_MATCHES, w.showMore),
  ];
}
