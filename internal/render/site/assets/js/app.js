// app.js starts the page, and shows the view that the address bar asks for.
//
// The files of this folder are joined into one script in the order of their names, and share its scope.
// Many players use Windows 7, so the script and the styles keep to what Chrome 109 and Firefox 115 know.
"use strict";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

// A view draws into its section, and returns the file that it shows, if any. failed is a key of the words.
const VIEWS = {
  servers: { draw: drawServers, section: "servers", tab: "servers", failed: "listFailed" },
  owners: { draw: drawOwners, section: "owners", tab: "owners", failed: "verdictsFailed" },
  status: { draw: drawStatus, section: "status", tab: "status", failed: "listFailed" },
  reasons: { draw: drawTopic, section: "topic", tab: "status", failed: "verdictsFailed" },
  changes: { draw: drawTopic, section: "topic", tab: "status", failed: "verdictsFailed" },
};

// The operator's settings, from index.html.
const settings = document.body.dataset;

// shownCrawl is the time of the data on the screen.
let shownCrawl;

document.addEventListener("DOMContentLoaded", () => {
  document.documentElement.style.setProperty("--flags", `url("${new URL(settings.flags, location.href)}")`);
  const place = startHistory();
  startPlace();
  startTheme();
  startSetup();
  startServers();
  startOwners();
  startTopic();
  byId("language").addEventListener("click", () => {
    const lang = language() === "en" ? "ru" : "en";
    remember("lang", lang);
    setState({ lang });
    drawPage();
  });
  byId("retry").addEventListener("click", () => refresh(0));
  byId("newer").addEventListener("click", () => drawPage());
  document.addEventListener("click", followClick);
  document.addEventListener("keydown", focusSearch);
  document.addEventListener("visibilitychange", () => keepFresh(0));
  setInterval(keepFresh, MINUTE, FRESH_FOR);

  byId("unstarted").remove();
  byId("app").hidden = false;
  drawPage(place);
});

function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const paint = (theme) => {
    document.documentElement.dataset.theme = theme;
    byId("theme").setAttribute("aria-pressed", theme === "dark");
  };
  const systemTheme = () => (system.matches ? "dark" : "light");
  const follow = () => paint(recall("theme") || systemTheme());
  system.addEventListener("change", follow);
  byId("theme").addEventListener("click", () => {
    const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    // Choosing the system's theme clears the stored choice, so the page follows the system again.
    remember("theme", theme === systemTheme() ? "" : theme);
    paint(theme);
  });
  follow();
}

function keepFresh(age) {
  if (document.hidden) return;
  refresh(age);
  if (hasNewer()) drawUnasked();
  else keepRowsStill(drawAge);
}

// drawUnasked draws data that came in the background, without moving the rows that the reader points at.
function drawUnasked() {
  if (!isPointingAtRows()) takeNewer();
  keepRowsStill(drawView);
}

// lastingState is the choices that apply to every view. Each link carries them, so that a new tab keeps them.
const lastingState = () => ({ list: state.list, layout: state.layout, lang: state.lang });

// viewLink returns the attributes of a link within the page.
const viewLink = (query) => ({ href: `?${toQuery({ ...query, ...lastingState() })}`, "data-view": query.view });

function followClick(event) {
  const copier = event.target.closest("[data-copy]");
  if (copier) copy(copier.dataset.copy);

  const link = event.target.closest("a[data-view]");
  if (!link || hasModifier(event)) return;
  event.preventDefault();
  // Safari does not focus a clicked link, but the Back button has to return the focus to it.
  link.focus({ preventScroll: true });
  // The link's URL has only the shareable part of a search.
  const typed = link.id === "ask" && { find: state.q };
  goTo({ view: "", reason: "", match: "", ...Object.fromEntries(new URL(link.href).searchParams), ...typed });
  // If the new view hides the link, the focus moves to the view's heading.
  if (document.activeElement === document.body || !document.activeElement.offsetParent) currentSection().querySelector("h2")?.focus({ preventScroll: true });
}

function focusSearch(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  const field = currentSection().querySelector("input");
  if (field) event.preventDefault();
  field?.focus();
}

const currentView = () => own(VIEWS, state.view) ?? VIEWS.servers;
const currentSection = () => byId(`view-${currentView().section}`);

// drawPage draws what depends on the language and the address bar, and then the view.
function drawPage(place = currentPlace()) {
  translatePage();
  for (const section of document.querySelectorAll("main > section")) section.hidden = section !== currentSection();
  for (const tab of document.querySelectorAll("header nav a")) {
    const { view } = tab.dataset;
    tab.href = viewLink({ view: view === "servers" ? "" : view }).href;
    tab.setAttribute("aria-current", view === currentView().tab ? "page" : "false");
  }
  for (const key of TYPED_KEYS) byId(key).value = state[key];
  byId("operator").replaceChildren(...waysToOperator());
  takeNewer();
  retryFailed();
  drawView(place);
}

function drawView(place = currentPlace()) {
  drawAt(place, () => {
    filesInUse.clear();
    const { data, failure } = currentView().draw() ?? {};
    byId("failure").hidden = !failure;
    if (failure) setText(byId("failure-text"), `${words()[currentView().failed]} ${explain(failure)}`);
    byId("newer").hidden = !hasNewer();
    shownCrawl = data?.time;
    drawAge();
    // Until its data has come, the page cannot tell whether the search in a shared link is public.
    if (data && data.complete !== false) updateURL();
  });
}

function drawAge() {
  const limit = Number(settings.staleMs);
  const stale = limit > 0 && Date.now() - shownCrawl > limit;
  setText(byId("stale"), stale ? words().stale(dateTime(shownCrawl)) : "");
  byId("stale").hidden = !stale;
  document.body.classList.toggle("stale", stale);
  for (const node of currentSection().querySelectorAll("time[data-ago]")) setText(node, ago(new Date(node.dateTime)));
}
