// data.js reads the data files, which list.go, hosts.go and overview.go write. Each is an array of a head and items.

const DATA_FORMAT = 3;
const FIRST_ROWS = 50;
const HOST_FILES = 8;

function toData(text) {
  const [head, ...items] = JSON.parse(text);
  if (head.format !== DATA_FORMAT) throw new LoadError(head.format ? "release" : "damaged");
  return { ...head, time: new Date(head.crawl), items };
}

const toTime = (seconds) => (seconds ? new Date(seconds * 1000) : null);

// toServer completes a record of record.go, which leaves out whatever is empty.
function toServer(record, { time: crawl, mostlySilent }) {
  const [ip, port] = record.address.split(":");
  const { name = "", map = "", mode = "", country = "", slots = 0, players = 0, signals = [], changes = [] } = record;
  const { humans = null, uptime = null, listedFor = null, lists = [] } = record;
  return Object.assign(record, {
    crawl, ip, name, map, mode, slots, players, humans, listedFor, signals, lists, mostlySilent,
    port: Number(port),
    country: country.toUpperCase(),
    uptime: uptime === null ? null : uptime / 1000,
    firstSeen: toTime(record.firstSeen),
    lastSeen: toTime(record.lastSeen),
    graceUntil: toTime(record.graceUntil),
    removedAt: toTime(record.removedAt),
    confirmed: toTime(record.confirmed),
    changes: changes.map((change) => ({ ...change, at: new Date(change.at) })),
  });
}

const needList = () => need("list", (data) => toList(data, true), toFirstRows);

function toList({ items, ...head }, complete) {
  const servers = items.map((record, index) => Object.assign(toServer(record, head), { place: index + 1 }));
  return { ...head, servers, complete };
}

// toFirstRows returns the start of a long list, or null if that has not come yet.
function toFirstRows(soFar) {
  // The head has the first line, and each server one of its own that ends in a comma.
  const lines = soFar.split("\n", 1 + FIRST_ROWS + 1);
  if (lines.length <= 1 + FIRST_ROWS || !lines[FIRST_ROWS].endsWith("},")) return null;
  return toList(toData(`${lines.slice(0, -1).join("").slice(0, -1)}]`), false);
}

// An IP address's file also holds the servers that have this address in their name.
const hostFileOf = (ip) => ip.split(".").reduce((sum, octet) => sum + Number(octet), 0) % HOST_FILES;
const toHosts = (data) => ({ time: data.time, servers: data.items.map((record) => toServer(record, data)) });
const needHosts = (index) => need(`hosts-${index}`, toHosts);

// allHosts is the last result of needAllHosts, which every keystroke in a search would otherwise join again.
let allHosts;

// needAllHosts returns all host files as one, with the time of the oldest.
function needAllHosts() {
  const hostFiles = Array.from({ length: HOST_FILES }, (_, index) => needHosts(index));
  const failure = hostFiles.find((file) => file.failure)?.failure;
  const parts = hostFiles.map((file) => file.data);
  if (parts.includes(null)) return { failure };
  if (parts.some((part, index) => part !== allHosts?.parts[index])) {
    const servers = parts.flatMap((part, index) => part.servers.filter(({ ip }) => hostFileOf(ip) === index));
    allHosts = { parts, servers, time: new Date(Math.min(...parts.map((part) => part.time))) };
  }
  return { failure, data: allHosts };
}

const needOverview = () => need("overview", toOverview);

// The overview's topics are the changes, the signs and each reason, by name. Each has the first screen of its sections.
function toOverview({ items: reasons, changes, signs, ...head }) {
  const named = (name, section) => {
    for (const group of section.groups) group.servers = group.servers.map((record) => toServer(record, head));
    return { ...section, name };
  };
  const topics = new Map(reasons.map((section) => [section.reason, [named(section.reason, section)]]));
  const kinds = Object.keys(CHANGE_TONES).filter((kind) => changes[kind]);
  topics.set(CHANGES, kinds.map((kind) => named(kind, changes[kind])));
  if (signs.size) topics.set(SIGNS, [named(SIGNS, signs)]);
  return { ...head, reasons, topics };
}

// groupBy returns the items by their key, in the order in which the keys first appear.
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// tally returns [key, total] pairs, the largest first. Each item counts one, unless countOf says otherwise.
function tally(items, keyOf, countOf = () => 1) {
  const totalOf = (group) => group.reduce((sum, item) => sum + countOf(item), 0);
  return [...groupBy(items, keyOf)].map(([key, group]) => [key, totalOf(group)]).sort((a, b) => b[1] - a[1]);
}
