// status.js is the operator's view: the list's age and history, what changed or was left out, and the health of each source.

const FIRST_BARS = 10;
const FIRST_DROPS = 3;

function drawStatus() {
  const [file, topics] = [needList(), needTopicStarts()];
  byId("view-status").replaceChildren(...(file.data?.complete ? statusParts(file.data, topics) : [el("p.note", !file.failure && words().loading)]));
  return file;
}

function statusParts(list, topics) {
  const w = words();
  const series = (column) => list.history.map((point) => ({ time: point[0] * 1000, value: point[column] }));
  const leftOut = Object.entries(list.left_out).sort((a, b) => b[1] - a[1]);
  const unanswered = tally(list.servers.filter((server) => server.reason !== "ok"), (server) => server.reason);
  const reasonLabel = (reason) => el("a", { ...topicLink(reason), title: reasonWords(reason).why }, reasonWords(reason).label);
  const countryLabel = (code) => [flag(code), " ", countryName(code) || w.unknown];
  return [
    el("dl.tiles",
      tile(w.updatedTitle, el("span.age", timeAgo(list.time)), dateTime(list.time)),
      tile(w.listedTitle, number(list.listed), w.ofKnown(number(list.known))),
      tile(w.playersTitle, number(list.players), w.withoutBots),
      tile(w.leftOutTitle, number(list.known - list.listed), count(leftOut.length, w.reasonCount)),
    ),
    el("div.columns.two",
      panel("plot-listed", w.listedPlot, chart(series(1), w.listedPlot)),
      panel("plot-players", w.playersPlot, chart(series(2), w.playersPlot)),
    ),
    el("div.columns.three",
      panel("changes", w.changes.label, topics.data ? changeSummary(topics.data.topics.get(CHANGES)) : el("p.note", topics.failure ? explain(topics.failure) : w.loading)),
      unanswered.length && panel("unanswered", w.listedUnanswered, bars("unanswered", unanswered, reasonLabel)),
    ),
    el("div.columns.three",
      panel("left-out", w.leftOutByReason, bars("left-out", leftOut, reasonLabel)),
      panel("modes", w.modes, bars("modes", tally(list.servers, (server) => modeName(server.mode)), (name) => name || w.unknown)),
      panel("countries", w.countries, bars("countries", tally(list.servers, (server) => server.country), countryLabel)),
    ),
    panel("sources", w.sources, list.sources.length ? [el("p.note.age", w.healthAt(dateTime(list.time)), " (", timeAgo(list.time), ")"), sourceTable(list.sources)] : el("p.note", w.none)),
  ];
}

// changeSummary counts the changes by reason, and names the dropped servers that had been listed the longest.
function changeSummary(sections) {
  const w = words();
  if (!sections.length) return el("p.note", w.none);
  const dropped = sections
    .flatMap(({ groups }) => groups.flatMap(({ servers }) => servers))
    .filter((server) => isListed(server.was) && !isListed(server.reason))
    .sort((a, b) => b.listedFor - a.listedFor);
  const drop = (server, index) =>
    el("li",
      serverLink(server, itemKey("dropped", index)),
      el("p.history", el("b", reasonWords(server.reason).label), server.listedFor && el("span", w.listedFor(duration(server.listedFor)))),
    );
  return [
    el("p.pills", sections.map(({ reason, size }) => reasonPill(reason, size))),
    dropped.length && [el("h3", w.longestDropped), el("ul.drops", dropped.slice(0, FIRST_DROPS).map(drop))],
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

function sourceHealth({ error, failing_since, gave }) {
  const w = words();
  if (!error) return gave ? el("span.pill.good", w.worked) : el("span.pill.warn", w.gaveNothing);
  return [
    gave ? el("span.pill.warn", w.endedEarly) : el("span.pill.bad", w.failing),
    failing_since && el("span.note", ` ${w.since(dateTime(new Date(failing_since)))}`),
    el("p.error", { lang: "en" }, error),
  ];
}
