// servers.js is the players' table: its search, filters, sorting and rows.

const MORE_ROWS = 200;
const LEAST_ROW_HEIGHT = 48;

// What each column sorts by. A missing value comes last in both directions.
const SORT_KEYS = {
  place: (server) => server.place,
  country: (server) => countryName(server.country) || null,
  // Owners start names with symbols to sort first, so a name sorts from its first letter or digit.
  name: (server) => server.name.replace(/^[^\p{L}\p{N}]+/u, "") || null,
  mode: (server) => modeName(server.mode) || null,
  map: (server) => server.map || null,
  players: (server) => server.humans,
  uptime: (server) => server.uptime,
};

// Only the rows that are shown exist as elements, and the sorted list is kept, so a keystroke does not sort again.
const table = { sorted: [], sortedFrom: null, sortedBy: "", timer: 0 };

function startServers() {
  byId("q").addEventListener("input", () => {
    setStateSoon({ q: byId("q").value });
    // A keystroke draws only the rows that fit on the screen. The others are drawn when the typing pauses.
    opened.set("rows", Math.min(Math.ceil(innerHeight / LEAST_ROW_HEIGHT), FIRST_ROWS));
    drawView();
    opened.delete("rows");
    table.timer = setTimeout(drawView, TYPING_PAUSE);
  });
  for (const key of ["mode", "country"]) {
    byId(key).addEventListener("change", () => setFilter({ [key]: byId(key).value }));
  }
  for (const button of document.querySelectorAll("[data-sort]")) {
    button.addEventListener("click", () => {
      const column = button.dataset.sort;
      const now = sorting();
      const descending = now.column === column ? !now.descending : ["players", "uptime"].includes(column);
      const sort = (descending ? "-" : "") + column;
      setFilter({ sort: sort === "place" ? "" : sort });
    });
  }
  byId("more").addEventListener("click", () => showMore("rows", rowLimit(), MORE_ROWS));
  byId("reset").addEventListener("click", () => {
    setFilter({ q: "", mode: "", country: "" });
    byId("q").focus();
  });
}

const rowLimit = () => opened.get("rows") ?? FIRST_ROWS;

// setFilter changes which servers the table has, or their order, and starts it from its first rows.
function setFilter(changes) {
  setState(changes);
  opened.delete("rows");
  drawPage();
}

function sorting() {
  const column = state.sort.replace(/^-/, "");
  return own(SORT_KEYS, column) ? { column, descending: column !== state.sort } : { column: "place", descending: false };
}

function sortServers(servers, { column, descending }) {
  const keyed = servers.map((server) => [SORT_KEYS[column](server), server]);
  keyed.sort(([a], [b]) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return (descending ? -1 : 1) * (typeof a === "number" ? a - b : locale.collator.compare(a, b));
  });
  return keyed.map(([, server]) => server);
}

function sortedServers(list) {
  // A list that is still loading can be shown in list order, but cannot be sorted.
  if (!state.sort) return list?.servers ?? [];
  if (!list?.complete) return [];
  const by = `${state.sort} ${locale.tag}`;
  if (table.sortedFrom !== list || table.sortedBy !== by) Object.assign(table, { sorted: sortServers(list.servers, sorting()), sortedFrom: list, sortedBy: by });
  return table.sorted;
}

function drawServers() {
  clearTimeout(table.timer);
  const file = needList();
  const list = file.data;
  const part = drawSetup(list);
  byId("summary").replaceChildren(...(list ? summary(list, part) : []));
  const order = sorting();
  for (const button of document.querySelectorAll("[data-sort]")) {
    const direction = order.descending ? "descending" : "ascending";
    button.parentElement.setAttribute("aria-sort", button.dataset.sort === order.column ? direction : "none");
  }

  // Each menu counts the servers that pass all the other filters.
  const [mode, country] = [state.mode.toLowerCase(), state.country.toUpperCase()];
  const hasMode = (server) => !mode || server.mode.toLowerCase() === mode;
  const hasCountry = (server) => !country || server.country === country;
  const found = search(sortedServers(list), state.q).filter((server) => !part || part.has(server));
  const counted = list?.complete ? found : [];
  drawFilter("mode", counted.filter(hasCountry), mode, (server) => server.mode.toLowerCase(), (key, server) => modeName(server?.mode ?? key));
  drawFilter("country", counted.filter(hasMode), country, (server) => server.country, countryName);

  const matching = found.filter((server) => hasMode(server) && hasCountry(server));
  // If a new crawl has moved the server with the focus far down, it stays as the last row.
  const focused = focusKey?.split(" ").at(-1);
  drawRows(list, matching.filter((server, index) => index < rowLimit() || server.address === focused));
  drawUnderRows(file, matching.length, part);
  return file;
}

function summary(list, part) {
  const w = words();
  const players = part ? list.servers.filter(part.has).reduce((sum, server) => sum + server.humans, 0) : list.players;
  return [
    el("span", part?.label ?? w.listedCount(number(list.listed))),
    el("span", (list.complete || !part) && count(players, w.people)),
    el("span.age", `${w.updated} `, timeAgo(list.time)),
  ];
}

function drawFilter(id, servers, chosen, keyOf, nameOf) {
  const counts = new Map(tally(servers, keyOf));
  // The choice shows even when nothing matches it.
  if (!counts.has(chosen)) counts.set(chosen, 0);
  counts.delete("");
  const options = [...counts]
    .map(([key, n]) => ({ key, n, name: nameOf(key, servers.find((server) => keyOf(server) === key)) }))
    .sort((a, b) => locale.collator.compare(a.name, b.name))
    .map(({ key, n, name }) => [key, `${name} (${number(n)})`]);
  setOptions(byId(id), [["", words().any[id]], ...options], chosen);
}

// drawRows reuses the first rows if they are unchanged, which saves laying them out again.
function drawRows(list, servers) {
  const look = `${locale.tag} ${toQuery(lastingState())} ${list?.crawl}`;
  const keyOf = (server) => `${look} ${server.address}`;
  const body = byId("rows");
  let kept = 0;
  for (let row = body.firstChild; row && kept < servers.length && row.key === keyOf(servers[kept]); row = row.nextSibling) kept++;
  for (let surplus = body.children.length - kept; surplus > 0; surplus--) body.lastChild.remove();
  body.append(...servers.slice(kept).map((server, i) => Object.assign(serverRow(server, kept + i), { key: keyOf(server) })));
}

function drawUnderRows({ data: list, failure }, total, part) {
  const shown = byId("rows").children.length;
  const noMatch = Boolean(list?.complete) && total === 0 && list.listed > 0;
  let message = words().shown(number(shown), number(total));
  if (!list?.complete) message = failure ? words().listFailed : words().loading;
  else if (total === 0) message = !noMatch ? words().emptyList : part ? words().noMatchInPart : words().noMatch;
  setText(byId("shown"), message);
  byId("more").hidden = !list?.complete || shown === total;
  byId("reset").hidden = !(state.q || state.mode || state.country);
  byId("ask").hidden = !noMatch || !state.q.trim();
  fill(byId("ask"), verdictLink(state.q), []);
}

function serverRow(server, index) {
  const name = serverName(server);
  const quiet = server.humans === null;
  return el(quiet ? "tr.away" : "tr",
    el("td.place", String(server.place)),
    el("td.where", flag(server.country)),
    el("td.name",
      el("a.title", { ...serverLinkAttributes(server, itemKey("rows", index)), title: name }, el("bdi", name || words().noName)),
      el("span.address",
        server.address,
        lock(server),
        server.placement === "top" && el("span.badge.placed", words().placedByOperator),
        serverTone(server) !== "good" && el("span.badge", serverLabel(server)),
      ),
    ),
    el("td.mode", server.mode && el("span.chip", modeName(server.mode))),
    el("td.map", { title: clean(server.map) }, el("bdi", server.map)),
    el("td.players", quiet ? "–" : playersCell(server)),
    el("td.uptime", server.uptime !== null ? percent(server.uptime) : quiet ? "–" : words().newServer),
    el("td.actions", joinButtons(server)),
  );
}

const playersCell = ({ humans, slots, bots }) => [
  el(humans ? "b" : "span", String(humans)),
  `/${slots}`,
  bots && el("small", ` +${count(bots, words().bots)}`),
  meter(humans / slots),
];
