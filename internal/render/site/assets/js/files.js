// files.js fetches the data files that the views ask for, and keeps those in use fresh.

const SILENCE_LIMIT = 30_000;
const FRESH_FOR = 5 * 60_000;
const GZIP_FIRST_BYTE = 0x1f;

// A file is {data, newer, failure, busy, askedAt}. It keeps its data while a later crawl's loads, or fails to.
// While the reader points at a row, the later data waits in newer, so that a click does not hit another server.
const files = new Map();
const filesInUse = new Set();

// A LoadError's message is a key of the words' failures.
class LoadError extends Error {}

function explain(error) {
  if (location.protocol === "file:") return words().failures.disk();
  return words().failures[error instanceof LoadError ? error.message : "damaged"](error.cause);
}

// need returns a file as it is now, and draws the view again when that changes. parseStart may make something of the
// beginning of a long file.
function need(name, parse, parseStart) {
  if (!files.has(name)) files.set(name, { name, parse, parseStart, data: null, newer: null, failure: null, busy: false, askedAt: -Infinity });
  const file = files.get(name);
  filesInUse.add(file);
  loadIfOld(file);
  return file;
}

// retryFailed has the files that failed asked for again when they are next needed.
function retryFailed() {
  for (const file of files.values()) if (file.failure && !file.busy) file.askedAt = -Infinity;
}

// refresh asks again for the files in use that are older than age or have failed, and for the others when next needed.
function refresh(age) {
  retryFailed();
  for (const file of files.values()) if (!file.busy && Date.now() - file.askedAt >= age) file.askedAt = -Infinity;
  filesInUse.forEach(loadIfOld);
}

async function loadIfOld(file) {
  if (file.busy || Date.now() - file.askedAt < FRESH_FOR) return;
  const before = { ...file };
  Object.assign(file, { busy: true, askedAt: Date.now() });
  try {
    const text = await fetchText(`page/${file.name}.json.gz`, (soFar) => {
      if (file.data || !file.parseStart) return;
      file.data = file.parseStart(soFar);
      if (file.data && filesInUse.has(file)) drawView();
    });
    const data = file.parse(toData(text));
    if (!before.data) file.data = data;
    // One of the host's caches may still hold an earlier crawl.
    else if (data.time > (file.newer ?? file.data).time) file.newer = data;
    file.failure = null;
  } catch (error) {
    file.failure = error;
    if (!before.data) file.data = null;
  }
  file.busy = false;
  if (filesInUse.has(file) && (!before.data || file.newer || file.failure || before.failure)) drawUnasked();
}

const isLoading = () => [...filesInUse].some((file) => file.busy);
const hasNewer = () => [...filesInUse].some((file) => file.newer);

function takeNewer() {
  for (const file of files.values()) Object.assign(file, { data: file.newer ?? file.data, newer: null });
}

// fetchText calls onProgress with the text so far. It gives up on a host that falls silent, but not on a slow one.
async function fetchText(url, onProgress) {
  const watchdog = new AbortController();
  let timer;
  const watched = (step) => {
    clearTimeout(timer);
    timer = setTimeout(() => watchdog.abort(), SILENCE_LIMIT);
    return step.catch(() => Promise.reject(new LoadError("network")));
  };
  try {
    const response = await watched(fetch(url, { cache: "no-cache", signal: watchdog.signal }));
    if (!response.ok) throw new LoadError("status", { cause: response.status });
    const body = response.body.getReader();
    const bytes = await unzipped(() => watched(body.read()));
    const reader = bytes.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    for (let chunk; !(chunk = await reader.read()).done; ) {
      text += chunk.value;
      onProgress(text);
    }
    return text;
  } finally {
    clearTimeout(timer);
  }
}

// unzipped returns a stream of a gzipped file's content, whose bytes come from read. If the host marks such files with
// Content-Encoding, the browser has unzipped them already.
async function unzipped(read) {
  const first = await read();
  const pass = (stream, { done, value }) => (done ? stream.close() : stream.enqueue(value));
  const bytes = new ReadableStream({ start: (stream) => pass(stream, first), pull: async (stream) => pass(stream, await read()) });
  return first.value?.[0] === GZIP_FIRST_BYTE ? bytes.pipeThrough(new DecompressionStream("gzip")) : bytes;
}
