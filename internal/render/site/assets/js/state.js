// state.js keeps what the reader chose: in the address bar, so that it can be shared, and in the browser's storage.

const TYPING_PAUSE = 300;
// A link may hold no more than a field does.
const MAX_PARAMETER = 200;

const state = { view: "", q: "", mode: "", country: "", sort: "", list: "", layout: "", find: "", reason: "", match: "", lang: "" };
let stateTimer;

// Each step of the browser's history has an id, under which places keeps the reader's place when they leave it.
const places = new Map();
let step;

function startHistory() {
  // The browser would scroll before the view is drawn.
  history.scrollRestoration = "manual";
  step = history.state ?? Math.random();
  readState();
  setState();
  addEventListener("popstate", () => {
    const { lang } = state;
    leaveStep(history.state ?? Math.random());
    readState();
    // Going back does not undo a change of language.
    setState({ lang });
    drawPage(places.get(step) ?? { opened: new Map(), top: 0 });
  });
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

function stateURL() {
  const url = new URL(location.href);
  url.search = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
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
  drawPage({ opened: new Map(), top: 0, focused: document.activeElement });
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
