// The answer that is shown: filtering it, its tags, copying and downloading.
let result = null; // The answer that is shown, with the request that it is for.
let only = null, step = -1; // The label that the legend has chosen, and which of its mentions is current.
let drawing = new AbortController(), drawn = Promise.resolve();

const isPlain = () => result.format === "text";
const ownExtension = () => result.request.options.name?.match(/\.(\w+)$/)?.[1] ?? EXTENSIONS[result.format] ?? result.format;
const paragraphs = () => (isPlain() ? result.turns.map((turn) => turn.text).join("\n\n") : result.text);

function offerDownloads() {
  const own = ["own", `as it came (.${ownExtension()})`], asParagraphs = ["text", "paragraphs (.txt)"];
  const choices = isPlain() ? [asParagraphs, own] : [own, asParagraphs];
  if (result.turns.some((turn) => turn.start_time != null)) {
    choices.push(["srt", "subtitles (.srt)"], ["vtt", "subtitles (.vtt)"], ["json", "timed words (.json)"]);
  }
  if (result.mentions.length) choices.push(["mentions", "table of mentions (.csv)"]);
  const kept = byId("to").dataset.chosen;
  byId("to").replaceChildren(...choices.map(([value, name]) => new Option(name, value, false, value === kept)));
  byId("copy").textContent = `Copy as ${ownExtension().toUpperCase()}`;
  byId("copy").hidden = isPlain();
  offerCueLimits();
}

function offerCueLimits() {
  byId("cues").hidden = !["srt", "vtt", "json"].includes(byId("to").value);
}

function hint() {
  const words = result.turns.slice(0, 50).flatMap((turn) => turn.typed.match(/\p{L}{2,}/gu) ?? []);
  const isTitled = words.length > 3 && words.filter((word) => /^\p{Lu}\p{Ll}/u.test(word)).length > 0.7 * words.length;
  const keepsTitles = isTitled && !byId("capitals").hidden && result.request.options.keep_capitals;
  return result.message ?? (keepsTitles ? "Most words were typed with a capital, and those stay. To have them decided too, untick “keep typed capitals”." : "");
}

function show(answer) {
  result = { ...answer, mentions: answer.turns.flatMap((turn) => turn.mentions) };
  setStale(false);
  offerDownloads();
  drawLegend(result.mentions, (label) => filter(label === only ? null : label, true));
  byId("hint").textContent = hint();
  byId("hint").hidden = !hint();
  byId("reading").hidden = isForTagsAlone() && !mode();
  byId("tagging").hidden = !about.columns.some((column) => column.endsWith("pos"));
  const mentions = about.columns.every((column) => /pos$|^truecased$/.test(column)) ? "" : `, ${counted(result.mentions.length, "mention")}`;
  report(`Done: ${counted(result.turns.length, "paragraph")}${mentions}.`);
  filter(result.mentions.some(({ label }) => label === only) ? only : null);
  showTags();
}

function filter(label, goesToFirst = false) {
  only = label;
  step = -1;
  for (const button of byId("legend").children) button.ariaPressed = button.dataset.label === only;
  byId("stepper").hidden = !only;
  byId("place").textContent = "";
  drawing.abort();
  drawing = new AbortController();
  drawn = drawTurns(result.turns, only, byId("changes").checked, drawing.signal);
  if (only && goesToFirst) stepBy(1);
}

async function stepBy(count) {
  await drawn;
  const marks = byId("restored").querySelectorAll("mark");
  if (!only || !marks.length) return;
  marks[step]?.classList.remove("current");
  step = step + count < 0 ? marks.length - 1 : (step + count) % marks.length;
  marks[step].classList.add("current");
  marks[step].scrollIntoView({ block: "center" });
  byId("place").textContent = `${(step + 1).toLocaleString("en")} of ${marks.length.toLocaleString("en")}`;
}

async function showTags() {
  if (!result || byId("tagging").hidden || !byId("tagging").open) return;
  const shown = result, speech = result.turns.map((turn) => turn.text).join("\n\n");
  const text = speech.length > TAGGED_CHARACTERS ? speech.slice(0, TAGGED_CHARACTERS).replace(/\s\S{0,50}$/, "") : speech;
  byId("tags-failed").hidden = true;
  byId("count").textContent = "tagging…";
  const options = { method: "POST", body: JSON.stringify({ text }), signal: AbortSignal.timeout(2 * SLOW_ANSWER) };
  const { tokens = [], sentences = [], message } = await ask("tag", options).catch((problem) => problem);
  if (shown !== result) return;
  drawTokens({ tokens, sentences });
  byId("count").textContent = message ? "" : `${text === speech ? "" : "the first "}${counted(tokens.length, "token")}`;
  byId("tags-failed").hidden = !message;
  byId("tags-failed").firstChild.textContent = message ?? "";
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
  const to = byId("to").value, { request } = result, stem = request.options.name?.replace(/\.\w+$/, "") ?? "transcript";
  const ending = { own: `restored.${ownExtension()}`, text: "restored.txt", mentions: "mentions.csv" }[to] ?? `restored.${to}`;
  const ready = { own: result.content, text: `${paragraphs()}\n` }[to];
  const inputs = byId("cues").hidden ? [] : [...byId("cues").querySelectorAll("input")];
  const limits = Object.fromEntries(inputs.map((input) => [input.name, Number(input.value || input.defaultValue)]));
  return busy("Writing the file…", download, async (signal) => {
    const href = URL.createObjectURL(new Blob([ready ?? (await send(request, { to, ...limits }, signal)).content]));
    element("a", [], { href, download: `${stem}.${ending}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    report(`Downloaded ${stem}.${ending}.`);
  });
}
