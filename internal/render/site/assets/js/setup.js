// setup.js shows a player the list's address, and how to give it to their client.

function startSetup() {
  for (const key of ["list", "layout"]) {
    byId(key).addEventListener("change", () => setFilter({ [key]: byId(key).value }));
  }
  byId("copy-url").addEventListener("click", () => copy(byId("list-url").textContent));
  byId("copy-vdf").addEventListener("click", () => copy(byId("vdf").textContent));
  byId("copy-command").addEventListener("click", () => copy(byId("command").textContent));
  byId("show-vdf").addEventListener("click", () => {
    opened.set("vdf", byId("vdf").hidden);
    drawView();
  });
}

// drawSetup returns the part of the list that the chosen file holds, as {has, label}, or null for the whole list.
// A link can only choose among what the page offers, so it cannot put an address of its own in the file.
function drawSetup(list) {
  byId("layout").value = state.layout;
  if (byId("layout").selectedIndex < 0) byId("layout").value = "";
  const layout = byId("layout").value;
  const xash = layout === "xash3d";
  for (const node of document.querySelectorAll("[data-client]")) node.hidden = (node.dataset.client === "xash3d") !== xash;

  // index.html has the names too, so that a player can set up while the data is on its way, or cannot be had.
  const lists = list?.lists ?? settings.lists.split("/").filter(Boolean).map((name) => ({ name }));
  const chosen = xash ? undefined : lists.find(({ name }) => name === state.list);
  const sized = (name, size) => (size === undefined ? name : `${name} (${number(size)})`);
  setOptions(byId("list"), [["", sized(words().wholeList, list?.listed)], ...lists.map(({ name, size }) => [name, sized(name, size)])], chosen?.name ?? "");
  byId("list").parentElement.hidden = xash || !lists.length;
  setText(byId("list-holds"), list && chosen ? listHolds(chosen) : "");
  setText(byId("list-unknown"), state.list && !chosen && !xash ? words().unknownList(state.list.slice(0, 64)) : "");

  const directory = new URL(".", settings.public || location.href).href;
  const url = `${directory}${chosen ? `lists/${chosen.name}` : "servers"}.${layout === "json" ? "json" : "txt"}`;
  const vdf = settings.vdf.replace("{url}", () => url);
  setText(byId("list-url"), url);
  byId("vdf").hidden = !opened.get("vdf");
  byId("show-vdf").setAttribute("aria-expanded", !byId("vdf").hidden);
  if (byId("vdf").textContent !== vdf) byId("vdf").textContent = vdf;
  // With a text type, browsers add ".txt" to the name. Notepad before Windows 10 needs CRLF.
  byId("download-vdf").href = `data:application/octet-stream,${encodeURIComponent(vdf.replaceAll("\n", "\r\n"))}`;
  // The engine adds "/v1/servers/cstrike" itself. Without the quotes, "//" would start a comment.
  setText(byId("command"), `addmasterstatic "${directory.slice(0, -1)}"`);

  if (xash) return { has: (server) => server.xash3d, label: words().inXashList(number(list?.xash3d)) };
  if (!chosen) return null;
  return { has: (server) => server.lists.includes(chosen.name), label: words().inList(number(chosen.size), chosen.name) };
}

function listHolds({ size, countries, modes, min_players, password, limit }) {
  const w = words().holds;
  const conditions = [
    countries.map((code) => countryName(code.toUpperCase())).join(", "),
    modes.map(modeName).join(", "),
    min_players && w.minPlayers(number(min_players)),
    password !== null && (password ? w.password : w.noPassword),
    limit && w.limit(number(limit)),
  ].filter(Boolean);
  return `${count(size, words().serverCount)}: ${conditions.join("; ") || w.all}.`;
}
