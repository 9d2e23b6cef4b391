// data.js reads what every data file starts with, and list.json, which list.go writes.

const DATA_FORMAT = 1;
const FIRST_ROWS = 50;

function toData(text) {
  const data = JSON.parse(text);
  if (data.format !== DATA_FORMAT) throw new LoadError(data.format ? "release" : "damaged");
  data.time = new Date(data.generated_at);
  if (Number.isNaN(data.time.getTime())) throw new LoadError("damaged");
  return data;
}

// The list has no filtered lists, history, sources or left_out until it is complete.
const needList = () => need("list", (data) => toList(data, true), toFirstRows);

// toFirstRows returns the start of a long list, or null if that has not come yet.
function toFirstRows(soFar) {
  // The head has the first line, and each server one of its own that ends in a comma.
  const lines = soFar.split("\n", 1 + FIRST_ROWS + 1);
  if (lines.length <= 1 + FIRST_ROWS || !lines[FIRST_ROWS].endsWith("],")) return null;
  return toList(toData(`${lines.slice(0, -1).join("").slice(0, -1)}]}`), false);
}

const toList = (data, complete) => ({ ...data, complete, servers: data.servers.map(toRow), lists: data.lists?.map(toFilteredList) });

// The files say -1 for a number that is unknown.
const known = (n) => (n < 0 ? null : n);
const toShare = (perMille) => (perMille < 0 ? null : perMille / 1000);

function toRow([address, name, map, mode, country, reason, humans, bots, slots, uptime, password], index) {
  return {
    place: index + 1, address, name, map, mode, country: country.toUpperCase(), reason, bots, slots, password,
    humans: known(humans),
    uptime: toShare(uptime),
  };
}

function toFilteredList(list) {
  const bits = atob(list.members);
  return { ...list, has: ({ place }) => Boolean((bits.charCodeAt((place - 1) >> 3) >> ((place - 1) & 7)) & 1) };
}

// tally returns [key, count] pairs, the commonest first.
function tally(items, keyOf) {
  const counts = new Map();
  for (const item of items) {
    const key = keyOf(item);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]);
}
