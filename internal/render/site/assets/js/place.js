// place.js keeps the reader's place while a view is drawn again, over a reload, and for the Back button: what they have
// opened, how far they have scrolled, and their focus. A redrawn element is found again by its data-key.

// A second click this soon and this near belongs to a double click or a double tap.
const DOUBLE_CLICK_TIME = 500;
const DOUBLE_CLICK_PIXELS = 30;
// A touch screen has no hover, so the reader counts as pointing at the rows for this long after a touch.
const TOUCH_LINGERS = 30_000;
const ROWS = "#rows, .matches tbody, #sections";

// opened holds, by a list's or a disclosure's key, how many items it shows or whether it is open.
let opened = new Map();
// focusKey is the data-key of the element that has the focus in the place that is being drawn.
let focusKey;
// awaitedItem is the data-item of an element that gets the focus as soon as it is drawn.
let awaitedItem = null;
// awaitedPlace is a place that cannot be reached until its view has loaded.
let awaitedPlace = null;
let lastClick = null;
// lastTouch is null while the reader uses a mouse.
let lastTouch = null;

function startPlace() {
  for (const type of ["pointerdown", "wheel", "keydown"]) addEventListener(type, () => (awaitedPlace = null), { passive: true });
  for (const type of ["pointerdown", "pointermove"]) {
    addEventListener(type, (event) => (lastTouch = event.pointerType === "mouse" ? null : Date.now()));
  }
  addEventListener("click", ignoreStrayClick, { capture: true });
}

// ignoreStrayClick drops the second half of a double click if the first half put something else under the pointer.
function ignoreStrayClick(event) {
  // Skip clicks made with the keyboard, whose detail is 0, and those that a label repeats on its control.
  if (!event.detail || event.target.closest("label")) return;
  const { target, timeStamp, clientX: x, clientY: y } = event;
  const isSecond = timeStamp - lastClick?.timeStamp < DOUBLE_CLICK_TIME && Math.hypot(x - lastClick.x, y - lastClick.y) < DOUBLE_CLICK_PIXELS;
  if (isSecond && lastClick.control && !lastClick.control.contains(target)) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastClick = { control: target.closest("a, button, summary"), timeStamp, x, y };
  }
}

function isPointingAtRows() {
  const rows = [...currentSection().querySelectorAll(ROWS)];
  return rows.some((node) => (lastTouch === null ? node.matches(":hover") : Date.now() - lastTouch < TOUCH_LINGERS));
}

// keepRowsStill draws, and scrolls so that a banner that comes or goes does not move the rows under the pointer.
function keepRowsStill(draw) {
  const top = () => currentSection().getBoundingClientRect().top;
  const [pointing, before] = [isPointingAtRows(), top()];
  draw();
  if (pointing && !awaitedPlace) scrollBy(0, top() - before);
}

const byData = (name, value) => value && currentSection().querySelector(`[data-${name}="${CSS.escape(value)}"]`);

const topOfView = () => ({ opened: new Map(), top: 0 });
const currentPlace = () =>
  awaitedPlace ?? { opened, top: scrollY, focused: document.activeElement, focusKey: document.activeElement?.dataset.key };

// drawAt draws, and then puts the reader at a place.
function drawAt(place, draw) {
  ({ opened, focusKey } = place);
  draw();
  const awaited = byData("item", awaitedItem);
  if (awaited) awaitedItem = null;
  const target = awaited || (place.focused?.isConnected ? place.focused : byData("key", focusKey));
  if (target && target !== document.activeElement) target.focus({ preventScroll: true });
  if (scrollY !== place.top) scrollTo(0, place.top);
  const reached = Math.abs(scrollY - place.top) <= 1 && (target || !focusKey);
  awaitedPlace = !reached && isLoading() ? place : null;
}

const itemKey = (listKey, index) => `${listKey} ${index}`;

// showMore lengthens a list, and moves the focus to its first new item.
function showMore(listKey, shown, step) {
  opened.set(listKey, shown + step);
  awaitedItem = itemKey(listKey, shown);
  drawView();
}

function moreButton(listKey, shown, step, label) {
  const button = el("button.more", { type: "button", "data-key": `${listKey} more` }, label);
  button.addEventListener("click", () => showMore(listKey, shown, step));
  return button;
}

function disclosure(key, summary, content, startsOpen = false) {
  const details = el("details", el("summary", { "data-key": key }, summary), content);
  details.open = opened.get(key) ?? startsOpen;
  details.firstChild.addEventListener("click", () => opened.set(key, !details.open));
  return details;
}
