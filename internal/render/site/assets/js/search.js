// search.js matches what a reader types against servers.

// The letters that Unicode does not take apart into a plain letter and an accent.
const PLAIN_LETTERS = { ł: "l", đ: "d", ð: "d", ø: "o", ı: "i", ħ: "h", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };

// fold makes a search blind to case, accents, ё and invisible characters.
function fold(text) {
  if (/^[ -~]*$/.test(text)) return text.toLowerCase();
  const bare = text.replace(/\s/g, " ").normalize("NFKD").toLowerCase().replace(/[\p{M}\p{Cf}\p{Cc}]/gu, "");
  return bare.replace(/[^ -~а-я]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

const haystack = (server) => (server.haystack ??= fold(`${server.name} ${server.map} ${server.mode} ${modeName(server.mode)} ${server.address}`));

// search returns the servers that hold every word of the query, in any order. A pasted address also finds its servers
// despite the words around it, unless those words pick among them.
function search(servers, query) {
  const terms = fold(query).split(" ").filter(Boolean);
  if (!terms.length) return servers;
  const hasTerms = (server) => terms.every((term) => haystack(server).includes(term));
  const pasted = findAddress(query);
  const isPasted = (server) => (pasted.port === null ? server.address.startsWith(`${pasted.ip}:`) : server.address === pasted.text);
  const found = servers.filter(hasTerms);
  return !pasted || found.some(isPasted) ? found : servers.filter((server) => isPasted(server) || hasTerms(server));
}
