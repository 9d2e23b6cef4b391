// dom.js builds elements. Strings only ever become text nodes, and the page's policy forbids parsing them as markup.

const byId = (id) => document.getElementById(id);

// clean removes line breaks, and the control characters that reverse the direction of text.
const clean = (text) => text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ").replace(/\p{Bidi_Control}/gu, "");

// fill sets attributes and appends children. It leaves out children that are false, null, 0 or "".
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) {
    if (child) node.append(typeof child === "string" ? clean(child) : child);
  }
  return node;
}

// el("p.note.small", {title: "…"}, "text", child) makes an element. The attributes are optional.
function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return fill(node, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

// setText leaves an equal text alone, because a screen reader speaks an alert again whenever it is rewritten.
function setText(node, text) {
  if (node.textContent !== clean(text)) node.textContent = clean(text);
}

// setContent is setText for elements.
function setContent(node, content) {
  const drawn = el("span", [content]);
  if (node.textContent !== drawn.textContent) node.replaceChildren(...drawn.childNodes);
}

// setOptions takes [value, label] pairs. It leaves equal ones alone, so that an open menu stays open.
function setOptions(select, options, chosen) {
  const key = JSON.stringify(options);
  if (select.key !== key) select.replaceChildren(...options.map(([value, label]) => el("option", { value }, label)));
  Object.assign(select, { key, value: chosen });
}

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Copying the shapes is quicker than <use>, which builds a shadow tree for every row.
const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 20 20", "aria-hidden": true }, [...byId(`i-${name}`).cloneNode(true).children]);

const hasModifier = (event) => event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;

const labelled = (label) => ({ title: clean(label), "aria-label": clean(label) });

// The Content-Security-Policy forbids style attributes, but not properties.
function styled(node, properties) {
  for (const [name, value] of Object.entries(properties)) node.style.setProperty(name, value);
  return node;
}

// The sheet of flags has a row for each first letter and a column for each second.
function flag(code) {
  if (!isCountry(code)) return el("span.flag.none");
  const letter = (i) => code.charCodeAt(i) - "A".charCodeAt(0);
  return styled(el("span.flag", { role: "img", ...labelled(countryName(code)) }), { "--row": letter(0), "--column": letter(1) });
}

const meter = (share) => styled(el("span.meter"), { "--share": Math.min(share || 0, 1) });

const pill = (tone, label, n) => el(`span.pill.${tone}`, `${label} · ${number(n)}`);

// A URL, without the punctuation of the sentence around it, or else an e-mail address.
const LINK = /(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)])|(?:mailto:)?([\p{L}\d._+-]+@[\p{L}\d-]+(?:\.[\p{L}\d-]+)+)/iu;

// linkify makes links of the addresses in free text. split gives plain text, a URL and an e-mail address in turn.
const linkify = (text) => text.split(LINK)
  .map((part, i) => (part && i % 3 ? el("a", { href: i % 3 === 1 ? part : `mailto:${part}` }, part) : part));

// timeAgo is kept up to date by drawAge.
const timeAgo = (time) => el("time", { datetime: time.toISOString(), title: dateTime(time), "data-ago": "" }, ago(time));

let toastTimer;

async function copy(text) {
  let copied = true;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Pages on plain HTTP, such as a bucket's web site, have no navigator.clipboard.
    const focused = document.activeElement;
    const field = el("textarea.unseen", { readonly: "" });
    field.value = text;
    document.body.append(field);
    field.select();
    copied = document.execCommand("copy");
    field.remove();
    focused?.focus();
  }
  byId("toast").textContent = copied ? words().copied : words().notCopied;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 2500);
}
