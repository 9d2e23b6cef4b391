// status.js is the operator's view: problems, the list's history, what changed or was left out, and each source's health.

const FIRST_BARS = 10;
const NAMED_DROPS = 3;

function drawStatus() {
  const file = needOverview();
  byId("view-status").replaceChildren(...(file.data ? statusParts(file.data) : [el("p.note", !file.failure && words().loading)]));
  return file;
}

function statusParts(overview) {
  const w = words();
  const { time, known, listed, problems } = overview;
  // After a wrong clock, the history has points outside the 30 days.
  const points = overview.history.map((point) => ({ ...point, time: Date.parse(point.at) }))
    .filter((point) => point.time <= time && time - point.time <= 30 * DAY);
  const series = (key) => points.map((point) => ({ time: point.time, value: point[key] }));
  const reasons = tally(overview.reasons, ({ reason }) => reason, ({ size }) => size);
  const leftOut = reasons.filter(([reason]) => !isListed(reason));
  const signs = overview.topics.get(SIGNS)?.map(({ size }) => [SIGNS, size]) ?? [];
  const unsure = [...signs, ...reasons.filter(([reason]) => isListed(reason) && reason !== "ok")];
  const totals = (counts, keyOf) => tally(Object.entries(counts), ([key]) => keyOf(key), ([, n]) => n);
  const topicLabel = (name) => el("a", { ...topicLink(name), title: topicWords(name).why }, topicWords(name).label);
  const countryLabel = (code) => [flag(code), " ", countryName(code) || w.unknown];
  return [
    problems.length && panel("problems", w.problemsTitle, problems.map(problemEntry)),
    el("dl.tiles",
      tile(w.updatedTitle, el("span.age", timeAgo(time)), dateTime(time)),
      tile(w.listedTitle, number(listed), w.ofKnown(number(known))),
      tile(w.playersTitle, number(overview.players), w.withoutBots),
      tile(w.leftOutTitle, number(known - listed), count(leftOut.length, w.reasonCount)),
    ),
    el("div.columns.two",
      panel("plot-listed", w.listedPlot, chart(series("listed"), w.listedPlot)),
      panel("plot-players", w.playersPlot, chart(series("players"), w.playersPlot)),
    ),
    el("div.columns.three",
      panel("changes", topicWords(CHANGES).label, changeSummary(overview)),
      unsure.length && panel("unsure", w.listedUnsure, bars("unsure", unsure, topicLabel)),
    ),
    el("div.columns.three",
      panel("left-out", w.leftOutByReason, bars("left-out", leftOut, topicLabel)),
      panel("modes", w.modes, bars("modes", totals(overview.modes, modeName), (name) => name || w.unknown)),
      panel("countries", w.countries, bars("countries", totals(overview.countries, (code) => code.toUpperCase()), countryLabel)),
    ),
    panel("sources", w.sources, [
      el("p.note.age", w.healthAt(dateTime(time)), " (", timeAgo(time), ")"),
      overview.sources.length ? sourceTable(overview.sources) : el("p.note", w.none),
      overview.blockLists.length && blockListTable(overview.blockLists),
    ]),
  ].filter(Boolean);
}

// The crawler's message is shown too, because it has the names and numbers. An unknown code has only that message.
function problemEntry({ code, since, message }) {
  const known = own(words().problems, code);
  const start = new Date(since);
  return el("div.problem",
    el("h3", known ? known.title : el("span", { lang: "en" }, message)),
    el("p.note", words().since(dateTime(start)), " (", timeAgo(start), ")"),
    known && [el("p", known.remedy), el("p.note", `${words().crawlerSays} `, el("span", { lang: "en" }, message))],
  );
}

// changeSummary counts the changes by kind, and names the dropped servers that had been listed the longest.
function changeSummary({ topics }) {
  const w = words();
  const sections = topics.get(CHANGES);
  if (!sections.length) return el("p.note", w.none);
  const drops = shownServers(sections.filter(({ name }) => name === "left" || name === "returned"))
    .sort((a, b) => b.listedFor - a.listedFor).slice(0, NAMED_DROPS);
  const drop = (server) =>
    el("li",
      serverLink(server),
      el("p.history",
        el(`b.${reasonTone(server.reason)}`, isListed(server.reason) ? w.listedAgain : reasonWords(server.reason).label),
        server.listedFor && el("span", listedFor(server)),
      ),
    );
  return [
    el("p.pills", sections.map(({ name, size }) => pill(CHANGE_TONES[name], w.changeKinds[name], size))),
    drops.length && [el("h3", w.longestDropped), el("ul.drops", drops.map(drop))],
    el("a.button", topicLink(CHANGES), w.allChanges),
  ];
}

const tile = (title, value, note) => el("div.card", el("dt", title), el("dd.figure", value), el("dd.note", note));

const panel = (id, title, content) => el("section.card", { id }, el("h2", title), content);

function bars(id, pairs, labelOf) {
  if (!pairs.length) return el("p.note", words().none);
  const items = pairs.map(([key, n]) => el("li", el("span.label", labelOf(key)), el("b", number(n)), meter(n / pairs[0][1])));
  const rest = items.splice(FIRST_BARS);
  return [el("ul.bars", items), rest.length && disclosure(id, words().andMore(rest.length), el("ul.bars", rest))];
}

function sourceTable(sources) {
  const w = words();
  const figures = ["gave", "listed", "unique"];
  const head = el("tr", el("th", w.source), el("th", w.health), figures.map((key) => el("th.figure", w.sourceFigures[key])));
  const rows = sources.map((source) =>
    el("tr",
      el("td.source", el("bdi", source.name), source.witness && el("p.witness", w.witness(number(source.witnessed ?? 0)))),
      el("td.health", sourceHealth(source)),
      figures.map((key) => el("td.figure", { "data-name": w.sourceFigures[key] }, number(source[key]))),
    ),
  );
  return el("table", el("thead", head), el("tbody", rows));
}

function blockListTable(lists) {
  const w = words();
  const rows = lists.map((list) =>
    el("tr",
      el("td.source", el("bdi", list.name)),
      el("td.health", list.error ? failureNote(list, el("span.pill.bad", w.failing)) : el("span.pill.good", w.worked)),
      el("td.figure", { "data-name": w.entries }, number(list.entries)),
    ),
  );
  const head = el("tr", el("th", w.blockList), el("th", w.health), el("th.figure", w.entries));
  return [el("h2", w.blockLists), el("table", { id: "block-lists" }, el("thead", head), el("tbody", rows))];
}

function sourceHealth(source) {
  const w = words();
  if (!source.error) return source.gave ? el("span.pill.good", w.worked) : el("span.pill.warn", w.gaveNothing);
  return failureNote(source, source.gave ? el("span.pill.warn", w.endedEarly) : el("span.pill.bad", w.failing));
}

const failureNote = ({ error, failing_since }, pill) => [
  pill,
  failing_since && el("span.note", ` ${words().since(dateTime(new Date(failing_since)))}`),
  el("p.error", { lang: "en" }, error),
];
