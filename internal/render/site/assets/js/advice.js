// advice.js tells an owner what would help, and offers only the ways to the operator that this list has.

// Below this uptime, a server is told that its outages cost it places.
const STEADY_UPTIME = 0.9;

// adviceFor returns {next, appeal, entry}: what the owner can do, what they can ask the operator for, and the lines
// that grant it in the operator's configuration.
function adviceFor(server) {
  const w = words();
  const { reason, country, mode } = server;
  const usual = reasonWords(reason);
  if (SILENT_REASONS.includes(reason)) {
    const entry = reason === "pinned" ? null : ["pin: true"];
    if (server.banned) return { ...usual, next: w.banned.next, entry };
    return server.mostlySilent && reason !== "witnessed" ? { next: w.mostlySilent } : { ...usual, entry };
  }
  if (hasSign(server)) return { ...w.doubted, entry: ["exempt: true"] };
  if (FAKE_REASONS.includes(reason)) return { ...usual, entry: ["exempt: true"] };
  if (reason === "ok") return { ...usual, entry: [`country: ${country || "DE"}`, `game_mode: ${mode || "Public"}`] };
  return { ...usual, next: gameWords(server)?.remedy ?? usual.next };
}

function nextSteps(server) {
  const w = words();
  const { next, appeal, entry } = adviceFor(server);
  const remedies = decidingSignals(server).filter(signalWords)
    .map((signal) => fillIn(signalWords(signal).remedy, { farmPorts: settings.farmPorts }));
  const fine = server.reason === "ok" && !hasSign(server);
  const drawbacks = fine ? rankDrawbacks(server) : [];
  const steps = [
    server.removedAt && w.unnamed(dateTime(server.removedAt)),
    ...remedies,
    ...drawbacks,
    server.name.includes("\ufffd") && w.notUTF8,
  ].filter(Boolean);
  const ways = waysToOperator();
  return el("section.next",
    el("h4", drawbacks.length && drawbacks.length === steps.length ? w.rankTitle : w.nextTitle),
    steps.length && el("ul", steps.map((text) => el("li", text))),
    // A server that is fine is told that nothing is needed, unless something is.
    !(fine && steps.length) && el("p", next),
    appeal && ways.length && [el("p", appeal), ...ways],
    entry && overrideEntry(server, entry),
  );
}

// rankDrawbacks says what holds a listed server down, and what would lift it.
function rankDrawbacks({ placement, popularity, uptime }) {
  const w = words().drawbacks;
  if (placement === "top" || placement === "seeds") return [];
  return [
    own(w.placements, placement),
    !popularity && w.empty,
    uptime !== null && uptime < STEADY_UPTIME && w.uptime(percent(uptime)),
  ].filter(Boolean);
}

// pre keeps its line breaks, which el would clean away.
const pre = (lines) => Object.assign(el("pre"), { textContent: lines.map(clean).join("\n") });

// overrideEntry is what the owner can ask for and the operator can paste.
function overrideEntry({ reason, ip, address }, entry) {
  // A farm is judged as a whole, so its exemption covers every port.
  const lines = ["servers:", `  - address: ${reason === "farm" ? `${ip}/32` : address}`];
  return disclosure(`entry ${address}`, words().forOperator, pre([...lines, ...entry.map((line) => `    ${line}`)]));
}

// tagsBlock says what a server's sv_tags did, and how to set them. It starts open if the server has some.
function tagsBlock({ address, mode, country, tags }) {
  const w = words().tags;
  const outcome = (key, wanted, got) => wanted && (wanted === got ? w.decided[key] : w.overruled)(`${key}:${wanted}`);
  const outcomes = [
    outcome("mode", tags?.mode?.toLowerCase(), mode.toLowerCase()),
    outcome("country", tags?.country?.toLowerCase(), country.toLowerCase()),
    tags?.unknown_mode && w.unknownMode(`mode:${tags.unknown_mode}`),
    tags?.unknown_country && w.unknownCountry(`country:${tags.unknown_country}`),
  ].filter(Boolean);
  // The line is pasted into server.cfg, so it takes only values that the page knows.
  const knownMode = MODE_NAMES.has(mode.toLowerCase()) ? mode : "public";
  const line = `sv_tags "mode:${knownMode},country:${isCountry(country) ? country : "de"}"`.toLowerCase();
  return el("section.tags", disclosure(`tags ${address}`, w.title, el("div.next",
    outcomes.length && el("ul", outcomes.map((text) => el("li", text))),
    el("p", w.how),
    pre([line]),
    el("p.note", `${w.modes} ${[...MODE_NAMES.keys()].join(", ")}. ${w.unlisted}`),
    el("p.note", w.limits),
  ), outcomes.length > 0));
}

const webLink = (href, text = href) => el("a", { href }, text);

function waysToOperator() {
  const { contact, repository } = settings;
  return [
    contact.trim() && el("p.way.contact", `${words().contact} `, linkify(contact.trim())),
    repository && el("p.way", `${words().repository} `, webLink(repository)),
  ].filter(Boolean);
}

// newIssueURL opens GitHub's form for an issue, with the address as its title if there is one.
function newIssueURL(address) {
  const title = address && (address.port ? address.text : `${address.text}:27015`);
  return `${settings.issues.replace(/\/+$/, "")}/issues/new${title ? `?${new URLSearchParams({ title })}` : ""}`;
}

// address is {port, text}, if the reader has given one.
function wayIn(title, why, address) {
  const w = words().wayIn;
  const { issues, signUp, repository, contact } = settings;
  const approval = "needsApproval" in settings ? w.approval : w.noApproval;
  const ways = [
    issues && [webLink(newIssueURL(address), w.issue), ` ${w.issueTitle} ${approval}`],
    signUp && webLink(signUp, w.signUp),
    "asksMasters" in settings && w.masters,
    repository && [`${w.repository} `, webLink(repository)],
    contact.trim() && [`${w.contact} `, linkify(contact.trim())],
  ].filter(Boolean);
  const steps = [w.check, ways.length > 1 ? [w.anyOf, el("ul", ways.map((way) => el("li", way)))] : ways[0], w.then];
  return el("article.card.way-in",
    el("h3", title),
    why && el("p.why", why),
    ways.length ? el("ol.steps", steps.map((step) => el("li", step))) : el("p", w.closed),
  );
}
