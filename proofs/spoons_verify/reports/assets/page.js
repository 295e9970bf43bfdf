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

/** A record with no `say` adds a failure to the frame before it. */
function framesOf(film) {
  const read = [];
  let table = {};
  for (const block of document.querySelectorAll("script.frames")) {
    for (const line of block.textContent.split("\n")) {
      if (!line.startsWith(`${film} `)) continue;
      const record = JSON.parse(line.slice(film.length));
      table = { ...table, ...record.set };
      const before = "say" in record ? {} : read.at(-1)?.failure ? { say: "" } : read.pop();
      read.push({ say: "", ...before, ...record, table });
    }
  }
  return read.length ? read : [{ say: "no move was recorded", table }];
}

function tagged(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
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
  for (const id of ["rule", "sentence", "message", "path", "expected", "actual", "stderr", "rerun"]) {
    byId(id).textContent = failure[id];
  }
  for (const id of ["stderr", "rerun"]) byId(id).parentNode.hidden = !failure[id];
  byId("values").hidden = !failure.path;
  const differences = (other?.marks ?? []).map(({ name, sides }) => pair(name, names, sides.map(differingPart)));
  byId("differences").replaceChildren(...differences);
  const views = failure.views?.map((view) => tagged("pre", view));
  byId("views").replaceChildren(views ? pair("all that the viewer is shown", names, views) : "");
  byId("hints").replaceChildren(...failure.hints.map((hint) => tagged("p", hint)));
}

function showTable(frame, { captions }) {
  const { other } = frame;
  const side = other && byId("show-actual").checked ? 1 : 0;
  const marks = new Map(other?.marks.map(({ sides }) => [sides[side].path, sides[side]]));
  const scene = {
    ...frame,
    ...(side ? { ...other, table: { ...frame.table, ...other.table } } : {}),
    marks,
    caption: other ? captions[side] : (frame.caption ?? (frame.failure && "By the rules")),
    otherSeating: other?.marks.find(({ sides }) => sides[0].path === "state.seats")?.sides[1 - side].value,
  };
  byId("say").textContent = scene.required ?? scene.say;
  byId("switch").hidden = !other;
  byId("stage").hidden = scene.table.phase === undefined;
  byId("table").className = side ? "second" : "";
  if (!byId("stage").hidden) drawTable(byId("table"), scene);
}

function show(index) {
  at = Math.min(Math.max(index, 0), frames.length - 1);
  const frame = frames[at];
  const sides = "viewer" in frame ? SIDES.twins : SIDES.fault;
  byId("slider").value = at;
  byId("ending").textContent = frame.ending ?? "";
  byId("where").textContent =
    `round ${frame.table.round ?? 0}, move ${at} of ${frames.length - 1}` + (frame.line ? `, line ${frame.line}` : "");
  for (const id of ["first", "previous-round", "previous"]) byId(id).disabled = at === 0;
  for (const id of ["next", "next-round", "last"]) byId(id).disabled = at === frames.length - 1;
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
    frames = framesOf(links[game].dataset.film);
    byId("slider").max = frames.length - 1;
    byId("controls").hidden = frames.length === 1;
    byId("to-failure").hidden = !frames.some((frame) => frame.failure);
  }
  byId("games").selectedIndex = game;
  const move = Number.parseInt(address.get("move"));
  show(Number.isNaN(move) ? frames.findIndex((frame) => frame.failure) : move);
}

// Browsers refuse too many changes of address, so a key that is held down records only its last.
let recording;
let recorded = [];
function record() {
  clearTimeout(recording);
  recorded.push(Date.now());
  history.replaceState(null, "", `#game=${game + 1}&move=${at}`);
}

function step(index) {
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

links.forEach((link, index) => {
  byId("games").add(new Option(`${link.querySelector("b").textContent} (${link.dataset.status})`));
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openGame(index);
    byId("viewer").scrollIntoView();
  });
});
for (const [id, , target] of CONTROLS) byId(id).addEventListener("click", () => step(target()));
document.addEventListener("keydown", (event) => {
  const control = CONTROLS.find(([, key]) => key.toLowerCase() === event.key.toLowerCase());
  if (!control || byId(control[0]).closest("[hidden]") || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  step(control[2]());
});
byId("slider").addEventListener("input", (event) => step(Number(event.target.value)));
byId("games").addEventListener("change", (event) => openGame(event.target.selectedIndex));
byId("switch").addEventListener("change", () => show(at));
window.addEventListener("popstate", follow);
byId("viewer").hidden = false;
follow();
