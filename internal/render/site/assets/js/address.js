// address.js finds a server's address in whatever a reader pastes.

// The IPv4 networks that package address does not call public.
const NOT_PUBLIC = [
  "0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24",
  "192.88.99.0/24", "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3",
];

// An IP address that is no part of a word or of a longer number, and perhaps its port. Without a colon or the word
// "port", only 27000 to 27999 count as a port, because any other number may be a password.
const ADDRESS = /(?:^|[^\p{L}\d.]|ip)(\d{1,3}(?:\.\d{1,3}){3})(?!\.?\d)(?:(?:\s*:\s*|[\s,;&]*(?:port|порт)[\s:=]*)(\d+)|[\s/_-]+(27\d{3})(?![\p{L}\d]))?/gu;

// A host name counts as an address after "connect", before a port, or as the first word.
const HOST_NAME = /(connect[\s/"]+)?((?:[\p{L}\d-]+\.)+\p{L}[\p{L}\d-]*)(?:\s*:\s*(\d{4,5})\b)?/gu;

const decoded = (pasted) =>
  fold(pasted).trim().replace(/%([0-7][\da-f])/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)));

// findHostName returns {name, port, text}, or null.
function findHostName(pasted) {
  const matches = [...decoded(pasted).matchAll(HOST_NAME)];
  const [, , name, port] =
    matches.find(([, connect]) => connect) ?? matches.find((match) => match[3] || !match.index) ?? [];
  return name ? { name, port, text: port ? `${name}:${port}` : name } : null;
}

// findAddress returns {ip, port, text}, or null. Of several it takes the one after "connect", or else the last with a
// port: a link to a monitoring site has the site first.
function findAddress(pasted) {
  const text = decoded(pasted);
  const portOf = (match) => match[2] ?? match[3];
  const matches = [...text.matchAll(ADDRESS)];
  const match = matches.find(({ index }) => /connect\W*$/.test(text.slice(0, index + 1))) ?? matches.filter(portOf).at(-1) ?? matches.at(-1);
  if (!match) return null;
  const ip = match[1].split(".").map(Number).join(".");
  const port = portOf(match) ? Number(portOf(match)) : null;
  return { ip, port, text: port === null ? ip : `${ip}:${port}` };
}

const ipNumber = (ip) => ip.split(".").reduce((sum, octet) => sum * 256 + Number(octet), 0);
const isIP = (ip) => ip.split(".").every((octet) => octet <= 255);
const isPort = (port) => port >= 1 && port <= 65535;

function isPublic(ip) {
  return !NOT_PUBLIC.map((network) => network.split("/")).some(([base, bits]) => (ipNumber(ip) ^ ipNumber(base)) >>> (32 - bits) === 0);
}
