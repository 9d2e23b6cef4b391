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
const termsOf = (query) => fold(query).split(" ").filter(Boolean);

// search returns the servers that hold every word of the query, in any order. A pasted address also finds its servers
// despite the words around it, unless those words pick among them.
function search(servers, query) {
  const terms = termsOf(query);
  if (!terms.length) return servers;
  const hasTerms = (server) => terms.every((term) => haystack(server).includes(term));
  const isPasted = pastedServerTest(query);
  const found = servers.filter(hasTerms);
  return !isPasted || found.some(isPasted) ? found : servers.filter((server) => isPasted(server) || hasTerms(server));
}

// pastedServerTest returns a test for the servers at the address in a query, or null if it has none.
function pastedServerTest(query) {
  const [address, host] = [findAddress(query), findHostName(query)];
  if (address) return (server) => server.ip === address.ip && (address.port === null || server.port === address.port);
  // The page cannot resolve a host name, but many servers have theirs in their name.
  return host && ((server) => haystack(server).includes(host.name));
}
