// topics.js shows many servers at once: those that have one reason, or those whose reason changed in the last day.
// They come grouped and ordered as in crawl report, with the likeliest mistakes first.

const CHANGES = "changes";
const FIRST_GROUPS = 20;
const FIRST_OF_GROUP = 3;
// The changes have a section for each reason, so each starts shorter.
const FIRST_CHANGED_GROUPS = 5;
const MORE_GROUPS = 200;
const MORE_OF_GROUP = 1000;

function startTopic() {
  byId("match").addEventListener("input", () => {
    setStateSoon({ match: byId("match").value });
    opened.clear();
    drawView();
  });
}

const topicLink = (name) => ({ ...viewLink(name === CHANGES ? { view: "changes" } : { view: "reasons", reason: name }), "data-key": `topic ${name}` });
const sizeOf = (parts) => parts.reduce((sum, { size }) => sum + size, 0);
const isCut = ({ size, groups }) => groups.reduce((sum, { servers }) => sum + servers.length, 0) < size;

function drawTopic() {
  const w = words();
  const name = state.view === "changes" ? CHANGES : state.reason;
  const starts = needTopicStarts();
  const start = starts.data?.topics.get(name) ?? [];
  const whole = start.some(isCut) && (state.match || opened.size) ? needWholeTopic(name) : null;
  const file = { data: whole?.data ?? starts.data, failure: starts.failure ?? (whole && isMissing(whole) ? new LoadError("release") : whole?.failure) };
  const sections = (file.data?.topics.get(name) ?? []).map(matchingPart).filter(({ size }) => size);

  const about = name === CHANGES ? w.changes : own(w.reasons, name) ?? (start.length ? reasonWords(name) : w.pickReason);
  setText(byId("topic-title"), about.label);
  setText(byId("topic-why"), about.why);
  byId("topic-links").replaceChildren(...topicLinks(starts.data?.topics ?? new Map(), name));
  // On a phone the links are a strip, which scrolls to the current one.
  const current = byId("topic-links").querySelector("[aria-current=page]");
  if (current) byId("topic-links").scrollLeft = current.offsetLeft - (innerWidth - current.offsetWidth) / 2;
  byId("match").parentElement.hidden = !start.length && !state.match;

  let status = "";
  if (!(whole ?? starts).data) status = file.failure ? "" : w.loading;
  else if (about !== w.pickReason) status = `${count(sizeOf(sections), w.serverCount)}. ${w.verdictsOf(dateTime(file.data.time))}`;
  setText(byId("topic-status"), status);
  byId("sections").replaceChildren(...sections.map((section) => sectionCard(section, name === CHANGES)));
  return file;
}

function topicLinks(topics, current) {
  return [...topics]
    .sort(([a, ofA], [b, ofB]) => (b === CHANGES) - (a === CHANGES) || isListed(a) - isListed(b) || sizeOf(ofB) - sizeOf(ofA))
    .map(([name, sections]) =>
      el("a.tab", { ...topicLink(name), "aria-current": name === current ? "page" : "false" },
        name === CHANGES ? words().changes.short : reasonWords(name).label, " ", el("b", number(sizeOf(sections)))),
    );
}

// matchingPart keeps the servers that match the search box, and all mirrors of an original that does.
function matchingPart(section) {
  if (!state.match.trim()) return section;
  const found = new Set(search(section.groups.flatMap((group) => group.servers), state.match));
  const pasted = findAddress(state.match);
  const groups = section.groups.flatMap(({ original, servers }) => {
    const kept = pasted && [original, original.split(":")[0]].includes(pasted.text) ? servers : servers.filter((server) => found.has(server));
    return kept.length ? [{ original, servers: kept, size: kept.length }] : [];
  });
  return { ...section, groups, size: sizeOf(groups) };
}

function sectionCard({ reason, size, groups }, changed) {
  const w = words();
  const shown = groups.slice(0, opened.get(reason) ?? (changed ? FIRST_CHANGED_GROUPS : FIRST_GROUPS));
  return el("section.card.flush.section",
    changed && el("header",
      el("h3", reasonWords(reason).label),
      el(`span.pill.${reasonTone(reason)}`, `${isListed(reason) ? w.nowListed : w.nowLeftOut} · ${number(size)}`),
    ),
    shown.map((group, index) => groupBlock(group, itemKey(reason, index))),
    sizeOf(shown) < size && el("div.under", el("p", w.shown(number(sizeOf(shown)), number(size))), moreButton(reason, shown.length, MORE_GROUPS, w.showMore)),
  );
}

function groupBlock({ size, original, servers }, key) {
  const w = words();
  if (size === 1 && !original) return el("div.group", serverEntry(servers[0], key));
  const shown = servers.slice(0, opened.get(key) ?? FIRST_OF_GROUP);
  const subject = original || servers[0].ip;
  // A farm's ports all have the same evidence, which then stands once.
  const shared = new Set(shown.map((server) => evidenceParagraph(server)?.textContent)).size === 1;
  return el("div.group",
    el("h4",
      original && `${w.mirrorsOf} `,
      el("a.mono", { ...verdictLink(subject), "data-key": key }, subject),
      el("span.note", count(size, original ? w.serverCount : w.portCount)),
    ),
    shared && evidenceParagraph(shown[0]),
    el("div.members",
      shown.map((server, index) => serverEntry(server, itemKey(key, index), !shared)),
      shown.length < size && moreButton(key, shown.length, MORE_OF_GROUP, size - shown.length > MORE_OF_GROUP ? w.showMore : w.showAll(number(size))),
    ),
  );
}

const serverLink = (server, key) =>
  el("a.who", { ...verdictLink(server.address), "data-key": key }, serverName(server) && el("bdi", serverName(server)), el("span.address", server.address));

function evidenceParagraph(server) {
  const lines = evidenceLines(server);
  return lines.length ? el("p.evidence", lines.map((line) => el("span", line))) : null;
}

function serverEntry(server, key, withEvidence = true) {
  const w = words();
  const { reason, listedFor, since, was } = server;
  return el("div.entry",
    serverLink(server, key),
    el("p.history",
      !isListed(reason) && listedFor !== null && el("b", listedFor ? w.listedFor(duration(listedFor)) : w.listedBefore),
      !server.lastSeen && el("span", whyUnseen(server)),
      since && el("span", was ? [timeAgo(since), ` · ${w.was(reasonWords(was).label)}`] : [`${w.newSince} `, timeAgo(since)]),
    ),
    withEvidence && evidenceParagraph(server),
  );
}
