"use strict";
const TYPING_PAUSE = 200, TURNS_AT_ONCE = 40, TAGGED_CHARACTERS = 10000, UNSURE = 0.7;
const MEANINGS = {
  PER: "person", LOC: "place", ORG: "organisation", MISC: "other name", DATE: "date or period", TIME: "time of day",
  MONEY: "sum of money", PERCENT: "percentage", QUANTITY: "weight, distance or size", PRODUCT: "product",
  EVENT: "named event", WORK_OF_ART: "title of a work", NORP: "nationality, religion or party",
};
const byId = (id) => document.getElementById(id);
const percent = (value) => (value == null ? "" : `${Math.round(100 * value)}% sure`);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const server = fetch("health").then((response) => response.json());
// An opened file stays out of the text box, which would change its line ends and is slow to lay out.
let file = null, result = null, work = new AbortController(), timer;

// The user's text only ever becomes text nodes.
function element(name, children, properties = {}, label) {
  const node = Object.assign(document.createElement(name), properties);
  for (const child of children) node.append(child);
  if (label) node.dataset.label = label;
  return node;
}

function clock(seconds) {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map((part) => String(Math.floor(part)).padStart(2, "0"));
  return parts.slice(seconds < 3600 ? 1 : 0).join(":");
}

function drawTurn({ text, mentions, speaker, start_time: time }) {
  // Offsets count code points, and JavaScript's strings do not.
  const letters = Array.from(text), parts = [];
  let done = 0;
  for (const mention of mentions) {
    const mark = element("mark", [mention.text], { title: percent(mention.confidence) }, mention.label);
    parts.push(letters.slice(done, mention.start).join(""), mark);
    done = mention.end;
  }
  const heading = [time == null ? "" : `${clock(time)} `, element("b", [speaker ?? ""])];
  const words = element("p", [...parts, letters.slice(done).join("")], { dir: "auto" });
  return element("div", [element("div", heading, { className: "note" }), words], { className: "turn" });
}

function drawLegend(mentions) {
  const entries = [...Map.groupBy(mentions, (mention) => mention.label)].sort(([, one], [, other]) => other.length - one.length);
  byId("legend").replaceChildren(...entries.map(([label, found]) => element("div", [
    element("dt", [label], {}, label),
    element("dd", [`${Object.hasOwn(MEANINGS, label) ? MEANINGS[label] : "this model's own type"} (${found.length})`]),
  ])));
}

async function drawResult(signal) {
  const { turns, format } = result, mentions = turns.flatMap((turn) => turn.mentions);
  const isPlain = format === "text" || format === "turns";
  result.extension = file?.name.match(/\.(\w+)$/)?.[1] ?? (isPlain ? "txt" : format);
  byId("copy").textContent = isPlain ? "Copy" : `Copy as ${result.extension.toUpperCase()}`;
  byId("copy").classList.toggle("end", isPlain);
  byId("copy-text").hidden = isPlain;
  byId("download").textContent = `Download .${result.extension}`;
  drawLegend(mentions);
  byId("restored").replaceChildren();
  byId("reading").hidden = false;
  report(`Done: ${counted(turns.length, "paragraph")}, ${counted(mentions.length, "mention")}.`);
  // A few at a time, so that the tab answers while a long result is drawn.
  for (let at = 0; at < turns.length && !signal.aborted; at += TURNS_AT_ONCE) {
    byId("restored").append(...turns.slice(at, at + TURNS_AT_ONCE).map(drawTurn));
    await new Promise((resume) => setTimeout(resume));
  }
}

function drawToken(token) {
  const tags = ["upos", "xpos"].filter((column) => token[column]).map((column) => {
    const confidence = token.confidences[column];
    return element("small", [token[column]], { title: percent(confidence), className: confidence < UNSURE ? "unsure" : "" });
  });
  return element("span", [element("span", [token.text]), ...tags], { className: "token" });
}

async function drawTags() {
  if (!result || !byId("tagging").open) return;
  const speech = result.turns.map((turn) => turn.text).join("\n"), { signal } = work;
  const text = speech.length > TAGGED_CHARACTERS ? speech.slice(0, TAGGED_CHARACTERS).replace(/\s\S{0,50}$/, "") : speech;
  const { tokens = [], sentences = [] } = await post("tag", JSON.stringify({ text }), signal);
  if (signal.aborted) return;
  const starts = new Set(sentences.map(([start]) => start)), rows = [];
  for (const token of tokens) {
    if (starts.has(token.start)) rows.push(element("div", [], { className: "sentence" }));
    rows.at(-1).append(drawToken(token));
  }
  byId("tokens").replaceChildren(...rows);
  byId("count").textContent = `${text === speech ? "" : "the first "}${counted(tokens.length, "token")}`;
}

function report(status, { busy = false, error = "" } = {}) {
  document.querySelector("main").ariaBusy = busy;
  byId("status").textContent = status;
  byId("error").textContent = error;
  byId("error").hidden = !error;
}

function clear(error = "") {
  work.abort();
  result = null;
  byId("reading").hidden = byId("tagging").hidden = true;
  report("", { error });
}

function post(route, body, signal) {
  return fetch(route, { method: "POST", body, signal })
    .then((response) => response.json())
    .catch(() => ({ error: "The server does not answer. Is casetag serve still running?" }));
}

function command({ can_punctuate: canPunctuate, columns }) {
  const name = canPunctuate && byId("punctuate").checked ? "punctuate" : columns.includes("truecased") ? "truecase" : "tag";
  return `casetag ${name} FILE --out RESULT`;
}

function refuseSize(bytes, about) {
  const [size, limit] = [bytes, about.max_request_bytes].map((count) => count.toLocaleString("en"));
  clear(`This takes ${size} bytes to send, and the page's limit is ${limit}. For a file of any size, run: ${command(about)}`);
}

async function restore() {
  clearTimeout(timer);
  const about = await server, text = file?.text ?? byId("text").value;
  if (!text.trim()) return clear(file ? `${file.name} is empty.` : "");
  const body = JSON.stringify({
    text,
    name: file?.name,
    field: byId("field").value || undefined,
    punctuate: about.can_punctuate && byId("punctuate").checked,
    entities: about.has_further_entities && byId("all").checked ? "all" : "names",
    keep_capitals: byId("keep").checked,
  });
  const { size } = new Blob([body]);
  if (size > about.max_request_bytes) return refuseSize(size, about);
  work.abort();
  const { signal } = (work = new AbortController());
  report(`Reading ${counted(text.length, "character")}…`, { busy: true });
  const answer = await post("restore", body, signal);
  if (signal.aborted) return;
  if (answer.fields?.length) return offerFields(answer.fields);
  if (answer.error) return clear(answer.error);
  result = answer;
  byId("tagging").hidden = !about.columns.some((column) => column.endsWith("pos"));
  await Promise.all([drawResult(signal), drawTags()]);
}

function offerFields(fields) {
  byId("field").replaceChildren(...fields.map((name) => new Option(name, name)));
  byId("fields").hidden = !fields.length;
  if (fields.length) return restore();
}

function use(opened) {
  file = opened;
  byId("name").textContent = file?.name ?? "";
  byId("opened").hidden = !file;
  byId("text").hidden = Boolean(file);
  offerFields([]);
  restore();
}

async function open(chosen) {
  const about = await server;
  if (chosen.size > about.max_request_bytes) return refuseSize(chosen.size, about);
  const bytes = new Uint8Array(await chosen.arrayBuffer());
  const encoding = { 0xfffe: "utf-16le", 0xfeff: "utf-16be" }[(bytes[0] << 8) | bytes[1]] ?? "utf-8";
  try {
    use({ name: chosen.name, text: new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes) });
  } catch {
    clear(`${chosen.name} is not text in UTF-8. Save it so, or run: ${command(about)} --encoding NAME`);
  }
}

function copy(text) {
  // `navigator.clipboard` is missing where the page comes from another machine without HTTPS.
  document.addEventListener("copy", (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  }, { once: true });
  report(document.execCommand("copy") ? "Copied." : "The browser did not let the page copy.");
}

function download() {
  const stem = file?.name.replace(/\.\w+$/, "") ?? "transcript", href = URL.createObjectURL(new Blob([result.content]));
  element("a", [], { href, download: `${stem}.restored.${result.extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

server.then((about) => {
  byId("model").textContent = `model: ${about.model}`;
  byId("modes").hidden = !about.can_punctuate;
  byId("further").hidden = !about.has_further_entities;
  // Refused before it enters the box, where laying it out would take the browser seconds.
  byId("text").addEventListener("paste", (event) => {
    const { size } = new Blob([event.clipboardData.getData("text")]);
    if (size <= about.max_request_bytes) return;
    event.preventDefault();
    clearTimeout(timer);
    refuseSize(size, about);
  });
});
byId("text").addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(use, TYPING_PAUSE, null);
});
for (const sample of document.querySelectorAll("button[value]")) {
  sample.addEventListener("click", () => {
    byId("text").value = sample.value;
    use(null);
  });
}
byId("options").addEventListener("change", restore);
byId("tagging").addEventListener("toggle", drawTags);
byId("open").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", async ({ target }) => {
  if (target.files[0]) await open(target.files[0]);
  target.value = "";
});
byId("close").addEventListener("click", () => {
  use(null);
  byId("text").focus();
});
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  open(event.dataTransfer.files[0]);
});
byId("copy").addEventListener("click", () => copy(result.content));
byId("copy-text").addEventListener("click", () => copy(result.text));
byId("download").addEventListener("click", download);
