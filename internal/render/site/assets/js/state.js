// state.js keeps what the reader chose: in the address bar, so that it can be shared, and in the browser's storage.

const TYPING_PAUSE = 300;
// A link may hold no more than a field does.
const MAX_PARAMETER = 200;
// Browsers keep about this many steps of history.
const REMEMBERED_PLACES = 50;

const state = { view: "", q: "", mode: "", country: "", sort: "", list: "", layout: "", find: "", reason: "", match: "", lang: "" };
// stateTimer is set while typed text waits to be written to the address bar.
let stateTimer;
// The keys of state that hold what the reader typed, each in the field of that id. The URL has only their shareable
// part, so the history entry keeps them whole for a reload and the Back button.
const TYPED_KEYS = ["q", "find", "match"];

// step is the id of the current history entry. places has the reader's place in each entry that they have left.
let places = new Map();
let step;

// startHistory returns the place that the reader had before a reload.
function startHistory() {
  // The browser would scroll before the view is drawn.
  history.scrollRestoration = "manual";
  step = history.state?.step ?? Math.random();
  places = recallPlaces();
  readState();
  history.replaceState(historyEntry(), "");
  addEventListener("popstate", () => {
    const { lang } = state;
    leaveStep(history.state?.step ?? Math.random());
    readState();
    // Going back does not undo a change of language.
    setState({ lang });
    drawPage(places.get(step) ?? topOfView());
  });
  // Enter, or leaving the field, ends the wait for a pause in typing.
  for (const key of TYPED_KEYS) byId(key).addEventListener("change", () => setState());
  // A phone may discard a hidden page without a pagehide.
  addEventListener("pagehide", rememberPlaces);
  document.addEventListener("visibilitychange", () => document.hidden && rememberPlaces());
  return places.get(step) ?? topOfView();
}

function leaveStep(next) {
  places.set(step, currentPlace());
  awaitedItem = null;
  step = next;
}

function readState() {
  const query = new URLSearchParams(location.search);
  for (const key of Object.keys(state)) state[key] = (query.get(key) ?? "").slice(0, MAX_PARAMETER);
  Object.assign(state, history.state?.typed);
}

const historyEntry = () => ({ step, typed: Object.fromEntries(TYPED_KEYS.map((key) => [key, state[key]])) });

// toQuery makes the query of every link and of the address bar, so that none can hold a pasted password.
function toQuery(values) {
  const pairs = Object.entries(values).map(([key, value]) => [key, TYPED_KEYS.includes(key) ? shareable(value) : value]);
  return new URLSearchParams(pairs.filter(([, value]) => value));
}

function stateURL() {
  const url = new URL(location.href);
  url.search = toQuery(state);
  return url;
}

function setState(changes) {
  clearTimeout(stateTimer);
  stateTimer = null;
  Object.assign(state, changes);
  history.replaceState(historyEntry(), "", stateURL());
}

// updateURL follows a search, which decides whether its text is shareable.
function updateURL() {
  if (!stateTimer && stateURL().href !== location.href) setState();
}

// Browsers limit how often the address may change, so typing waits for a pause.
function setStateSoon(changes) {
  clearTimeout(stateTimer);
  Object.assign(state, changes);
  stateTimer = setTimeout(setState, TYPING_PAUSE);
}

// goTo makes a step that the Back button undoes.
function goTo(changes) {
  setState();
  if (Object.keys(changes).some((key) => changes[key] !== state[key])) {
    Object.assign(state, changes);
    leaveStep(Math.random());
    history.pushState(historyEntry(), "", stateURL());
  }
  drawPage({ ...currentPlace(), ...topOfView() });
}

// Storage throws where the reader has blocked it. The choice then lasts as long as the page.
function remember(key, value) {
  try {
    localStorage.setItem(`rollcall-${key}`, value);
  } catch {}
}

function recall(key) {
  try {
    return localStorage.getItem(`rollcall-${key}`);
  } catch {
    return null;
  }
}

function rememberPlaces() {
  places.set(step, currentPlace());
  const plain = [...places].slice(-REMEMBERED_PLACES).map(([id, { opened, top, focusKey }]) => [id, [...opened], top, focusKey]);
  try {
    sessionStorage.setItem("rollcall-places", JSON.stringify(plain));
  } catch {}
}

function recallPlaces() {
  try {
    const plain = JSON.parse(sessionStorage.getItem("rollcall-places"));
    return new Map(plain.map(([id, opened, top, focusKey]) => [id, { opened: new Map(opened), top, focusKey }]));
  } catch {
    return new Map();
  }
}
