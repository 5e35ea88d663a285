// What the page does: it takes a text and its options, and asks the server.
const TYPING_PAUSE = 200, SLOW_ANSWER = 15000, TAGGED_CHARACTERS = 10000, LONGEST_QUERY = 60000;
// The most that the text box takes. It is slow to lay out more, so a longer paste is held as a file is.
const BOX_CHARACTERS = 50000, BOX_LINES = 2000;
const USUAL_FIELDS = /^(text|transcript|transcription|utterance|sentence|message|content|speech|body)$/i;
const EXTENSIONS = { text: "txt", turns: "txt", kaldi: "txt" };

let about = null; // What /health says of the model.
let file = null; // An opened file stays out of the text box, which would change its line ends.
let chosenField = null, isProse = false, retry = null, timer;
let work = new AbortController();

// A failure in the page's own words, with what the user can do about it.
class Problem extends Error {
  constructor(message, remedies = {}) {
    super(message);
    Object.assign(this, remedies);
  }
}

// Messages and the server

function report(status, { busy = false, error = "", again = null, offersProse = false } = {}) {
  document.querySelector("main").ariaBusy = busy;
  byId("status").textContent = status;
  byId("error").textContent = error;
  retry = again;
  for (const [id, isShown] of Object.entries({ error, cancel: busy, retry, prose: offersProse })) byId(id).hidden = !isShown;
}

// A result that is not for the present text and options can be read, but not taken away.
function setStale(isStale) {
  document.querySelector("main").toggleAttribute("data-stale", isStale);
  for (const control of byId("exits").children) control.disabled = isStale;
}

function clear() {
  work.abort();
  result = null;
  byId("reading").hidden = byId("tagging").hidden = byId("hint").hidden = true;
  report("");
}

function fail({ message, canRetry, offersProse }, again) {
  report("", { error: message, again: canRetry ? again : null, offersProse });
}

// The server's messages end with advice for the command line, which the page replaces with its own.
function problemOf({ error, fields }, status) {
  const cause = error.replace(/; [^;]*--[a-z].*/s, ""), message = `${/^\S*[.:]/.test(cause) ? cause : cause[0].toUpperCase() + cause.slice(1)}.`;
  return new Problem(message, { fields, canRetry: status >= 500 || status === 408, offersProse: error.includes("--input text") });
}

async function ask(route, options) {
  let response, answer;
  try {
    response = await fetch(route, options);
    answer = await response.json();
  } catch {
    throw new Problem("The server does not answer. Is casetag serve still running?", { canRetry: true });
  }
  if (!response.ok) throw problemOf({ error: "the server failed", ...answer }, response.status);
  return answer;
}

// Runs a task in place of any other, with a sign of work and a way to cancel it. `again` starts it anew.
async function busy(status, again, task) {
  work.abort();
  const { signal } = (work = new AbortController());
  report(status, { busy: true });
  byId("cancel").onclick = () => {
    work.abort();
    report("Cancelled.", { again });
  };
  const slow = setTimeout(() => signal.aborted || report(`${status} The server has not answered yet.`, { busy: true, again }), SLOW_ANSWER);
  try {
    await task(signal);
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    if (!signal.aborted) fail(problem, again);
  } finally {
    clearTimeout(slow);
  }
}

// The file goes as it is, since escaping it as JSON could take it past the server's limit.
function send({ body, options }, more, signal) {
  const pairs = Object.entries({ ...options, ...more }).flatMap(([name, values]) => [values ?? []].flat().map((one) => [name, one]));
  const query = String(new URLSearchParams(pairs));
  if (query.length > LONGEST_QUERY) throw new Problem(`This word list is too long for the page. Run: ${command()} --words LIST`);
  return ask(`restore/file?${query}`, { method: "POST", body, signal });
}

function connect() {
  return busy("Asking the server about its model…", connect, async (signal) => {
    about = await ask("health", { signal });
    const recases = about.columns.includes("truecased");
    byId("model").textContent = `model: ${about.model}`;
    byId("options").hidden = false;
    byId("modes").hidden = !about.can_punctuate;
    byId("further").hidden = !about.has_further_entities;
    byId("capitals").hidden = !recases;
    byId("list").hidden = isForTagsAlone();
    if (!recases) {
      byId("plain").checked = true;
      byId("plain-name").textContent = "the text as it is";
      byId("punctuate-name").textContent = "punctuation";
    }
    byId("tagging").open = isForTagsAlone();
    if (!isForTagsAlone()) byId("reading").after(byId("tagging"));
    restore();
  });
}

// The text

const isForTagsAlone = () => about.columns.every((column) => column.endsWith("pos"));
const mode = () => (about.can_punctuate ? ["polish", "punctuate"].find((id) => byId(id).checked) : undefined);
const command = () => `casetag ${mode() ?? (about.columns.includes("truecased") ? "truecase" : "tag")} FILE --out RESULT`;

function refuse(message) {
  clear();
  report("", { error: message });
}

function refuseSize(bytes) {
  const [size, limit] = [bytes, about.max_request_bytes].map((count) => count.toLocaleString("en"));
  refuse(`This has ${size} bytes, and the page's limit is ${limit}. For a file of any size, run: ${command()}`);
}

function chosenOptions() {
  const options = {
    name: file?.isPasted ? null : file?.name,
    format: isProse ? "text" : null,
    entities: about.has_further_entities && byId("all").checked ? "all" : "names",
    keep_capitals: byId("keep").checked,
    words: byId("words").value.trim() ? byId("words").value.trimEnd().split("\n") : [],
  };
  if (mode() === "polish") Object.assign(options, { keep_fillers: byId("fillers").checked, keep_number_words: byId("numbers").checked });
  for (const name of [mode(), byId("ends").value].filter(Boolean)) options[name] = true;
  return options;
}

// The field to read: the user's last choice, or one of a usual name. Any other could be the speakers or the ids.
function offerFields(fields) {
  const field = fields.find((name) => name === chosenField) ?? fields.find((name) => USUAL_FIELDS.test(name));
  const choices = fields.map((name) => new Option(name, name, false, name === field));
  byId("field").replaceChildren(...(field ? [] : [new Option("choose one", "")]), ...choices);
  byId("fields").hidden = !fields.length;
  return field;
}

async function answerTo(request, signal) {
  try {
    const answer = await send(request, { changes: true }, signal);
    offerFields([]);
    return answer;
  } catch (problem) {
    if (signal.aborted) throw problem;
    request.options.field = offerFields(problem.fields ?? []);
    if (!problem.fields) throw problem;
    if (!problem.fields.length) throw new Problem("This is a table or JSON, and none of its fields holds text.", { offersProse: true });
    if (!request.options.field) throw new Problem("This is a table or JSON. Choose the field with the text, above.", { offersProse: true });
    return send(request, { changes: true }, signal);
  }
}

function restore() {
  clearTimeout(timer);
  if (!about) return;
  for (const label of document.querySelectorAll(".polishing")) label.hidden = mode() !== "polish";
  if (file?.size > about.max_request_bytes) return refuseSize(file.size);
  if (file?.problem) return refuse(file.problem);
  const text = file?.text ?? byId("text").value, request = { body: new Blob([text]), options: chosenOptions() };
  if (!text.trim()) return refuse(file ? `${file.name} is empty.` : "");
  if (request.body.size > about.max_request_bytes) return refuseSize(request.body.size);
  setStale(true);
  return busy(`Reading ${counted(text.length, "character")}…`, restore, async (signal) => {
    try {
      const answer = await answerTo(request, signal);
      if (!signal.aborted) show({ ...answer, request });
    } catch (problem) {
      if (!signal.aborted) byId("reading").hidden = byId("tagging").hidden = byId("hint").hidden = true;
      throw problem;
    }
  });
}

function restoreAfterTyping() {
  if (about) work.abort();
  setStale(true);
  clearTimeout(timer);
  timer = setTimeout(restore, TYPING_PAUSE);
}

function use(opened) {
  file = opened;
  isProse = false;
  byId("name").textContent = file?.name ?? "";
  byId("close").textContent = file?.isPasted ? "Remove it" : "Close the file";
  byId("opened").hidden = !file;
  byId("text").hidden = Boolean(file);
  restore();
}

async function contentOf(chosen) {
  const start = new Uint8Array(await chosen.slice(0, 4096).arrayBuffer());
  const encoding = { 0xfffe: "utf-16le", 0xfeff: "utf-16be" }[(start[0] << 8) | start[1]] ?? "utf-8";
  if (encoding === "utf-8" && start.includes(0)) {
    // The type alone will not do: it comes from the name, and to a browser `.stm` is music.
    const advice = /^(audio|video)\//.test(chosen.type)
      ? "is a recording. casetag works on text: open a transcript of it from a speech recogniser."
      : "is not a text file. Save or export it as text first.";
    return { problem: `${chosen.name} ${advice}` };
  }
  if (chosen.size > about?.max_request_bytes) return { size: chosen.size };
  try {
    return { text: new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(await chosen.arrayBuffer()) };
  } catch {
    return { problem: `${chosen.name} is in an encoding that the page does not read. Save it as UTF-8 in your editor, and open it again.` };
  }
}

async function open(chosen) {
  const content = await contentOf(chosen).catch(() => ({ problem: `${chosen.name} cannot be read. Is it a folder?` }));
  use({ name: chosen.name, ...content });
}

function holdIfLong(event) {
  const box = byId("text"), added = (event.clipboardData ?? event.dataTransfer).getData("text");
  const text = box.value.slice(0, box.selectionStart) + added + box.value.slice(box.selectionEnd);
  if (!added || (text.length <= BOX_CHARACTERS && text.split("\n").length <= BOX_LINES)) return;
  event.preventDefault();
  use({ name: `Pasted text of ${counted(text.length, "character")}`, text, isPasted: true });
}

// Events

const on = (id, type, listener) => byId(id).addEventListener(type, listener);
on("text", "paste", holdIfLong);
on("text", "drop", holdIfLong);
on("text", "input", () => {
  byId("text").dir = direction(byId("text").value);
  isProse &&= Boolean(byId("text").value);
  restoreAfterTyping();
});
on("words", "input", restoreAfterTyping);
for (const sample of document.querySelectorAll("button[value]")) {
  sample.addEventListener("click", () => {
    byId("text").hidden = false;
    byId("text").select();
    byId("text").focus();
    // Setting the box's value would empty its history, so that undo could not bring the typed text back.
    document.execCommand("insertText", false, sample.value);
    // On a phone, the keyboard would cover the result.
    if (matchMedia("(pointer: coarse)").matches) byId("text").blur();
    use(null);
  });
}
on("field", "change", ({ target }) => (chosenField = target.value));
on("to", "change", ({ target }) => {
  target.dataset.chosen = target.value;
  offerCueLimits();
});
on("list", "click", ({ target }) => {
  byId("words").hidden = !byId("words").hidden;
  target.ariaExpanded = !byId("words").hidden;
  byId("words").focus();
});
on("options", "change", ({ target }) => target.id === "words" || restore());
on("changes", "change", () => filter(only));
on("tagging", "toggle", showTags);
on("retry-tags", "click", showTags);
on("retry", "click", () => retry());
on("prose", "click", () => {
  isProse = true;
  restore();
});
on("open", "click", () => byId("file").click());
on("file", "change", async ({ target }) => {
  if (target.files[0]) await open(target.files[0]);
  target.value = "";
});
on("close", "click", () => {
  use(null);
  byId("text").focus();
});
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  open(event.dataTransfer.files[0]);
});
on("previous", "click", () => stepBy(-1));
on("next", "click", () => stepBy(1));
on("everything", "click", () => filter(null));
on("copy", "click", () => copy(result.content));
on("copy-text", "click", () => copy(paragraphs()));
on("download", "click", download);
connect();
