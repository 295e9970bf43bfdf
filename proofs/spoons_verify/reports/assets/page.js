"use strict";
// Draws what it is given. Every outside string goes in as a text node, never as markup.
const byId = (id) => document.getElementById(id);
const sources = [...document.querySelectorAll("script.game")];
const SUITS = { C: "♣", D: "♦", H: "♥", S: "♠" };
let frames = [];
let at = 0;

function element(className, ...children) {
  const node = document.createElement("div");
  node.className = className;
  node.append(...children);
  return node;
}

/** Names the field of the state that a node shows, so that it can be marked as wrong. */
function field(path, node) {
  node.dataset.path = path;
  return node;
}

function card(name) {
  const known = /^[A2-9TJQK][CDHS]$/.test(name);
  const face = known ? name[0].replace("T", "10") + SUITS[name[1]] : name;
  return element(known && "DH".includes(name[1]) ? "card red" : "card", face);
}

function pile(names, className, most = 60) {
  const node = element(`pile ${className}`, ...names.slice(0, most).map(card));
  if (names.length > most) node.append(`+${names.length - most}`);
  node.title = names.join(" ");
  return node;
}

function spoon() {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const path = document.createElementNS(svg.namespaceURI, "path");
  path.setAttribute("d", "M6 1c6 0 6 11 1 14l1 17q-2 2-4 0l1-17C0 12 0 1 6 1z");
  svg.setAttribute("viewBox", "0 0 12 34");
  svg.setAttribute("aria-label", "spoon");
  svg.classList.add("spoon");
  svg.append(path);
  return svg;
}

/** Points at even distances round an ellipse, clockwise from the top, in percent of the table. */
function ring(count) {
  const { clientWidth: width, clientHeight: height } = byId("table");
  const [across, down] = [width / 2 - 90, height / 2 - 58];
  const points = [[0, -down, 0]];
  for (let degree = 1; degree <= 360; degree++) {
    const [x, y] = [across * Math.sin((degree * Math.PI) / 180), -down * Math.cos((degree * Math.PI) / 180)];
    const [lastX, lastY, walked] = points.at(-1);
    // Seats are wider than they are tall, so a step across counts for less.
    points.push([x, y, walked + Math.max(Math.abs(x - lastX) * 0.62, Math.abs(y - lastY))]);
  }
  return Array.from({ length: count }, (_, index) => {
    const [x, y] = points.find((point) => point[2] >= (points.at(-1)[2] * index) / count);
    return { left: `${50 + (100 * x) / width}%`, top: `${50 + (100 * y) / height}%` };
  });
}

function seat([player, letters, hand, drawn, waiting, hasSpoon], position, table, word) {
  const path = `state.seats[${position}]`;
  const earned = document.createElement("b");
  earned.append(word.slice(0, Math.max(letters, 0)).join(""));
  const role = position ? [] : [element("tag", table.phase === "over" ? "winner" : "dealer")];
  const heading = element("row", field(`${path}.player`, element("name", `Player ${player}`)), ...role);
  heading.append(field(`${path}.spoon`, element("drawn", ...(hasSpoon ? [spoon()] : []))));
  const node = element("seat", heading);
  node.append(
    field(`${path}.letters`, element("letters", earned, "·".repeat(word.slice(Math.max(letters, 0)).length))),
    element("row", field(`${path}.hand`, pile(hand, "")), field(`${path}.drawn`, pile(drawn ? [drawn] : [], "drawn"))),
    field(`${path}.waiting`, element("row", ...(waiting.length ? ["queue", pile(waiting, "small", 3)] : []))),
  );
  node.classList.toggle("actor", player === frames[at].actor);
  return field(path, node);
}

function middle(table, word) {
  const free = Array.from({ length: Math.min(Math.max(table.free, 0), 24) }, spoon);
  const labelled = (name, label) =>
    field(`state.${name}`, element("", `${label}: ${table[name].length}`, pile(table[name], "small")));
  return element(
    "middle",
    field("state.phase", element("name", `Phase: ${table.phase}`)),
    element("word", `Word: ${word.join("")}`),
    field("state.spoons", element("", element("row", ...free), `Spoons on the table: ${table.free} of ${table.spoons}`)),
    labelled("stock", "Stock, top first"),
    labelled("discard", "Discards"),
    field("state.out", element("", `Out: ${table.out.map((player) => `player ${player}`).join(", ") || "nobody"}`)),
  );
}

function drawTable(table, word, wrongPath) {
  const area = byId("table");
  area.replaceChildren();
  area.hidden = table.phase === undefined;
  if (area.hidden) return;
  area.classList.toggle("crowded", table.seats > 6);
  const seats = Array.from({ length: Math.min(table.seats, 24) }, (_, position) => table[`seat${position}`]);
  // Players keep their places on the page while the deal moves round.
  const order = [...seats.keys()].sort((one, other) => seats[one][0] - seats[other][0]);
  const places = ring(seats.length);
  area.append(middle(table, word));
  order.forEach((position, place) => {
    const node = seat(seats[position], position, table, word);
    Object.assign(node.style, places[place]);
    area.append(node);
  });
  for (const node of area.querySelectorAll("[data-path]")) {
    const whole = wrongPath === "state.seats" && node.classList.contains("seat");
    node.classList.toggle("wrong", whole || node.dataset.path === wrongPath);
  }
}

function show(index) {
  at = Math.min(Math.max(index, 0), frames.length - 1);
  const { say, line, table, rounds, failure } = frames[at];
  byId("slider").value = at;
  byId("say").textContent = say;
  byId("where").textContent =
    `round ${rounds}, move ${at} of ${frames.length - 1}` + (line ? `, line ${line}` : "");
  for (const id of ["first", "previous-round", "previous"]) byId(id).disabled = at === 0;
  for (const id of ["next", "next-round", "last"]) byId(id).disabled = at === frames.length - 1;
  byId("failure").hidden = !failure;
  if (failure) {
    for (const id of ["rule", "sentence", "message", "path", "expected", "actual"]) byId(id).textContent = failure[id];
    byId("values").hidden = !failure.path;
    byId("switch").hidden = !failure.table;
  }
  drawTable((byId("show-actual").checked && failure?.table) || table, table.word ?? [], failure?.path);
}

function openGame(index) {
  frames = JSON.parse(sources[index].textContent).frames.slice(0, -1);
  let [table, rounds] = [{}, 0];
  for (const frame of frames) {
    frame.table = table = { ...table, ...frame.set };
    frame.rounds = rounds += frame.round ? 1 : 0;
  }
  byId("games").selectedIndex = index;
  byId("slider").max = frames.length - 1;
  byId("to-failure").hidden = !frames.at(-1).failure;
  show(frames.at(-1).failure ? frames.length - 1 : 0);
}

function nextRound() {
  const found = frames.findIndex((frame, index) => index > at && frame.round);
  return found < 0 ? frames.length - 1 : found;
}

const CONTROLS = [
  ["first", "Home", () => 0],
  ["previous-round", "PageUp", () => frames.findLastIndex((frame, index) => index < at && frame.round)],
  ["previous", "ArrowLeft", () => at - 1],
  ["next", "ArrowRight", () => at + 1],
  ["next-round", "PageDown", nextRound],
  ["last", "End", () => frames.length - 1],
  ["to-failure", "f", () => (frames.at(-1).failure ? frames.length - 1 : at)],
];

function start() {
  // A game's label follows its frames, so it can be read without parsing them.
  const facts = sources.map(({ textContent: text }) => JSON.parse(`{${text.slice(text.lastIndexOf('"label":'))}`));
  for (const { label, failed } of facts) byId("games").add(new Option(failed ? `✗ ${label}` : label));
  for (const [id, , target] of CONTROLS) byId(id).addEventListener("click", () => show(target()));
  document.addEventListener("keydown", (event) => {
    const control = CONTROLS.find(([, key]) => key.toLowerCase() === event.key.toLowerCase());
    if (!control || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    show(control[2]());
  });
  byId("slider").addEventListener("input", (event) => show(Number(event.target.value)));
  byId("games").addEventListener("change", (event) => openGame(event.target.selectedIndex));
  byId("switch").addEventListener("change", () => show(at));
  window.addEventListener("resize", () => show(at));
  openGame(Math.max(facts.findIndex(({ failed }) => failed), 0));
}

if (sources.length) start();
else byId("say").textContent = "There is no game to show.";
