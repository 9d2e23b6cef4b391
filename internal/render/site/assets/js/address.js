// address.js finds a server's address in whatever a reader pastes, and keeps a pasted password out of links.

// The IPv4 networks that package address does not call public.
const NOT_PUBLIC = [
  "0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24",
  "192.88.99.0/24", "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3",
];

// An IP address that is no part of a word or of a longer number, and perhaps its port. After anything but a colon or the
// word "port", a port has four or five digits, so that the "24" of "24/7" is none.
const ADDRESS = /(?:^|[^\p{L}\d.]|ip)(\d{1,3}(?:\.\d{1,3}){3})(?!\.?\d)(?:(?:\s*:\s*|[\s,;&]*(?:port|порт)[\s:=]*)(\d+)|[\s/_-]+(\d{4,5})(?![\p{L}\d]))?/gu;

// A host name counts as an address after "connect" or before a port. Alone, it may be part of a server's name.
const HOST_NAME = /(connect[\s/"]+)?((?:[\p{L}\d-]+\.)+\p{L}[\p{L}\d-]*)(?:\s*:\s*(\d+))?/gu;

// A password follows a word for it, as in "sv_password x", or the address of a steam://connect link.
const PASSWORD =
  /(?:(?<![\p{L}.])(?:password|passwd|pass|pwd?|пароль|пасс?)(?!\.?\p{L})[\s:=]*|(?<=connect\/[^\s/]+)\/)(?:"[^"]*"?|[^\s;]+)/giu;

const withoutPasswords = (pasted) =>
  fold(pasted).replace(/%([0-7][\da-f])/g, (_, hex) => String.fromCharCode(parseInt(hex, 16))).replace(PASSWORD, ";");

const isConsoleLine = (text) => /connect[\s/"]+\S+\.\S/i.test(text) || text.search(PASSWORD) >= 0;

// shareable returns what a link may hold of a text that the reader typed. People paste an address along with its
// password in every way, so of a text with an address it is only that. Any other text ends before a password.
function shareable(text) {
  const address = findAddress(text) ?? findHostName(text);
  const password = text.search(PASSWORD);
  return address?.text ?? (password < 0 ? text : text.slice(0, password).replace(/[\s;,]+$/, ""));
}

// findHostName returns {name, text}, or null.
function findHostName(pasted) {
  const matches = [...withoutPasswords(pasted).matchAll(HOST_NAME)];
  const [, , name, port] = matches.find(([, connect]) => connect) ?? matches.find(([, , , port]) => port) ?? [];
  return name ? { name, text: port ? `${name}:${port}` : name } : null;
}

// findAddress returns {ip, port, text}, or null. Of several it takes the one after "connect", or else the last with a
// port: a link to a monitoring site has the site first.
function findAddress(pasted) {
  const text = withoutPasswords(pasted);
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
