// records.js reads the files that hold verdicts, which record.go, packer.go, hosts.go and topics.go write.

const RECORD_NUMBERS = [
  "port", "ip", "players", "slots", "humans", "place", "uptime", "since", "firstSeen", "lastSeen", "confirmed", "listedFor",
  "password", "doubted", "exempt", "mirrorCount",
];
const RECORD_TEXTS = [
  "name", "map", "reason", "was", "evidence", "signals", "grounds", "other", "game", "mode", "country",
  "handshake", "sources", "busy", "mirrors",
];
const HOST_CLASSES = 47;

// unpacker returns a function that reads one series of records, in their order.
function unpacker(crawl) {
  const fields = [...RECORD_NUMBERS, ...RECORD_TEXTS];
  const record = Object.fromEntries(fields.map((field, i) => [field, i < RECORD_NUMBERS.length ? 0 : ""]));
  const texts = [];
  return (packed) => {
    let next = 1;
    fields.forEach((field, i) => {
      if (!((packed[0] >> i) & 1)) return;
      const value = packed[next++];
      if (typeof value === "string") texts.push(value);
      record[field] = i >= RECORD_NUMBERS.length && typeof value === "number" ? texts[value] : value;
    });
    return toServer(record, crawl);
  };
}

function toServer(record, crawl) {
  const time = (minutes) => (minutes < 0 ? null : new Date(crawl - minutes * MINUTE));
  const items = (text) => (text ? text.split(",") : []);
  const [appID, protocol, ...folder] = items(record.game);
  const ip = [24, 16, 8, 0].map((shift) => (record.ip >>> shift) & 255).join(".");
  return {
    ...record,
    crawl,
    ip,
    address: `${ip}:${record.port}`,
    hostClass: (record.ip >>> 0) % HOST_CLASSES,
    country: record.country.toUpperCase(),
    humans: known(record.humans),
    uptime: toShare(record.uptime),
    listedFor: known(record.listedFor),
    since: time(record.since), firstSeen: time(record.firstSeen), lastSeen: time(record.lastSeen), confirmed: time(record.confirmed),
    signals: items(record.signals).map((signal) => signal.split(" ")).map(([code, n, of]) => ({ code, n: Number(n), of: Number(of) })),
    grounds: items(record.grounds),
    game: record.game && { appID, protocol, folder: folder.join(",") },
    busy: items(record.busy).map((tenths) => (tenths < 0 ? null : tenths / 10)),
    mirrors: items(record.mirrors),
  };
}

const toHosts = ({ time, count, servers }) => ({ time, count, servers: servers.map(unpacker(time)) });

// needHosts returns the file that holds one class of IP addresses. The number of files may have changed since index.html
// was written, so it follows the count that each file states. The first file always exists.
function needHosts(hostClass) {
  const tried = new Set();
  let count = Number(document.body.dataset.hostFiles);
  for (let index = hostClass % count; !tried.has(index); index = hostClass % count) {
    tried.add(index);
    const file = need(`hosts-${index}`, toHosts);
    if (isMissing(file) && index > 0) count = 1;
    else if (!file.data || hostClass % file.data.count === index) return file;
    else count = file.data.count;
  }
  return { failure: new LoadError("release") };
}

const needHost = (ip) => needHosts(ipNumber(ip) % HOST_CLASSES);

// needAllHosts returns the files of all classes as one, with the time of the oldest.
function needAllHosts() {
  const parts = Array.from({ length: HOST_CLASSES }, (_, hostClass) => needHosts(hostClass));
  const failure = parts.find((file) => file.failure)?.failure;
  if (parts.some((file) => !file.data)) return { failure };
  // Files of two crawls may overlap, so each gives only the classes that it was asked for.
  const servers = [...new Set(parts)].flatMap((file) => file.data.servers.filter((server) => parts[server.hostClass] === file));
  return { failure, data: { servers, time: new Date(Math.min(...parts.map((file) => file.data.time))) } };
}

function toTopics({ time, topics }) {
  const toSection = ({ reason, size, groups }) => {
    const unpack = unpacker(time);
    return { reason, size, groups: groups.map(([size, original, ...records]) => ({ size, original, servers: records.map(unpack) })) };
  };
  return { time, topics: new Map(Object.entries(topics).map(([name, sections]) => [name, sections.map(toSection)])) };
}

// topics.json has the start of every topic. One that is cut there has a file of its own.
const needTopicStarts = () => need("topics", toTopics);
const needWholeTopic = (name) => need(`topic-${name}`, toTopics);
