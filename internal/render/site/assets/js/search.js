// search.js matches what a reader types against servers.

// The letters that Unicode does not take apart into a plain letter and an accent.
const PLAIN_LETTERS = { ł: "l", đ: "d", ð: "d", ø: "o", ı: "i", ħ: "h", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };

// Phones and word processors type these in place of the keyboard's own.
const plainPunctuation = (text) => text.replace(/[‘’‚‛′ʼ´`]/g, "'").replace(/[“”„″«»]/g, '"').replace(/[\p{Pd}−]/gu, "-");

// fold makes a search blind to case, accents, ё, invisible characters and the shape of quotes and dashes.
function fold(text) {
  if (/^[ -_a-~]*$/.test(text)) return text.toLowerCase();
  const bare = plainPunctuation(text).replace(/\s/g, " ").normalize("NFKD").toLowerCase().replace(/[\p{M}\p{Cf}\p{Cc}]/gu, "");
  return bare.replace(/[^ -~а-я]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

const haystack = (server) => (server.haystack ??= fold(`${server.name} ${server.map} ${modeWords(server.mode)} ${server.address}`));

// publicQueries holds the queries whose every word was found in one server. Those words are published already.
const publicQueries = new Set();

// shareable returns what a URL may hold of a typed text. Any other text than a public query may contain a password, so
// only its address is kept.
const shareable = (text) => (publicQueries.has(text.trim()) ? text : (findAddress(text) ?? findHostName(text))?.text);

// withWords returns the servers that hold every word of the query, in any order. A country's name matches only from the
// start of a word, or "public" would find the Dominican Republic.
function withWords(servers, query) {
  const terms = fold(query).split(" ").filter(Boolean);
  const has = (server, term) => haystack(server).includes(term) || countryWords(server.country).includes(` ${term}`);
  const found = servers.filter((server) => terms.every((term) => has(server, term)));
  if (found.length) publicQueries.add(query.trim());
  return found;
}

// search also finds the servers at a pasted address despite the words around it, unless those words pick among them.
function search(servers, query) {
  if (!query.trim()) return servers;
  const [found, isPasted] = [withWords(servers, query), pastedServerTest(query)];
  if (!isPasted || found.some(isPasted)) return found;
  const byWords = new Set(found);
  return servers.filter((server) => isPasted(server) || byWords.has(server));
}

// pastedServerTest returns a test for the servers at the address in a query, or null if it has none.
function pastedServerTest(query) {
  const [address, host] = [findAddress(query), findHostName(query)];
  if (address) return (server) => server.ip === address.ip && (address.port === null || server.port === address.port);
  // The page cannot resolve a host name, but many servers have theirs in their name.
  return host && ((server) => haystack(server).includes(host.name));
}
