// place.js keeps the reader's place while a view is drawn again, and for the Back button: what they have opened, how far
// they have scrolled, and their focus. An element that is drawn anew is known again by its data-key.

// opened holds, by a list's or a disclosure's key, how many items it shows or whether it is open.
let opened = new Map();
// awaitedItem is the data-item of an element that gets the focus as soon as it is drawn.
let awaitedItem = null;

const byData = (name, value) => currentSection().querySelector(`[data-${name}="${CSS.escape(value)}"]`);

const currentPlace = () => ({ opened, top: scrollY, focused: document.activeElement });

// drawAt draws, and then puts the reader at a place.
function drawAt({ opened: open, top, focused }, draw) {
  opened = open;
  draw();
  const awaited = awaitedItem && byData("item", awaitedItem);
  if (awaited) awaitedItem = null;
  const target = awaited || (focused?.isConnected ? focused : focused?.dataset.key && byData("key", focused.dataset.key));
  if (target && target !== document.activeElement) target.focus({ preventScroll: true });
  if (scrollY !== top) scrollTo(0, top);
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
