// state.js keeps what the reader chose: in the address bar, so that it can be shared, and in the browser's storage.

const TYPING_PAUSE = 300;
// A link may hold no more than a field does.
const MAX_PARAMETER = 200;
// Browsers keep about this many steps of history.
const REMEMBERED_PLACES = 50;

const state = { view: "", q: "", mode: "", country: "", sort: "", list: "", layout: "", find: "", reason: "", match: "", lang: "" };
let stateTimer;
// The keys of state that hold what the reader typed, each in the field of that id.
const TYPED_KEYS = ["q", "find", "match"];

// Each step of the browser's history has an id, under which places keeps the reader's place when they leave it.
let places = new Map();
let step;

// startHistory returns the place that the reader had before a reload.
function startHistory() {
  // The browser would scroll before the view is drawn.
  history.scrollRestoration = "manual";
  step = history.state ?? Math.random();
  places = recallPlaces();
  readState();
  setState();
  addEventListener("popstate", () => {
    const { lang } = state;
    leaveStep(history.state ?? Math.random());
    readState();
    // Going back does not undo a change of language.
    setState({ lang });
    drawPage(places.get(step) ?? topOfView());
  });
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
  clearTimeout(stateTimer);
  const query = new URLSearchParams(location.search);
  for (const key of Object.keys(state)) state[key] = (query.get(key) ?? "").slice(0, MAX_PARAMETER);
}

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
  Object.assign(state, changes);
  history.replaceState(step, "", stateURL());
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
  Object.assign(state, changes);
  if (stateURL().href !== location.href) {
    leaveStep(Math.random());
    history.pushState(step, "", stateURL());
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
