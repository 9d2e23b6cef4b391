// language.js chooses the language, and writes numbers, times, countries and modes in it.

// The client's display names, by identifier. It matches identifiers in any case and never translates the names.
const MODE_NAMES = new Map(Object.entries({
  public: "Public", deathmatch: "CSDM", gungame: "GunGame", zombie: "Zombie Mod", deathrun: "Deathrun", surf: "Surf",
  jailbreak: "JailBreak", knife: "Knife", awp: "AWP", hideandseek: "Hide'n'Seek", kreedz: "KZ/Bhop", aim: "Aim",
  warcraft: "War3FT", basebuilder: "Base Builder", mix: "CW/MIX", special: "Special",
}));

// What Russian players call the modes. A search knows these words in both languages.
const RUSSIAN_MODES = new Map(Object.entries({
  public: "паблик классика", deathmatch: "дезматч ксдм", gungame: "гангейм", zombie: "зомби мод", deathrun: "дезран",
  surf: "сёрф", jailbreak: "джейлбрейк джайл побег тюрьма", knife: "ножи ножевой", awp: "авп", hideandseek: "прятки",
  kreedz: "кз бхоп паркур", aim: "аим", warcraft: "варкрафт", basebuilder: "бейсбилдер строители", mix: "микс кв",
  special: "особый",
}));

let locale;

function language() {
  const wishes = [state.lang, recall("lang"), ...navigator.languages];
  return wishes.map((tag) => tag?.toLowerCase().split("-")[0]).find((code) => code === "en" || code === "ru") ?? "en";
}

function translatePage() {
  const code = language();
  // The reader's own variety, such as en-GB, decides how dates are written.
  const tag = navigator.languages.find((wish) => new RegExp(`^${code}-[A-Z]{2}$`).test(wish)) ?? code;
  if (tag === locale?.tag) return;
  locale = {
    tag,
    language: code,
    words: code === "ru" ? RUSSIAN : ENGLISH,
    numbers: new Intl.NumberFormat(tag),
    plurals: new Intl.PluralRules(tag),
    collator: new Intl.Collator(tag, { numeric: true }),
    regions: new Intl.DisplayNames(tag, { type: "region" }),
    relative: new Intl.RelativeTimeFormat(tag),
    dateTimes: new Intl.DateTimeFormat(tag, { dateStyle: "medium", timeStyle: "short" }),
    days: new Intl.DateTimeFormat(tag, { day: "numeric", month: "short" }),
    hours: new Intl.DateTimeFormat(tag, { weekday: "short", hour: "numeric", minute: "2-digit" }),
    // clock writes a time of day that is given as milliseconds since midnight.
    clock: new Intl.DateTimeFormat(tag, { timeStyle: "short", timeZone: "UTC" }),
    units: Object.fromEntries(["minute", "hour", "day"].map((unit) => [unit, new Intl.NumberFormat(tag, { style: "unit", unit, unitDisplay: "long" })])),
  };
  document.documentElement.lang = code;
  for (const node of document.querySelectorAll("[data-text]")) node.textContent = words()[node.dataset.text];
  for (const node of document.querySelectorAll("[data-label]")) {
    const label = words()[node.dataset.label];
    node.setAttribute("aria-label", label);
    if (node.matches("input")) node.placeholder = label;
    if (node.matches("button")) node.title = label;
  }
}

const words = () => locale.words;

// own looks up a key that comes from data, and so may be an inherited one such as "constructor".
const own = (table, key) => (Object.hasOwn(table, key) ? table[key] : undefined);

// A reason that a later release added shows as its own word.
const reasonWords = (reason) => own(words().reasons, reason) ?? { label: reason, ...words().unknownReason };

const number = (n) => locale.numbers.format(n);
const dateTime = (time) => locale.dateTimes.format(time);
const count = (n, forms) => `${number(n)}\u00a0${forms[locale.plurals.select(n)] ?? forms.other}`;

// Rounding down keeps 100% for servers that never missed.
const percent = (share) => `${Math.floor(share * 100 + 1e-9)}%`;

const modeName = (mode) => MODE_NAMES.get(mode.toLowerCase()) ?? mode;
const modeWords = (mode) => `${mode} ${modeName(mode)} ${RUSSIAN_MODES.get(mode.toLowerCase()) ?? ""}`;
const isCountry = (code) => /^[A-Z]{2}$/.test(code);
const countryName = (code) => (isCountry(code) ? locale.regions.of(code) : code);

const wordsOfCountries = new Map();

// countryWords returns a country's names in both languages, folded for a search, each word after a blank.
function countryWords(code) {
  if (!isCountry(code)) return "";
  const nameIn = (tag) => fold(` ${new Intl.DisplayNames(tag, { type: "region" }).of(code)}`);
  if (!wordsOfCountries.has(code)) wordsOfCountries.set(code, nameIn("en") + nameIn("ru"));
  return wordsOfCountries.get(code);
}

// inUnits returns a number of minutes as an amount of the unit that suits it.
function inUnits(minutes) {
  if (minutes < 120) return [minutes, "minute"];
  return minutes < 48 * 60 ? [Math.floor(minutes / 60), "hour"] : [Math.floor(minutes / (24 * 60)), "day"];
}

function duration(minutes) {
  const [amount, unit] = inUnits(minutes);
  return locale.units[unit].format(amount);
}

function ago(time) {
  const [amount, unit] = inUnits(Math.floor((Date.now() - time) / MINUTE));
  return amount < 1 ? words().justNow : locale.relative.format(-amount, unit);
}

function timeZoneName() {
  const parts = new Intl.DateTimeFormat("en", { timeZoneName: "shortOffset" }).formatToParts();
  return parts.find(({ type }) => type === "timeZoneName").value.replace("GMT", "UTC");
}
