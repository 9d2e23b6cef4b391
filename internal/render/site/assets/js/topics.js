// topics.js shows many servers at once: those that have one reason, have a sign, or changed in the last day.
// They come grouped and ordered as in crawl report, with the likeliest mistakes first.

const CHANGES = "changes";
const SIGNS = "signs";
// The kinds of change.go, in the order of their sections.
const CHANGE_TONES = {
  left: "bad", returned: "warn", doubted: "warn", joined: "good", stayed: "plain", stayedOut: "plain",
};
const FIRST_GROUPS = 20;
const FIRST_OF_GROUP = 3;
// The changes have a section for each kind, so each starts shorter.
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
const topicWords = (name) => own(words().topicNames, name) ?? reasonWords(name);
const shownServers = (sections) => sections.flatMap(({ groups }) => groups.flatMap(({ servers }) => servers));
const sizeOf = (parts) => parts.reduce((sum, { size }) => sum + size, 0);
const isCut = (section) => shownServers([section]).length < section.size;

function drawTopic() {
  const w = words();
  const name = state.view === "changes" ? CHANGES : state.reason;
  const starts = needOverview();
  const start = starts.data?.topics.get(name) ?? [];
  const whole = start.some(isCut) && (state.match || opened.size) ? needAllHosts() : null;
  const file = { data: whole?.data ?? starts.data, failure: starts.failure ?? whole?.failure };
  const sections = (whole?.data ? wholeSections(whole.data, name, start) : start).map(matchingPart).filter(({ size }) => size);

  const about = own(w.topicNames, name) ?? own(w.reasons, name) ?? (start.length ? reasonWords(name) : w.pickReason);
  setText(byId("topic-title"), about.label);
  setText(byId("topic-why"), about.why);
  byId("topic-links").replaceChildren(...topicLinks(starts.data?.topics ?? new Map(), name));
  // On a phone the links are a strip, which scrolls to the current one.
  const current = byId("topic-links").querySelector("[aria-current=page]");
  if (current) byId("topic-links").scrollLeft = current.offsetLeft - (innerWidth - current.offsetWidth) / 2;
  byId("match").parentElement.hidden = !start.length && !state.match;

  let status;
  if (!(whole ?? starts).data) status = !file.failure && w.loading;
  else if (about !== w.pickReason) status = [`${count(sizeOf(sections), w.serverCount)}. `, verdictsAge(file.data.time)];
  setContent(byId("topic-status"), status);
  byId("sections").replaceChildren(...sections.map((section) => sectionCard(section, name === CHANGES)));
  return file;
}

// wholeSections builds a topic from all servers, and caches it in hosts. The servers of the first screen keep their
// order, and the others follow with the longest listed first.
function wholeSections(hosts, name, start) {
  if (hosts.topic?.name === name) return hosts.topic.sections;
  const shown = shownServers(start);
  const places = new Map(shown.map(({ address }, place) => [address, place]));
  const placeOf = ({ address }) => places.get(address) ?? shown.length;
  const byPlace = (a, b) => placeOf(a) - placeOf(b) || (b.listedFor ?? -1) - (a.listedFor ?? -1);
  const belongs = ({ change, doubted, reason }) =>
    name === CHANGES ? change : name === SIGNS ? doubted : reason === name;
  const byAddress = (a, b) => (a.ipNumber ??= ipNumber(a.ip)) - (b.ipNumber ??= ipNumber(b.ip)) || a.port - b.port;
  const servers = hosts.servers.filter(belongs).sort((a, b) => byPlace(a, b) || byAddress(a, b));

  const toGroup = (servers) => ({ size: servers.length, original: originalOf(servers[0]), servers });
  const sectionOf = (server) => (name === CHANGES ? server.change : name);
  const sections = [...groupBy(servers, sectionOf)].map(([name, servers]) => {
    const groups = [...groupBy(servers, (server) => originalOf(server) ?? server.ip).values()].map(toGroup);
    groups.sort((a, b) => byPlace(a.servers[0], b.servers[0]) || b.size - a.size);
    return { name, size: servers.length, groups };
  });
  hosts.topic = { name, sections };
  return sections;
}

const originalOf = (server) => (server.reason === "mirror" ? server.signals[0]?.original : undefined);

function topicLinks(topics, current) {
  const rank = (name) => (name === CHANGES ? 0 : name === SIGNS ? 1 : isListed(name) ? 3 : 2);
  return [...topics]
    .sort(([a, ofA], [b, ofB]) => rank(a) - rank(b) || sizeOf(ofB) - sizeOf(ofA))
    .map(([name, sections]) =>
      el("a.tab", { ...topicLink(name), "aria-current": name === current ? "page" : "false" },
        topicWords(name).short ?? topicWords(name).label, " ", el("b", number(sizeOf(sections)))),
    );
}

// matchingPart keeps the servers that match the search box, and all mirrors of an original that does.
function matchingPart(section) {
  if (!state.match.trim()) return section;
  const found = new Set(search(shownServers([section]), state.match));
  const pasted = findAddress(state.match);
  const groups = section.groups.flatMap(({ original, servers }) => {
    const kept = pasted && original && [original, original.split(":")[0]].includes(pasted.text) ? servers : servers.filter((server) => found.has(server));
    return kept.length ? [{ original, servers: kept, size: kept.length }] : [];
  });
  return { ...section, groups, size: sizeOf(groups) };
}

function sectionCard({ name, size, groups }, changed) {
  const w = words();
  const shown = groups.slice(0, opened.get(name) ?? (changed ? FIRST_CHANGED_GROUPS : FIRST_GROUPS));
  return el("section.card.flush.section",
    changed && el("header", el("h3", w.changeKinds[name]), el(`span.pill.${CHANGE_TONES[name]}`, number(size))),
    shown.map((group, index) => groupBlock(group, name, itemKey(name, index))),
    sizeOf(shown) < size && el("div.under",
      el("p", w.shown(number(sizeOf(shown)), number(size))),
      moreButton(name, shown.length, MORE_GROUPS, w.showMore),
    ),
  );
}

// item is the group's position, which "Show more" moves the focus to.
function groupBlock({ size, original, servers }, section, item) {
  const w = words();
  if (size === 1 && !original) return el("div.group", serverEntry(servers[0], item));
  const subject = original ?? servers[0].ip;
  const key = `${section} of ${subject}`;
  const shown = servers.slice(0, opened.get(key) ?? FIRST_OF_GROUP);
  // A farm's ports all have the same evidence, so it is shown once for the group.
  const shared = new Set(shown.map((server) => evidenceParagraph(server)?.textContent)).size === 1;
  return el("div.group",
    el("h4",
      original && `${w.mirrorsOf} `,
      el("a.mono", { ...verdictLink(subject), "data-key": key, "data-item": item }, subject),
      el("span.note", count(size, original ? w.serverCount : w.portCount)),
    ),
    shared && evidenceParagraph(shown[0]),
    el("div.members",
      shown.map((server, index) => serverEntry(server, itemKey(key, index), !shared)),
      shown.length < size && moreButton(key, shown.length, MORE_OF_GROUP, size - shown.length > MORE_OF_GROUP ? w.showMore : w.showAll(number(size))),
    ),
  );
}

const serverLink = (server, item) =>
  el("a.who", serverLinkAttributes(server, item), serverName(server) && el("bdi", serverName(server)), el("span.address", server.address));

const listedFor = (server) => (server.listedFor < 60 ? words().listedBefore : words().listedFor(duration(Math.floor(server.listedFor / 60))));

function evidenceParagraph(server) {
  const lines = evidenceLines(server);
  return lines.length ? el("p.evidence", lines.map((line) => el("span", line))) : null;
}

function serverEntry(server, item, withEvidence = true) {
  return el("div.entry",
    serverLink(server, item),
    el("div.history",
      !isListed(server.reason) && server.listedFor !== null && el("b", listedFor(server)),
      hasSign(server) && el("b", words().doubted.label),
      !server.lastSeen && el("span", whyUnseen(server)),
      changeLines(server),
    ),
    withEvidence && evidenceParagraph(server),
  );
}
