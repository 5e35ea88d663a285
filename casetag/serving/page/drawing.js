// From the server's answers to elements. The user's text only ever becomes text nodes.
const TURNS_IN_A_BLOCK = 40, UNSURE = 0.7, CHARACTERS_IN_A_LINE = 85;
const byId = (id) => document.getElementById(id);
const percent = (value) => (value == null ? "" : `${Math.round(100 * value)}% sure`);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(name, children, properties = {}, label) {
  const node = Object.assign(document.createElement(name), properties);
  for (const child of children) node.append(child);
  if (label) node.dataset.label = label;
  return node;
}

// With dir="auto" a browser searches all of a text box again at each change, which freezes it on a long text.
function direction(text) {
  const letter = text.slice(0, 1000).match(/\p{L}/u)?.[0] ?? "";
  return /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u.test(letter) ? "rtl" : "ltr";
}

function clock(seconds) {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map((part) => String(Math.floor(part)).padStart(2, "0"));
  return parts.slice(seconds < 3600 ? 1 : 0).join(":");
}

// A function that draws the text up to an offset, with its changes, from where its last call stopped.
function textDrawer(text, changes) {
  // Offsets count code points, and JavaScript's strings do not.
  const letters = Array.from(text);
  let done = 0, next = 0;
  const take = (end) => letters.slice(done, (done = Math.max(done, end))).join("");
  return (end = Infinity) => {
    const parts = [];
    for (; changes[next]?.start < end; next++) {
      const change = changes[next], isNew = change.start >= done;
      parts.push(take(change.start));
      if (isNew && change.kind !== "marked") parts.push(change.start === letters.length ? " " : "", element("del", [change.typed]), " ");
      if (change.kind !== "dropped") parts.push(element("ins", [take(Math.min(change.end, end))], { title: `was: ${change.typed}` }));
      if (change.end > end) break;
    }
    return [...parts, take(end)];
  };
}

function drawTurn({ text, mentions, changes, speaker, start_time: time }, only, withChanges) {
  const drawUpTo = textDrawer(text, withChanges ? changes : []), parts = [];
  for (const { start, end, label, value, confidence } of mentions) {
    if (only && label !== only) continue;
    const title = [meaning(label), value, percent(confidence)].filter(Boolean).join(", ");
    parts.push(...drawUpTo(start), element("mark", drawUpTo(end), { title }, label));
  }
  const heading = [time == null ? "" : `${clock(time)} `, element("b", [speaker ?? ""])];
  const words = element("p", [...parts, ...drawUpTo()], { dir: direction(text) });
  return element("div", [element("div", heading, { className: "note" }), words], { className: "turn" });
}

// Draws the paragraphs, or with `only` those that mention that label. It gives way often, so that the tab answers.
async function drawTurns(turns, only, withChanges, signal) {
  const shown = only ? turns.filter((turn) => turn.mentions.some(({ label }) => label === only)) : turns;
  byId("restored").replaceChildren();
  for (let at = 0, rested = performance.now(); at < shown.length && !signal.aborted; at += TURNS_IN_A_BLOCK) {
    const some = shown.slice(at, at + TURNS_IN_A_BLOCK);
    const block = element("div", some.map((turn) => drawTurn(turn, only, withChanges)), { className: "block" });
    block.style.setProperty("--lines", some.reduce((lines, { text }) => lines + 1 + text.length / CHARACTERS_IN_A_LINE, 0));
    byId("restored").append(block);
    if (performance.now() - rested > 20) {
      await new Promise((resume) => setTimeout(resume));
      rested = performance.now();
    }
  }
}

function drawLegend(mentions, choose) {
  const entries = [...Map.groupBy(mentions, (mention) => mention.label)].sort(([, one], [, other]) => other.length - one.length);
  byId("legend").replaceChildren(...entries.map(([label, found]) => {
    const words = [element("b", [label]), ` ${meaning(label)} (${found.length.toLocaleString("en")})`];
    return element("button", words, { ariaPressed: false, onclick: () => choose(label) }, label);
  }));
}

const tagsOf = (token) => ["upos", "xpos"].filter((column) => token[column]).map((column) => [token[column], token.confidences[column]]);

function drawToken(token) {
  const tags = tagsOf(token).map(([tag, confidence]) => {
    const title = [meaning(tag), percent(confidence)].filter(Boolean).join(", ");
    return element("small", [tag], { title, className: (confidence ?? 1) < UNSURE ? "unsure" : "" });
  });
  return element("span", [element("span", [token.text]), ...tags], { className: "token" });
}

function drawTokens({ tokens, sentences }) {
  const starts = new Set(sentences.map(([start]) => start)), rows = [];
  for (const token of tokens) {
    if (starts.has(token.start)) rows.push(element("div", [], { className: "sentence" }));
    rows.at(-1).append(drawToken(token));
  }
  byId("tokens").replaceChildren(...rows);
  const used = new Set(tokens.flatMap((token) => tagsOf(token).map(([tag]) => tag)));
  const entries = [...used].sort().map((tag) => element("div", [element("dt", [tag]), element("dd", [meaning(tag)])]));
  byId("glossary").replaceChildren(...entries);
}
