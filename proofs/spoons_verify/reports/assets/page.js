// Steps through the games. The address holds the game and the move, and is their one record.
const byId = (id) => document.getElementById(id);
const links = [...document.querySelectorAll("#list a")];
const SIDES = {
  fault: { names: ["Expected", "Actual"], captions: ["Expected, by the rules", "Actual, as it was given"] },
  twins: { names: ["Game A", "Game B"], captions: ["Game A", "Game B"] },
};
let frames = [];
let game = -1;
let at = 0;

function recordsOf(film) {
  const lines = [...document.querySelectorAll("script.frames")].flatMap((block) =>
    block.textContent.split("\n").filter((line) => line.startsWith(`${film} `)),
  );
  return lines.map((line) => JSON.parse(line.slice(film.length)));
}

/** A failure joins the move at its line. If that has one already, it gets a copy of the move. */
function framesOf(film) {
  const records = recordsOf(film);
  let table = {};
  const moves = records.filter((record) => !record.failure);
  const read = moves.map((move) => ({ ...move, table: (table = { ...table, ...move.set }) }));
  if (!read.length) read.push({ say: "no move was recorded", table });
  for (const panel of records.filter((record) => record.failure)) {
    const index = Math.max(read.findLastIndex((frame) => (frame.line ?? 0) <= (panel.line ?? 0)), 0);
    const move = read[index].move ?? read[index];
    const joined = { ...move, ...panel, move, table: { ...move.table, ...panel.set } };
    if (read[index].failure) read.splice(index + 1, 0, joined);
    else read[index] = joined;
  }
  return read;
}

function tagged(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function withCode(spans) {
  return spans.map((span, index) => (index % 2 ? tagged("code", span) : span));
}

function pair(title, names, contents) {
  const halves = contents.map((content, side) => element("", tagged("h3", names[side]), content));
  return element("", element("part", title), element("pair", ...halves));
}

/** Of a long pile, only the cards that differ, each with its place counted from 1. */
function differingPart({ value, cards }) {
  if (!cards) return JSON.stringify(value);
  if (value.length <= 5) return pile(value, "", { cards });
  const placed = cards.slice(0, 6).map((position) => element("placed", card(value[position]), `#${position + 1}`));
  const rest = cards.length > placed.length ? [`+${cards.length - placed.length}`] : [];
  return element("", element("pile", ...placed, ...rest), `${value.length} cards in all`);
}

function showFailure({ failure, other }, { names }) {
  byId("failure").hidden = !failure;
  if (!failure) return;
  byId("failure").className = failure.known ? "known" : "";
  byId("kind").textContent = failure.known ? "Known failure" : "Failure";
  for (const id of ["rule", "sentence", "field", "expected", "actual", "stderr", "rerun"]) {
    byId(id).textContent = failure[id];
  }
  for (const id of ["stderr", "rerun"]) byId(id).parentNode.hidden = !failure[id];
  byId("message").replaceChildren(...withCode(failure.message));
  byId("cards").replaceChildren(pile(failure.cards, ""));
  byId("field").title = failure.path;
  byId("values").hidden = !failure.path;
  const differences = (other?.marks ?? []).map(({ name, sides }) => pair(name, names, sides.map(differingPart)));
  byId("differences").replaceChildren(...differences);
  const views = failure.views?.map((view) => tagged("pre", view));
  byId("views").replaceChildren(views ? pair("all that the viewer is shown", names, views) : "");
  byId("hints").replaceChildren(...failure.hints.map((hint) => tagged("p", ...withCode(hint))));
}

function showTable(frame, { captions }) {
  const { other } = frame;
  const side = other && byId("show-actual").checked ? 1 : 0;
  const scene = {
    ...frame,
    ...(side ? { ...other, table: { ...frame.table, ...other.table } } : {}),
    caption: other ? captions[side] : (frame.caption ?? (frame.failure && "By the rules")),
    otherSeating: other?.marks.find(({ sides }) => sides[0].path === "state.seats")?.sides[1 - side].value,
  };
  byId("say").textContent = scene.required ?? scene.say;
  byId("switch").hidden = !other;
  byId("stage").hidden = scene.table.phase === undefined;
  byId("table").className = side ? "second" : "";
  if (byId("stage").hidden) return;
  const differing = other?.marks.map(({ sides }) => sides[side]) ?? [];
  const marks = [...marksOfCards(scene.table, frame.failure?.cards ?? []), ...differing];
  drawTable(byId("table"), { ...scene, marks: new Map(marks.map((mark) => [mark.path, mark])) });
}

function show(index) {
  at = Math.min(Math.max(index, 0), frames.length - 1);
  const frame = frames[at];
  const sides = "viewer" in frame ? SIDES.twins : SIDES.fault;
  byId("slider").value = at;
  const byTheRules = (words) => `By the rules, ${words[0].toLowerCase()}${words.slice(1)}`;
  byId("ending").textContent = frame.ending && frame.required ? byTheRules(frame.ending) : (frame.ending ?? "");
  const move = "round" in frame.table && `round ${frame.table.round}, move ${at} of ${frames.length - 1}`;
  byId("where").textContent = [move, frame.line && `line ${frame.line}`].filter(Boolean).join(", ");
  // A button that was truly disabled would lose the focus, and the keys with it.
  for (const id of ["first", "previous-round", "previous"]) byId(id).ariaDisabled = at === 0;
  for (const id of ["next", "next-round", "last"]) byId(id).ariaDisabled = at === frames.length - 1;
  byId("viewer").classList.toggle("twins", sides === SIDES.twins);
  for (const node of document.querySelectorAll(".first-side")) node.textContent = sides.names[0];
  for (const node of document.querySelectorAll(".second-side")) node.textContent = sides.names[1];
  showFailure(frame, sides);
  showTable(frame, sides);
}

/** Opens what the address names: by default the first failure, at its wrong move. */
function follow() {
  const address = new URLSearchParams(location.hash.slice(1));
  const asked = Number(address.get("game")) - 1;
  const wanted = links[asked] ? asked : Math.max(links.findIndex((link) => link.dataset.status === "failed"), 0);
  clearTimeout(recording);
  if (wanted !== game) {
    links[game]?.removeAttribute("aria-current");
    game = wanted;
    links[game].setAttribute("aria-current", "true");
    byId("list").scrollTop = links[game].offsetTop - byId("list").clientHeight / 2;
    byId("viewer").style.minHeight = "";
    frames = framesOf(links[game].dataset.film);
    byId("slider").max = frames.length - 1;
    byId("controls").hidden = frames.length === 1;
    byId("to-failure").hidden = !frames.some((frame) => frame.failure);
  }
  byId("games").selectedIndex = game;
  const move = Number.parseInt(address.get("move"));
  show(Number.isNaN(move) ? failureOf(links[game].dataset) : move);
  const { top } = byId("viewer").getBoundingClientRect();
  if (location.hash && (top < 0 || top > innerHeight / 3)) byId("viewer").scrollIntoView();
}

function failureOf({ line, status }) {
  const fits = (frame) => frame.failure?.known === (status === "known") && (frame.line ?? 0) >= line;
  return frames.findIndex(fits);
}

// Browsers refuse too many changes of address, so a key that is held down records only its last.
let recording;
let recorded = [];
function record() {
  clearTimeout(recording);
  recorded.push(Date.now());
  history.replaceState(null, "", `#game=${game + 1}&move=${at}`);
}

// A reload takes the address as it is, so a move that has yet to be recorded waits in the session.
function keepForReload() {
  sessionStorage.setItem("unrecorded", JSON.stringify({ address: location.href, move: at }));
}

function resumeAfterReload() {
  if (performance.getEntriesByType("navigation")[0]?.type !== "reload") return;
  const kept = JSON.parse(sessionStorage.getItem("unrecorded"));
  if (kept?.address === location.href && kept.move !== at) step(kept.move);
}

function step(index) {
  // A page that grew shorter would scroll, and take the buttons from under the mouse.
  byId("viewer").style.minHeight = `${byId("viewer").offsetHeight}px`;
  show(index);
  clearTimeout(recording);
  recorded = recorded.filter((time) => time > Date.now() - 30000);
  if (recorded.length < 40) record();
  else recording = setTimeout(record, 400);
}

function openGame(index) {
  record();
  history.pushState(null, "", `#game=${index + 1}`);
  follow();
}

function nextWith(key, otherwise) {
  const found = frames.findIndex((frame, index) => index > at && frame[key]);
  return found < 0 ? otherwise : found;
}

const CONTROLS = [
  ["first", "Home", () => 0],
  ["previous-round", "PageUp", () => frames.findLastIndex((frame, index) => index < at && frame.ending)],
  ["previous", "ArrowLeft", () => at - 1],
  ["next", "ArrowRight", () => at + 1],
  ["next-round", "PageDown", () => nextWith("ending", frames.length - 1)],
  ["last", "End", () => frames.length - 1],
  ["to-failure", "f", () => nextWith("failure", frames.findIndex((frame) => frame.failure))],
];
const SCROLLING_KEYS = ["Home", "End", "PageUp", "PageDown"];

function usingControls() {
  const { top, bottom } = byId("controls").getBoundingClientRect();
  return byId("controls").contains(document.activeElement) && bottom > 0 && top < innerHeight;
}

links.forEach((link, index) => {
  byId("games").add(new Option(`${link.querySelector("b").textContent} (${link.dataset.status})`));
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openGame(index);
  });
});
for (const [id, , target] of CONTROLS) byId(id).addEventListener("click", () => step(target()));
document.addEventListener("keydown", (event) => {
  const control = CONTROLS.find(([, key]) => key.toLowerCase() === event.key.toLowerCase());
  if (!control || byId(control[0]).closest("[hidden]") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (SCROLLING_KEYS.includes(event.key) && !usingControls()) return;
  event.preventDefault();
  step(control[2]());
});
byId("slider").addEventListener("input", (event) => step(Number(event.target.value)));
byId("games").addEventListener("change", (event) => openGame(event.target.selectedIndex));
byId("switch").addEventListener("change", () => show(at));
window.addEventListener("popstate", follow);
window.addEventListener("pagehide", keepForReload);
byId("viewer").hidden = false;
follow();
resumeAfterReload();
