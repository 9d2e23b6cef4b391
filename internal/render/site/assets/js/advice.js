// advice.js tells an owner what would help, and offers only the ways to the operator that this list has.

// Below this uptime, a server is told that its outages cost it places.
const STEADY_UPTIME = 0.9;

function nextSteps(server) {
  const w = words();
  const reason = reasonWords(server.reason);
  const remedies = new Set(decidingSignals(server).map((signal) => signalWords(signal)?.remedy));
  const drawbacks = server.reason === "ok" && !hasSign(server) ? rankDrawbacks(server) : [];
  // A sign on a server that answers is all that its owner has to deal with.
  const { next, appeal } = server.reason === "ok" && hasSign(server) ? w.doubted : reason;
  const steps = [...remedies, ...drawbacks].filter(Boolean);
  const ways = waysToOperator();
  return el("section.next",
    el("h4", drawbacks.length ? w.rankTitle : w.nextTitle),
    steps.length && el("ul", steps.map((text) => el("li", text))),
    !drawbacks.length && el("p", server.game ? w.games[gameKind(server.game)].next : next),
    appeal && ways.length && [el("p", appeal), ...ways],
    overrideEntry(server),
  );
}

// rankDrawbacks says what holds a listed server down, and what would lift it.
function rankDrawbacks(server) {
  const w = words();
  return [
    server.password && w.drawbacks.password,
    server.slots > 0 && server.players >= server.slots && w.drawbacks.full,
    server.humans === 0 && w.drawbacks.empty,
    server.firstSeen && server.crawl - server.firstSeen < DAY && w.drawbacks.firstDay,
    server.uptime !== null && server.uptime < STEADY_UPTIME && w.drawbacks.uptime(percent(server.uptime)),
  ].filter(Boolean);
}

// overrideEntry is what the owner can ask for and the operator can paste.
function overrideEntry(server) {
  const { reason, ip, address, country, mode } = server;
  let settings;
  if (FAKE_REASONS.includes(reason) || hasSign(server)) settings = ["exempt: true"];
  else if (SILENT_REASONS.includes(reason) && reason !== "pinned") settings = ["pin: true"];
  else if (isListed(reason)) settings = [`country: ${country || "DE"}`, `game_mode: ${mode || "Public"}`];
  else return null;
  // A farm is judged as a whole, so its exemption covers every port.
  const lines = ["servers:", `  - address: ${reason === "farm" ? `${ip}/32` : address}`, ...settings.map((line) => `    ${line}`)];
  const entry = el("pre");
  entry.textContent = lines.map(clean).join("\n");
  return disclosure(`entry ${address}`, words().forOperator, entry);
}

// The footer has the contact and the repository, if the operator gave them.
const footerCopy = (id) => byId(id) && [...byId(id).cloneNode(true).childNodes];

function waysToOperator() {
  return ["contact", "repository"].filter(byId).map((id) => el("p.way", `${words()[id]} `, footerCopy(id)));
}

function wayIn(title, why) {
  const w = words().wayIn;
  const ways = [
    "asksMasters" in document.body.dataset && w.masters,
    byId("repository") && [`${w.repository} `, ...footerCopy("repository")],
    byId("contact") && [`${w.contact} `, ...footerCopy("contact")],
  ].filter(Boolean);
  const steps = [w.check, ways.length > 1 ? [w.anyOf, el("ul", ways.map((way) => el("li", way)))] : ways[0], w.then];
  return el("article.card.way-in",
    el("h3", title),
    why && el("p.why", why),
    ways.length ? el("ol.steps", steps.map((step) => el("li", step))) : el("p", w.closed),
  );
}
